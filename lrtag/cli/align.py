from contextlib import ExitStack
from typing import Annotated, Literal

from typer import Argument, Option

from lrtag.cli.options import Encoding, Output, Quiet, SavedModel, SaveModel, SkipLong, Threads
from lrtag.data.choices import Symmetrization
from lrtag.errors import UsageError


def command(
    source: Annotated[
        str, Argument(metavar="SRC", help="Text or CoNLL-U; alone, lines of `source ||| target`.")
    ] = "-",
    target: Annotated[str | None, Argument(metavar="[TGT]", help="Its translation.")] = None,
    output: Output = "-",
    layout: Annotated[
        Literal["pharaoh", "a3"], Option("--format", help="The format to write.")
    ] = "pharaoh",
    scores: Annotated[bool, Option("--scores", help="Write links as i-j:probability.")] = False,
    symmetrize: Annotated[
        Symmetrization, Option(help="How the two directions are combined.")
    ] = "posterior",
    save: SaveModel = None,
    model: SavedModel = None,
    skip_long: SkipLong = False,
    encoding: Encoding = "utf-8",
    threads: Threads = 0,
    quiet: Quiet = False,
) -> None:
    """Link the words of a text to those of its translation.

    \b
    Example:
      lrtag align en.txt wo.txt --save en-wo.lrtag > links.txt
    """
    from lrtag.alignment.aligning import Aligning, align_files
    from lrtag.formats import a3, model_file, pharaoh, streams

    if scores and layout == "a3":
        raise UsageError("A3 has no place for --scores.")
    streams.one_stdin([source, target, model])
    first, second = streams.Source(source, encoding), streams.optional_source(target, encoding)
    aligning = Aligning([first.name, (second or first).name], threads, symmetrize, skip_long)
    with ExitStack() as outputs:
        stream = outputs.enter_context(streams.output(output, all_or_nothing=True))
        saved = outputs.enter_context(streams.output(save)) if save else None
        aligner, parts = align_files(first, second, streams.optional_source(model), aligning)
        number = 1
        for text, links in parts:
            lines = (
                a3.render(text, links, number) if layout == "a3" else pharaoh.render(links, scores)
            )
            stream.writelines(map(str.encode, lines))
            number += len(text)
        if saved:
            saved.write(
                model_file.dumps(aligner.stored().made_from([first, *filter(None, [second])]))
            )
