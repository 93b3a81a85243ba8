"""What the gold shows of strings of atoms, and how freely they combine in raw text."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np

from lrtag.data.arrays import Array, Bools, Floats, Ints, lookup
from lrtag.segment.linear import mix, slots_of
from lrtag.segment.units import Units, after, before

_RAREST = 2  # occurrences in raw text
_LONGEST_FREE = 6  # atoms
_FREEDOMS = [-0.8, -0.3, 0.1, 0.5, 1.0]
LEVELS = len(_FREEDOMS) + 1


@dataclass(frozen=True)
class Table:
    """A small number for each of some keys, and zero for all others."""

    keys: Array = field(default_factory=lambda: np.empty(0, np.uint64))  # sorted
    values: Ints = field(default_factory=lambda: np.empty(0, np.uint8))

    def __post_init__(self) -> None:
        if self.keys.shape != self.values.shape:
            raise ValueError("misshapen table")

    @classmethod
    def of(cls, keys: Array, values: Ints) -> Self:
        """Where a key is repeated, its first value counts."""
        distinct, firsts = np.unique(keys, return_index=True)
        return cls(distinct, values[firsts].astype(np.uint8))

    @classmethod
    def holding(cls, keys: Array) -> Self:
        """With a 1 for each of the keys."""
        return cls.of(keys, np.ones(len(keys), int))

    @classmethod
    def counting(cls, keys: Array) -> Self:
        return cls(*np.unique(keys, return_counts=True))

    def __len__(self) -> int:
        return len(self.keys)

    @cached_property
    def _index(self) -> Ints:
        """By hash: 0 if no key has it, else 1 more than the place of one that does."""
        index = np.zeros(1 << min(len(self).bit_length() + 4, 22), np.int32)
        index[slots_of(self.keys) & (len(index) - 1)] = np.arange(1, len(self) + 1)
        return index

    def __getitem__(self, keys: Array) -> Ints:
        hints = self._index.take(slots_of(keys) & (len(self._index) - 1))
        likely = np.flatnonzero(hints)
        places, keys = hints[likely] - 1, keys[likely]
        others = np.flatnonzero(self.keys.take(places) != keys)
        places[others] = lookup(self.keys, keys[others])
        values = np.zeros(len(hints), self.values.dtype)
        values[likely] = self.values.take(places) * (places >= 0)
        return values


def ngrams(keys: Array, longest: int) -> Iterator[Array]:
    """For n from 1 up, the key of the n items that end at each place."""
    ngram = keys
    for _ in range(longest):
        yield ngram
        ngram = mix(before(ngram), keys)


def familiarity(as_word: Ints, as_string: Ints) -> Ints:
    """A grade for a string that the gold has so often as a word, and so often at all."""
    share = np.digitize(as_word / np.maximum(as_string, 1), [0.15, 0.5, 0.85])
    grade = 2 + 4 * np.digitize(as_word, [2, 5]) + share
    return np.where(as_word > 0, grade, 0)


def freedoms(atoms: Units, wanted: Bools, longest: int) -> Table:
    """Grades for how freely the strings that end at a wanted atom combine, on the left and right.

    A side's freedom is how much harder its neighbour is to guess than it was one atom earlier,
    against the mean for strings of that length (Magistry and Sagot 2012). Words gain at both ends.
    """
    keys, values = [np.empty(0, np.uint64)], [np.empty(0, int)]
    places, lines = np.arange(len(atoms)), atoms.line_numbers
    shorter_left = shorter_right = np.zeros(len(atoms))
    strings = ngrams(atoms.keys, min(longest, _LONGEST_FREE) + 1)
    ids, counts, firsts = _numbered(ngram := next(strings))
    for length, longer in enumerate(strings, 1):
        longer_ids, longer_counts, longer_firsts = _numbered(longer)
        # The surprise of each occurrence's neighbours, whose mean is the entropy.
        logs, longer_logs = np.log(counts)[ids], np.log(longer_counts)[longer_ids]
        left = (np.bincount(ids, logs - longer_logs) / counts)[ids]
        right = (np.bincount(ids, logs - after(longer_logs)) / counts)[ids]
        is_whole = (places >= length - 1) & (before(lines, length - 1) == lines)
        kept = firsts[(counts >= _RAREST) & (np.bincount(ids, wanted & is_whole) > 0)]
        if not len(kept):
            break
        gains = (left - shorter_left)[kept], (right - before(shorter_right))[kept]
        how_often = np.digitize(counts[ids[kept]], [4, 10, 40])
        keys.append(ngram[kept])
        grades = (_graded(gain, how_often) for gain in gains)
        values.append(1 + (how_often * LEVELS + next(grades)) * LEVELS + next(grades))
        shorter_left, shorter_right = left, right
        ngram, ids, counts, firsts = longer, longer_ids, longer_counts, longer_firsts
    return Table.of(np.concatenate(keys), np.concatenate(values))


def _numbered(keys: Array) -> tuple[Ints, Ints, Ints]:
    """Each key's number; and for each number, its count and one of its places."""
    _, ids, counts = np.unique(keys, return_inverse=True, return_counts=True)
    places = np.empty(len(counts), int)
    places[ids] = np.arange(len(ids))
    return ids, counts, places


def _graded(gains: Floats, groups: Ints) -> Ints:
    means = np.bincount(groups, gains) / np.maximum(np.bincount(groups), 1)
    return np.digitize(gains - means[groups], _FREEDOMS)
