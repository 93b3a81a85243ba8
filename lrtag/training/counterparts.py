"""Which words of a related language answer to ours, and so which labels our words may have.

Three kinds of evidence correct each other in turn: a word is spelt like its counterpart, up to
regular sound changes; it stands among the same labels; and words that are used like it have its
label too. The last two also label the words that have no counterpart.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lrtag.data.arrays import Bools, Floats, Ints, Sparse, pick, softmax, unit_rows
from lrtag.data.corpus import Corpus, Labelled, positions
from lrtag.features.counts import count_pairs
from lrtag.features.embedder import Embedder
from lrtag.features.sound_changes import Letters, SoundChanges, most_alike, romanised
from lrtag.features.spelling import Spelling, normalised
from lrtag.runtime.run import Run

_OUR_WORDS, _THEIR_WORDS = 12_000, 20_000
_CANDIDATES = 20  # for each word, by spelling
_COMMON = 300  # short, common words change most, so every pair of them is a candidate
_NEIGHBOURS = 20
_ROUNDS = 8
_MOST_FORMS = 10  # a word that is the counterpart of more of ours resembles them by chance
_LEAST_CHECKED = 30  # annotated words that have a counterpart
_DOUBT = 0.05  # that a word has its counterpart's label
_CONTEXTS_WORTH = 3.0  # all of a word's contexts count as at most this many independent ones
_NEIGHBOURS_WORTH = 0.7
_GOLD_WORTH = 5.0  # of one annotated word, beside all other evidence


class CommonWords:
    """A text's commonest words, in their normal form."""

    def __init__(self, text: Corpus, most: int) -> None:
        normal = normalised(text)
        order = np.argsort(-normal.counts(), kind="stable")[
            : min(most, np.count_nonzero(normal.counts()))
        ]
        self.text, self.words, self.counts = text, pick(normal.types, order), normal.counts()[order]
        self.kinds = Spelling(self.words).kinds
        self.is_spelt: Bools = self.kinds == ord("a")  # and not a number or a sign

    def numbers_in(self, text: Corpus) -> Ints:
        """Per word of a text, its place in `words`. Any other word gets the number after those."""
        normal = normalised(text)
        return positions(self.words, normal.types)[normal.ids] % (len(self.words) + 1)

    @cached_property
    def numbers(self) -> Ints:
        return self.numbers_in(self.text)

    def tally(self, values: Ints, count: int, text: Corpus | None = None) -> Sparse:
        """(words, count): how often each has each value, in this text or another. -1 is none."""
        numbers, given = self.numbers_in(text) if text else self.numbers, values >= 0
        return count_pairs(numbers[given], values[given], (len(self.words) + 1, count))[:-1]


class Counterparts(NamedTuple):
    ours: CommonWords
    theirs: CommonWords
    links: Sparse  # (our words, their words): the probability that ours is a form of theirs
    beliefs: Floats  # (our words, labels)
    agreement: float | None  # how often a counterpart has the gold's label, if enough can be told

    @property
    def kinship(self) -> float:
        """The share of our vocabulary that has a counterpart."""
        explained = np.minimum(self.links.sum(axis=0), _MOST_FORMS).sum()
        return float(explained / max(1, self.ours.is_spelt.sum()))


def find_counterparts(
    text: Corpus, embedder: Embedder, related: Labelled, gold: Labelled | None, run: Run
) -> Counterparts:
    """`text` is in our language, and `embedder` has vectors for its words. The words of any `gold`
    keep the labels that they have there, and pass them on to words like them."""
    ours, theirs = CommonWords(text, _OUR_WORDS), CommonWords(related.corpus, _THEIR_WORDS)
    usage = _Usage(ours, theirs, related, embedder)
    own, foreign = [list(map(romanised, side.words)) for side in (ours, theirs)]
    pairs = _candidates(ours, theirs, most_alike(own, foreign, _CANDIDATES, run.threads))
    changes = SoundChanges.untrained(Letters.of(own), Letters.of(foreign), pairs)
    odds = usage.frequency_odds(pairs) / changes.ours.chances()[pairs[0]]
    shape, options = (len(ours.words), len(theirs.words)), usage.their_labels[pairs[1]].tocoo()
    evidence, seen = np.ones_like(usage.prior), np.zeros_like(usage.prior)
    if gold:
        tags = gold.annotation.tags_in(related.annotation.labels)
        seen += ours.tally(tags, seen.shape[1], gold.corpus).toarray()
    for _ in run.steps("Matching words with the related language", _ROUNDS):
        weights = odds * changes.chances()
        by_spelling = usage.prior + sparse.csr_array((weights, pairs), shape) @ usage.their_labels
        allowed = by_spelling + _DOUBT * usage.prior * by_spelling.sum(axis=1, keepdims=True)
        evidence = usage.balanced(allowed, evidence)
        beliefs = _shares(_shares(allowed * evidence) + _GOLD_WORTH * seen)
        fits = options.data * evidence[pairs[0][options.row], options.col]
        weights *= np.bincount(options.row, fits, len(weights))
        weights /= (by_spelling * evidence).sum(axis=1)[pairs[0]]
        changes, evidence = changes.retrained(weights), usage.evidence(beliefs)
    links = sparse.csr_array((weights, pairs), shape)
    checked = seen.sum(axis=1) @ links.sum(axis=1)
    agreed = (links @ usage.their_labels).multiply(seen).sum()
    agreement = float(agreed / checked) if checked >= _LEAST_CHECKED else None
    return Counterparts(ours, theirs, links, beliefs, agreement)


def _candidates(ours: CommonWords, theirs: CommonWords, alike: Ints) -> Ints:
    """(2, pairs): a word of ours and a word of theirs."""
    height, width = len(ours.words), len(theirs.words)
    common = np.arange(min(_COMMON, height))[:, None] * width + np.arange(min(_COMMON, width))
    keys = np.union1d(np.arange(height)[:, None] * width + alike, common)
    pairs = np.array(np.divmod(keys, width))
    return np.ascontiguousarray(pairs[:, ours.is_spelt[pairs[0]] & theirs.is_spelt[pairs[1]]])


def _shares(table: Floats) -> Floats:
    shares: Floats = table / table.sum(axis=-1, keepdims=True)
    return shares


def _beside(text: Corpus, values: Ints, edge: int) -> list[Ints]:
    """Per word, the value of the word before it and of the word after it."""
    first = text.is_first()
    sides = (first, np.roll(values, 1)), (np.roll(first, -1), np.roll(values, -1))
    return [np.where(is_edge, edge, neighbours) for is_edge, neighbours in sides]


def _casing(text: Corpus) -> Ints:
    """Per word 1 if it is capitalised and 0 if not, or -1 where it opens a sentence."""
    return np.where(text.is_first(), -1, Spelling(text.types).capitalised[text.ids])


@dataclass
class _Usage:
    """What the way in which our words are used says of their labels."""

    ours: CommonWords
    theirs: CommonWords
    related: Labelled
    embedder: Embedder

    def __post_init__(self) -> None:
        ours, theirs, tags = self.ours, self.theirs, self.related.annotation.tags
        labels = len(self.related.annotation.labels)
        counts = theirs.tally(tags, labels)
        self.their_labels = counts.multiply(1 / counts.sum(axis=1).clip(1)[:, None]).tocsr()
        self._shares = _shares(counts.sum(axis=0) + 1e-3)
        self._rare = _shares(self.their_labels[theirs.counts == theirs.counts[-1]].sum(0) + 1e-3)

        def likelihoods(values: Ints, count: int) -> Floats:
            """(count, labels): the log probability of a value, given the word's label."""
            both = (values >= 0) & (tags >= 0)
            table = count_pairs(values[both], tags[both], (count, labels)).toarray() + 0.01
            return np.log(0.9 * _shares(table.T).T + 0.1 * _shares(table.sum(axis=1))[:, None])

        around = _beside(ours.text, ours.numbers, len(ours.words) + 1)
        weights = (_CONTEXTS_WORTH / (ours.counts + _CONTEXTS_WORTH + 1))[:, None]
        self._contexts = [
            ours.tally(x, len(ours.words) + 2).multiply(weights).tocsr() for x in around
        ]
        self._transitions = [likelihoods(x, labels + 1) for x in _beside(theirs.text, tags, labels)]
        cased = ours.tally(_casing(ours.text), 2).toarray()
        cased = 2 * cased / (cased.sum(axis=1, keepdims=True) + 1)
        self._by_case = cased @ likelihoods(_casing(theirs.text), 2)
        self._alike = self._nearest()

        # Counterparts are about equally frequent. Words of one frequency share a row or a column.
        scaled = ours.counts * theirs.text.size / ours.text.size
        rows, self._row = np.unique(np.log(scaled + 1), return_inverse=True)
        columns, self._column, sizes = np.unique(
            np.log(theirs.counts + 0.5), return_inverse=True, return_counts=True
        )
        closeness = np.exp(-np.abs(rows[:, None] - columns)) / sizes**0.5
        self._closeness = closeness / (closeness @ sizes)[:, None]
        words = np.arange(len(theirs.words))
        by_frequency = (
            count_pairs(self._column, words, (len(columns), len(words))) @ self.their_labels
        )
        self.prior: Floats = _shares(self._closeness @ by_frequency + 1e-3)[self._row]
        for kind in np.intersect1d(ours.kinds[~ours.is_spelt], theirs.kinds):
            self.prior[ours.kinds == kind] = _shares(counts[theirs.kinds == kind].sum(0) + 1e-4)

    def _nearest(self) -> Sparse:
        """(words, words): one for the words whose vectors are closest to each word's."""
        size = len(self.ours.words)
        if not self.embedder.dim or size <= _NEIGHBOURS:
            return sparse.csr_array((size, size))
        vectors = unit_rows(self.embedder.embed(Spelling(self.ours.words)))
        parts = (-part @ vectors.T for part in np.array_split(vectors, size // 500 + 1))
        nearest = np.vstack(
            [x.argpartition(_NEIGHBOURS)[:, : _NEIGHBOURS + 1].copy() for x in parts]
        )
        rows, places = np.nonzero(nearest != np.arange(size)[:, None])
        return count_pairs(rows, nearest[rows, places], (size, size))

    def frequency_odds(self, pairs: Ints) -> Floats:
        """Per pair, the probability that their word is the counterpart, spelling aside."""
        return self._closeness[self._row[pairs[0]], self._column[pairs[1]]]

    def evidence(self, beliefs: Floats) -> Floats:
        """(words, labels) likelihoods, given what is believed of all the other words."""
        known = np.pad(np.vstack([beliefs, self._rare]), ((0, 1), (0, 1)))
        known[-1, -1] = 1  # the edge of a sentence
        logs = _NEIGHBOURS_WORTH * np.log((self._alike @ beliefs + self.prior) / self.prior**0.5)
        for contexts, transitions in zip(self._contexts, self._transitions, strict=True):
            logs += contexts @ known @ transitions
        return np.where(self.ours.is_spelt[:, None], softmax(logs + self._by_case) + 1e-12, 1)

    def balanced(self, allowed: Floats, evidence: Floats) -> Floats:
        """The evidence, tilted so that each label is about as frequent as in their text."""
        others = self.ours.text.size - self.ours.counts.sum()
        for _ in range(5):
            found = _shares(self.ours.counts @ _shares(allowed * evidence) + others * self._rare)
            tilt = ((self._shares + 0.003) / (found + 0.003)) ** 0.5
            evidence = np.where(self.ours.is_spelt[:, None], evidence * tilt, 1)
        return evidence
