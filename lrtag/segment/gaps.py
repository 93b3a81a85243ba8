"""The gaps between atoms, and which of them need deciding.

Each gap is of a kind, such as "between a letter and an inner apostrophe". Only in the kinds where
the gold goes against the prior is there anything to decide. That keeps the prior for all that the
gold does not show, and leaves most gaps of most texts with no work to do.
"""

from typing import NamedTuple, Self

import numpy as np

from lrtag.data.arrays import Array, Bools, Ints
from lrtag.segment import characters as ch
from lrtag.segment.characters import has
from lrtag.segment.linear import mix
from lrtag.segment.strings import Table
from lrtag.segment.units import Units, after, before

_BY_PAIR, _ALWAYS = 1, 2


class Gaps(NamedTuple):
    """The gap after each atom."""

    atoms: Units
    prior: Bools  # the prior cuts here
    kinds: Array  # zero where a word cannot go on

    @classmethod
    def of(cls, atoms: Units, prior: Bools) -> Self:
        lengths, is_word = atoms.gap_lengths, has(atoms.flags, ch.WORDLIKE)
        touches = lengths == 0
        # A mark inside a word is another matter than the same mark at a word's edge.
        inner = ~is_word & before(is_word & touches) & touches & after(is_word)
        details = inner + 2 * after(inner) + 4 * touches + 8 * prior
        kinds = mix(atoms.symbols, after(atoms.symbols), details)
        gap = atoms.text.codes.take(atoms.stops, mode="clip")
        one_space = (lengths == 1) & ((gap == 0x20) | (gap == 0xA0)) & is_word & after(is_word)
        kinds *= (touches | one_space) & ~atoms.ends_line
        return cls(atoms, prior, kinds)

    def pairs(self, places: Ints) -> list[Array]:
        """Keys for each gap's kind with the two atoms before it, around it and after it."""
        key = self.atoms.window(self.atoms.keys, places, range(-1, 3))
        return [mix(self.kinds[places], key[n], key[n + 1], n + 1) for n in (-1, 0, 1)]

    def doubts(self, cuts: Bools) -> Table:
        """Where the gold's `cuts` show the prior to be unsafe, for `doubtful`.

        What the gold does with one word alone says nothing of the others of its kind. Nor do a few
        abbreviations in a gold that has no full stops.
        """
        places = np.flatnonzero((cuts != self.prior) & (self.kinds > 0))
        kinds, pairs = self.kinds[places], self.pairs(places)
        counts = [Table.counting(kinds[np.unique(p, return_index=True)[1]])[kinds] for p in pairs]
        is_stop = (has(self.atoms.flags, ch.TERMINAL) & self.atoms.spaced)[places + 1]
        is_lone_stop = is_stop & ~np.isin(kinds, self.kinds[cuts == self.prior])
        is_wide = np.min(counts, 0) >= np.where(is_lone_stop, 6, 2)
        narrow = np.concatenate([pair[~is_wide] for pair in pairs])
        grades = np.append(np.where(is_wide, _ALWAYS, _BY_PAIR), np.full(len(narrow), _ALWAYS))
        return Table.of(np.append(kinds, narrow), grades)

    def doubtful(self, doubts: Table) -> Bools:
        """Per gap, whether it is left to the model."""
        grades = doubts[self.kinds]
        if len(places := np.flatnonzero(grades == _BY_PAIR)):
            grades[places] = np.max([doubts[pair] for pair in self.pairs(places)], 0)
        return grades == _ALWAYS

    def glued(self, cuts: Bools) -> Table:
        """The words with a mark at their edge, such as `Dr` and `.`, that the gold always joins."""
        is_mark = ~has(self.atoms.flags, ch.WORDLIKE)
        at_edge = np.where(is_mark, before(cuts), after(cuts))
        places, pairs = self._beside_marks(self.prior | cuts | at_edge)
        return Table.holding(np.setdiff1d(pairs, pairs[cuts[places]]))

    def cuts_besides(self, glued: Table) -> Bools:
        """The prior's cuts, except between the atoms that are `glued`."""
        cuts = self.prior.copy()
        if len(glued):
            places, pairs = self._beside_marks(self.prior)
            cuts[places] = glued[pairs] == 0
        return cuts

    def _beside_marks(self, wanted: Bools) -> tuple[Ints, Array]:
        """The wanted gaps where a word and a mark touch, and a key for each such pair."""
        is_word, keys = has(self.atoms.flags, ch.LETTER), self.atoms.keys
        is_mark = ~has(self.atoms.flags, ch.WORDLIKE)
        meets = (is_word & after(is_mark)) | (is_mark & after(is_word))
        places = np.flatnonzero(meets & wanted & (self.atoms.gap_lengths == 0))
        return places, mix(keys[places], keys[places + 1])
