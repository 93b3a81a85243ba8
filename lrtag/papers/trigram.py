"""Decoding with two labels of history, for TnT and the maximum-entropy tagger."""

from dataclasses import dataclass

import numpy as np

from lrtag.data.arrays import Bools, Floats, Ints
from lrtag.model.tagger import Prediction
from lrtag.runtime.compiled import kernel

_MAX_CANDIDATES = 10
_BEAM = 1e-3


def candidates(likelihoods: Floats) -> Bools:
    """Per row, the labels worth trying: the ten best, down to a thousandth of the first."""
    order = np.argsort(-likelihoods, axis=1, kind="stable")[:, :_MAX_CANDIDATES]
    best = np.take_along_axis(likelihoods, order, axis=1)
    chosen = np.zeros(likelihoods.shape, bool)
    np.put_along_axis(chosen, order, best >= _BEAM * best[:, :1], axis=1)
    return chosen


@dataclass(frozen=True)
class Histories:
    """The weight of label c after labels a and b is `table[rows[a, b], c]`.

    The last label number stands for the edge of the sentence. Histories that were never seen share
    a row, which keeps the table small for large tagsets.
    """

    rows: Ints  # (labels + 1, labels + 1)
    table: Floats  # (histories, labels + 1)

    def __post_init__(self) -> None:
        size = self.table.shape[1]  # the kernel does not check its indices
        if self.rows.shape != (size, size) or not 0 <= self.rows.min() <= self.rows.max() < len(
            self.table
        ):
            raise ValueError("the arrays do not fit together")

    def decode(self, emit: Floats, allowed: Bools, offsets: Ints, normalise: bool) -> Prediction:
        """With `normalise`, each word's weights are made to sum to one for each history."""
        if emit.shape[1] + 1 != len(self.rows):
            raise ValueError("the arrays do not fit together")
        arrays = self.rows.astype(np.int32), self.table.astype(np.float32)
        return Prediction(*_decode(emit.astype(np.float32), allowed, offsets, *arrays, normalise))


def history_rows(tags: Ints, offsets: Ints, labels: int) -> tuple[Ints, Ints, Ints]:
    """For training: per word the two labels before it, and the `rows` of Histories.

    Row b is for histories that end in b and were never seen whole. An unknown label is -1.
    """
    place = np.arange(len(tags)) - np.repeat(offsets[:-1], np.diff(offsets))
    second, first = (np.where(place < n, labels, np.roll(tags, n)) for n in (1, 2))
    seen = np.zeros((labels + 1, labels + 1), bool)
    known = (first >= 0) & (second >= 0)
    seen[first[known], second[known]] = True
    rows = np.where(seen, labels + np.cumsum(seen).reshape(seen.shape), np.arange(labels + 1))
    return first, second, rows.astype(np.int32)


@kernel
def _decode(
    emit: Floats, allowed: Bools, offsets: Ints, rows: Ints, table: Floats, normalise: bool
) -> tuple[Floats, Ints]:
    """Forward-backward and Viterbi over pairs of candidates. Position p is word p - 2."""
    labels, most = emit.shape[1], _MAX_CANDIDATES
    marginals, path = np.zeros(emit.shape, np.float32), np.empty(len(emit), np.int32)
    size = np.diff(offsets).max() + 2
    tags, counts = np.full((size, most), labels), np.ones(size, np.int64)
    alpha, best = np.ones((size, most, most)), np.ones((size, most, most))
    norms, came_from = np.ones((size, most, most)), np.zeros((size, most, most), np.int64)
    beta = np.empty((size, most, most))
    for sentence in range(len(offsets) - 1):
        first, end = offsets[sentence] - 2, offsets[sentence + 1] - offsets[sentence] + 1
        for p in range(2, end + 1):
            counts[p] = 0
            for label in range(labels):
                if allowed[first + p, label] and counts[p] < most:
                    tags[p, counts[p]] = label
                    counts[p] += 1
            total = top = 0.0
            for b in range(counts[p - 1]):
                for c in range(counts[p]):
                    alpha[p, b, c] = best[p, b, c] = 0
                for a in range(counts[p - 2]):
                    row, norm = rows[tags[p - 2, a], tags[p - 1, b]], 0.0 if normalise else 1.0
                    for label in range(labels if normalise else 0):
                        norm += table[row, label] * emit[first + p, label]
                    norms[p, a, b] = norm
                    for c in range(counts[p]):
                        weight = table[row, tags[p, c]] / norm * emit[first + p, tags[p, c]]
                        if p == end:
                            weight *= table[rows[tags[p - 1, b], tags[p, c]], labels]
                        alpha[p, b, c] += alpha[p - 1, a, b] * weight
                        total += alpha[p - 1, a, b] * weight
                        if best[p - 1, a, b] * weight > best[p, b, c] or a == 0:
                            best[p, b, c], came_from[p, b, c] = best[p - 1, a, b] * weight, a
                        top = max(top, best[p, b, c])
            for b in range(counts[p - 1]):
                for c in range(counts[p]):
                    alpha[p, b, c] /= total
                    best[p, b, c] /= top
                for a in range(counts[p - 2]):
                    norms[p, a, b] *= total
        before = last = 0
        for b in range(counts[end - 1]):
            for c in range(counts[end]):
                beta[end, b, c] = 1
                if best[end, b, c] > best[end, before, last]:
                    before, last = b, c
        for p in range(end, 1, -1):
            path[first + p] = tags[p, last]
            before, last = came_from[p, before, last], before
            for b in range(counts[p - 1]):
                for c in range(counts[p]):
                    marginals[first + p, tags[p, c]] += alpha[p, b, c] * beta[p, b, c]
                    beta[p, b, c] *= emit[first + p, tags[p, c]]
                    if p == end:
                        beta[p, b, c] *= table[rows[tags[p - 1, b], tags[p, c]], labels]
                for a in range(counts[p - 2]):
                    row, total = rows[tags[p - 2, a], tags[p - 1, b]], 0.0
                    for c in range(counts[p]):
                        total += table[row, tags[p, c]] * beta[p, b, c]
                    beta[p - 1, a, b] = total / norms[p, a, b]
    return marginals, path
