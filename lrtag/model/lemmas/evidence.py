"""What the gold, the raw text and a lexicon say about any string that might be a lemma."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lrtag.data.arrays import Array, Floats, Ints, lookup
from lrtag.model.lemmas.edits import Candidates

# The bits of `Facts.flags`.
LISTED, SEEN_IN_LOWER_CASE, INFLECTED, LOWER_CASE_LEMMA, CAPITALISED_LEMMA = 1, 2, 4, 8, 16


class Facts(NamedTuple):
    """An entry for each string."""

    frequency: Ints  # the binary digits of its number of occurrences as a word
    support: Floats  # the votes of other words of the text, whose lemma it might be
    forms: Ints  # how many words of the gold have it as their lemma
    pos: Ints  # a bit for each UPOS tag that those words have
    flags: Ints

    def at(self, rows: Ints) -> "Facts":
        return Facts._make(column[rows] for column in self)


@dataclass(frozen=True)
class Evidence:
    keys: Array  # sorted hashes of folded strings
    facts: Facts  # with a last entry of zeros, for all other strings
    # For each part of an edit, by change: how often it was right in the gold where it fitted.
    reliability: tuple[Floats, ...]

    def about(self, hashes: Array) -> Facts:
        return self.facts.at(lookup(self.keys, hashes))


def votes(candidates: Candidates, reliability: tuple[Floats, ...]) -> Floats:
    """Each word's one vote, shared among its candidates. Its vote for itself does not count."""
    start, inner, end = reliability
    weights = start[candidates.start] * inner[candidates.inner] * end[candidates.end]
    is_other = candidates.start + candidates.inner + candidates.end > 0
    return candidates.shares(weights.astype(np.float64)) * is_other
