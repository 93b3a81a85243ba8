"""Seeded ways to part a corpus's sentences."""

from collections.abc import Sequence

import numpy as np

from lrtag.data.arrays import Ints


def dealt(count: int, shares: Sequence[float], rng: np.random.Generator) -> Ints:
    """For each of `count` sentences, its part; the parts' sizes follow their shares."""
    ends = np.rint(np.cumsum(shares) / sum(shares) * count)
    return rng.permutation(np.searchsorted(ends, np.arange(count), "right"))


def nested(lengths: Ints, sizes: Sequence[int], rng: np.random.Generator) -> list[Ints]:
    """For each size, sentences with at least so many words, which include the smaller samples."""
    order = rng.permutation(len(lengths))
    totals = np.cumsum(lengths[order])
    return [np.sort(order[: np.searchsorted(totals, size) + (size > 0)]) for size in sizes]
