"""A ridge regression from affixes to vectors, which also steadies the vectors of rare words."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from lrtag.arrays import Floats, Ints, Sparse, unit_rows
from lrtag.text.features import count_features, feature_rows
from lrtag.text.spelling import Spelling
from lrtag.threads import together
from lrtag.vectors.counts import count_pairs
from lrtag.vectors.embedder import AffixGuesser, Embedder

_PENALTY = 3.0
_ITERATIONS = 10
_SPELLING_WORTH = 1.0  # a word's spelling counts as much as this many occurrences


def smoothed_embedder(
    words: Sequence[str], vectors: Floats, counts: Ints, threads: int, extra: Floats | None = None
) -> Embedder:
    """These vectors, each blended with the guess from its affixes, and guesses for other words."""
    hashes = Spelling(words).affixes
    affixes, users = count_features(hashes, np.ones(len(words)))
    affixes = affixes[users >= 2]
    rows = feature_rows(affixes, hashes)
    word_numbers = np.nonzero(rows)[0]
    design = count_pairs(word_numbers, rows[rows > 0], (len(words), len(affixes) + 1))

    trust = (counts / (counts + 2)).astype(np.float32)[:, None]
    vectors = unit_rows(vectors)
    vectors -= (vectors * trust).sum(axis=0) / trust.sum()
    halves = np.array_split(vectors, 2, axis=1)
    table = np.hstack(together([partial(_solve, design, trust, half) for half in halves], threads))

    share = (_SPELLING_WORTH / (counts + _SPELLING_WORTH)).astype(np.float32)[:, None]
    blended = share * (design @ table) + (1 - share) * vectors
    guesser = AffixGuesser(affixes, table.astype(np.float16))
    return Embedder.of(words, blended, guesser, mean=np.zeros_like(blended[0]), extra=extra)


def _solve(design: Sparse, weights: Floats, targets: Floats) -> Floats:
    """Preconditioned conjugate gradients for all columns at once, which scipy's cannot do."""
    weighted = design.multiply(weights).T.tocsr()
    diagonal = weighted.sum(axis=1)[:, None] + np.float32(_PENALTY)
    residual = weighted @ targets
    solution: Floats = np.zeros_like(residual)
    direction, previous = np.zeros_like(residual), np.float32(1)
    for _ in range(_ITERATIONS):
        scaled = residual / diagonal
        size = np.einsum("ij,ij->j", residual, scaled)
        direction = scaled + size / (previous + 1e-20) * direction
        image = weighted @ (design @ direction) + _PENALTY * direction
        step = size / (np.einsum("ij,ij->j", direction, image) + 1e-20)
        solution += step * direction
        residual -= step * image
        previous = size
    return solution
