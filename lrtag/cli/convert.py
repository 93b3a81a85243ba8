from typing import Annotated, Literal

from typer import Argument, Option

from lrtag.cli.models import refuse_terminal
from lrtag.cli.options import Encoding, FieldName, Output, Quiet
from lrtag.data.choices import CorpusFormat


def command(
    file: Annotated[str, Argument(metavar="[INPUT]", help="Its format is told by content.")] = "-",
    to: Annotated[
        Literal[
            "conllu",
            "text",
            "running-text",
            "table",
            "csv",
            "tsv",
            "pharaoh",
            "a3",
            "npy",
            "vec",
            "lexicon",
        ]
        | None,
        Option(
            metavar="FORMAT",
            help="conllu (the default), text, running-text, csv (or table), tsv; pharaoh, a3; npy, "
            "vec; lexicon, from a WordNet folder.",
        ),
    ] = None,
    layout: Annotated[
        CorpusFormat | None,
        Option("--from", help="A corpus's format, where its content is unclear."),
    ] = None,
    field: FieldName = "upos",
    tag_map: Annotated[
        str | None,
        Option("--map", metavar="TABLE", help="Two columns: the field's tags, and new ones."),
    ] = None,
    petrov: Annotated[bool, Option("--petrov", help="Map UD's 17 tags to the 12.")] = False,
    supersenses: Annotated[
        bool, Option("--supersenses", help="Set Supersense from SenseKey in MISC.")
    ] = False,
    wordnet: Annotated[
        str | None, Option(metavar="FOLDER", help="Set it from Synset too, by this WordNet.")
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
      lrtag convert round1.conllu --to csv -o round1.csv
      lrtag convert /usr/share/wordnet -o wordnet.tsv
      lrtag convert giza.A3 --to pharaoh > links.txt
      lrtag convert fasttext.vec --to npy -o fasttext.npy
    """
    from lrtag.data.fields import Field
    from lrtag.formats import streams
    from lrtag.formats.converting import Conversion, convert, format_named_by

    if to == "npy":
        refuse_terminal(output)
    streams.one_stdin([file, source, target, tag_map])
    tags, *sides = (streams.optional_source(path, encoding) for path in (tag_map, source, target))
    labels = Field.named(field), tags, petrov, supersenses, wordnet
    conversion = Conversion(
        to or format_named_by(file, output), layout, *labels, swap, one_based, *sides
    )
    with streams.output(output) as stream:
        stream.writelines(convert(streams.Source(file, encoding), conversion))
