"""What a network is to learn: for each word, a few labels with weights."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lrtag.data.arrays import Bools, Floats, Ints, Sparse, run_numbers
from lrtag.data.corpus import UNKNOWN, Corpus, Labelled
from lrtag.model.tagger import Tagger, map_parts

_TOP = 4
_SHARPENING = 2.0  # a teacher's probabilities are raised to this power


@dataclass(frozen=True)
class Targets:
    corpus: Corpus
    tags: Ints  # (words, k), the heaviest first
    weights: Floats  # (words, k); all zero for a word that is only context

    @property
    def known(self) -> Bools:
        return np.asarray(self.weights.any(axis=1))

    def best(self) -> Ints:
        """Each word's heaviest label, or UNKNOWN."""
        return np.where(self.known, self.tags[:, 0], UNKNOWN)

    def take(self, sentences: Ints) -> "Targets":
        words = self.corpus.words_of(sentences)
        return Targets(self.corpus.take(sentences), self.tags[words], self.weights[words])

    def near_labels(self, reach: int) -> "Targets":
        """Only the words within reach of a label; each stretch of them becomes a sentence."""
        corpus, places = self.corpus, np.flatnonzero(self.known)
        owners = run_numbers(corpus.offsets)
        near = (places[:, None] + np.arange(-reach, reach + 1)).clip(0, corpus.size - 1)
        words = np.flatnonzero(np.bincount(near[owners[near] == owners[places, None]]))
        opens = (np.diff(words, prepend=-2) > 1) | corpus.is_first()[words]
        offsets, pos = (
            np.append(np.flatnonzero(opens), len(words)),
            corpus.pos and corpus.pos.at(words),
        )
        kept = Corpus(corpus.types, corpus.ids[words], offsets, pos)
        return Targets(kept, self.tags[words], self.weights[words])

    def joined(self, other: "Targets") -> "Targets":
        tags, weights = np.vstack([self.tags, other.tags]), np.vstack([self.weights, other.weights])
        return Targets(Corpus.join([self.corpus, other.corpus]), tags, weights)

    def dense(self, places: Ints, labels: int, smoothing: float) -> Floats:
        """(*places.shape, labels) weights, which are zero at a negative place."""
        weights = self.weights[places] * (places >= 0)[..., None]
        cells = np.arange(places.size).reshape(*places.shape, 1) * labels + self.tags[places]
        flat = np.bincount(cells.ravel(), weights.ravel() * (1 - smoothing), places.size * labels)
        dense = flat.astype(np.float32).reshape(*places.shape, labels)
        dense += weights.sum(axis=-1, keepdims=True) * (smoothing / labels)
        return dense

    def overruled(self, tags: Ints) -> "Targets":
        """With certainty about the words for which a tag is given."""
        given, certain = (tags >= 0)[:, None], np.eye(1, self.tags.shape[1], dtype=np.float32)
        weights = np.where(given, certain, self.weights)
        return Targets(self.corpus, np.where(given, tags[:, None], self.tags), weights)

    @classmethod
    def of_votes(cls, corpus: Corpus, votes: Sparse) -> Self:
        """The heaviest entries of each row of a (words, labels) matrix."""
        rows = run_numbers(votes.indptr)
        order = np.lexsort((-votes.data, rows))
        ranks = np.arange(len(rows)) - votes.indptr[rows]
        top, shape = ranks < _TOP, (corpus.size, _TOP)
        tags, weights = np.zeros(shape, np.int32), np.zeros(shape, np.float32)
        tags[rows[top], ranks[top]] = votes.indices[order[top]]
        weights[rows[top], ranks[top]] = votes.data[order[top]]
        return cls(corpus, tags, weights)

    @classmethod
    def of_gold(cls, gold: Labelled, labels: list[str] | None = None) -> Self:
        tags = gold.annotation.tags_in(labels or gold.annotation.labels)[:, None]
        return cls(gold.corpus, np.maximum(tags, 0), (tags >= 0).astype(np.float32))

    @classmethod
    def of_probabilities(cls, corpus: Corpus, probabilities: Floats) -> Self:
        return cls(corpus, *_likeliest(probabilities))

    @classmethod
    def of_teacher(cls, teacher: Tagger, corpus: Corpus, threads: int) -> Self:
        return cls(
            corpus, *map_parts(lambda p: _likeliest(p.probabilities), teacher, corpus, threads)
        )


def _likeliest(probabilities: Floats) -> tuple[Ints, Floats]:
    tags = np.argsort(-probabilities, axis=1)[:, :_TOP].astype(np.int32)
    weights = np.take_along_axis(probabilities, tags, axis=1) ** _SHARPENING
    return tags, weights / weights.sum(axis=1, keepdims=True)
