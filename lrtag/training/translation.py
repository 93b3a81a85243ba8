"""A tagger from translations alone: alignment, weighted votes, and training on the result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lrtag.alignment.aligning import Aligning
from lrtag.alignment.projecting import VOTING_THRESHOLD
from lrtag.alignment.projection import constrained, link_votes, reliability
from lrtag.data.corpus import Annotation, Corpus, Labelled
from lrtag.data.fields import POS, Field
from lrtag.data.links import Bitext, Links
from lrtag.errors import DataError
from lrtag.formats import parallel
from lrtag.formats.documents import Document
from lrtag.model.network import BilstmTagger, Encoder
from lrtag.neural.training import Schedule
from lrtag.runtime.progress import log
from lrtag.runtime.run import Run
from lrtag.training import network as bilstm
from lrtag.training import stand_ins
from lrtag.training.respelling import grafted
from lrtag.training.self_training import TAUGHT_WORDS, train_student
from lrtag.training.targets import Targets

_CHOOSINESS = 6  # a source's weight is its reliability to this power
_STRANGENESS = 3.0
_STEPS = 0.9
_LEVELLING = 0.4
_FEATURED_WORDS = 50_000
_LEAST_RAW = 20_000


@dataclass(frozen=True)
class Translation:
    """A text, and its links to each of the annotated texts that it translates."""

    target: Corpus  # a sentence per pair, some of them empty
    sources: list[tuple[Document, Bitext, Links]]

    @classmethod
    def aligned(cls, sources: Sequence[Document], target: Document, threads: int) -> Self:
        bitexts = [parallel.bitext_of(source, target) for source in sources]
        linked = []
        for source, bitext in zip(sources, bitexts, strict=True):
            names = source.file, target.file
            aligning = Aligning(
                names, Run(threads=threads), skip_long=True, threshold=VOTING_THRESHOLD
            )
            linked.append((source, bitext, aligning.from_scratch(bitext)))
        return cls(bitexts[0].target, linked)

    def has(self, field: Field) -> bool:
        return any(source.has(field) for source, _, _ in self.sources)


@dataclass(frozen=True)
class Projection:
    labels: list[str]
    targets: Targets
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
    targets = Targets.of_votes(translation.target, constrained(translation.target, votes))
    targets = replace(
        targets, weights=targets.weights * targets.weights.sum(axis=1, keepdims=True) ** 2
    )
    targets = stand_ins.with_signs_labelled(targets, labels, usual)
    return Projection(labels, targets, usual, whole.corpus.types)


def transfer(
    encoder: Encoder,
    translation: Translation,
    field: Field,
    raw: Corpus | None,
    seed: int,
    threads: int,
) -> BilstmTagger:
    """With raw text, a student then adapts the tagger to it."""
    rng, projection = np.random.default_rng([seed, 3]), project(translation, field)
    labels, targets = projection.labels, projection.targets
    varied = stand_ins.stand_ins(targets, labels, projection.usual, projection.foreign_words, rng)
    if field == POS:  # other fields may depend on the stem
        varied = grafted(varied, rng)
    lessons = [bilstm.Lesson(targets, 10, _STRANGENESS), bilstm.Lesson(varied, 4, _STRANGENESS)]
    size = targets.corpus.size * (len(labels) / 17) ** 2
    schedule = Schedule(int(np.clip(_STEPS * size**0.5, 150, 3000)), 0.008, 0.05, shards=2)
    name = f"Learning {field.name} from the projection"
    start = bilstm.extended(encoder, targets.corpus.sample(_FEATURED_WORDS, rng))
    tagger = bilstm.train(
        start, lessons, schedule, field=field, labels=labels, rng=rng, threads=threads, name=name
    )
    if field == POS:
        # The shares of the labels belong to the translated text's genre and its source language.
        totals = np.bincount(targets.tags.ravel(), targets.weights.ravel(), len(labels))
        tagger = tagger.reweighted((totals + 0.01 * totals.sum()) ** -_LEVELLING)
    if raw is None or raw.size < _LEAST_RAW:
        return tagger
    kept = [replace(lesson, rows=lesson.rows // 3) for lesson in lessons]
    taught = Targets.of_teacher(tagger, raw.sample(TAUGHT_WORDS, rng), threads)
    return train_student(tagger, tagger, taught, kept, rng, threads)
