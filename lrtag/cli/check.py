import sys
from typing import Annotated

from typer import Argument, Option

from lrtag.cli.files import (
    STDIN,
)
from lrtag.cli.messages import new_run
from lrtag.cli.options import (
    DeviceName,
    FieldName,
    Json,
    RawFiles,
    ReportPath,
    Seed,
    Threads,
)
from lrtag.errors import DataError, UsageError, printable
from lrtag.formats.streams import Source
from lrtag.runtime.progress import log


def command(
    file: Annotated[Source, Argument(metavar="[INPUT]", help="A CoNLL-U file.")] = STDIN,
    suspects: Annotated[
        bool, Option("--suspects", help="List likely mistakes in the labels instead.")
    ] = False,
    top: Annotated[
        int | None,
        Option(min=1, metavar="N", help="So many suspects; by default the doubtful ones."),
    ] = None,
    raw: RawFiles = None,
    field: FieldName = "upos",
    as_json: Json = False,
    output: ReportPath = "-",
    device: DeviceName = "auto",
    seed: Seed = 0,
    threads: Threads = 0,
) -> None:
    """List every structural problem of a CoNLL-U file by line, or its likely mistakes.

    Errors give exit status 1. Warnings are harmless to lrtag, though UD's validator objects.

    \b
    Examples:
      lrtag check train.conllu
      lrtag check train.conllu --suspects --raw raw.txt
    """
    from lrtag.formats.conllu_check import Check

    source, *texts = file, *(raw or [])
    if suspects:
        from lrtag.cli.tables import Table, show, show_json
        from lrtag.data.fields import Field
        from lrtag.workbench.suspects import Suspect, find

        found = find(source, texts, Field.named(field), top, new_run(seed, threads, device))
        if as_json:
            show_json({"suspects": [suspect._asdict() for suspect in found]}, output)
        else:
            show([Table(Suspect._fields, [list(map(str, row)) for row in found], names=7)], output)
        return
    if top or raw or as_json or output != "-":
        raise UsageError("--top, --raw, --json and -o go with --suspects.")
    check, counts = Check(source), {"error": 0, "warning": 0}
    for line, message, severity in check.problems():
        kind = "warning" if severity == "warning" else "error"
        counts[kind] += 1
        print(printable(f"{source.name}:{line}: {kind}: {message}"), file=sys.stderr)
    summary = (
        f"{check.sentences:,} sentences, {check.words:,} words; "
        f"errors: {counts['error']}, warnings: {counts['warning']}."
    )
    if counts["error"]:
        raise DataError(summary, source.name)
    log.info("%s: %s", source.name, summary)
