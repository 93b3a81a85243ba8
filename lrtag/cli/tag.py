import re
from typing import Annotated

from typer import Option

from lrtag.cli.options import Encoding, Input, Language, Output, Quiet, Threads
from lrtag.errors import UsageError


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
    tokenize: Annotated[
        bool | None,
        Option(
            "--tokenize/--no-tokenize",
            help="Read plain text as running text, or take its words exactly as they are spaced. "
            "By default the text decides.",
            show_default=False,
        ),
    ] = None,
    lang: Language = None,
    weight: Annotated[
        list[float] | None, Option(metavar="W", help="Each model's share in a combination.")
    ] = None,
    dev: Annotated[
        str | None, Option(metavar="FILE", help="Fit those shares on this annotated file.")
    ] = None,
    transpose: Annotated[
        str | None,
        Option(metavar="LIST", help="Two columns: words, and what the model should see instead."),
    ] = None,
    shard: Annotated[
        str, Option(metavar="I/N", help="Tag only the Ith of N consecutive parts.")
    ] = "1/1",
    encoding: Encoding = "utf-8",
    threads: Threads = 0,
    quiet: Quiet = False,
) -> None:
    """Tag text, changing nothing but the model's field.

    \b
    Example:
      lrtag tag -m my.lrtag text.txt > tagged.conllu
    """
    from lrtag.formats import streams, word_pairs
    from lrtag.formats.streams import Source, one_stdin, optional_source, sources
    from lrtag.tagging.streaming import Tagging, read_models, reader_for, steps_for

    found = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", shard)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise UsageError("--shard is I/N with I from 1 to N, such as 2/8.")
    one_stdin([text, transpose, dev, *models])
    source, *files = sources([text, *models], encoding)
    loaded = read_models(files, lang)
    steps = steps_for(loaded, weight or (), optional_source(dev, encoding), fill)
    swaps = word_pairs.read(Source(transpose, encoding)) if transpose else None
    tagging, part = Tagging(steps, confidence, swaps), (int(found[1]), int(found[2]))
    with streams.output(output) as stream:
        stream.writelines(tagging.render(source, reader_for(loaded[0], tokenize), threads, part))
