"""What a network is to learn: for each word, a few labels with weights."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lrtag.arrays import Bools, Floats, Ints
from lrtag.corpus import Corpus, Labelled
from lrtag.taggers.base import Prediction, Tagger, map_parts

_TOP = 4


@dataclass(frozen=True)
class Targets:
    corpus: Corpus
    tags: Ints  # (words, k)
    weights: Floats  # (words, k); all zero for a word that is only context

    @property
    def known(self) -> Bools:
        return np.asarray(self.weights.any(axis=1))

    @classmethod
    def of_gold(cls, gold: Labelled) -> Self:
        tags = gold.annotation.tags[:, None]
        return cls(gold.corpus, np.maximum(tags, 0), (tags >= 0).astype(np.float32))

    @classmethod
    def of_teacher(cls, teacher: Tagger, corpus: Corpus, sharpening: float, threads: int) -> Self:
        """The teacher's likeliest labels, with their probabilities raised to a power."""

        def likeliest(prediction: Prediction) -> tuple[Ints, Floats]:
            probabilities = prediction.probabilities
            tags = np.argsort(-probabilities, axis=1)[:, :_TOP].astype(np.int32)
            weights = np.take_along_axis(probabilities, tags, axis=1) ** sharpening
            return tags, weights / weights.sum(axis=1, keepdims=True)

        return cls(corpus, *map_parts(likeliest, teacher, corpus, threads))
