"""Batches for training: (time, rows) arrays of word positions, with GAP between sentences."""

import numpy as np

from lrtag.data.arrays import Bools, Ints, run_numbers

GAP = -1
WIDTH = 32  # words in a window
_LENGTH_GROUPS = 6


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
        lengths = np.diff(offsets)
        by_length = used[np.argsort(lengths[used], kind="stable")]
        self._groups = np.array_split(by_length, np.clip(len(used) // 20, 1, _LENGTH_GROUPS))
        # In proportion to its padded size, so that each sentence is drawn about equally often.
        sizes = np.array([len(group) * lengths[group].max(initial=0) for group in self._groups])
        self._group_shares = sizes / max(1, sizes.sum())

    def windows(self, rng: np.random.Generator, rows: int, width: int) -> Ints:
        """Random stretches of the text: nothing is padded, and no sentence can inflate a batch."""
        starts = rng.choice(self._anchors, rows) - rng.integers(0, width, rows)
        return self._ring.take(starts + np.arange(width)[:, None], mode="wrap")

    def alike(self, rng: np.random.Generator, size: int) -> Ints:
        """Random sentences of like length that hold about `size` words."""
        group = self._groups[rng.choice(len(self._groups), p=self._group_shares)]
        length = self._offsets[group[-1] + 1] - self._offsets[group[-1]]
        return rng.choice(group, max(1, size // max(1, int(length))))

    def padded(self, sentences: Ints) -> Ints:
        """Whole sentences, a row each."""
        starts, ends = self._offsets[sentences], self._offsets[sentences + 1]
        places = starts + np.arange((ends - starts).max())[:, None]
        return np.where(places < ends, places, GAP)
