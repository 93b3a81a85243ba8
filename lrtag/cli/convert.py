from typing import Annotated

from typer import Argument, Option

from lrtag.cli.files import (
    STDIN,
    Heads,
    WriteChoices,
    Writes,
    corpus_output,
)
from lrtag.cli.options import OUTPUT, FieldName, listed
from lrtag.formats.streams import Source


def command(
    file: Annotated[
        Source, Argument(metavar="[INPUT]", help="Its format is told by content.")
    ] = STDIN,
    to: Annotated[
        str | None,
        Option(
            metavar="FORMAT",
            help="By default what the output's suffix says. For a corpus: conllu, text, "
            "running-text, csv, tsv and others; for links: pharaoh, a3; for vectors: npy, vec; "
            "for a WordNet folder: lexicon.",
        ),
    ] = None,
    layout: Annotated[
        str | None,
        Option("--from", metavar="FORMAT", help="A corpus's format, where its content is unclear."),
    ] = None,
    heads: Heads = False,
    write: WriteChoices = None,
    field: FieldName = "upos",
    unchecked: Annotated[
        str,
        Option(
            metavar="FIELDS", help="Mark these fields, or all, as guesses that are not learned."
        ),
    ] = "",
    tag_map: Annotated[
        Source | None,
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
        Source | None, Option(metavar="FILE", help="Links: their source text. A3 output needs it.")
    ] = None,
    target: Annotated[
        Source | None, Option(metavar="FILE", help="Links: their target text.")
    ] = None,
    swap: Annotated[bool, Option("--swap", help="Links: exchange the two sides.")] = False,
    one_based: Annotated[
        bool, Option("--one-based", help="Links: the input counts words from 1.")
    ] = False,
    output: Annotated[str, OUTPUT, Writes("the result", None, may_replace="file")] = "-",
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
    from lrtag.data.fields import WORD_COLUMNS, Field
    from lrtag.formats.converting import Conversion, convert

    if layout:
        file.choices["format"] = layout
    guessed, shown = (
        WORD_COLUMNS if names.lower() == "all" else tuple(map(Field.named, listed(names)))
        for names in (unchecked, field or "upos")
    )
    labels = shown[0], tag_map, petrov, supersenses, wordnet
    conversion = Conversion(*labels, swap, one_based, source, target, guessed)
    convert(file, corpus_output(output, to, heads, write).about(fields=shown), conversion)
