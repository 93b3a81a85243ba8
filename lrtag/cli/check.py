import sys
from typing import Annotated

from typer import Argument

from lrtag.cli.options import Encoding, Quiet
from lrtag.errors import DataError
from lrtag.progress import log


def command(
    file: Annotated[str, Argument(metavar="[INPUT]", help="A CoNLL-U file.")] = "-",
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """List every structural problem of a CoNLL-U file, by line.

    Errors give exit status 1. Warnings are harmless to lrtag, though UD's validator objects.

    \b
    Example:
      lrtag check train.conllu
    """
    from lrtag.formats.conllu_check import Check
    from lrtag.formats.streams import Source

    source = Source(file, encoding)
    check, counts = Check(source), {"error": 0, "warning": 0}
    for line, message, severity in check.problems():
        kind = "warning" if severity == "warning" else "error"
        counts[kind] += 1
        print(f"{source.name}:{line}: {kind}: {message}", file=sys.stderr)
    summary = (
        f"{check.sentences:,} sentences, {check.words:,} words; "
        f"errors: {counts['error']}, warnings: {counts['warning']}."
    )
    if counts["error"]:
        raise DataError(summary, source.name)
    log.info("%s: %s", source.name, summary)
