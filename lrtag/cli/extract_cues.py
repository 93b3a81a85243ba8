from typing import Annotated

from typer import Option

from lrtag.cli.files import (
    STDIN,
    Writes,
)
from lrtag.cli.options import (
    OUTPUT,
    ClosedClasses,
    FieldName,
    Input,
    Threads,
    listed,
)
from lrtag.data.choices import CLOSED_CLASS_LIST


def command(
    text: Input = STDIN,
    output: Annotated[str, OUTPUT, Writes("cues", [".tsv", ".txt"])] = "-",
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
    threads: Threads = 0,
) -> None:
    """Write word<TAB>cue lines. Morph and tag cues appear where the input has them.

    \b
    Example:
      lrtag segment raw.txt | lrtag extract-cues > cues.tsv
    """
    from lrtag.data.fields import Field
    from lrtag.features.cues import kinds_named
    from lrtag.formats.streams import write_text
    from lrtag.papers.magistry2018.stages import extract_cues

    choice = kinds_named(listed(cues)), Field.named(field), listed(closed_classes)
    write_text(output, extract_cues(text, *choice, threads))
