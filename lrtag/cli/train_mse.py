from typing import Annotated, Literal

from typer import Argument, Option

from lrtag.cli.files import (
    STDIN,
)
from lrtag.cli.messages import new_run
from lrtag.cli.options import (
    Seed,
    Threads,
    VectorsPath,
)
from lrtag.formats.streams import Source
from lrtag.runtime.progress import log


def command(
    cues: Annotated[Source, Argument(metavar="[CUES]", help="Lines of word<TAB>cue.")] = STDIN,
    output: VectorsPath = "-",
    method: Annotated[Literal["skipgram", "svd"], Option(help="How to fit.")] = "skipgram",
    dim: Annotated[int, Option(min=1, max=2000, metavar="N", help="The vectors' width.")] = 100,
    min_count: Annotated[int, Option(min=1, metavar="N", help="Rarer words get no vector.")] = 2,
    negatives: Annotated[
        int, Option(min=1, max=100, metavar="N", help="Negative samples for each pair.")
    ] = 5,
    updates: Annotated[
        int | None,
        Option(min=1, metavar="N", help="Pairs to train on; by default 10 per line, up to 40M."),
    ] = None,
    keep_case: Annotated[bool, Option("--keep-case", help="Do not lower-case words.")] = False,
    seed: Seed = 0,
    threads: Threads = 0,
) -> None:
    """Train morphosyntactic embeddings, in which each word predicts its cues.

    \b
    Example:
      lrtag segment raw.txt | lrtag extract-cues | lrtag train-mse -o mse.npy
    """
    from lrtag.features.skipgram import SkipgramSettings
    from lrtag.formats import streams, vec
    from lrtag.papers.magistry2018.mse import MseSettings, train_mse_file

    skipgram = SkipgramSettings(dim, negatives, draws=updates)
    settings = MseSettings(method, min_count, keep_case, skipgram)
    with streams.output(output) as stream:
        vectors = train_mse_file(cues, settings, new_run(seed, threads))
        stream.writelines(vec.dumps(vectors, as_text=vec.is_named_vec(output)))
    log.info("Wrote vectors of width %d for %s words.", dim, f"{len(vectors.words):,}")
