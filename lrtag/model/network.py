"""The default tagger: a BiLSTM over word vectors and spelling, ready to tag."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from lrtag.data.arrays import Array, Floats, softmax
from lrtag.data.corpus import Corpus
from lrtag.data.fields import Field
from lrtag.features.embedder import Embedder
from lrtag.features.spelling import Spelling
from lrtag.features.tables import feature_rows, sum_rows
from lrtag.formats.model_file import Stored
from lrtag.model.tagger import Prediction
from lrtag.neural.inference import BiLstm, Linear

SMOOTHING = 0.05


@dataclass(frozen=True)
class Encoder:
    """All of the tagger that does not depend on its labels."""

    embedder: Embedder
    features: Array  # sorted hashes of the spelling features that have an embedding
    weights: dict[str, Floats]  # empty before any training

    def spelt(self, spelling: Spelling) -> Floats:
        """Per word, the sum of its spelling features' embeddings."""
        return sum_rows(self.weights["spelling"], feature_rows(self.features, spelling.features))


@dataclass(frozen=True)
class BilstmTagger:
    """A word's input is its vector and the sum of its spelling features' embeddings. The softmax
    sees that input beside the LSTM's states."""

    field: Field
    labels: list[str]
    encoder: Encoder
    output_weights: Floats  # (states + inputs, labels)
    output_bias: Floats
    temperature: float

    @property
    def takes_pos(self) -> bool:
        return bool(self.encoder.embedder.hints.pos)

    @cached_property
    def _layers(self) -> tuple[BiLstm, Linear]:
        states = 2 * self.encoder.weights["lstm.weight_hh_l0"].shape[1]
        lstm = BiLstm(self.encoder.weights, "lstm", self.output_weights[:states])
        return lstm, Linear(self.output_weights[states:], self.output_bias)

    def predict(self, corpus: Corpus) -> Prediction:
        encoder, (lstm, skip) = self.encoder, self._layers
        corpus, spelling, vectors = encoder.embedder.read(corpus)
        inputs = np.hstack([vectors, encoder.spelt(spelling)])
        scores = lstm.each_item(inputs, corpus.ids, corpus.offsets)
        scores += skip(inputs).take(corpus.ids, axis=0)
        return Prediction(scores, scores.argmax(axis=1), self._calibrated)

    def _calibrated(self, scores: Floats) -> Floats:
        """Without the share that label smoothing spread over all labels, and at the temperature."""
        smoothed = softmax(scores)
        own = np.maximum(smoothed - SMOOTHING / len(self.labels), 1e-3 * smoothed + 1e-30)
        return softmax(np.log(own) / self.temperature)

    def reweighted(self, weights: Floats) -> Self:
        """With each label's probability multiplied by its weight."""
        return replace(self, output_bias=(self.output_bias + np.log(weights)).astype(np.float32))

    def stored(self) -> Stored:
        arrays = {
            "features": self.encoder.features,
            "output_weights": self.output_weights,
            "output_bias": self.output_bias,
        }
        header = {"field": self.field.name, "labels": self.labels, "temperature": self.temperature}
        return (
            Stored("bilstm", header, arrays)
            .including("vectors", self.encoder.embedder.stored())
            .including("network", Stored("weights", {}, self.encoder.weights))
        )

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        header, arrays = stored.header, stored.arrays
        embedder = Embedder.restore(stored.part("vectors"))
        encoder = Encoder(embedder, arrays["features"], stored.part("network").arrays)
        output = arrays["output_weights"], arrays["output_bias"], float(header["temperature"])
        return cls(Field(header["field"]), header["labels"], encoder, *output)
