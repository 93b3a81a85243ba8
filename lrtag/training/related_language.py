"""A tagger from annotation in a related language."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from lrtag.data.corpus import Annotation, Labelled
from lrtag.data.datasets import Dataset
from lrtag.data.fields import FEATS_FIELD, POS, XPOS_FIELD, Field
from lrtag.model.label_codecs import LabelCodec
from lrtag.model.network import Network
from lrtag.neural.training import Schedule
from lrtag.runtime.progress import log
from lrtag.training.counterparts import find_counterparts
from lrtag.training.network import Lesson, train, with_features_of
from lrtag.training.panel import agreed_labels
from lrtag.training.relexifying import relexified
from lrtag.training.self_training import LEAST_RAW, TAUGHT_WORDS, train_student
from lrtag.training.supervision import Course, levelled

_ROWS, _DISGUISE = 12, 3.0
_FEATURED_WORDS = 30_000
_CHANCE_KINSHIP = 0.19  # what loanwords, names and coincidence can come to
_SURE_KINSHIP = 0.4  # needed where no gold can confirm the counterparts
# How often the counterparts of the gold's words must have the gold's label. Chance gives about
# half, and a tagger from some hundreds of words gains only from a relative that is well above that.
_LEAST_AGREEMENT, _CLOSE_AGREEMENT, _SOME_HUNDREDS = 0.57, 0.75, 500
_EXPECTED = 3  # a label that the gold should have this often, and lacks, is not used here


class _Match(NamedTuple):
    """A related file, compared with our language."""

    data: Dataset  # rewritten in our words
    kinship: float
    helps: bool
    report: str

    @property
    def weight(self) -> float:
        return self.kinship**2 + 1e-6


@dataclass(frozen=True)
class Relatives:
    """Annotated files in other languages, each matched with our language on its own."""

    files: Sequence[tuple[str, Dataset]]
    gold: Dataset | None = None  # in our language
    _matches: dict[tuple[int, Field], _Match] = field(default_factory=dict)

    def has(self, field: Field) -> bool:
        return any(field in data.labels for _, data in self.files)

    def teach(self, network: Network, course: Course) -> Network:
        """It teaches the fields that it has. Without any of them it teaches through its UPOS."""
        fields = list(filter(self.has, course.fields))
        fields = fields or [POS] * (not course.inputs and not network.outputs)
        if not (used := self._usable(fields, network, course)):
            return network
        rng, run = np.random.default_rng([course.run.seed, 5]), course.run
        lessons, total = [], sum(match.weight for match in used)
        for match in used:
            data = replace(match.data, corpus=course.prepared(match.data.corpus))
            lessons.append(Lesson(data, max(1, round(_ROWS * match.weight / total)), _DISGUISE))
        labels = {field: self._labels(field, used) for field in fields}
        codecs = {f: LabelCodec(own, f == FEATS_FIELD) for f, own in labels.items() if own}
        for own in codecs.keys() & {XPOS_FIELD, FEATS_FIELD}:
            both = [m.data.labels for m in used if {own, POS} <= m.data.labels.keys()]
            columns = (Annotation.join([x[f].best() for x in both]) for f in (own, POS))
            codecs[own] = codecs[own].agreeing(*columns)
        if not codecs:
            return network
        start = network
        for lesson in lessons:
            start = with_features_of(start, lesson.data.corpus.sample(_FEATURED_WORDS, rng))
        size = sum(lesson.data.corpus.size for lesson in lessons)
        schedule = Schedule(int(np.clip(0.8 * size**0.5, 100, 500)), 0.008, 0.05, shards=2)
        name = "Learning from the related language"
        learned = train(start, lessons, schedule, codecs=codecs, rng=rng, run=run, name=name)
        if course.ends_with_gold:
            return learned
        learned = levelled(learned, lessons[0].data)
        # A student gains nothing from this network alone, but it can join it with a translation's.
        if course.text.size < LEAST_RAW or fields[0] not in network.outputs:
            return learned
        text = course.prepared(course.practice.sample(TAUGHT_WORDS, rng))
        panels = {f: [n.head(f) for n in (learned, network) if f in n.outputs] for f in codecs}
        taught = Dataset(text, {f: agreed_labels(panels[f], text, run.threads) for f in codecs})
        kept = [replace(lesson, rows=-(-lesson.rows // 4)) for lesson in lessons]
        return train_student(learned, codecs, taught, kept[:4], rng, run)

    def _usable(self, fields: list[Field], network: Network, course: Course) -> list[_Match]:
        """The files that help, the closest first. If nothing else teaches, at least the closest."""
        found = []
        for number, (_, data) in enumerate(self.files):
            if own := [field for field in fields if field in data.labels]:
                key = number, POS if POS in data.labels else own[0]
                if key not in self._matches:
                    self._matches[key] = self._match(*key, network, course)
                found.append(self._matches[key])
        found.sort(key=lambda match: -match.kinship)
        is_needed = not course.ends_with_gold and course.fields[0] not in network.outputs
        used = [match for match in found if match.helps] or found[:is_needed]
        for match in found:
            verdict = "It is left out."
            if any(match is other for other in used):
                share = match.weight / sum(other.weight for other in used)
                verdict = f"It has {share:.0%} of the say." if len(used) > 1 else "It is used."
                verdict += " Expect many errors, and annotate some words." * (not match.helps)
            log.info("Related for %s: %s %s", fields[0].name, match.report, verdict)
        return used

    def _match(self, number: int, guide: Field, network: Network, course: Course) -> _Match:
        (name, data), run = self.files[number], course.run
        related = Labelled(data.corpus, data.labels[guide].best())
        gold = self.gold.labelled(guide) if self.gold and guide in self.gold.labels else None
        found = find_counterparts(course.text, network.backbone.embedder, related, gold, run)
        report = f"{found.kinship:.0%} of the vocabulary has a counterpart in {name}"
        helps = found.kinship >= _SURE_KINSHIP
        if gold and found.agreement is not None:
            is_small = gold.annotation.known.sum() < _SOME_HUNDREDS
            least = _LEAST_AGREEMENT if is_small else _CLOSE_AGREEMENT
            report += f", and {found.agreement:.0%} of those in the gold have its label"
            helps = found.agreement >= least and found.kinship >= _CHANCE_KINSHIP
        rewritten = relexified(data, guide, found, np.random.default_rng([run.seed, 6]))
        return _Match(rewritten, found.kinship, helps, report + ".")

    def _labels(self, field: Field, used: Sequence[_Match]) -> list[str]:
        """Theirs, less those that the gold evidently does without."""
        theirs = [own.data.labels[field].best() for own in used if field in own.data.labels]
        whole = Annotation.join(theirs)
        if not (self.gold and field in self.gold.labels):
            return whole.labels
        ours, tags = self.gold.labels[field], whole.tags[whole.known]
        if np.mean(ours.best().tags_in(whole.labels)[ours.known] >= 0) < 0.5:
            return whole.labels  # another tagset, which the gold's will replace
        expected = (
            np.bincount(tags, minlength=len(whole.labels)) * ours.known.sum() / max(1, len(tags))
        )
        counts = zip(whole.labels, expected, strict=True)
        return [label for label, count in counts if label in ours.labels or count < _EXPECTED]
