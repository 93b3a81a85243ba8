from typing import Annotated, Literal

from typer import Option

from lrtag.cli.options import Encoding, Input, Output, Quiet


def command(
    text: Input = "-",
    to: Annotated[Literal["conllu", "text"], Option(help="The format to write.")] = "conllu",
    output: Output = "-",
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Convert between file formats.

    \b
    Example:
      lrtag convert corpus.conllu --to text > corpus.txt
    """
    from lrtag.formats import conllu, documents
    from lrtag.formats import text as plain
    from lrtag.formats.streams import Source, write_text

    batches = documents.stream_some(Source(text, encoding))
    write_text(output, plain.render(batches) if to == "text" else map(conllu.render, batches))
