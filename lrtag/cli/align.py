from contextlib import ExitStack
from typing import Annotated, Literal

from typer import Argument, Option

from lrtag.cli.files import (
    STDIN,
    STORED,
    Writes,
)
from lrtag.cli.messages import new_run
from lrtag.cli.options import (
    OUTPUT,
    SavedModel,
    SaveModel,
    SkipLong,
    Threads,
)
from lrtag.data.choices import Symmetrization
from lrtag.errors import UsageError
from lrtag.formats.streams import Source


def command(
    source: Annotated[
        Source,
        Argument(metavar="SRC", help="Text or CoNLL-U; alone, lines of `source ||| target`."),
    ] = STDIN,
    target: Annotated[Source | None, Argument(metavar="[TGT]", help="Its translation.")] = None,
    output: Annotated[str, OUTPUT, Writes("word links", [".txt"])] = "-",
    layout: Annotated[
        Literal["pharaoh", "a3"], Option("--format", help="The format to write.")
    ] = "pharaoh",
    scores: Annotated[bool, Option("--scores", help="Write links as i-j:probability.")] = False,
    symmetrize: Annotated[
        Symmetrization, Option(help="How the two directions are combined.")
    ] = "posterior",
    save: SaveModel = None,
    model: SavedModel = None,
    source_tokenizer: Annotated[
        Source | None,
        Option(metavar="MODEL", help="Split SRC into words as this tagger does."),
        STORED,
    ] = None,
    target_tokenizer: Annotated[
        Source | None,
        Option(metavar="MODEL", help="Split TGT into words as this tagger does."),
        STORED,
    ] = None,
    skip_long: SkipLong = False,
    threads: Threads = 0,
) -> None:
    """Link the words of a text to those of its translation.

    \b
    Example:
      lrtag align en.txt wo.txt --save en-wo.lrtag > links.txt
    """
    from lrtag.alignment.aligning import Aligning, align_files
    from lrtag.formats import a3, model_file, pharaoh, streams
    from lrtag.segment.files import reader_of

    if scores and layout == "a3":
        raise UsageError("A3 has no place for --scores.")
    if (source_tokenizer or target_tokenizer) and not target:
        raise UsageError("To split the text with a model, give its two sides as two files.")
    readers = reader_of(source_tokenizer), reader_of(target_tokenizer)
    aligning = Aligning(
        [source.name, (target or source).name], new_run(threads=threads), symmetrize, skip_long
    )
    with ExitStack() as outputs:
        stream = outputs.enter_context(streams.output(output, all_or_nothing=True))
        saved = outputs.enter_context(streams.output(save)) if save else None
        aligner, parts = align_files(source, target, model, aligning, readers)
        number = 1
        for text, links in parts:
            lines = (
                a3.render(text, links, number) if layout == "a3" else pharaoh.render(links, scores)
            )
            stream.writelines(map(str.encode, lines))
            number += len(text)
        if saved:
            saved.write(
                model_file.dumps(aligner.stored().made_from([source, *filter(None, [target])]))
            )
