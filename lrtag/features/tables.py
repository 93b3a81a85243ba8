"""From feature hashes to rows of a weight table."""

import numpy as np

from lrtag.data.arrays import Array, Floats, Ints, lookup
from lrtag.features.spelling import ABSENT


def count_features(hashes: Array, weights: Array) -> tuple[Array, Floats]:
    """The distinct hashes of a (words, features) array, sorted, and their words' total weight."""
    distinct, which = np.unique(hashes, return_inverse=True)
    totals = np.bincount(which.ravel(), np.repeat(weights, hashes.shape[1]), len(distinct))
    return distinct[distinct != ABSENT], totals[distinct != ABSENT]


def feature_rows(known: Array, hashes: Array) -> Ints:
    """Each hash's row in a table that has a first row of zeros for unknown features."""
    return (lookup(known, hashes) + 1).astype(np.int32)


def sum_rows(table: Floats, rows: Ints) -> Floats:
    """Per word, the sum of its features' rows, always added in the same order."""
    total = np.zeros((len(rows), table.shape[1]), np.float32)
    for column in rows.T:
        total += table.take(column, axis=0)
    return total
