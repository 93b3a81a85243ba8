from typing import Annotated

from typer import Option

from lrtag.cli.options import Encoding, Input, Output, Quiet, Threads


def command(
    models: Annotated[
        list[str],
        Option("--model", "-m", metavar="MODEL", help="Repeat it to combine models or fields."),
    ],
    text: Input = "-",
    output: Output = "-",
    fill: Annotated[bool, Option("--fill", help="Keep the labels already there.")] = False,
    confidence: Annotated[
        bool, Option("--confidence", help="Write each label's probability into MISC.")
    ] = False,
    weight: Annotated[
        list[float] | None, Option(metavar="W", help="Each model's share in a combination.")
    ] = None,
    transpose: Annotated[
        str | None,
        Option(metavar="LIST", help="Two columns: words, and what the model should see instead."),
    ] = None,
    encoding: Encoding = "utf-8",
    threads: Threads = 0,
    quiet: Quiet = False,
) -> None:
    """Tag text, changing nothing but the model's field.

    \b
    Example:
      lrtag tag -m my.lrtag text.txt > tagged.conllu
    """
    from lrtag.formats import documents, streams, word_pairs
    from lrtag.formats.streams import Source, one_stdin, sources
    from lrtag.recipes.tagging import Tagging, one_per_field
    from lrtag.taggers.storage import load_tagger

    one_stdin([text, transpose, *models])
    source, *files = sources([text, *models], encoding)
    taggers = one_per_field([load_tagger(file) for file in files], weight or ())
    swaps = word_pairs.read(Source(transpose, encoding)) if transpose else None
    tagging = Tagging(taggers, fill, confidence, swaps)
    with streams.output(output) as stream:
        stream.writelines(tagging.render(documents.jobs(source), threads))
