"""A ridge regression from affixes to vectors, which also steadies the vectors of rare words."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from lrtag.data.arrays import Array, Floats, Sparse, unit_rows
from lrtag.features.counts import count_pairs
from lrtag.features.embedder import AffixGuesser, Embedder
from lrtag.features.spelling import Spelling
from lrtag.features.tables import count_features, feature_rows
from lrtag.runtime.threads import together

_MAX_WORDS = 300_000  # vector files put the commonest words first
_PENALTY = 3.0
_ITERATIONS = 10
_SPELLING_WORTH = 1.0  # a word's spelling counts as much as this many occurrences


def smoothed_embedder(
    words: Sequence[str],
    vectors: Floats,
    counts: Array | None,
    threads: int,
    columns: Floats | None = None,
    centre: bool = True,
) -> Embedder:
    """These vectors and guesses for other words. Given counts, rare words lean on their guess."""
    hashes = Spelling(words[:_MAX_WORDS]).affixes
    affixes, users = count_features(hashes, np.ones(len(hashes)))
    affixes = affixes[users >= 2]
    rows = feature_rows(affixes, hashes)
    shape = len(hashes), len(affixes) + 1
    design = count_pairs(np.nonzero(rows)[0], rows[rows > 0], shape).astype(np.float32)

    seen = np.full(len(words), 1e9) if counts is None else counts
    trust = (seen / (seen + 2)).astype(np.float32)[:, None]
    vectors = unit_rows(vectors)
    vectors -= centre * (vectors * trust).sum(axis=0) / trust.sum()
    halves = np.array_split(vectors[:_MAX_WORDS], 2, axis=1)
    jobs = [partial(_solve, design, trust[:_MAX_WORDS], half) for half in halves]
    table = np.hstack(together(jobs, threads))

    share = (_SPELLING_WORTH / (seen[:_MAX_WORDS] + _SPELLING_WORTH)).astype(np.float32)[:, None]
    vectors[:_MAX_WORDS] += share * (design @ table - vectors[:_MAX_WORDS])
    guesser = AffixGuesser(affixes, table.astype(np.float16))
    return Embedder.of(words, vectors, guesser, mean=np.zeros_like(vectors[0]), columns=columns)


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
