"""Stretches of a text as arrays: its atoms, which no word is cut inside, or its tokens."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import regex

from lrtag.data.arrays import Array, Bools, Ints, offsets_of, spans
from lrtag.features.spelling import code_points
from lrtag.segment import characters as ch
from lrtag.segment.characters import has
from lrtag.segment.linear import mix

_ADDRESS = regex.compile(
    r"(?:https?://|www\.)[[!-~]\p{LC}\p{M}--[<>\"]]*[\p{LC}\p{M}0-9/]"
    r"|(?<=(?P<name>[a-zA-Z0-9_.+\-]{1,64}))@[a-zA-Z0-9\-]+(?:\.[a-zA-Z0-9\-]+)+",
    regex.V1,
)


def before(values: Array, distance: int = 1) -> Array:
    """Each item's earlier neighbour, or zero."""
    moved = np.zeros_like(values)
    moved[distance:] = values[: max(len(values) - distance, 0)]
    return moved


def after(values: Array, distance: int = 1) -> Array:
    """Each item's later neighbour, or zero."""
    return before(values[::-1], distance)[::-1]


def latest(wanted: Bools) -> Ints:
    """For each place, the last wanted place up to it, or 0."""
    return np.maximum.accumulate(np.where(wanted, np.arange(len(wanted)), 0))


class Text:
    """A string with its characters looked up."""

    def __init__(self, string: str, wraps: Bools | None = None) -> None:
        """`wraps` says of each line whether it runs on into the next."""
        self.string, self.codes = string, code_points(string)
        self.flags = flags = ch.flags_of(self.codes)
        self.folded = ch.folded(self.codes)
        breaks = np.flatnonzero(has(flags, ch.LINE_END))
        self.breaks = breaks if wraps is None else breaks[~wraps]
        self.is_gap = has(flags, ch.SPACE)
        self.extends = has(flags, ch.EXTEND)
        if (invisible := has(flags, ch.INVISIBLE)).any():
            # Such a character belongs to a word only inside it, or as a joiner at its end.
            left, right = flags[latest(~invisible)], flags[::-1][latest(~invisible[::-1])][::-1]
            inside = has(left, ch.WORDLIKE | ch.EXTEND | ch.PICTOGRAPH) & (
                has(right, ch.WORDLIKE | ch.EXTEND) | has(flags, ch.JOINER)
            )
            self.is_gap |= invisible & ~inside
            self.extends |= invisible & inside
            self.extends |= has(flags, ch.PICTOGRAPH) & has(before(flags), ch.JOINER)
        if (halves := has(flags, ch.FLAG_HALF)).any():
            self.extends |= halves & ((np.arange(len(flags)) - latest(~halves)) % 2 == 0)
        self.extends &= before(~self.is_gap)

    def trigrams(self, places: Ints) -> Array:
        """A key for the three characters from each place on."""
        return mix(*(self.folded.take(places + n, mode="clip") for n in range(3)))

    def atoms(self, cut_sorts: int = 0, seams: Array | None = None) -> "Units":
        """Runs of letters, runs of digits, addresses, and every other character with its marks.

        Letters of the `cut_sorts` are an atom each. Other runs of letters are parted only before
        the `seams`, which are trigrams.
        """
        bases = np.flatnonzero(~self.extends)
        sorts = self.flags[bases] & np.uint32(ch.WORDLIKE)
        runs = ch.WORDLIKE & ~(cut_sorts | ch.IDEOGRAPH | ch.HIRAGANA)
        goes_on = (sorts == before(sorts)) & has(sorts, runs)
        if seams is not None and len(seams):
            goes_on[goes_on] = ~np.isin(self.trigrams(bases[goes_on]), seams)
        opens = np.zeros(len(self.codes) + 1, bool)
        opens[bases], opens[-1] = ~goes_on, True
        if any(sign in self.string for sign in ("://", "www.", "@")):
            for found in _ADDRESS.finditer(self.string):
                start = found.start("name") if found["name"] else found.start()
                opens[start + 1 : found.end()] = False
        bounds = np.flatnonzero(opens)
        solid = ~self.is_gap[bounds[:-1]]
        return Units(self, bounds[:-1][solid], bounds[1:][solid])


@dataclass(frozen=True)
class Units:
    """Unit u is `text.string[starts[u]:stops[u]]`. Its gap is what lies between it and the next."""

    text: Text
    starts: Ints
    stops: Ints

    @classmethod
    def of_strings(cls, strings: Sequence[str]) -> Self:
        """Each string as a unit on a line of its own."""
        offsets = offsets_of([len(string) + 1 for string in strings])
        return cls(Text("\n".join([*strings, ""])), offsets[:-1], offsets[1:] - 1)

    def __len__(self) -> int:
        return len(self.starts)

    def joined(self, cuts: Bools) -> "Units":
        """Longer units, each ending at a unit that has a cut after it. The last must have one."""
        return Units(self.text, self.starts[before(~cuts) == 0], self.stops[cuts])

    def strings(self) -> list[str]:
        return self.lines(np.full(len(self), ord("\n")))

    def lines(self, separators: Ints) -> list[str]:
        """The units written out, each followed by the character with this code unless it is 0."""
        is_followed = separators > 0
        lengths = self.lengths + is_followed
        codes = self.text.codes.take(spans(self.starts, lengths), mode="clip")
        codes[np.cumsum(lengths)[is_followed] - 1] = separators[is_followed]
        return codes.tobytes().decode("utf-32-le").split("\n")[:-1]

    @cached_property
    def lengths(self) -> Ints:
        return self.stops - self.starts

    @cached_property
    def flags(self) -> Array:
        """Those of the first character."""
        return self.text.flags[self.starts]

    @cached_property
    def firsts(self) -> Array:
        return self.text.folded[self.starts]

    @cached_property
    def lasts(self) -> Array:
        return self.text.folded[self.stops - 1]

    @cached_property
    def ends_in_word(self) -> Bools:
        """Whether the last character is no punctuation mark or symbol."""
        return has(self.text.flags[self.stops - 1], ch.WORDLIKE | ch.EXTEND | ch.INVISIBLE)

    @cached_property
    def keys(self) -> Array:
        """A hash of the folded characters."""
        ranks = spans(np.zeros_like(self.starts), self.lengths)
        codes = self.text.folded[ranks + np.repeat(self.starts, self.lengths)]
        return np.add.reduceat(mix(mix(codes, ranks), 0, 0), offsets_of(self.lengths)[:-1])

    @cached_property
    def symbols(self) -> Array:
        """The sort of a unit that starts like a word; for any other, its first character."""
        sorts = self.flags & np.uint32(ch.WORDLIKE)
        return np.where(sorts, sorts, self.firsts << np.uint32(9))

    @cached_property
    def shapes(self) -> Array:
        """The symbol, with the case at both ends and, for a number, its length."""
        case = (self.flags & np.uint32(ch.UPPER | ch.LOWER)) // np.uint32(ch.UPPER)
        case = case + 4 * has(self.text.flags[self.stops - 1], ch.UPPER)
        digits = np.minimum(self.lengths, 5) * has(self.flags, ch.DIGIT)
        return self.symbols.astype(np.int64) * 64 + case + 8 * digits

    @cached_property
    def gap_lengths(self) -> Ints:
        return np.append(self.starts[1:], len(self.text.codes)) - self.stops

    @cached_property
    def spaced(self) -> Bools:
        """Whether the gap holds a space. The end of the text counts as one."""
        spaced = has(self.text.flags.take(self.stops, mode="clip"), ch.SPACE)
        if (long := np.flatnonzero(self.gap_lengths > 1)).size:
            places = spans(self.stops[long], self.gap_lengths[long])
            spaces = has(self.text.flags[places], ch.SPACE)
            spaced[long] = np.logical_or.reduceat(spaces, offsets_of(self.gap_lengths[long])[:-1])
        spaced[-1:] = True
        return spaced

    @cached_property
    def ends_line(self) -> Bools:
        """Whether the gap holds a line break that is not a wrap, or is the end of the text."""
        ends = np.zeros(len(self), bool)
        if len(self):
            ends[np.searchsorted(self.starts, self.text.breaks) - 1] = ends[-1] = True
        return ends

    @cached_property
    def line_numbers(self) -> Ints:
        return offsets_of(self.ends_line)[:-1]

    def window(self, values: Array, places: Ints, reach: range) -> dict[int, Array]:
        """The values at each distance from the places; zero beyond a place's own line."""
        lines, columns = self.line_numbers[places], {}
        for distance in reach:
            there = places + distance
            inside = self.line_numbers.take(there, mode="clip") == lines
            inside &= there >= 0 if distance < 0 else there < len(self)
            columns[distance] = values.take(there, mode="clip") * inside
        return columns


def keys_of(strings: Sequence[str]) -> Array:
    """The keys that these strings, none of them empty, have as units."""
    return Units.of_strings(strings).keys if strings else np.empty(0, np.uint64)
