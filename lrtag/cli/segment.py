from typing import Annotated

from typer import Option

from lrtag.cli.files import (
    STDIN,
    Writes,
    corpus_output,
)
from lrtag.cli.messages import new_run
from lrtag.cli.options import (
    SAVE,
    CorpusPath,
    Input,
    SavedModel,
    Seed,
    Threads,
)
from lrtag.data.choices import MAX_MORFESSOR_TYPES


def command(
    text: Input = STDIN,
    output: CorpusPath = "-",
    save: Annotated[str | None, SAVE, Writes("the segmenter", [".json", ".lrtag"])] = None,
    model: SavedModel = None,
    max_types: Annotated[
        int, Option(min=0, metavar="N", help="Train on this many of the commonest words; 0 is all.")
    ] = MAX_MORFESSOR_TYPES,
    seed: Seed = 0,
    threads: Threads = 0,
) -> None:
    """Split words into morphs with Morfessor, and write them as MSeg in MISC.

    \b
    Example:
      lrtag segment raw.txt --save morphs.json > raw.conllu
    """
    from lrtag.formats import streams
    from lrtag.papers.magistry2018.stages import segmenting

    with segmenting(text, model, max_types, new_run(seed)) as (segmenter, pieces):
        if save:
            with streams.output(save) as stream:
                stream.write(segmenter.dumps())
        corpus_output(output).write_conllu(pieces)
