"""Word vectors as a truncated SVD of the table of cue counts."""

import numpy as np
from scipy import sparse
from scipy.linalg import qr

from lrtag.data.arrays import Floats, Ints, Sparse

_EXTRA_DIMENSIONS = 20
_POWER_ITERATIONS = 2
_FITTED_WORDS = 30_000


def train_svd(counts: Sparse, frequencies: Ints, dim: int, seed: int) -> Floats:
    """Randomised SVD (Halko et al. 2011) of the square roots of each word's cue shares.

    The directions are fitted on the first rows, which are the commonest words.
    """
    rarity = sparse.diags_array(counts.sum(axis=0).clip(1) ** -0.15)
    shares = counts.sqrt() @ rarity
    shares = (sparse.diags_array(shares.power(2).sum(axis=1) ** -0.5) @ shares).astype(np.float32)
    weights = sparse.diags_array((frequencies[:_FITTED_WORDS] ** 0.25).astype(np.float32))
    fitted = (weights @ shares[:_FITTED_WORDS]).tocsr()
    shape = fitted.shape[0], dim + _EXTRA_DIMENSIONS
    basis = np.random.default_rng(seed).standard_normal(shape, np.float32)
    for _ in range(_POWER_ITERATIONS):
        basis = qr(fitted @ (fitted.T @ basis), mode="economic")[0]
    directions = np.linalg.svd(fitted.T @ basis, full_matrices=False)[0][:, :dim]
    return np.pad(shares @ directions, ((0, 0), (0, dim - directions.shape[1])))
