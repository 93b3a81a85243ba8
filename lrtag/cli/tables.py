"""Results for people: rich tables on a terminal, and tab-separated text in a pipe."""

import json
import re
import sys
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from lrtag.errors import printable
from lrtag.formats.streams import suffix_of, write_text

_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?")


class Table(NamedTuple):
    header: Sequence[str]
    rows: Iterable[Sequence[str]]
    names: int = 1  # how many columns hold text; the numbers after them are set to the right


def show(tables: Sequence[Table], output: str) -> None:
    if output != "-" or not sys.stdout.isatty():
        blocks = [[table.header, *table.rows] if table.header else table.rows for table in tables]
        line = _csv_line if suffix_of(output) == ".csv" else "\t".join
        texts = ["".join(line(row) + "\n" for row in block) for block in blocks]
        write_text(output, [printable("\n".join(texts))])
        return
    import rich.table
    from rich.box import SIMPLE_HEAD
    from rich.console import Console
    from rich.text import Text

    console = Console(markup=False, emoji=False, highlight=False)
    for table in tables:
        grid = rich.table.Table(box=SIMPLE_HEAD, show_header=bool(table.header))
        for number, title in enumerate(table.header):
            grid.add_column(title, justify="left" if number < table.names else "right")
        for row in table.rows:
            grid.add_row(*map(Text, map(printable, row)))
        console.print(grid)


def _csv_line(cells: Sequence[str]) -> str:
    """Numbers stay numbers, and text stays text."""
    from lrtag.formats.table.writing import csv_cell

    return ",".join(cell if _NUMBER.fullmatch(cell) else csv_cell(cell) for cell in cells)


def show_json(facts: dict[str, Any], output: str) -> None:
    write_text(output, [printable(json.dumps(facts, ensure_ascii=False, indent=2)), "\n"])


def percent(fraction: float | None) -> str:
    return "n/a" if fraction is None else f"{100 * fraction:.2f}"
