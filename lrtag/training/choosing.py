"""Learning to choose one option in each group, where several may be right.

This is a conditional logit with several right answers, which libraries do not offer ready-made.
"""

from collections.abc import Callable

import numpy as np
from scipy import optimize

from lrtag.data.arrays import Bools, Floats, Ints


def choice_loss(
    scores: Floats, firsts: Ints, owners: Ints, is_right: Bools
) -> tuple[float, Floats]:
    """The negative log likelihood of the right options, and its slope in each score.

    `firsts` has each group's first option, and `owners` each option's group.
    """
    scores = scores.astype(np.float64)
    odds = np.exp(scores - np.maximum.reduceat(scores, firsts)[owners]) + 1e-300
    total, right = np.add.reduceat(odds, firsts), np.add.reduceat(odds * is_right, firsts)
    slopes = (odds / total[owners] - odds * is_right / right[owners]).astype(np.float32)
    return np.log(total).sum() - np.log(right).sum(), slopes


def minimum(loss: Callable[[Floats], tuple[float, Floats]], size: int, iterations: int) -> Floats:
    """Where a loss, which also gives its gradient, is least. The search starts from zeros."""
    limits = {"maxiter": iterations, "maxcor": 5}
    return optimize.minimize(loss, np.zeros(size), jac=True, method="L-BFGS-B", options=limits).x
