"""A tagger from translations alone: alignment, weighted votes, and training on the result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lrtag.alignment.aligning import Aligning
from lrtag.alignment.projecting import VOTING_THRESHOLD
from lrtag.alignment.projection import constrained, link_votes, reliability
from lrtag.data.corpus import Annotation, Corpus, Labelled
from lrtag.data.datasets import Dataset, SoftLabels
from lrtag.data.fields import FEATS_FIELD, POS, Field
from lrtag.data.links import Bitext, Links
from lrtag.errors import DataError
from lrtag.formats import parallel
from lrtag.formats.documents import Document
from lrtag.model.label_codecs import LabelCodec
from lrtag.model.network import Network
from lrtag.neural.training import Schedule
from lrtag.runtime.progress import log
from lrtag.runtime.run import Run
from lrtag.training import stand_ins
from lrtag.training.network import Lesson, train, with_features_of
from lrtag.training.respelling import grafted
from lrtag.training.self_training import LEAST_RAW, TAUGHT_WORDS, train_student
from lrtag.training.supervision import Course, levelled
from lrtag.training.teachers import Teacher

_CHOOSINESS = 6  # a source's weight is its reliability to this power
_DISGUISE = 3.0
_STEPS = 0.9
_FEATURED_WORDS = 50_000


@dataclass(frozen=True)
class Translation:
    """A text, and its links to each of the annotated texts that it translates."""

    target: Corpus  # a sentence per pair, some of them empty
    sources: list[tuple[Document, Bitext, Links]]

    @classmethod
    def aligned(
        cls, sources: Sequence[Document], target: Document, run: Run, skip_long: bool = False
    ) -> Self:
        bitexts = [parallel.bitext_of(source, target) for source in sources]
        linked = []
        for source, bitext in zip(sources, bitexts, strict=True):
            names = source.file, target.file
            aligning = Aligning(names, run, skip_long=skip_long, threshold=VOTING_THRESHOLD)
            linked.append((source, *aligning.from_scratch(bitext)))
        return cls(bitexts[0].target, linked)

    def has(self, field: Field) -> bool:
        return any(source.has(field) for source, _, _ in self.sources)

    def teach(self, network: Network, course: Course) -> Network:
        """It teaches the first field. A source that lacks that still teaches through its UPOS."""
        field = course.fields[0] if course.inputs or self.has(course.fields[0]) else POS
        if not self.has(field):
            return network
        prepared = replace(self, target=course.prepared(self.target))
        raw = None if course.ends_with_gold or not course.raw.size else course.prepared(course.raw)
        return transfer(network, prepared, field, raw, course.run)


@dataclass(frozen=True)
class Projection:
    data: Dataset
    usual: dict[str, str]  # see stand_ins.labels_by_kind
    foreign_words: list[str]


def project(translation: Translation, field: Field) -> Projection:
    """The sources that have the field vote, each as far as its votes are consistent."""
    voters = [voter for voter in translation.sources if voter[0].has(field)]
    sources = [source.labelled(field) for source, _, _ in voters]
    whole = Labelled.join(sources)
    usual = stand_ins.labels_by_kind(whole, field)
    labels = sorted({*whole.annotation.labels, *usual.values()})
    ballots = [
        link_votes(bitext, Annotation(labels, source.annotation.tags_in(labels)), links)
        for source, (_, bitext, links) in zip(sources, voters, strict=True)
    ]
    quality = np.array([reliability(translation.target, votes) for votes in ballots])
    if not quality.any():
        raise DataError(
            "no labelled word could be linked to the translation. Give more parallel text.",
            voters[0][0].file,
        )
    weights = (quality / quality.max()) ** _CHOOSINESS
    if len(voters) > 1:
        shown = (
            f"{s.file} {weight:.2f}" for (s, _, _), weight in zip(voters, weights, strict=True)
        )
        log.info("Weights of the sources for %s: %s.", field.name, ", ".join(shown))
    votes = sum(
        ballot * np.float32(weight) for ballot, weight in zip(ballots, weights, strict=True)
    )
    target = translation.target
    soft = SoftLabels.of_votes(labels, constrained(target, votes))
    soft = replace(soft, weights=soft.weights * soft.weights.sum(axis=1, keepdims=True) ** 2)
    data = Dataset(target, {field: stand_ins.with_signs_labelled(target, soft, usual)})
    return Projection(data, usual, whole.corpus.types)


def transfer(
    start: Network, translation: Translation, field: Field, raw: Corpus | None, run: Run
) -> Network:
    """A network trained on projected labels. With raw text, a student then adapts it to that."""
    rng, projection = np.random.default_rng([run.seed, 3]), project(translation, field)
    data, soft = projection.data, projection.data.labels[field]
    varied = stand_ins.stand_ins(data, projection.usual, projection.foreign_words, rng)
    if field == POS:  # other fields may depend on the stem
        varied = grafted(varied, rng)
    lessons = [Lesson(data, 10, _DISGUISE), Lesson(varied, 4, _DISGUISE)]
    size = data.corpus.size * (len(soft.labels) / 17) ** 2
    schedule = Schedule(int(np.clip(_STEPS * size**0.5, 150, 3000)), 0.008, 0.05, shards=2)
    name = f"Learning {field.name} from the projection"
    codecs = {field: LabelCodec(soft.labels, bundles=field == FEATS_FIELD)}
    start = with_features_of(start, data.corpus.sample(_FEATURED_WORDS, rng))
    network = train(start, lessons, schedule, codecs=codecs, rng=rng, run=run, name=name)
    network = levelled(network, data)
    if raw is None or raw.size < LEAST_RAW:
        return network
    kept = [replace(lesson, rows=lesson.rows // 3) for lesson in lessons]
    taught = Teacher([network]).label(raw.sample(TAUGHT_WORDS, rng), run.threads)
    return train_student(network, codecs, taught, kept, rng, run)
