from typing import Annotated, Literal

from typer import Argument, Option

from lrtag.cli.models import train_and_save
from lrtag.cli.options import Encoding, FieldName, ModelOutput, Quiet, Seed, Threads


def command(
    output: ModelOutput,
    train: Annotated[str, Argument(metavar="TRAIN", help="Annotated CoNLL-U.")] = "-",
    arch: Annotated[Literal["bilstm"], Option(help="The kind of tagger.")] = "bilstm",
    dev: Annotated[
        str | None, Option(metavar="FILE", help="Keep the weights that do best on this file.")
    ] = None,
    field: FieldName = "upos",
    encoding: Encoding = "utf-8",
    seed: Seed = 0,
    threads: Threads = 0,
    quiet: Quiet = False,
) -> None:
    """Train one tagger on annotated text.

    \b
    Example:
      lrtag train-tagger train.conllu -o my.lrtag
    """
    from lrtag.fields import Field
    from lrtag.formats.streams import Source, one_stdin, optional_source
    from lrtag.recipes.train_tagger import train_tagger

    one_stdin([train, dev])
    gold, held_out = Source(train, encoding), optional_source(dev, encoding)
    train_and_save(lambda: train_tagger(gold, Field.named(field), held_out, seed, threads), output)
