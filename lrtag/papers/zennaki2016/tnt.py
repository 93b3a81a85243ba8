"""TnT (Brants 2000): a trigram HMM with deleted interpolation and a suffix model."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lrtag.data.arrays import Array, Floats, Ints, lookup
from lrtag.data.corpus import Corpus, Labelled, positions
from lrtag.data.fields import Field
from lrtag.features.extra_inputs import ExtraInputs, Lexicon
from lrtag.features.spelling import ABSENT, Spelling
from lrtag.formats.model_file import Stored
from lrtag.model.tagger import Prediction, Tagger
from lrtag.papers.trigram import Histories, candidates, history_rows

_RARE = 10  # only words seen at most this often teach the suffix model
_LONGEST_SUFFIX = 10
_UNLISTED = np.float32(0.01)


def _keys(words: list[str]) -> Array:
    """(words, 12): the suffixes from length 0 up, apart for capitalised words, then the word."""
    spelling = Spelling(words)
    written = spelling.written
    suffixes = np.stack(
        [written.suffix(n, 100 + 2 * n) for n in range(_LONGEST_SUFFIX + 1)], axis=1
    )
    suffixes += (suffixes != ABSENT) & spelling.capitalised[:, None]
    return np.column_stack([suffixes, written.whole(1)])


@dataclass(frozen=True)
class TntTagger(Tagger):
    field: Field
    labels: list[str]
    keys: Array  # sorted hashes of words and suffixes
    shares: Floats  # (keys, labels): P(label | key)
    priors: Floats
    histories: Histories
    lexicon: Lexicon | None = None

    def predict(self, corpus: Corpus) -> Prediction:
        *suffixes, words = lookup(self.keys, _keys(corpus.types)).T
        theta = self.priors.std(ddof=1) if len(self.priors) > 1 else 0
        guesses = np.tile(self.priors, (len(words), 1))
        for rows in suffixes:
            seen = (rows >= 0) & (words < 0)
            guesses[seen] = (self.shares[rows[seen]] + theta * guesses[seen]) / (1 + theta)
        guesses[words >= 0] = self.shares[words[words >= 0]]
        if self.lexicon:  # a word that was never annotated keeps to its listed labels
            listed = self.lexicon.rows_of(Corpus.of_sentences([[word] for word in corpus.types]))
            columns = positions(self.lexicon.labels, self.labels)
            weights = self.lexicon.table[listed][:, columns] * (columns >= 0)
            fitting = (guesses + self.priors / 10) * weights + _UNLISTED * guesses
            guesses = np.where((words < 0)[:, None], fitting, guesses)
        emit, allowed = (guesses / self.priors)[corpus.ids], candidates(guesses)[corpus.ids]
        return self.histories.decode(emit, allowed, corpus.offsets, normalise=False)

    def stored(self) -> Stored:
        arrays = {"keys": self.keys, "shares": self.shares, "priors": self.priors}
        header = {"field": self.field.name, "labels": self.labels}
        stored = Stored("tnt", header, arrays | vars(self.histories))
        return stored.including("hints", ExtraInputs(self.lexicon).stored())

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        keys, shares, priors = (stored.arrays[name] for name in ("keys", "shares", "priors"))
        histories = Histories(stored.arrays["rows"], stored.arrays["table"])
        field, labels = Field(stored.header["field"]), stored.header["labels"]
        lexicon = ExtraInputs.restore(stored.part("hints")).lexicon
        return cls(field, labels, keys, shares, priors, histories, lexicon)


def _count(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Floats:
    flat = np.bincount(rows.astype(np.int64) * shape[1] + columns, minlength=shape[0] * shape[1])
    return flat.reshape(shape).astype(np.float32)


def _normalised(counts: Floats) -> Floats:
    return counts / np.maximum(counts.sum(axis=-1, keepdims=True), 1)


def train(gold: Labelled, field: Field, lexicon: Lexicon | None = None) -> TntTagger:
    corpus, known, labels = gold.corpus, gold.annotation.known, gold.annotation.labels
    counts = _count(
        corpus.ids[known], gold.annotation.tags[known], (len(corpus.types), len(labels))
    )
    frequencies, hashes = counts.sum(axis=1), _keys(corpus.types)
    hashes[frequencies > _RARE, :-1] = hashes[frequencies == 0] = ABSENT
    keys, rows = np.unique(hashes[hashes != ABSENT], return_inverse=True)
    totals = np.zeros((len(keys), len(labels)), np.float32)
    np.add.at(totals, rows, counts[np.nonzero(hashes)[0]])
    priors = _normalised(counts.sum(axis=0).clip(1))
    return TntTagger(field, labels, keys, _normalised(totals), priors, _interpolated(gold), lexicon)


def _interpolated(gold: Labelled) -> Histories:
    """N-grams that hold an unannotated word are not counted."""
    edge, offsets = len(gold.annotation.labels), gold.corpus.offsets
    tags = np.insert(gold.annotation.tags, offsets[1:], edge)
    first, second, rows = history_rows(tags, offsets + np.arange(len(offsets)), edge)
    one, size = tags >= 0, edge + 1
    two = one & (second >= 0)
    three = two & (first >= 0)
    unigrams = _count(0 * tags[one], tags[one], (1, size))
    bigrams = _count(second[two], tags[two], (size, size))
    history, second, tags = rows[first[three], second[three]], second[three], tags[three]
    trigrams = _count(history, tags, (int(rows.max(initial=edge)) + 1, size))

    # Each trigram votes for the order that would predict it best had it not been seen.
    orders = (unigrams, 0 * tags), (bigrams, second), (trigrams, history)
    deleted = [(n[at, tags] - 1) / np.maximum(n.sum(axis=1)[at] - 1, 1) for n, at in orders]
    weights = np.bincount(np.argmax(deleted, axis=0), minlength=3) + np.array([1.0, 0, 0])
    weights /= weights.sum()

    latest = np.arange(len(trigrams)) % size
    latest[rows] = np.arange(size)
    table = weights[0] * _normalised(unigrams.clip(1)) + weights[1] * _normalised(bigrams)[latest]
    return Histories(rows, (table + weights[2] * _normalised(trigrams)).astype(np.float32))
