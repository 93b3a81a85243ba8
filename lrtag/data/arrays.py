"""Array types, and helpers for runs of items stored flat with offsets."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Bools = NDArray[np.bool_]
Array = NDArray[Any]
Sparse = Any  # a scipy.sparse array; scipy has no type information

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")


# For work per word type in a stream, whose batches share most of their types. Memory stays bounded.
remembered = lru_cache(maxsize=1 << 16)


class Memo(dict[Key, Value]):
    """A dict that computes missing values, so that Python code runs once per distinct key."""

    def __init__(self, compute: Callable[[Key], Value]) -> None:
        self.compute = compute

    def __missing__(self, key: Key) -> Value:
        value = self[key] = self.compute(key)
        return value

    def ints(self, keys: Sequence[Key]) -> Ints:
        return np.fromiter(map(self.__getitem__, keys), np.int32, len(keys))


def offsets_of(lengths: ArrayLike) -> Ints:
    """Where runs of these lengths start, followed by where the last one ends."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def run_numbers(offsets: Ints) -> Ints:
    """For each item, the run that it is in."""
    return np.repeat(np.arange(len(offsets) - 1, dtype=np.int32), np.diff(offsets))


def run_sums(flags: Bools, offsets: Ints) -> Ints:
    """For each run, how many of its items are true."""
    totals = np.zeros(len(flags) + 1, np.int32)
    np.cumsum(flags, out=totals[1:])
    return np.diff(totals[offsets])


def spans(starts: Ints, lengths: Ints) -> Ints:
    """`range(start, start + length)` for each pair, concatenated."""
    offsets = offsets_of(lengths)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)


def batches(offsets: Ints, size: int) -> Iterator[tuple[int, int]]:
    """(first, stop) of consecutive runs that hold at most `size` items, or of one longer run."""
    first = 0
    while first < len(offsets) - 1:
        stop = max(int(np.searchsorted(offsets, offsets[first] + size, "right")) - 1, first + 1)
        yield first, stop
        first = stop


def lookup(table: Array, keys: Array) -> Ints:
    """The position of each key in a sorted table, or -1."""
    if not len(table):
        return np.full(keys.shape, -1)
    positions = np.minimum(np.searchsorted(table, keys), len(table) - 1)
    return np.where(table[positions] == keys, positions, -1)


def pick(items: Sequence[Value], indices: Ints) -> list[Value]:
    return list(map(items.__getitem__, indices.tolist()))


def unit_rows(matrix: Floats) -> Floats:
    """The rows scaled to length one; rows of zeros stay as they are."""
    scaled: Floats = matrix / np.maximum(np.linalg.norm(matrix, axis=1, keepdims=True), 1e-9)
    return scaled


def softmax(scores: Floats) -> Floats:
    weights: Floats = np.exp(scores - scores.max(axis=-1, keepdims=True))
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights
