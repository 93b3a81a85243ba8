"""Word links between the two sides of a parallel text."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from lrtag.data.arrays import Array, Floats, Ints
from lrtag.data.corpus import Corpus

POSITION_BITS = 19  # a line of 1 MB has fewer words than this can count
MAX_PAIRS = 30_000_000  # with two positions, a pair's number fits in 63 bits


@dataclass(frozen=True)
class Bitext:
    """Sentence n of one side translates sentence n of the other; either may be empty."""

    source: Corpus
    target: Corpus

    @classmethod
    def join(cls, parts: Sequence["Bitext"]) -> Self:
        return cls(Corpus.join(p.source for p in parts), Corpus.join(p.target for p in parts))

    def __len__(self) -> int:
        return len(self.source)

    def take(self, pairs: Ints) -> "Bitext":
        return Bitext(self.source.take(pairs), self.target.take(pairs))


@dataclass(frozen=True)
class Links:
    """An entry per link in each array, in order of pair, source word and target word."""

    pair_count: int
    pairs: Ints
    sources: Ints  # positions within the sentence, from 0
    targets: Ints
    scores: Floats  # one where nothing else is known

    @classmethod
    def of(
        cls,
        pair_count: int,
        pairs: Ints,
        sources: Ints,
        targets: Ints,
        scores: Floats | None = None,
    ) -> "Links":
        scores = np.ones(len(pairs), np.float32) if scores is None else scores
        return cls(pair_count, pairs, sources, targets, scores).ordered()

    def ordered(self) -> "Links":
        """For links that came in any order; of duplicates the first is kept."""
        return self.where(np.unique(self.keys(), return_index=True)[1])

    @classmethod
    def join(cls, parts: Iterable["Links"]) -> Self:
        """The links of consecutive stretches of a text."""
        count, none = 0, np.empty(0, np.int32)
        columns: list[tuple[Array, ...]] = [(none, none, none, np.empty(0, np.float32))]
        for part in parts:
            columns.append((part.pairs + count, part.sources, part.targets, part.scores))
            count += part.pair_count
        return cls(count, *map(np.concatenate, zip(*columns, strict=True)))

    def __len__(self) -> int:
        return len(self.pairs)

    def keys(self) -> Ints:
        """A number for each link, which rises with their order."""
        pairs = self.pairs.astype(np.int64)
        return (pairs << POSITION_BITS | self.sources) << POSITION_BITS | self.targets

    def offsets(self) -> Ints:
        return np.searchsorted(self.pairs, np.arange(self.pair_count + 1))

    def where(self, chosen: Array | slice) -> "Links":
        columns = self.pairs, self.sources, self.targets, self.scores
        parts: list[Array] = [column[chosen] for column in columns]
        return Links(self.pair_count, *parts)

    def between(self, first: int, stop: int) -> "Links":
        """The links of these pairs, numbered from 0."""
        part = self.where(slice(*np.searchsorted(self.pairs, np.array([first, stop], np.int32))))
        return Links(stop - first, part.pairs - first, part.sources, part.targets, part.scores)

    def swapped(self) -> "Links":
        return Links.of(self.pair_count, self.pairs, self.targets, self.sources, self.scores)

    def shifted(self, by: int) -> "Links":
        return Links(self.pair_count, self.pairs, self.sources + by, self.targets + by, self.scores)

    def has_zero(self) -> bool:
        """Whether the positions are certain to count from 0."""
        return not (self.sources.all() and self.targets.all())
