from contextlib import ExitStack
from typing import Annotated

from typer import Argument, Option

from lrtag.cli.files import (
    STDIN,
    VECTORS,
)
from lrtag.cli.messages import new_run
from lrtag.cli.options import (
    DeviceName,
    SavedModel,
    SaveModel,
    Seed,
    Threads,
)
from lrtag.formats.streams import Source


def command(
    vectors: Annotated[Source, Argument(metavar="VECTORS", help="A .npy or .vec file.")] = STDIN,
    words: Annotated[
        list[Source] | None,
        Option(metavar="FILE", help="Text whose words need vectors. Repeatable."),
    ] = None,
    output: Annotated[
        str | None,
        Option(
            "--output", "-o", metavar="FILE", help="The extended vectors; - is standard output."
        ),
        VECTORS,
    ] = None,
    save: SaveModel = None,
    model: SavedModel = None,
    device: DeviceName = "auto",
    seed: Seed = 0,
    threads: Threads = 0,
) -> None:
    """Learn to make a word's vector from its spelling, and add vectors for unknown words.

    \b
    Examples:
      lrtag mimick mse.npy --words test.conllu -o extended.npy
      lrtag mimick mse.npy --save mimick.lrtag
    """
    from lrtag.formats import model_file, streams, vec
    from lrtag.formats.opening import refuse_terminal
    from lrtag.papers.magistry2018.mimicking import extend_files

    if output is None and (words or not save):
        output = "-"
    refuse_terminal(output)
    with ExitStack() as outputs:
        stream, saved = (
            outputs.enter_context(streams.output(p)) if p else None for p in (output, save)
        )
        extended, mimick = extend_files(vectors, words or [], model, new_run(seed, threads, device))
        if saved:
            saved.write(model_file.dumps(mimick.stored().made_from([vectors], seed=seed)))
        if stream and output:
            stream.writelines(vec.dumps(extended, as_text=vec.is_named_vec(output)))
