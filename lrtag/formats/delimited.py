"""Rows of cells, as people type them or save them from a spreadsheet."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from lrtag.data.corpus import nfc
from lrtag.errors import DataError
from lrtag.formats.streams import LONG_LINE, Source

Row = tuple[int, list[str]]  # its line, and its cells up to the last that is filled

BREAK = "\0"  # between the cells of a record; no text that lrtag reads can hold it
_SEPARATORS = {"\t": 1.5, ";": 1.0, ",": 1.0, "|": 0.8, " ": 0.7}  # how far each is trusted
_SAMPLE = 200  # lines
_LONGEST_CELL = 200  # lines
_QUOTED = re.compile(r' *"((?:[^"]|"")+)" *')
_IN_QUOTES = re.compile(r'"(?<![^\t;, \n]")[^"\n]+"(?![^\t;, \n])')
_DECLARED = re.compile(r'"?sep=(.)"?[\t;, ]*\n')  # Excel's first line

csv.field_size_limit(LONG_LINE)


class Dialect(NamedTuple):
    separator: str
    width: int  # the commonest number of cells
    is_even: bool  # nearly all rows have that many


class Records(NamedTuple):
    """Consecutive rows. Each is one string, as a list for each would take twice the time."""

    lines: list[int]
    texts: list[str]


def row(line: int, cells: Iterable[str]) -> Row:
    """A row of another kind of table, such as a workbook, as `rows` would give it."""
    return line, split(nfc(BREAK.join(cell.replace(BREAK, " ") for cell in cells)))


def split(record: str) -> list[str]:
    cells = list(map(str.strip, record.split(BREAK)))
    while cells and not cells[-1]:
        cells.pop()
    return cells


@lru_cache(maxsize=2)
def dialect_of(text: str) -> Dialect:
    """By the separator that parts most of the first lines alike."""
    filled = (
        line[:2000]
        for line in text[:200_000].split("\n", 3 * _SAMPLE)[: 3 * _SAMPLE]
        if line.strip("\t;, \r")
    )
    lines = list(islice(filled, _SAMPLE))

    bare = _IN_QUOTES.sub("x", "\n".join(lines)).split("\n") if lines else []

    def widths(separator: str) -> Counter[int]:
        if separator == " ":
            return Counter(map(len, map(str.split, bare)))
        return Counter(line.count(separator) + 1 for line in bare)

    def fit(separator: str) -> float:
        counts = [count for width, count in widths(separator).items() if width > 1]
        # A tab is seldom anything but a separator.
        return _SEPARATORS[separator] * (sum(counts) if separator == "\t" else max([0, *counts]))

    declared = _DECLARED.match(text)
    separator = declared[1] if declared else max(_SEPARATORS, key=fit)
    counts = widths(separator)
    width = max(counts, key=lambda width: (width > 1, counts[width], width), default=1)
    return Dialect(separator, width, counts[width] >= 0.9 * len(lines))


def sample(text: str) -> list[list[str]]:
    """The first rows of a text, for telling its format."""
    lines = [nfc(line[:2000]) for line in text[:200_000].split("\n", 2 * _SAMPLE)[:-1]]
    return list(
        map(split, _Splitter(dialect_of(text), None).records(lines, 1, len(lines))[0].texts)
    )


def records(source: Source) -> Iterator[Records]:
    start = source.peek()
    splitter, held, line = _Splitter(dialect_of(start), source.name), list[str](), 1
    for chunk in source.chunks(LONG_LINE):
        lines = held + list(map(nfc, chunk.text[:-1].split("\n")))
        if line == 1 and _DECLARED.match(start):
            lines[0] = ""
        found, used = splitter.records(lines, line, len(lines) - _LONGEST_CELL)
        held, line = lines[used:], line + used
        yield found
    yield splitter.records(held, line, len(held))[0]


def rows(source: Source) -> Iterator[Row]:
    """Each row's line and its cells, trimmed; an empty row has none."""
    for lines, texts in records(source):
        yield from zip(lines, map(split, texts), strict=True)


def records_of(rows: Iterable[Row]) -> Iterator[Records]:
    remaining = iter(rows)
    while batch := list(islice(remaining, 10_000)):
        yield Records([line for line, _ in batch], [BREAK.join(cells) for _, cells in batch])


class _Splitter:
    """A spreadsheet quotes cells by the rules of CSV. A person types a quotation mark as it is."""

    def __init__(self, dialect: Dialect, file: str | None) -> None:
        self.separator, self.width, self.is_even = dialect
        self.file = file  # None to refuse nothing
        self._rules = csv.reader(
            [], delimiter=self.separator, strict=True, skipinitialspace=True
        ).dialect

    def records(self, lines: list[str], first: int, stop: int) -> tuple[Records, int]:
        """The rows that start in `lines[:stop]`, and how many lines they take."""
        stop, separator = max(stop, 0), self.separator
        if separator == " ":
            texts = [BREAK.join(map(_unquoted, line.split())) for line in lines[:stop]]
            return Records(list(range(first, first + stop)), texts), stop
        texts = "\n".join(lines[:stop]).replace(separator, BREAK).split("\n")[:stop]
        swallowed, end = set[int](), 0
        for at in [at for at, text in enumerate(texts) if '"' in text]:
            if at >= end:
                cells, size = self._quoted_row(lines, at, first)
                texts[at], end = BREAK.join(cells), at + size
                swallowed.update(range(at + 1, end))
        numbers = list(range(first, first + stop))
        if swallowed:
            kept = [at for at in range(stop) if at not in swallowed]
            numbers, texts = [numbers[at] for at in kept], [texts[at] for at in kept]
        return Records(numbers, texts), max(stop, end)

    def _quoted_row(self, lines: list[str], at: int, first: int) -> tuple[list[str], int]:
        """The cells of the row that starts at this line, and how many lines it takes."""
        line, separator = lines[at], self.separator
        cells, size = self._by_the_rules(lines, at)
        is_ordinary = cells and size == 1 and len(cells) == self.width
        if is_ordinary and (separator != "\t" or not ('"\t"' in line or line.startswith('""\t'))):
            return cells, 1
        typed = line.split(separator)
        lone = [place for place, cell in enumerate(typed) if cell.strip() == '"']
        as_typed = list(map(_unquoted, typed)), 1
        if not cells or (separator == "\t" and (lone[:1] not in ([], [len(typed) - 1]))):
            return as_typed
        if size == 1:
            fits = lone and len(typed) == self.width and self.is_even
            return as_typed if fits or (typed[0] == '""' and separator == "\t") else (cells, 1)
        opener = next(place for place, cell in enumerate(cells) if "\n" in cell)
        if cells[opener].startswith(separator):
            return as_typed
        inner = [x.count(separator) + 1 for x in lines[at + 1 : at + size] if x.strip(separator)]
        if len(typed) != self.width or 2 * inner.count(self.width) <= len(inner):
            return cells, size
        if lone or not opener or self.file is None:
            return as_typed
        raise DataError(
            f"a quotation mark opens here and closes on line {first + at + size - 1}. If these "
            'lines are one cell, join them; if they are rows, write each " as "" inside quotes.',
            self.file,
            first + at,
        )

    def _by_the_rules(self, lines: list[str], at: int) -> tuple[list[str], int]:
        """No cells where the quotation marks break the rules of CSV."""
        with suppress(csv.Error):  # the usual case, without the cost of looking further
            return next(csv.reader(lines[at : at + 1], self._rules)), 1
        stop = min(at + _LONGEST_CELL, len(lines))
        padded = f'" +(?={re.escape(self.separator)}|$)'
        for unpad in (False, True):
            texts = (lines[n].replace("\r", " " * (lines[n][-1:] != "\r")) for n in range(at, stop))
            reader = csv.reader(
                ((re.sub(padded, '"', text) if unpad else text) + "\n" for text in texts),
                self._rules,
            )
            try:
                return next(reader), reader.line_num
            except csv.Error:
                continue
        return [], 1


def _unquoted(cell: str) -> str:
    found = '"' in cell and _QUOTED.fullmatch(cell)
    return found[1].replace('""', '"') if found else cell
