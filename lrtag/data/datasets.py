"""What a network learns from: sentences, and for each field a few weighted labels for each word.

Annotation gives a word one label with weight one. A translation or a teacher gives it several,
with weights that say how far each is to be believed.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from lrtag.data.arrays import Bools, Floats, Ints, Sparse, run_numbers
from lrtag.data.corpus import UNKNOWN, Annotation, Corpus, Labelled, positions
from lrtag.data.fields import Field

_KEPT = 4  # labels for each word
_SHARPENING = 2.0  # a teacher's probabilities are raised to this power


@dataclass(frozen=True)
class SoftLabels:
    """The labels of one field over the words of a corpus."""

    labels: list[str]
    tags: Ints  # (words, k) indices into labels, the heaviest first
    weights: Floats  # (words, k); all zero for a word that is only context

    @classmethod
    def of_annotation(cls, annotation: Annotation) -> Self:
        tags = annotation.tags[:, None]
        return cls(annotation.labels, np.maximum(tags, 0), (tags >= 0).astype(np.float32))

    @classmethod
    def of_probabilities(cls, labels: list[str], probabilities: Floats) -> Self:
        """The likeliest labels in each row of a (words, labels) array."""
        rest, words = probabilities.copy(), np.arange(len(probabilities))
        tags = np.empty((len(rest), min(_KEPT, len(labels))), np.int32)
        for rank in range(tags.shape[1]):
            tags[:, rank] = rest.argmax(axis=1)
            rest[words, tags[:, rank]] = -1
        weights = np.take_along_axis(probabilities, tags, axis=1) ** _SHARPENING
        return cls(labels, tags, weights / weights.sum(axis=1, keepdims=True))

    @classmethod
    def of_votes(cls, labels: list[str], votes: Sparse) -> Self:
        """The heaviest entries in each row of a (words, labels) matrix."""
        rows = run_numbers(votes.indptr)
        order = np.lexsort((-votes.data, rows))
        ranks = np.arange(len(rows)) - votes.indptr[rows]
        top, shape = ranks < _KEPT, (votes.shape[0], _KEPT)
        tags, weights = np.zeros(shape, np.int32), np.zeros(shape, np.float32)
        tags[rows[top], ranks[top]] = votes.indices[order[top]]
        weights[rows[top], ranks[top]] = votes.data[order[top]]
        return cls(labels, tags, weights)

    @classmethod
    def join(cls, parts: Sequence["SoftLabels"]) -> Self:
        """The parts one after another. They must have the same labels."""
        tags, weights = np.vstack([p.tags for p in parts]), np.vstack([p.weights for p in parts])
        return cls(parts[0].labels, tags, weights)

    @property
    def known(self) -> Bools:
        return np.asarray(self.weights.any(axis=1))

    def best(self) -> Annotation:
        """Each word's heaviest label."""
        return Annotation(self.labels, np.where(self.known, self.tags[:, 0], UNKNOWN))

    def at(self, words: Ints) -> Self:
        return replace(self, tags=self.tags[words], weights=self.weights[words])

    def among(self, labels: list[str]) -> "SoftLabels":
        """As indices into another list. Labels that it lacks lose their weight."""
        tags = np.append(positions(labels, self.labels), UNKNOWN)[self.tags]
        return SoftLabels(labels, np.maximum(tags, 0), self.weights * (tags >= 0))

    def overruled(self, tags: Ints) -> Self:
        """With certainty about each word whose entry in `tags` is not UNKNOWN."""
        given, certain = (tags >= 0)[:, None], np.eye(1, self.tags.shape[1], dtype=np.float32)
        weights = np.where(given, certain, self.weights)
        return replace(self, tags=np.where(given, tags[:, None], self.tags), weights=weights)


@dataclass(frozen=True)
class Dataset:
    corpus: Corpus
    labels: Mapping[Field, SoftLabels]

    @classmethod
    def of(cls, corpus: Corpus, annotations: Mapping[Field, Annotation]) -> Self:
        return cls(corpus, {f: SoftLabels.of_annotation(a) for f, a in annotations.items()})

    @classmethod
    def of_labelled(cls, labelled: Labelled, field: Field) -> Self:
        return cls.of(labelled.corpus, {field: labelled.annotation})

    @property
    def known(self) -> Bools:
        """Per word, whether it has a label in any field."""
        known = np.zeros(self.corpus.size, bool)
        for labels in self.labels.values():
            known |= labels.known
        return known

    def labelled(self, field: Field) -> Labelled:
        """The words with their heaviest label in one field."""
        return Labelled(self.corpus, self.labels[field].best().renamed(str))

    def only(self, fields: Collection[Field]) -> Self:
        return replace(self, labels={f: self.labels[f] for f in fields if f in self.labels})

    def take(self, sentences: Ints) -> "Dataset":
        return self._at(self.corpus.words_of(sentences), self.corpus.take(sentences))

    def with_forms(self, forms: Sequence[str]) -> Self:
        """The same labels on other words."""
        changed = Corpus.of_forms(forms, self.corpus.offsets)
        return replace(self, corpus=replace(changed, tags=self.corpus.tags))

    def near_labels(self, reach: int) -> "Dataset":
        """Only the words within reach of a label; each stretch of them becomes a sentence."""
        corpus, places = self.corpus, np.flatnonzero(self.known)
        owners = run_numbers(corpus.offsets)
        near = (places[:, None] + np.arange(-reach, reach + 1)).clip(0, corpus.size - 1)
        words = np.flatnonzero(np.bincount(near[owners[near] == owners[places, None]]))
        opens = (np.diff(words, prepend=-2) > 1) | corpus.is_first()[words]
        offsets = np.append(np.flatnonzero(opens), len(words))
        kept = Corpus(corpus.types, corpus.ids[words], offsets, corpus.tags_at(words))
        return self._at(words, kept)

    def _at(self, words: Ints, corpus: Corpus) -> "Dataset":
        return Dataset(corpus, {field: labels.at(words) for field, labels in self.labels.items()})
