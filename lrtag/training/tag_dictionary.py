"""A tag dictionary for the whole vocabulary, spread from the annotated words to those like them.

It ignores context and counts each word type once, so it errs in other places than a network does.
"""

from typing import NamedTuple, Self

import numpy as np

from lrtag.data.arrays import Array, Floats, pick, softmax, unit_rows
from lrtag.data.corpus import Corpus, Labelled
from lrtag.features.spelling import Spelling
from lrtag.model.network import Encoder
from lrtag.model.tagger import Prediction, Tagger

_MAX_ENTRIES = 2000
_AT_ONCE = 1000
_PENALTY = 0.3
_SAY = 4.0  # in log probability


class _Traits(NamedTuple):
    vectors: Floats
    casing: Floats
    spellings: Floats
    shapes: Array

    @classmethod
    def of(cls, words: list[str], encoder: Encoder) -> Self:
        spelling = Spelling(words)
        vectors, casing = np.hsplit(encoder.embedder.embed(spelling), [len(encoder.embedder.mean)])
        return cls(unit_rows(vectors), casing, unit_rows(encoder.spelt(spelling)), spelling.shapes)

    def likeness(self, other: "_Traits") -> Floats:
        """A sum of Gaussian kernels: for how two words are used, and for how they are spelt."""
        cased = [np.square(traits.casing).sum(axis=1) for traits in (self, other)]
        apart = cased[0][:, None] + cased[1] - 2 * self.casing @ other.casing.T
        used = np.exp(2 * (self.vectors @ other.vectors.T - 1) - 0.2 * apart)
        used[self.shapes[:, None] != other.shapes] /= 2
        total: Floats = used + np.exp(2 * (self.spellings @ other.spellings.T - 1)) / 2
        return total


class WithDictionary:
    """A tagger that consults the dictionary about words that have no label in the gold."""

    takes_pos = False

    def __init__(
        self, tagger: Tagger, encoder: Encoder, gold: Labelled, rng: np.random.Generator
    ) -> None:
        self.field, self.labels = tagger.field, tagger.labels
        self._tagger, self._encoder = tagger, encoder
        tags = gold.annotation.tags_in(self.labels)
        types, entries = np.unique(gold.corpus.ids[tags >= 0], return_inverse=True)
        self._annotated = set(map(str.lower, pick(gold.corpus.types, types)))
        counts = np.zeros((len(types), len(self.labels)), np.float32)
        np.add.at(counts, (entries, tags[tags >= 0]), 1)
        kept = rng.permutation(len(types))[:_MAX_ENTRIES]
        self._entries = _Traits.of(pick(gold.corpus.types, types[kept]), encoder)
        kernel = self._entries.likeness(self._entries) + _PENALTY * np.eye(len(kept))
        shares = counts[kept] / counts[kept].sum(axis=1, keepdims=True)
        self._weights = np.linalg.solve(kernel, shares).astype(np.float32)

    def shares(self, words: list[str]) -> Floats:
        """(words, labels): each label's share of the word's occurrences, by kernel regression."""
        runs = (words[first : first + _AT_ONCE] for first in range(0, len(words), _AT_ONCE))
        alike = (_Traits.of(run, self._encoder).likeness(self._entries) for run in runs)
        return np.concatenate([likeness @ self._weights for likeness in alike])

    def predict(self, corpus: Corpus) -> Prediction:
        is_new = np.array([word.lower() not in self._annotated for word in corpus.types])
        advice = _SAY * self.shares(corpus.types) * is_new[:, None]
        scores = np.log(self._tagger.predict(corpus).probabilities + 1e-4) + advice[corpus.ids]
        return Prediction(scores, scores.argmax(axis=1), softmax)
