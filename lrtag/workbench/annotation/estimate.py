"""How accurate the model is, without a test set.

The share of accepted guesses says little, because the words that get asked are the hardest. The
estimate is the model's mean confidence over the whole text. That confidence is first corrected by
how well it foretold the person's answers, each given before the model could learn from it.
"""

from dataclasses import dataclass, field

import numpy as np

from lrtag.data.arrays import Floats
from lrtag.neural.inference import logistic

LEAST_WORDS = 100  # with fewer, the model has not met all the labels and cannot know it
_ANSWERS = 300  # the latest; earlier ones were about another model
_PRIOR = 10.0  # the precision of the belief that the confidence needs no correction
_SPACING = 0.04  # between the curve's points, as a share of the words


def _log_odds(chances: Floats) -> Floats:
    clipped = np.clip(chances, 1e-4, 1 - 1e-4)
    return np.log(clipped / (1 - clipped))


@dataclass
class Progress:
    answers: list[tuple[float, bool]] = field(default_factory=list)  # a confidence; was it right?
    curve: list[tuple[int, float]] = field(default_factory=list)  # words, and estimated accuracy

    def answered(self, confidence: float, was_right: bool) -> None:
        self.answers = [*self.answers[1 - _ANSWERS :], (round(confidence, 4), was_right)]

    def estimate(self, confidences: Floats) -> float:
        """From the model's confidence in each word of a random sample."""
        said, right = np.array(self.answers, float).reshape(-1, 2).T
        odds, shift = _log_odds(said), 0.0
        for _ in range(20):  # with the steepest curvature, so that no step overshoots
            slope = (right - logistic(odds + shift)).sum() - _PRIOR * shift
            shift += slope / (len(odds) / 4 + _PRIOR)
        return float(logistic(_log_odds(confidences) + shift).mean())

    def record(self, words: int, confidences: Floats) -> None:
        """The last point follows the latest model until it is far enough from the one before."""
        curve = [point for point in self.curve if point[0] < words]
        if len(curve) > 1 and curve[-1][0] < curve[-2][0] * (1 + _SPACING):
            curve.pop()
        if words >= LEAST_WORDS and len(confidences):
            curve.append((words, round(self.estimate(confidences), 4)))
        self.curve = curve
