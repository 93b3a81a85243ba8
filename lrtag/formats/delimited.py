"""Rows of cells, as people type them or save them from a spreadsheet."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from lrtag.data.corpus import nfc
from lrtag.errors import DataError
from lrtag.formats.streams import Source

Row = tuple[int, list[str]]

_SEPARATORS = "\t;, "
_SAMPLE = 200  # lines
_QUOTED = re.compile(r'"((?:[^"]|"")+)"')


def _spaced_cells(line: str, separator: str) -> list[str]:
    """With tabs and spaces a lone quotation mark is a word; a spreadsheet would have doubled it."""
    cells = line.split("\t") if separator == "\t" else line.split()
    if '"' not in line:
        return cells
    return [m[1].replace('""', '"') if (m := _QUOTED.fullmatch(c.strip())) else c for c in cells]


def _tidy(cells: list[str]) -> list[str]:
    cells = list(map(str.strip, cells))
    while cells and not cells[-1]:
        cells.pop()
    return cells


def row(line: int, cells: Iterable[str]) -> Row:
    """A row of another kind of table, such as a workbook, as `rows` would give it."""
    return line, _tidy(list(map(nfc, cells)))


def sample(text: str) -> tuple[str, list[list[str]]]:
    """The separator that parts most of the first lines alike, and their cells."""
    lines = [nfc(line[:2000]).replace("\r", "") for line in text[:200_000].split("\n")]
    lines = list(islice((line for line in lines if line.strip(_SEPARATORS)), _SAMPLE))

    def cells(separator: str) -> list[list[str]]:
        if separator in "\t ":
            return [_spaced_cells(line, separator) for line in lines]
        return [next(csv.reader([line], delimiter=separator)) for line in lines]

    def fit(separator: str) -> float:
        widths = Counter(len(row) for row in cells(separator) if len(row) > 1)
        if separator == "\t":  # seldom anything but a separator
            return 1.5 * widths.total()
        return max(widths.values(), default=0) * (0.7 if separator == " " else 1)

    separator = max(_SEPARATORS, key=fit)
    return separator, list(map(_tidy, cells(separator)))


def rows(source: Source) -> Iterator[Row]:
    """Each row's line and its cells, trimmed; an empty row has none."""
    separator, _ = sample(source.peek())
    if separator in "\t ":
        yield from ((n, _tidy(_spaced_cells(nfc(line), separator))) for n, line in source.lines())
        return
    lines = (nfc(line) + "\n" for _, line in source.lines())
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            yield line, _tidy(cells)
            line = reader.line_num + 1
    except csv.Error as error:
        message = 'a quotation mark is out of place. In a CSV file, the word " is written """".'
        raise DataError(message, source.name, line) from error
