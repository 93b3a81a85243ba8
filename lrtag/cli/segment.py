from typing import Annotated

from typer import Option

from lrtag.cli.options import Encoding, Input, Output, Quiet, SavedModel, SaveModel, Seed, Threads
from lrtag.data.choices import MAX_MORFESSOR_TYPES


def command(
    text: Input = "-",
    output: Output = "-",
    save: SaveModel = None,
    model: SavedModel = None,
    max_types: Annotated[
        int, Option(min=0, metavar="N", help="Train on this many of the commonest words; 0 is all.")
    ] = MAX_MORFESSOR_TYPES,
    encoding: Encoding = "utf-8",
    seed: Seed = 0,
    threads: Threads = 0,
    quiet: Quiet = False,
) -> None:
    """Split words into morphs with Morfessor, and write them as MSeg in MISC.

    \b
    Example:
      lrtag segment raw.txt --save morphs.json > raw.conllu
    """
    from lrtag.formats import streams
    from lrtag.papers.magistry2018.stages import segmenting

    streams.one_stdin([text, model])
    files = streams.Source(text, encoding), streams.optional_source(model)
    with segmenting(*files, max_types, seed) as (segmenter, pieces):
        if save:
            with streams.output(save) as stream:
                stream.write(segmenter.dumps())
        streams.write_text(output, pieces)
