"""Results for people: rich tables on a terminal, and tab-separated text in a pipe."""

import json
import sys
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from lrtag.formats.streams import write_text


class Table(NamedTuple):
    header: Sequence[str]
    rows: Iterable[Sequence[str]]
    names: int = 1  # how many columns hold text; the numbers after them are set to the right


def show(tables: Sequence[Table], output: str) -> None:
    if output != "-" or not sys.stdout.isatty():
        blocks = [[table.header, *table.rows] if table.header else table.rows for table in tables]
        texts = ["".join("\t".join(row) + "\n" for row in block) for block in blocks]
        write_text(output, ["\n".join(texts)])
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
            grid.add_row(*map(Text, row))
        console.print(grid)


def show_json(facts: dict[str, Any], output: str) -> None:
    write_text(output, [json.dumps(facts, ensure_ascii=False, indent=2), "\n"])


def percent(fraction: float | None) -> str:
    return "n/a" if fraction is None else f"{100 * fraction:.2f}"
