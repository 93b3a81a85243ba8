"""A maximum-entropy tagger like MElt: forms, affixes, neighbours and the two previous tags."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from lrtag.data.arrays import Array, Floats, Ints, softmax
from lrtag.data.corpus import Corpus
from lrtag.data.fields import Field
from lrtag.features.embedder import Embedder
from lrtag.features.spelling import Spelling
from lrtag.features.tables import feature_rows, sum_rows
from lrtag.formats.model_file import Stored
from lrtag.model.tagger import Prediction, Tagger
from lrtag.neural.inference import Linear
from lrtag.papers.trigram import Histories, candidates

# By a word's distance, the columns of Spelling.features that describe it.
_FORM, _SHAPE, _ENDING = 11, 12, 10
_NEAR = [_FORM, _SHAPE, _ENDING]
WINDOW = {0: list(range(13)), -1: _NEAR, 1: _NEAR, -2: [_FORM], 2: [_FORM]}
VECTOR_WINDOW = (0, -1, 1)


def window_hashes(spelling: Spelling) -> dict[int, Array]:
    """By distance, the features of each word, and in a last row those of the sentence's edge."""
    features = np.pad(spelling.features, ((0, 1), (0, 0)), constant_values=1 << 40)
    return {
        distance: features[:, columns] * np.uint64(2 * (distance % 5) + 1)
        for distance, columns in WINDOW.items()
    }


def neighbour_ids(corpus: Corpus, distance: int) -> Ints:
    """Per word the type at this distance, or -1 outside the sentence."""
    place = np.arange(corpus.size) - np.repeat(corpus.offsets[:-1], corpus.lengths) + distance
    inside = (place >= 0) & (place < np.repeat(corpus.lengths, corpus.lengths))
    return np.where(inside, np.roll(corpus.ids, -distance), -1)


@dataclass(frozen=True)
class MaxentTagger(Tagger):
    field: Field
    labels: list[str]
    embedder: Embedder
    features: Array  # sorted hashes
    weights: Floats  # (features + 1, labels)
    vector_weights: Floats  # (VECTOR_WINDOW, dim, labels)
    histories: Histories

    @cached_property
    def _vector_layer(self) -> Linear:
        return Linear(self.vector_weights, np.zeros(len(self.labels), np.float32))

    def predict(self, corpus: Corpus) -> Prediction:
        corpus, spelling, vectors = self.embedder.read(corpus)
        by_vector = self._vector_layer(vectors)
        scores = np.zeros((corpus.size, len(self.labels)), np.float32)
        for distance, hashes in window_hashes(spelling).items():
            by_type = sum_rows(self.weights, feature_rows(self.features, hashes))
            if distance in VECTOR_WINDOW:
                by_type[:-1] += by_vector[VECTOR_WINDOW.index(distance)]
            scores += by_type[neighbour_ids(corpus, distance)]
        emit = softmax(scores)
        return self.histories.decode(emit, candidates(emit), corpus.offsets, normalise=True)

    def stored(self) -> Stored:
        arrays = {name: getattr(self, name) for name in ("features", "weights", "vector_weights")}
        header = {"field": self.field.name, "labels": self.labels}
        stored = Stored("maxent", header, arrays | vars(self.histories))
        return stored.including("vectors", self.embedder.stored())

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        header, arrays = stored.header, stored.arrays
        embedder = Embedder.restore(stored.part("vectors"))
        weights = arrays["features"], arrays["weights"], arrays["vector_weights"]
        histories = Histories(arrays["rows"], arrays["table"])
        return cls(Field(header["field"]), header["labels"], embedder, *weights, histories)
