"""A tag dictionary for the whole vocabulary, spread from the annotated words to those like them.

It ignores context and counts each word type once, so it errs in other places than a network does.
"""

from typing import NamedTuple, Self

import numpy as np

from lrtag.data.arrays import Array, Floats, pick, unit_rows
from lrtag.data.datasets import Dataset
from lrtag.data.fields import Field
from lrtag.features.spelling import Spelling
from lrtag.model.backbone import Backbone
from lrtag.training.network import Codecs

_MAX_ENTRIES = 2000
_AT_ONCE = 1000
_PENALTY = 0.3


class _Traits(NamedTuple):
    vectors: Floats
    casing: Floats
    spellings: Floats
    shapes: Array

    @classmethod
    def of(cls, words: list[str], backbone: Backbone) -> Self:
        spelling = Spelling(words)
        vectors, casing = np.hsplit(
            backbone.embedder.embed(spelling), [len(backbone.embedder.mean)]
        )
        return cls(unit_rows(vectors), casing, unit_rows(backbone.spelt(spelling)), spelling.shapes)

    def likeness(self, other: "_Traits") -> Floats:
        """A sum of Gaussian kernels: for how two words are used, and for how they are spelt."""
        cased = [np.square(traits.casing).sum(axis=1) for traits in (self, other)]
        apart = cased[0][:, None] + cased[1] - 2 * self.casing @ other.casing.T
        used = np.exp(2 * (self.vectors @ other.vectors.T - 1) - 0.2 * apart)
        used[self.shapes[:, None] != other.shapes] /= 2
        total: Floats = used + np.exp(2 * (self.spellings @ other.spellings.T - 1)) / 2
        return total


class TagDictionary:
    def __init__(
        self, backbone: Backbone, gold: Dataset, codecs: Codecs, rng: np.random.Generator
    ) -> None:
        self._backbone, corpus = backbone, gold.corpus
        types = rng.permutation(np.unique(corpus.ids[gold.known]))[:_MAX_ENTRIES]
        self._entries = _Traits.of(pick(corpus.types, types), backbone)
        kernel = self._entries.likeness(self._entries) + _PENALTY * np.eye(len(types), dtype="f")
        self._weights: dict[Field, Floats] = {}  # (entries, labels)
        self._annotated: dict[Field, set[str]] = {}
        for field, codec in codecs.items():
            tags = gold.labels[field].best().tags_in(codec.labels)
            ids, counts = corpus.ids[tags >= 0], np.zeros((len(corpus.types), len(codec.labels)))
            np.add.at(counts, (ids, tags[tags >= 0]), 1)
            self._annotated[field] = set(map(str.lower, pick(corpus.types, np.unique(ids))))
            used = np.flatnonzero(counts[types].any(axis=1))
            shares = counts[types[used]] / counts[types[used]].sum(axis=1, keepdims=True)
            self._weights[field] = np.zeros((len(types), len(codec.labels)), np.float32)
            self._weights[field][used] = np.linalg.solve(kernel[np.ix_(used, used)], shares)

    def shares(self, words: list[str]) -> dict[Field, Floats]:
        """For each field (words, labels): each label's share of the word's occurrences, by kernel
        regression. A word that has a label in the gold needs no advice, and gets zeros."""
        runs = (words[first : first + _AT_ONCE] for first in range(0, len(words), _AT_ONCE))
        alike = (_Traits.of(run, self._backbone).likeness(self._entries) for run in runs)
        parts = [[likeness @ weights for weights in self._weights.values()] for likeness in alike]
        lowered = list(map(str.lower, words))
        return {
            field: np.concatenate(own) * np.array([[word not in known] for word in lowered])
            for (field, known), own in zip(
                self._annotated.items(), zip(*parts, strict=True), strict=True
            )
        }
