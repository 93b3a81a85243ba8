"""What the gold, the raw text and a lexicon say about any string that might be a lemma."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from lrtag.data.arrays import Array, Floats, Ints
from lrtag.model.hashing import HashIndex
from lrtag.model.lemmas.edits import Candidates, Edits

# The bits of `Facts.flags`.
LISTED, SEEN_IN_LOWER_CASE, INFLECTED, LOWER_CASE_LEMMA, CAPITALISED_LEMMA = 1, 2, 4, 8, 16
CAPITALISED_INSIDE = 32  # a sentence


class Facts(NamedTuple):
    """An entry for each string."""

    frequency: Ints  # the binary digits of its number of occurrences as a word
    support: Floats  # the votes of other words of the text, whose lemma it might be
    branching: Ints  # how many different letters follow it at the start of words
    forms: Ints  # how many words of the gold have it as their lemma
    pos: Ints  # a bit for each UPOS tag that those words have
    flags: Ints

    def at(self, rows: Ints) -> "Facts":
        return Facts._make(column.take(rows) for column in self)


@dataclass(frozen=True)
class Evidence:
    keys: Array  # sorted hashes of folded strings
    facts: Facts  # with a last entry of zeros, for all other strings

    @cached_property
    def _index(self) -> HashIndex:
        return HashIndex(self.keys)

    def about(self, hashes: Array) -> Facts:
        return self.facts.at(self._index.rows(hashes))


def votes(candidates: Candidates, edits: Edits) -> Floats:
    """Each word's one vote, shared among its candidates. Its vote for itself does not count."""
    is_other = candidates.start + candidates.inner + candidates.end > 0
    return candidates.shares(edits.chances(candidates)) * is_other
