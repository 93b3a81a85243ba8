from contextlib import ExitStack
from typing import Annotated

from typer import Argument, Option

from lrtag.cli.models import refuse_terminal
from lrtag.cli.options import DeviceName, Encoding, Quiet, SavedModel, SaveModel, Seed, Threads


def command(
    vectors: Annotated[str, Argument(metavar="VECTORS", help="A .npy or .vec file.")] = "-",
    words: Annotated[
        list[str] | None, Option(metavar="FILE", help="Text whose words need vectors. Repeatable.")
    ] = None,
    output: Annotated[
        str | None,
        Option(
            "--output", "-o", metavar="FILE", help="The extended vectors; - is standard output."
        ),
    ] = None,
    save: SaveModel = None,
    model: SavedModel = None,
    encoding: Encoding = "utf-8",
    device: DeviceName = "auto",
    seed: Seed = 0,
    threads: Threads = 0,
    quiet: Quiet = False,
) -> None:
    """Learn to make a word's vector from its spelling, and add vectors for unknown words.

    \b
    Examples:
      lrtag mimick mse.npy --words test.conllu -o extended.npy
      lrtag mimick mse.npy --save mimick.lrtag
    """
    from lrtag.formats import model_file, streams, vec
    from lrtag.papers.magistry2018.mimicking import extend_files

    if output is None and (words or not save):
        output = "-"
    refuse_terminal(output)
    streams.one_stdin([vectors, model, *(words or [])])
    source, *texts = streams.sources([vectors, *(words or [])], encoding)
    with ExitStack() as outputs:
        stream, saved = (
            outputs.enter_context(streams.output(p)) if p else None for p in (output, save)
        )
        extended, mimick = extend_files(
            source, texts, streams.optional_source(model), seed, threads
        )
        if saved:
            saved.write(model_file.dumps(mimick.stored().made_from([source], seed=seed)))
        if stream and output:
            stream.writelines(vec.dumps(extended, as_text=vec.is_named_vec(output)))
