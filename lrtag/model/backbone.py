"""The part of the default network that all fields share."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lrtag.data.arrays import Array, Floats, lookup
from lrtag.features.embedder import Embedder
from lrtag.features.extra_inputs import ExtraInputs
from lrtag.features.spelling import Spelling
from lrtag.features.tables import feature_rows, sum_rows
from lrtag.formats.model_file import Stored


@dataclass(frozen=True)
class Backbone:
    """Word vectors, embeddings of spelling features, and a BiLSTM that reads both."""

    embedder: Embedder
    features: Array  # sorted hashes of the spelling features that have an embedding
    weights: dict[str, Floats]  # by torch's names; empty before any training

    @classmethod
    def untrained(cls) -> Self:
        return cls(Embedder.empty(), np.empty(0, np.uint64), {})

    def spelt(self, spelling: Spelling) -> Floats:
        """(words, dim): the sum of each word's spelling features' embeddings."""
        return sum_rows(self.weights["spelling"], feature_rows(self.features, spelling.features))

    @property
    def output_width(self) -> int:
        """What an output layer sees of each word: both directions' states, then its inputs."""
        hidden = self.weights["lstm.weight_hh_l0"].shape[1]
        return int(2 * hidden + self.embedder.width + self.weights["spelling"].shape[1])

    def with_features(self, more: Array) -> Self:
        """With room for more spelling features, whose embeddings start as zero."""
        features = np.union1d(self.features, more)
        if not self.weights:
            return replace(self, features=features)
        table = self.weights["spelling"][np.append(0, lookup(self.features, features) + 1)]
        return replace(self, features=features, weights={**self.weights, "spelling": table})

    def with_extra_inputs(self, extra: ExtraInputs) -> Self:
        """With these inputs in place of any others. They have no effect until they are trained."""
        start, weights = self.embedder.dim, dict(self.weights)
        for name in weights.keys() & {"lstm.weight_ih_l0", "lstm.weight_ih_l0_reverse"}:
            vectors, _, rest = np.hsplit(weights[name], [start, self.embedder.width])
            weights[name] = np.hstack([np.pad(vectors, ((0, 0), (0, extra.width))), rest])
        return replace(self, embedder=replace(self.embedder, extra=extra), weights=weights)

    def stored(self) -> Stored:
        """Without the embedder, which the backbones of one model share."""
        return Stored("backbone", {}, {"features": self.features, **self.weights})

    @classmethod
    def restore(cls, stored: Stored, embedder: Embedder) -> Self:
        weights = dict(stored.arrays)
        return cls(embedder, weights.pop("features"), weights)
