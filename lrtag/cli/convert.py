from typing import Annotated, Literal

from typer import Argument, Option

from lrtag.cli.models import refuse_terminal
from lrtag.cli.options import Encoding, Output, Quiet


def command(
    file: Annotated[str, Argument(metavar="[INPUT]", help="Its format is told by content.")] = "-",
    to: Annotated[
        Literal["conllu", "text", "pharaoh", "a3", "npy", "vec"] | None,
        Option(
            help="The format to write: by default CoNLL-U, Pharaoh for links, vec for npy and back."
        ),
    ] = None,
    source: Annotated[
        str | None, Option(metavar="FILE", help="Links: their source text. A3 output needs it.")
    ] = None,
    target: Annotated[str | None, Option(metavar="FILE", help="Links: their target text.")] = None,
    swap: Annotated[bool, Option("--swap", help="Links: exchange the two sides.")] = False,
    one_based: Annotated[
        bool, Option("--one-based", help="Links: the input counts words from 1.")
    ] = False,
    output: Output = "-",
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """Convert between file formats.

    \b
    Examples:
      lrtag convert corpus.conllu --to text > corpus.txt
      lrtag convert giza.A3 --to pharaoh > links.txt
      lrtag convert fasttext.vec --to npy -o fasttext.npy
    """
    from lrtag.formats import streams
    from lrtag.recipes.converting import Conversion, convert

    if to == "npy":
        refuse_terminal(output)
    streams.one_stdin([file, source, target])
    sides = (streams.optional_source(path, encoding) for path in (source, target))
    conversion = Conversion(to, swap, one_based, *sides)
    with streams.output(output) as stream:
        stream.writelines(convert(streams.Source(file, encoding), conversion))
