from typing import Annotated

from typer import Option

from lrtag.choices import CLOSED_CLASS_LIST, Recipe
from lrtag.cli.models import train_and_save
from lrtag.cli.options import (
    ClosedClasses,
    Encoding,
    FieldName,
    ModelOutput,
    Quiet,
    Seed,
    Threads,
    listed,
)


def command(
    output: ModelOutput,
    gold: Annotated[
        list[str], Option(metavar="FILE", help="Annotated CoNLL-U, whole or in part. Repeatable.")
    ],
    raw: Annotated[
        list[str] | None, Option(metavar="FILE", help="Text without annotation. Repeatable.")
    ] = None,
    recipe: Annotated[
        Recipe, Option(help="mse is the published two-pass method, for comparison.")
    ] = "default",
    closed_classes: ClosedClasses = CLOSED_CLASS_LIST,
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
    train_and_save(lambda: build(*inputs, seed, threads, recipe, listed(closed_classes)), output)
