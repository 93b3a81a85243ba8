"""Tokens that stand for several words, such as French `du` for `de le`."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from lrtag.data.arrays import Ints, pick
from lrtag.data.corpus import Corpus


def _context(forms: list[str], offsets: Ints, places: Ints) -> list[list[str]]:
    """The features by which a token that is only sometimes a contraction is judged."""
    edges = set(offsets.tolist())
    before = ["" if n in edges else forms[n - 1].lower() for n in places.tolist()]
    after = ["" if n + 1 in edges else forms[n + 1].lower() for n in places.tolist()]
    return [
        ["", f"<{a}", f"1 {a[-1:]}", f"2 {a[-2:]}", f"3 {a[-3:]}", f"n {min(len(a), 5)}", f">{b}"]
        for a, b in zip(before, after, strict=True)
    ]


@dataclass(frozen=True)
class Contractions:
    words: dict[str, list[str]] = field(default_factory=dict)  # by token, in lower case
    weights: dict[str, dict[str, float]] = field(default_factory=dict)  # for ambiguous tokens

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def split(self, tokens: Corpus) -> dict[int, list[str]]:
        """The words of each contraction, by its place."""
        forms = tokens.forms()
        places = self._found_in(forms, tokens.offsets).tolist()
        return {place: self._spellings[forms[place]] for place in places}

    def _found_in(self, forms: list[str], offsets: Ints) -> Ints:
        """The places of the tokens to split."""
        found = np.fromiter(map(self._spellings.__contains__, forms), bool, len(forms))
        places = np.flatnonzero(found)
        tables = [self.weights.get(token.lower()) for token in pick(forms, places)]
        unsure = places[np.array([table is not None for table in tables], bool)]
        contexts = _context(forms, offsets, unsure)
        found[unsure] = [
            sum(filter(None, map(table.get, features))) > 0
            for table, features in zip((t for t in tables if t is not None), contexts, strict=True)
        ]
        return np.flatnonzero(found)

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        """Each contraction's words: in capitals, capitalised, and in lower case."""
        spellings = {}
        for token, words in self.words.items():
            spellings[token.upper()] = [word.upper() for word in words]
            spellings[token.capitalize()] = [words[0].capitalize(), *words[1:]]
            spellings[token] = words
        return spellings
