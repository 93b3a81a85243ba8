"""How one language's words are spelt in another, learned from the two vocabularies alone.

The model is a stochastic edit distance (Ristad and Yianilos 1998), trained by expectation
maximisation. Words are romanised first, so the scripts may differ.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from anyascii import anyascii
from rapidfuzz import process
from rapidfuzz.distance import Indel

from lrtag.data.arrays import Floats, Ints, offsets_of, run_numbers
from lrtag.runtime.compiled import kernel

_LONGEST = 30  # letters; the middle of a longer word is ignored
_ALPHABET = 29  # a to z, a digit, anything else, and the end of the word
_DIGIT, _OTHER, _END = 26, 27, 28
_ENDING = 3  # the last letters, which change by rules of their own; the end counts as one
_SUBSTITUTE, _INSERT, _DELETE = 0, _ALPHABET, 2 * _ALPHABET  # where each edit's columns start
_PRIOR_WORTH = 20  # edits, for each letter
_ROWS_AT_ONCE = 500


def romanised(word: str) -> str:
    text = anyascii(word).lower()
    return text if len(text) <= _LONGEST else text[: _LONGEST // 2] + text[-_LONGEST // 2 :]


def most_alike(words: Sequence[str], others: Sequence[str], count: int, threads: int) -> Ints:
    """(words, count): for each word, those of the others that share most letters with it."""
    count, found = min(count, len(others)), []
    for first in range(0, len(words), _ROWS_AT_ONCE):
        some, scorer = words[first : first + _ROWS_AT_ONCE], Indel.normalized_distance
        distances = process.cdist(some, others, scorer=scorer, workers=threads)
        found.append(np.argpartition(distances, count - 1, axis=1)[:, :count].copy())
    return np.concatenate(found)


class Letters(NamedTuple):
    """Romanised words as flat numbers. Each word ends in _END."""

    codes: Ints
    offsets: Ints

    @classmethod
    def of(cls, words: Sequence[str]) -> "Letters":
        table = np.full(256, _OTHER, np.int32)
        table[ord("a") : ord("z") + 1], table[ord("0") : ord("9") + 1] = np.arange(26), _DIGIT
        offsets = offsets_of([len(word) + 1 for word in words])
        codes = table[np.frombuffer(" ".join([*words, ""]).encode(), np.uint8)]
        codes[offsets[1:] - 1] = _END
        return cls(codes, offsets)

    def in_place(self) -> "Letters":
        """With other numbers for the letters of each word's ending."""
        left = self.offsets[1:][run_numbers(self.offsets)] - np.arange(len(self.codes))
        return Letters(self.codes + np.int32(_ALPHABET) * (left <= _ENDING), self.offsets)

    def chances(self) -> Floats:
        """Per word, the probability of its spelling, given which letters follow which."""
        before, counts = np.roll(self.codes, 1), np.full((_ALPHABET, _ALPHABET), 0.5)
        np.add.at(counts, (before, self.codes), 1)
        shares = counts / counts.sum(axis=1, keepdims=True)
        return np.multiply.reduceat(shares[before, self.codes], self.offsets[:-1])


@dataclass(frozen=True)
class SoundChanges:
    """For pairs of a word of ours and a word of theirs, how likely theirs is to become ours."""

    ours: Letters
    theirs: Letters  # in place
    pairs: Ints  # (2, pairs): our word and theirs
    prior: Floats  # (their letter in its place, edit)
    edits: Floats  # the same, as learned

    @classmethod
    def untrained(cls, ours: Letters, theirs: Letters, pairs: Ints) -> Self:
        """It expects most letters to stay as they are, and a vowel to remain a vowel."""
        shares = np.bincount(ours.codes, minlength=_ALPHABET) + 1.0
        shares[_END] = 0
        shares /= shares.sum()
        is_vowel = np.isin(np.arange(_ALPHABET), [ord(vowel) - ord("a") for vowel in "aeiouy"])
        changes = shares * np.where(is_vowel[:, None] == is_vowel, 0.4, 0.04)
        changes[_END] = 0
        inserted, deleted = np.tile(0.06 * shares, (_ALPHABET, 1)), np.full((_ALPHABET, 1), 0.06)
        deleted[_END] = 0
        prior = np.tile(np.hstack([changes + 0.7 * np.eye(_ALPHABET), inserted, deleted]), (2, 1))
        prior /= prior.sum(axis=1, keepdims=True)
        return cls(ours, theirs.in_place(), pairs, prior, prior)

    def chances(self) -> Floats:
        """Per pair, the probability of our word's spelling given theirs."""
        return self._count(self.pairs, np.zeros(self.pairs.shape[1]), self.prior.copy())

    def retrained(self, weights: Floats) -> "SoundChanges":
        """Fitted to the pairs, each of which counts as much as its weight."""
        counts, heavy = _PRIOR_WORTH * self.prior, weights > 0.01
        self._count(np.ascontiguousarray(self.pairs[:, heavy]), weights[heavy], counts)
        edits = counts / counts.sum(axis=1, keepdims=True)
        return SoundChanges(self.ours, self.theirs, self.pairs, self.prior, edits)

    def _count(self, pairs: Ints, weights: Floats, counts: Floats) -> Floats:
        return _forward_backward(*self.ours, *self.theirs, pairs, weights, self.edits, counts)


@kernel
def _forward_backward(
    our_codes: Ints,
    our_offsets: Ints,
    their_codes: Ints,
    their_offsets: Ints,
    pairs: Ints,
    weights: Floats,
    edits: Floats,
    counts: Floats,
) -> Floats:
    """Each pair's probability. Its expected edits, times its weight, are added to `counts`."""
    chances = np.zeros(pairs.shape[1])
    ahead, behind = np.zeros((_LONGEST + 2, _LONGEST + 3)), np.zeros((_LONGEST + 2, _LONGEST + 3))
    for pair in range(len(chances)):
        ours = our_codes[our_offsets[pairs[0, pair]] : our_offsets[pairs[0, pair] + 1]]
        theirs = their_codes[their_offsets[pairs[1, pair]] : their_offsets[pairs[1, pair] + 1]]
        rows, columns = len(theirs), len(ours)
        ahead[: rows + 1, : columns + 1] = 0
        ahead[0, 0] = 1
        for i in range(rows):
            for j in range(columns):
                ahead[i + 1, j + 1] += ahead[i, j] * edits[theirs[i], _SUBSTITUTE + ours[j]]
                ahead[i, j + 1] += ahead[i, j] * edits[theirs[i], _INSERT + ours[j]]
                ahead[i + 1, j] += ahead[i, j] * edits[theirs[i], _DELETE]
        chances[pair] = ahead[rows, columns]
        if weights[pair] == 0:
            continue
        behind[: rows + 1, : columns + 1] = 0
        behind[rows, columns] = weights[pair] / chances[pair]
        for i in range(rows - 1, -1, -1):
            for j in range(columns - 1, -1, -1):
                for edit, rest in (
                    (_SUBSTITUTE + ours[j], behind[i + 1, j + 1]),
                    (_INSERT + ours[j], behind[i, j + 1]),
                    (_DELETE, behind[i + 1, j]),
                ):
                    behind[i, j] += edits[theirs[i], edit] * rest
                    counts[theirs[i], edit] += ahead[i, j] * edits[theirs[i], edit] * rest
    return chances
