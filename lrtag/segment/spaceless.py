"""Scripts that need no spaces between words, and telling whether a text has spaces all the same."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lrtag.segment import characters as ch
from lrtag.segment.characters import has
from lrtag.segment.units import Text, Units, before, latest

_FEW = 0.05  # of the gold's tokens


def _letters_per_space(text: Text) -> float:
    """In such scripts: their letters, over the spaces that follow one within a line."""
    letters = has(text.flags, ch.UNSPACED)
    if not letters.any():
        return np.inf
    follows = before(has(text.flags[latest(~text.extends)], ch.UNSPACED | ch.TSHEG))
    spaces = (follows & has(text.flags, ch.SPACE) & ~has(text.flags, ch.LINE_END)).sum()
    return float(letters.sum() / spaces) if spaces else np.inf


@dataclass(frozen=True)
class Spaceless:
    """What the gold shows of such scripts."""

    sorts: int = 0  # the sorts of letter whose words it parts without spaces
    spaced_below: int = 70  # a text with fewer letters to ten spaces has a space after every word

    @classmethod
    def learn(cls, tokens: Units) -> Self:
        unspaced = has(tokens.flags, ch.UNSPACED)
        touching = unspaced & before(~tokens.spaced)
        if touching.mean() < _FEW:
            return cls()
        word = has(tokens.text.flags, ch.UNSPACED).sum() / unspaced.sum()
        # The gold's own spaces may be many, as between the phrases of Burmese.
        limit = min(2.2 * word, 0.6 * _letters_per_space(tokens.text))
        return cls(int(np.bitwise_or.reduce(tokens.flags[touching])) & ch.LETTERS, int(10 * limit))

    def is_spaced(self, text: Text) -> bool:
        """Whether the text is in such a script, and yet has spaces between its words."""
        return 10 * _letters_per_space(text) < self.spaced_below

    def main_sort(self, text: Text) -> int:
        """If most of a text has no spaces between its words, the sorts of those letters; else 0."""
        letters = text.flags[has(text.flags, ch.UNSPACED)] & np.uint32(ch.LETTERS)
        if 2 * len(letters) <= has(text.flags, ch.LETTERS).sum() or self.is_spaced(text):
            return 0
        return int(np.bincount(letters).argmax())
