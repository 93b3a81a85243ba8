from typing import Annotated

from typer import Option

from lrtag.cli.options import (
    ClosedClasses,
    Encoding,
    FieldName,
    Input,
    Output,
    Quiet,
    Threads,
    listed,
)
from lrtag.data.choices import CLOSED_CLASS_LIST


def command(
    text: Input = "-",
    output: Output = "-",
    cues: Annotated[
        str,
        Option(
            metavar="KINDS",
            help="A list of kinds such as prev-form, of families (form, morph, tag, funct-word, "
            "affix, edge), or paper or all.",
        ),
    ] = "paper",
    field: FieldName = "upos",
    closed_classes: ClosedClasses = CLOSED_CLASS_LIST,
    encoding: Encoding = "utf-8",
    threads: Threads = 0,
    quiet: Quiet = False,
) -> None:
    """Write word<TAB>cue lines. Morph and tag cues appear where the input has them.

    \b
    Example:
      lrtag segment raw.txt | lrtag extract-cues > cues.tsv
    """
    from lrtag.data.fields import Field
    from lrtag.features.cues import kinds_named
    from lrtag.formats.streams import Source, write_text
    from lrtag.papers.magistry2018.stages import extract_cues

    choice = kinds_named(listed(cues)), Field.named(field), listed(closed_classes)
    write_text(output, extract_cues(Source(text, encoding), *choice, threads))
