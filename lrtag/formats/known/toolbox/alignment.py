"""Interlinear lines, which only their columns tie together."""

import re
from bisect import bisect_right
from collections.abc import Callable, Sequence
from typing import NamedTuple

from lrtag.data.corpus import nfc

Measure = Callable[[str], int]  # how many columns a text takes

INNER_SPACE = "\u202f"  # holds a label of two words together where there are no columns
_ITEM = re.compile(rf"[\S{INNER_SPACE}]+")


def _bytes(text: str) -> int:
    return len(text.encode(errors="surrogateescape"))


def measures(encoding: str) -> list[Measure]:
    """Toolbox counts bytes. Other editors count characters, and may change the Unicode form."""
    if not encoding.startswith("utf"):
        return [lambda text: len(text.encode(encoding, "replace"))]
    return [_bytes, len, lambda text: _bytes(nfc(text)), lambda text: len(nfc(text))]


class Item(NamedTuple):
    text: str
    start: int  # in columns
    end: int
    at: int  # in characters


def items_of(line: str, measure: Measure) -> list[Item]:
    items, column, done = [], 0, 0
    for found in _ITEM.finditer(line):
        column += found.start() - done
        width, done = measure(found[0]), found.end()
        items.append(Item(found[0], column, column + width, found.start()))
        column += width
    return items


def by_column(
    above: Sequence[Item], below: Sequence[Item], are_morphs: bool
) -> tuple[list[list[Item]], bool]:
    """For each item above, those beneath it; and whether they all fit.

    An item belongs to the last one that starts at or before it. From where the columns stop
    fitting, nothing is assigned. Only morphs may be padded inside a column.
    """
    starts, groups = [item.start for item in above], [list[Item]() for _ in above]
    for item in below:
        owner = bisect_right(starts, item.start) - 1
        if owner < 0:
            return groups, False
        runs_over = owner + 1 < len(starts) and item.end >= starts[owner + 1]
        is_in_place = item.start == starts[owner]
        if groups[owner]:
            last = groups[owner][-1]
            is_in_place = are_morphs or item.start == last.end + 1 or _are_linked(last, item)
        if runs_over or not is_in_place:
            groups[owner] = []
            if not runs_over and owner:  # it may have slipped from under the one before
                groups[owner - 1] = []
            return groups, False
        groups[owner].append(item)
    return groups, True


def _are_linked(first: Item, second: Item) -> bool:
    return first.text[-1] in "-=" or second.text[0] in "-="


def by_hyphens(items: Sequence[Item]) -> list[list[Item]]:
    """The items grouped into words, for lines whose columns have been lost."""
    groups: list[list[Item]] = []
    for item in items:
        if groups and _are_linked(groups[-1][-1], item):
            groups[-1].append(item)
        else:
            groups.append([item])
    return groups


def padded(line: str, widenings: Sequence[tuple[int, int]], measure: Measure) -> str:
    """The line with all that stands from each (column, amount) on moved right by that amount."""
    pieces, done, waiting = [], 0, list(widenings)[::-1]
    for item in items_of(line, measure):
        amount = 0
        while waiting and waiting[-1][0] <= item.start:
            amount += waiting.pop()[1]
        pieces.append(line[done : item.at] + " " * amount)
        done = item.at
    return "".join(pieces) + line[done:]
