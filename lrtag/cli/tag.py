import re
from typing import Annotated

from typer import Option

from lrtag.cli.files import (
    STDIN,
    STORED,
    Heads,
    ToFormat,
    WriteChoices,
    Writes,
    corpus_output,
)
from lrtag.cli.options import (
    OUTPUT,
    Input,
    Language,
    Threads,
)
from lrtag.errors import UsageError
from lrtag.formats.streams import Source


def command(
    models: Annotated[
        list[Source],
        Option("--model", "-m", metavar="MODEL", help="Repeat it to combine models or fields."),
        STORED,
    ],
    text: Input = STDIN,
    output: Annotated[str, OUTPUT, Writes("a corpus", None, may_replace="text")] = "-",
    to: ToFormat = None,
    heads: Heads = False,
    write: WriteChoices = None,
    fill: Annotated[bool, Option("--fill", help="Keep the labels already there.")] = False,
    confidence: Annotated[
        bool, Option("--confidence", help="Write each label's probability into MISC.")
    ] = False,
    unchecked: Annotated[
        bool, Option("--unchecked", help="Mark the labels as guesses, never to be learned as gold.")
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
        Source | None, Option(metavar="FILE", help="Fit those shares on this annotated file.")
    ] = None,
    transpose: Annotated[
        Source | None,
        Option(metavar="LIST", help="Two columns: words, and what the model should see instead."),
    ] = None,
    shard: Annotated[
        str, Option(metavar="I/N", help="Tag only the Ith of N consecutive parts.")
    ] = "1/1",
    threads: Threads = 0,
) -> None:
    """Tag text, changing nothing but the model's fields.

    \b
    Example:
      lrtag tag -m my.lrtag text.txt > tagged.conllu
    """
    from lrtag.formats import word_pairs
    from lrtag.formats.opening import refuse_overwriting
    from lrtag.runtime.threads import serial_blas
    from lrtag.tagging.steps import steps_for
    from lrtag.tagging.streaming import Tagging, read_models, reader_for

    found = re.fullmatch(r"([0-9]{1,6})/([0-9]{1,6})", shard)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise UsageError("--shard is I/N with I from 1 to N, such as 2/8.")
    loaded = read_models(models, lang)
    steps = steps_for(loaded, weight or (), dev, fill)
    swaps = word_pairs.read(transpose) if transpose else None
    tagging, part = Tagging(steps, confidence, swaps, unchecked), (int(found[1]), int(found[2]))
    fields, reader = tagging.fields, reader_for(loaded[0], tokenize)
    target = corpus_output(output, to, heads, write)
    target = target.about(fields=fields, guesses=True, tagsets=tagging.tagsets)
    if part == (1, 1):
        with serial_blas():
            target.write_labelled(text, tagging.apply, reader, threads)
    else:
        refuse_overwriting([output], [text])
        target.write_conllu(tagging.render(text, reader, threads, part))
