"""The backbone as torch trains it, and the batches that it reads."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from lrtag.data.arrays import Array, Bools, Floats, Ints, offsets_of
from lrtag.data.corpus import Corpus
from lrtag.features.spelling import WHOLE_WORD, normalised
from lrtag.features.tables import feature_rows
from lrtag.model.backbone import Backbone
from lrtag.neural.batching import GAP
from lrtag.neural.devices import tensor
from lrtag.neural.layers import BiLstmLayer, dropout, load_weights

HIDDEN, FEEDBACK = 96, 32
SPELLING_DIM = 64
_RARITY = 0.7  # a feature seen n times is dropped with probability _RARITY / (n + _RARITY)


class Noise(NamedTuple):
    """Dropout rates: of a whole vector, a whole spelling, and single inputs and states."""

    vector: float
    spelling: float
    inputs: float
    states: float


class Words(NamedTuple):
    """The network's inputs for the words of a batch."""

    vectors: Floats  # (time, rows, width)
    features: Ints  # (time, rows, features), as rows of the spelling table
    gaps: Bools  # (time, rows), true between sentences


class EncodedText:
    """A corpus with its inputs worked out once per type."""

    def __init__(self, corpus: Corpus, backbone: Backbone, disguise: float = 0.0) -> None:
        """A word seen n times passes for unknown with probability disguise / (n + disguise)."""
        normal = normalised(corpus) if disguise else corpus
        rates = disguise / (normal.counts()[normal.ids] + disguise)
        corpus, spelling, vectors = backbone.embedder.read(corpus)
        features = feature_rows(backbone.features, spelling.features)
        weights = np.repeat(corpus.counts(), features.shape[1])
        self.feature_counts = np.bincount(features.ravel(), weights, len(backbone.features) + 1)
        if disguise:  # a second row for each type, as it would be if it had never been seen
            vectors, features = np.tile(vectors, (2, 1)), np.tile(features, (2, 1))
            guessed = backbone.embedder.embed(spelling, as_unknown=True)
            vectors[len(guessed) :, : guessed.shape[1]] = guessed
            features[len(guessed) :, WHOLE_WORD] = 0
        # GAP indexes the last entry of each array.
        self._ids, self._rates = np.append(corpus.ids, np.int32(GAP)), np.append(rates, 0)
        self._vectors = np.pad(vectors, ((0, 1), (0, 0)))
        self._features = np.pad(features, ((0, 1), (0, 0)))

    def at(self, places: Ints, rng: np.random.Generator) -> Words:
        """`places` is (time, rows): positions in the corpus, or GAP."""
        disguised = rng.random(places.shape) < self._rates[places]
        ids = self._ids[places] + disguised * (len(self._vectors) // 2)
        return Words(self._vectors[ids], self._features[ids], places == GAP)


class TorchBackbone(nn.Module):
    def __init__(self, backbone: Backbone, feature_counts: Array, rng: np.random.Generator) -> None:
        super().__init__()
        table = rng.normal(0, 0.02, (len(backbone.features) + 1, SPELLING_DIM)).astype(np.float32)
        table[0] = 0
        self.spelling = nn.Parameter(tensor(table))
        embedder = backbone.embedder
        self.inputs = embedder.width + SPELLING_DIM
        self.lstm = BiLstmLayer(self.inputs, HIDDEN, rng, FEEDBACK)
        load_weights(self, backbone.weights)
        self._keep = (feature_counts / (feature_counts + _RARITY)).astype(np.float32)
        self._keep[0] = 0
        self._listed = slice(embedder.dim, embedder.dim + len(embedder.extra.listed))

    def forward(self, words: Words, noise: Noise, rng: np.random.Generator) -> tuple[Tensor, ...]:
        """The states, (time, rows, 2 * HIDDEN), and the inputs, (time, rows, inputs)."""
        kept = rng.random(words.features.shape, np.float32) < self._keep[words.features]
        rows = tensor(words.features[kept].astype(np.int64))
        starts = tensor(offsets_of(kept.sum(axis=-1).ravel())[:-1])
        spelt = nn.functional.embedding_bag(rows, self.spelling, starts, mode="sum")
        parts = [
            dropout(tensor(words.vectors), noise.vector, rng, whole=True),
            dropout(spelt.view(*words.gaps.shape, -1), noise.spelling, rng, whole=True),
        ]
        inputs = dropout(torch.cat(parts, dim=-1), noise.inputs, rng)
        if self._listed.stop > self._listed.start:  # dropout would teach it to distrust the lexicon
            inputs[..., self._listed] = tensor(words.vectors[..., self._listed])
        return dropout(self.lstm.states(inputs, words.gaps), noise.states, rng), inputs
