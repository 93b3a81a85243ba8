from typing import Annotated, Literal

from typer import Argument, Option

from lrtag.cli.files import (
    STDIN,
    STORED,
)
from lrtag.cli.messages import new_run
from lrtag.cli.models import train_and_save
from lrtag.cli.options import (
    DeviceName,
    FieldName,
    ModelOutput,
    Seed,
    Threads,
)
from lrtag.data.choices import PosPlace, RnnInputs
from lrtag.formats.streams import Source


def command(
    output: ModelOutput,
    cooc: Annotated[Source, Option(metavar="FILE", help="The code, from encode-cooc."), STORED],
    source: Annotated[Source, Argument(metavar="SRC", help="Annotated CoNLL-U.")] = STDIN,
    lang: Annotated[
        str | None, Option(metavar="NAME", help="SRC's language; by default the code's first.")
    ] = None,
    pos: Annotated[
        PosPlace | None, Option(case_sensitive=False, help="Take each word's UPOS at this layer.")
    ] = None,
    pos_tags: Annotated[
        Literal["17", "12"] | None, Option(help="UD's tags (default), or Petrov's (published).")
    ] = None,
    published: Annotated[
        bool,
        Option("--published", help="RNN-SST: binary inputs, one direction, no spelling, SGD."),
    ] = False,
    inputs: Annotated[
        RnnInputs | None,
        Option(
            help="A word's code, that at unit length, or (default) the source words most like it."
        ),
    ] = None,
    bidirectional: Annotated[
        bool | None, Option("--bidirectional/--unidirectional", help="Read both ways (default).")
    ] = None,
    spelling: Annotated[
        bool | None,
        Option(
            "--spelling/--no-spelling",
            help="Give rare and new words a vector by spelling (default).",
        ),
    ] = None,
    dev: Annotated[
        Source | None, Option(metavar="FILE", help="Stop early by this, not by 5% of SRC.")
    ] = None,
    field: FieldName = "upos",
    device: DeviceName = "auto",
    seed: Seed = 0,
    threads: Threads = 0,
) -> None:
    """Train one network on the source side that tags every language of the code.

    \b
    Example:
      lrtag train-rnn nt.en.conllu --cooc cooc.npy -o rnn.lrtag
    """
    from lrtag.data.fields import Field
    from lrtag.papers.zennaki2016.stages import RnnTraining, train_files

    petrov = None if pos_tags is None else pos_tags == "12"
    variant = published, inputs, bidirectional, spelling, pos, petrov
    options = RnnTraining(Field.named(field), lang, *variant)
    train_and_save(
        lambda: train_files(source, dev, cooc, options, new_run(seed, threads, device)), output
    )
