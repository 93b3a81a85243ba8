"""Small tables of two columns, as people type them or save them from a spreadsheet."""

import csv

from lrtag.corpus import nfc
from lrtag.errors import DataError, quoted
from lrtag.formats.streams import Source


def _cells(line: str, separator: str) -> list[str]:
    cells = (
        line.split(separator)
        if separator in "\t "
        else next(csv.reader([line], delimiter=separator))
    )
    return [nfc(cell.strip()) for cell in cells if cell.strip()]


def read(source: Source) -> dict[str, str]:
    """The second column by the first. Columns are parted by tabs, semicolons, commas or spaces."""
    lines = [
        (n, line.replace("\r", "")[:10_000]) for n, line in source.lines() if line.strip(" \t,;")
    ]
    separator = max("\t;, ", key=lambda s: sum(len(_cells(line, s)) == 2 for _, line in lines))
    pairs: dict[str, str] = {}
    for place, (number, line) in enumerate(lines):
        cells = _cells(line, separator)
        if line.startswith("# ") or (place == 0 and len(cells) != 2):  # a comment or a title
            continue
        if len(cells) != 2:
            raise DataError(
                f"{quoted(line)} is not two columns. Part them by a tab.", source.name, number
            )
        if pairs.setdefault(cells[0], cells[1]) != cells[1]:
            message = (
                f"{quoted(cells[0])} is already paired with {quoted(pairs[cells[0]])}. Keep one."
            )
            raise DataError(message, source.name, number)
    if not pairs:
        raise DataError("it holds no pairs. Write two columns, parted by a tab.", source.name)
    return pairs
