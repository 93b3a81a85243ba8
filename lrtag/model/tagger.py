"""What every part of a model can do, and how any of them is run over text of any size."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext
from typing import NamedTuple, Protocol, Self, TypeVar

import numpy as np

from lrtag.data.arrays import Floats, Ints, batches
from lrtag.data.corpus import Annotation, Corpus, Labelled
from lrtag.data.fields import Field
from lrtag.formats.model_file import Stored
from lrtag.runtime.threads import ordered_map, serial_blas

Result = TypeVar("Result")

LONGEST_SENTENCE = 1000  # longer ones are tagged in pieces
_MAX_TYPES = 16_000
_MAX_WORDS = 125_000
_MAX_CELLS = 6_000_000


class Guesses(NamedTuple):
    """A label for each word."""

    annotation: Annotation
    confidences: Floats | None = None  # per word, the label's probability, if it was asked for


class Head(ABC):
    """Labels words in one field."""

    field: Field

    @property
    def needs(self) -> tuple[Field, ...]:
        """The fields that must be in `Corpus.tags`."""
        return ()

    @property
    def heeds(self) -> tuple[Field, ...]:
        """The fields that it takes into account where `Corpus.tags` has them."""
        return self.needs

    @property
    def width(self) -> int:
        """About how many numbers `guess` holds for each word."""
        return 1

    @property
    def heads(self) -> Sequence["Head"]:
        """Most kinds of head are a whole `Component` of a model."""
        return [self]

    def for_language(self, language: str | None) -> Self:
        """Only a head that serves several languages has anything to choose."""
        return self

    @abstractmethod
    def guess(self, corpus: Corpus, confidence: bool = False) -> Guesses:
        """A sentence's result does not depend on the other sentences."""


class Component(Protocol):
    """A part of a model file: a network with its heads, or a head that stands alone."""

    @property
    def heads(self) -> Sequence[Head]: ...

    def for_language(self, language: str | None) -> Self: ...

    def stored(self) -> Stored: ...


class Prediction(NamedTuple):
    scores: Floats  # a row for each word, in whatever form `normalise` takes
    best: Ints  # the best sequence, which need not follow each word's most probable label
    normalise: Callable[[Floats], Floats] = np.asarray  # only if asked: plain tagging needs none

    @property
    def probabilities(self) -> Floats:
        """(words, labels)."""
        return self.normalise(self.scores)


class Tagger(Head):
    """A head that chooses among a fixed list of labels."""

    labels: list[str]

    @property
    def width(self) -> int:
        return len(self.labels)

    @abstractmethod
    def predict(self, corpus: Corpus) -> Prediction: ...

    def guess(self, corpus: Corpus, confidence: bool = False) -> Guesses:
        prediction = self.predict(corpus)
        tags = prediction.best
        chosen = prediction.probabilities[np.arange(len(tags)), tags] if confidence else None
        return Guesses(Annotation(self.labels, tags), chosen)


def map_parts(
    work: Callable[[Corpus], Result], corpus: Corpus, width: int, threads: int = 1
) -> list[Result]:
    """What `work` makes of each piece of the corpus. The pieces are small enough to keep memory
    bounded when it holds `width` numbers for each word."""
    threads = threads if corpus.size > _MAX_TYPES else 1
    with serial_blas() if threads > 1 else nullcontext():
        return list(ordered_map(work, _parts(corpus, width), threads))


def _parts(corpus: Corpus, width: int) -> Iterator[Corpus]:
    corpus = corpus.cut(LONGEST_SENTENCE)
    for first, stop in batches(corpus.offsets, min(_MAX_WORDS, _MAX_CELLS // width)):
        part = corpus if stop - first == len(corpus) else corpus.take(np.arange(first, stop))
        if len(part.types) <= _MAX_TYPES:
            yield part
            continue
        size = _MAX_TYPES * part.size // len(part.types)
        yield from (part.take(np.arange(*run)) for run in batches(part.offsets, size))


def run_heads(
    heads: Sequence[Head], corpus: Corpus, threads: int = 1, confidence: bool = False
) -> dict[Field, Guesses]:
    """Run the heads in order, each seeing the labels of those before it.

    A label that is in `corpus.tags` already is kept, and has the confidence NaN.
    """

    def run(part: Corpus) -> list[Guesses]:
        results = []
        for head in heads:
            results.append(_filled(head, part, confidence))
            part = part.with_tags(head.field.name, results[-1].annotation)
        return results

    width = max((len(h.labels) if confidence and isinstance(h, Tagger) else h.width) for h in heads)
    pieces = map_parts(run, corpus, width, threads)
    return {head.field: _joined([p[n] for p in pieces], confidence) for n, head in enumerate(heads)}


def _filled(head: Head, corpus: Corpus, confidence: bool) -> Guesses:
    given = corpus.tags.get(head.field.name)
    if given is None:
        return head.guess(corpus, confidence)
    if given.known.all():
        return Guesses(given, np.full(corpus.size, np.nan, np.float32))
    annotation, confidences = head.guess(corpus, confidence)
    kept = None if confidences is None else np.where(given.known, np.nan, confidences)
    return Guesses(given.filled_from(annotation), kept)


def _joined(pieces: Sequence[Guesses], confidence: bool) -> Guesses:
    annotation = Annotation.join([piece.annotation for piece in pieces])
    numbers = [piece.confidences for piece in pieces if piece.confidences is not None]
    return Guesses(annotation, np.concatenate([[], *numbers]) if confidence else None)


def annotate(head: Head, corpus: Corpus, threads: int = 1) -> Annotation:
    return run_heads([head], corpus, threads)[head.field].annotation


def with_tags(heads: Sequence[Head], corpus: Corpus, threads: int = 1) -> Corpus:
    """The corpus with these heads' labels in `tags`, as later heads need them."""
    for field, guesses in run_heads(heads, corpus, threads).items() if heads else ():
        corpus = corpus.with_tags(field.name, guesses.annotation)
    return corpus


def probabilities(tagger: Tagger, corpus: Corpus, threads: int = 1) -> Floats:
    """(words, labels)."""
    count = len(tagger.labels)
    pieces = map_parts(lambda part: tagger.predict(part).probabilities, corpus, count, threads)
    return np.concatenate([np.empty((0, count), np.float32), *pieces])


def accuracy(head: Head, gold: Labelled) -> float:
    found = annotate(head, gold.corpus)
    right = found.tags == gold.annotation.tags_in(found.labels)
    return float(right[gold.annotation.known].mean())
