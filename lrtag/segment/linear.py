"""Linear models over hashed features.

A feature is a 64-bit key. A template is an array with one key for each thing to be scored. Model
files hold weights by key, so neither `mix` nor any template may change within a stored kind.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from lrtag.data.arrays import Array, Bools, Floats, Ints, offsets_of

_BITS = 22
_ODD = 0x9E3779B97F4A7C15
_RATE, _DAMPING, _DECAY = 0.2, 0.3, 0.3
_EPOCHS, _FEWEST_STEPS = 6, 60
_NEGLIGIBLE = 0.01


def mix(first: Array, *others: Array | int) -> Array:
    """A key for each combination of values."""
    keys = first.astype(np.uint64, copy=False)
    for other in others:
        keys = keys * np.uint64(_ODD)
        keys ^= keys >> np.uint64(29)
        keys += other if isinstance(other, int) else other.astype(np.uint64, copy=False)
    return keys


def slots_of(keys: Array, template: int = 0) -> Ints:
    """Where keys fall in a table of 2**22 places. Each template scatters them differently."""
    slots = keys.astype(np.uint64, copy=False) + np.uint64(template + 1)
    slots *= np.uint64(pow(_ODD, 2 * template + 3, 1 << 64))
    slots >>= np.uint64(64 - _BITS)
    return slots.view(np.int64)


class Batch(NamedTuple):
    """Examples that are learned from in one step."""

    groups: Sequence[Ints]  # for each group of things: the slots, as (templates, things)
    slopes: Callable[[list[Floats]], list[Floats]]  # from each group's scores to the loss's slopes


def stacked(templates: Iterable[Array], group: int = 0) -> Ints:
    """The slots of a group's templates, as `Batch` holds them."""
    numbered = enumerate(templates, 100 * group)
    return np.array([slots_of(keys, number).astype(np.int32) for number, keys in numbered])


@dataclass(frozen=True)
class Weights:
    slots: Ints = field(default_factory=lambda: np.empty(0, np.int32))
    values: Floats = field(default_factory=lambda: np.empty(0, np.float16))

    def __post_init__(self) -> None:
        if self.slots.shape != self.values.shape or (self.slots >> _BITS).any():
            raise ValueError("misshapen weights")

    @cached_property
    def _table(self) -> Floats:
        table = np.zeros(1 << _BITS, np.float32)
        table[self.slots] = self.values
        return table

    def scores(self, templates: Iterable[Array], group: int = 0) -> Floats:
        """The sum of each thing's weights."""
        numbered = enumerate(templates, 100 * group)
        return np.asarray(sum(self._table.take(slots_of(keys, n)) for n, keys in numbered))

    @classmethod
    def fit(cls, batches: Sequence[Batch]) -> Self:
        """AdaGrad with weight decay. The same batches always give the same weights."""
        if not batches:
            return cls()
        used, local = zip(*(_renumbered(batch.groups) for batch in batches), strict=True)
        slots, places = _renumbered(used)
        decay = _DECAY / np.bincount(np.concatenate(places))
        weights, squares = np.zeros(len(slots)), np.full(len(slots), _DAMPING)
        total, rng = np.zeros(len(slots)), np.random.default_rng(0)
        epochs = max(_EPOCHS, _FEWEST_STEPS // len(batches))
        for epoch in range(epochs):
            for number in rng.permutation(len(batches)):
                here, groups = places[number], local[number]
                current = weights.take(here)
                slopes = batches[number].slopes([current.take(g).sum(0) for g in groups])
                gradient = decay.take(here) * current
                for group, slope in zip(groups, slopes, strict=True):
                    gradient += np.bincount(group.ravel(), np.tile(slope, len(group)), len(here))
                squares[here] = seen = squares.take(here) + gradient**2
                weights[here] = current - _RATE * gradient / np.sqrt(seen)
            total += weights * (epoch >= epochs // 2)
        total /= epochs - epochs // 2
        kept = np.abs(total) > _NEGLIGIBLE
        return cls(slots[kept].astype(np.int32), total[kept].astype(np.float16))

    @classmethod
    def fit_odds(cls, slots: Ints, right: Bools, start: Floats) -> Self:
        """Learn each thing's log odds of being `right`, beyond those that it has at the `start`."""
        count = _batch_count(len(right))

        def batch(some: slice) -> Batch:
            def slopes(scores: list[Floats]) -> list[Floats]:
                return [(1 + np.tanh((scores[0] + start[some]) / 2)) / 2 - right[some]]

            return Batch([slots[:, some]], slopes)

        return cls.fit([batch(slice(number, None, count)) for number in range(count)])

    @classmethod
    def fit_choices(cls, slots: Ints, offsets: Ints, right: Bools) -> Self:
        """Learn to score the right candidate above the others.

        The candidates of choice c are the things `offsets[c]:offsets[c + 1]`, one of which is
        `right`.
        """
        sizes, count = np.diff(offsets), _batch_count(len(offsets) - 1)

        def batch(number: int) -> Batch:
            lengths = sizes[number::count]
            things = np.flatnonzero(np.repeat(np.arange(len(sizes)) % count == number, sizes))
            firsts, wanted = offsets_of(lengths)[:-1], right[things]

            def slopes(scores: list[Floats]) -> list[Floats]:
                odds = np.exp(np.clip(scores[0], -50, 50))
                return [odds / np.repeat(np.add.reduceat(odds, firsts), lengths) - wanted]

            return Batch([slots[:, things]], slopes)

        return cls.fit(list(map(batch, range(count))))


def _batch_count(examples: int) -> int:
    return min(-(-examples // 100), 50)


def _renumbered(groups: Sequence[Ints]) -> tuple[Ints, list[Ints]]:
    """The slots that some arrays hold, and those arrays as indices into them."""
    is_used, numbers = np.zeros(1 << _BITS, bool), np.empty(1 << _BITS, np.int32)
    for group in groups:
        is_used[group] = True
    used = np.flatnonzero(is_used)
    numbers[used] = np.arange(len(used))
    return used, [numbers.take(group) for group in groups]


def best_of(scores: Floats, offsets: Ints) -> Ints:
    """For each choice, the index of its best candidate; the first wins a tie."""
    choices = np.repeat(np.arange(len(offsets) - 1), np.diff(offsets))
    return np.lexsort((-scores, choices))[offsets[:-1]]
