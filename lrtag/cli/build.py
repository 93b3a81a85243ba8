from typing import Annotated

from typer import Option

from lrtag.cli.models import train_and_save
from lrtag.cli.options import Encoding, FieldName, ModelOutput, Quiet, Seed, Threads


def command(
    output: ModelOutput,
    gold: Annotated[
        list[str], Option(metavar="FILE", help="Annotated CoNLL-U, whole or in part. Repeatable.")
    ],
    raw: Annotated[
        list[str] | None, Option(metavar="FILE", help="Text without annotation. Repeatable.")
    ] = None,
    field: FieldName = "upos",
    encoding: Encoding = "utf-8",
    seed: Seed = 0,
    threads: Threads = 0,
    quiet: Quiet = False,
) -> None:
    """Build the best tagger from annotation and raw text, with no tuning.

    \b
    Example:
      lrtag build --gold train.conllu --raw raw.txt -o my.lrtag
    """
    from lrtag.fields import Field
    from lrtag.formats.streams import sources
    from lrtag.recipes.build import build

    files = sources([*gold, *(raw or [])], encoding)
    inputs = files[: len(gold)], files[len(gold) :], Field.named(field)
    train_and_save(lambda: build(*inputs, seed, threads), output)
