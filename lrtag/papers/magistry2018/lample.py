"""The BiLSTM-CRF of Lample et al. (2016), ready to tag."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from lrtag.data.arrays import Array, Floats, Ints
from lrtag.data.corpus import Corpus
from lrtag.data.fields import Field
from lrtag.features.characters import spell
from lrtag.features.embedder import Embedder
from lrtag.features.tables import feature_rows
from lrtag.formats.model_file import Stored
from lrtag.model.tagger import Prediction, Tagger
from lrtag.neural.inference import BiLstm, Linear
from lrtag.papers.magistry2018 import chain

WORD_DIM = 100  # when no vectors are given


def _casing(word: str) -> int:
    return (
        0 if word.lower() == word else 1 if word.upper() == word else 2 if word[0].isupper() else 3
    )


@dataclass(frozen=True)
class WordInputs:
    embedder: Embedder
    words: Array  # sorted hashes of the words whose vectors are trained
    alphabet: str | None  # None without the character layer

    def of(self, corpus: Corpus) -> tuple[Corpus, Floats, Ints]:
        """The corpus, and per type its fixed inputs (vector, lexicon, case) and trained row."""
        corpus, spelling, vectors = self.embedder.read(corpus)
        cases = np.eye(4, dtype=np.float32)[list(map(_casing, corpus.types))]
        blank = np.zeros((len(vectors), 0 if self.embedder.dim else WORD_DIM))
        rows = feature_rows(self.words, spelling.lookup_keys()[-1])
        return corpus, np.hstack([blank, vectors, cases], dtype=np.float32), rows


@dataclass(frozen=True)
class LampleTagger(Tagger):
    field: Field
    labels: list[str]
    inputs: WordInputs
    weights: dict[str, Floats]

    @cached_property
    def _layers(self) -> tuple[BiLstm, Linear, BiLstm | None]:
        weights, reader = self.weights, None
        if self.inputs.alphabet is not None:
            states = 2 * weights["reader.lstm.weight_hh_l0"].shape[1]
            reader = BiLstm(weights, "reader.lstm", np.eye(states, dtype=np.float32))
        output = Linear(weights["output.weight"].T, weights["output.bias"])
        return BiLstm(weights, "lstm", weights["hidden.weight"].T), output, reader

    def predict(self, corpus: Corpus) -> Prediction:
        weights, (lstm, output, reader) = self.weights, self._layers
        corpus, inputs, rows = self.inputs.of(corpus)
        inputs += weights["words"][rows]
        if reader:
            spelt = spell(corpus.types, self.inputs.alphabet or "")
            inputs = np.hstack([inputs, reader.each_sequence(weights["reader.table"], *spelt)])
        hidden = lstm.each_item(inputs, corpus.ids, corpus.offsets)
        scores = output(np.tanh(hidden + weights["hidden.bias"]))
        transitions = weights["crf.transitions"].reshape(scores.shape[1] + 1, scores.shape[1] + 1)
        arguments = scores, corpus.offsets, transitions.astype(np.float32)
        return Prediction(chain.forward_backward(*arguments)[0], chain.viterbi(*arguments))

    def stored(self) -> Stored:
        header = {"field": self.field.name, "labels": self.labels, "alphabet": self.inputs.alphabet}
        return (
            Stored("lample", header, {"words": self.inputs.words})
            .including("vectors", self.inputs.embedder.stored())
            .including("network", Stored("weights", {}, self.weights))
        )

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        header, embedder = stored.header, Embedder.restore(stored.part("vectors"))
        inputs = WordInputs(embedder, stored.arrays["words"], header["alphabet"])
        return cls(Field(header["field"]), header["labels"], inputs, stored.part("network").arrays)
