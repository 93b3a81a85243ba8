"""What every tagger can do, and how any of them is run over text of any size."""

from collections.abc import Callable, Iterator
from contextlib import nullcontext
from typing import NamedTuple, Protocol

import numpy as np

from lrtag.data.arrays import Floats, Ints, batches
from lrtag.data.corpus import Annotation, Corpus, Labelled
from lrtag.data.fields import Field
from lrtag.formats.model_file import Stored
from lrtag.runtime.threads import ordered_map, serial_blas

LONGEST_SENTENCE = 1000  # longer ones are tagged in pieces
_MAX_TYPES = 16_000
_MAX_CELLS = 2_000_000


class Prediction(NamedTuple):
    scores: Floats  # (words, labels)
    best: Ints  # the best sequence, which need not follow each word's most probable label
    normalise: Callable[[Floats], Floats] = np.asarray  # only if asked: plain tagging needs none

    @property
    def probabilities(self) -> Floats:
        return self.normalise(self.scores)


class Tagger(Protocol):
    @property
    def field(self) -> Field: ...

    @property
    def labels(self) -> list[str]: ...

    @property
    def takes_pos(self) -> bool: ...

    def predict(self, corpus: Corpus) -> Prediction:
        """A sentence's result does not depend on the other sentences."""


class StorableTagger(Tagger, Protocol):
    def stored(self) -> Stored: ...


def parts(corpus: Corpus, labels: int) -> Iterator[Corpus]:
    """The corpus in pieces small enough to keep a tagger's memory bounded."""
    corpus = corpus.cut(LONGEST_SENTENCE)
    for first, stop in batches(corpus.offsets, _MAX_CELLS // max(labels, 16)):
        part = corpus if stop - first == len(corpus) else corpus.take(np.arange(first, stop))
        if len(part.types) <= _MAX_TYPES:
            yield part
            continue
        size = _MAX_TYPES * part.size // len(part.types)
        yield from (part.take(np.arange(*run)) for run in batches(part.offsets, size))


def map_parts(
    work: Callable[[Prediction], tuple[Ints, Floats]], tagger: Tagger, corpus: Corpus, threads: int
) -> tuple[Ints, Floats]:
    """Keep what `work` takes from each part's prediction, joined over the corpus."""
    if not corpus.size:
        return np.empty(0, np.int32), np.empty(0, np.float32)
    threads = threads if corpus.size > _MAX_TYPES else 1
    with serial_blas() if threads > 1 else nullcontext():
        pieces = parts(corpus, len(tagger.labels))
        results = list(ordered_map(lambda part: work(tagger.predict(part)), pieces, threads))
    tags, numbers = map(np.concatenate, zip(*results, strict=True))
    return tags, numbers


def decode(tagger: Tagger, corpus: Corpus, threads: int = 1) -> tuple[Ints, Floats]:
    """Each word's tag, and that tag's probability."""

    def best(prediction: Prediction) -> tuple[Ints, Floats]:
        tags = prediction.best
        return tags, prediction.probabilities[np.arange(len(tags)), tags]

    return map_parts(best, tagger, corpus, threads)


def annotate(tagger: Tagger, corpus: Corpus, threads: int = 1) -> Annotation:
    tags, _ = map_parts(lambda found: (found.best, np.empty(0)), tagger, corpus, threads)
    return Annotation(tagger.labels, tags)


def probabilities(tagger: Tagger, corpus: Corpus) -> Floats:
    return map_parts(lambda found: (found.best, found.probabilities), tagger, corpus, 1)[1]


def accuracy(tagger: Tagger, gold: Labelled) -> float:
    right = annotate(tagger, gold.corpus).tags == gold.annotation.tags_in(tagger.labels)
    return float(right[gold.annotation.known].mean())


def labels_after(start: Tagger, gold: Labelled) -> list[str]:
    """For fine-tuning: if the two tagsets are one, the labels that the gold lacks are kept."""
    ours, theirs = set(gold.annotation.labels), set(start.labels)
    return sorted(ours | theirs if len(ours & theirs) >= 0.8 * len(ours) else ours)
