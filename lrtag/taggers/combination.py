"""Several taggers for one field, as one."""

from collections.abc import Sequence

import numpy as np

from lrtag.corpus import Corpus, positions
from lrtag.taggers.base import Prediction, Tagger


class Combination:
    """Interpolates each word's probabilities, over all the labels that the members know."""

    def __init__(self, members: Sequence[Tagger], weights: Sequence[float] | None = None) -> None:
        self.members = members
        self.field = members[0].field
        self.labels = sorted({label for member in members for label in member.labels})
        shares = np.array(weights or [1] * len(members), np.float32)
        self.weights = shares / shares.sum()

    def predict(self, corpus: Corpus) -> Prediction:
        total = np.zeros((corpus.size, len(self.labels)), np.float32)
        for member, weight in zip(self.members, self.weights, strict=True):
            columns = positions(self.labels, member.labels)
            total[:, columns] += weight * member.predict(corpus).probabilities
        return Prediction(total, total.argmax(axis=1))
