"""Batches for training: (time, rows) arrays of word positions, with GAP between sentences."""

import numpy as np

from lrtag.arrays import Bools, Ints, run_numbers

GAP = -1


class Batcher:
    def __init__(self, offsets: Ints, wanted: Bools | None = None) -> None:
        """`wanted` marks the words that carry a loss; only they and their context are drawn."""
        words = np.arange(offsets[-1], dtype=np.int32)
        sentence_of = run_numbers(offsets)
        slots = words + sentence_of + 1
        self._ring = np.full(len(words) + len(offsets) - 1, GAP, np.int32)
        self._ring[slots] = words
        self._anchors = slots if wanted is None else slots[wanted]
        self._offsets = offsets
        used = np.unique(sentence_of if wanted is None else sentence_of[wanted])
        self._by_length = used[np.argsort(np.diff(offsets)[used], kind="stable")]

    def windows(self, rng: np.random.Generator, rows: int, width: int) -> Ints:
        """Random stretches of the text: nothing is padded, and no sentence can inflate a batch."""
        starts = rng.choice(self._anchors, rows) - rng.integers(0, width, rows)
        return self._ring.take(starts + np.arange(width)[:, None], mode="wrap")

    def whole(self, rng: np.random.Generator, size: int) -> Ints:
        """Whole sentences of like length, a row each, that hold about `size` words."""
        order = self._by_length
        centre = int(rng.integers(len(order)))
        length = self._offsets[order[centre] + 1] - self._offsets[order[centre]]
        rows = max(1, size // int(length))
        chosen = order[
            np.clip(centre + rng.integers(-2 * rows, 2 * rows + 1, rows), 0, len(order) - 1)
        ]
        starts, ends = self._offsets[chosen], self._offsets[chosen + 1]
        places = starts + np.arange((ends - starts).max())[:, None]
        return np.where(places < ends, places, GAP)
