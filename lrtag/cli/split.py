from typing import Annotated

from typer import Option

from lrtag.cli.files import (
    STDIN,
    Writes,
)
from lrtag.cli.options import (
    Input,
    Seed,
    Threads,
    sizes_in,
)
from lrtag.errors import UsageError


def command(
    output: Annotated[
        str,
        Option("--output", "-o", metavar="PREFIX", help="Writes PREFIX.train.conllu and so on."),
        Writes("the parts", None),
    ],
    text: Input = STDIN,
    ratios: Annotated[
        str | None, Option(metavar="LIST", help="Train, dev if any, and test; by default 80,20.")
    ] = None,
    folds: Annotated[
        int | None,
        Option(min=2, max=100, metavar="K", help="A train and a test file for each fold."),
    ] = None,
    sizes: Annotated[
        str | None, Option(metavar="LIST", help="Nested samples of so many words, such as 500,2k.")
    ] = None,
    seed: Seed = 0,
    threads: Threads = 0,
) -> None:
    """Split a corpus by sentence, at random: by ratios, into folds or into nested samples.

    \b
    Example:
      lrtag split corpus.conllu --ratios 80,10,10 -o corpus
    """
    from lrtag.workbench.splitting import Splitting, split_file

    if sum(option is not None for option in (ratios, folds, sizes)) > 1:
        raise UsageError("Give only one of --ratios, --folds and --sizes.")
    try:
        shares = [float(ratio) for ratio in (ratios or "80,20").replace(":", ",").split(",")]
    except ValueError:
        raise UsageError("--ratios takes numbers, such as 80,10,10.") from None
    split_file(text, output, Splitting(shares, folds, sizes_in(sizes), seed), threads)
