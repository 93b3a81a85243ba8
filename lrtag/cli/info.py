from collections.abc import Iterator
from typing import Annotated, Any

from typer import Argument

from lrtag.cli.files import (
    STDIN,
)
from lrtag.cli.options import Json, ReportPath
from lrtag.formats.streams import Source


def command(
    file: Annotated[
        Source, Argument(metavar="[FILE]", help="A model, a corpus, a lexicon or a .npy file.")
    ] = STDIN,
    as_json: Json = False,
    output: ReportPath = "-",
) -> None:
    """Say what a file holds.

    \b
    Example:
      lrtag info my.lrtag
    """
    from lrtag.cli.tables import Table, show, show_json
    from lrtag.workbench.describe import describe

    facts = describe(file)
    if as_json:
        show_json(facts, output)
    else:
        show([Table([], _rows(facts))], output)


def _rows(facts: dict[str, Any], prefix: str = "") -> Iterator[list[str]]:
    for key, value in facts.items():
        if isinstance(value, dict):
            yield from _rows(value, f"{prefix}{key} ")
        elif key == "inputs" and not prefix:
            yield from (["input", f"{item['file']} sha256:{item['sha256']}"] for item in value)
        else:
            yield [
                prefix + key,
                " ".join(map(str, value)) if isinstance(value, list) else str(value),
            ]
