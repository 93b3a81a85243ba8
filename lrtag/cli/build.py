from typing import Annotated

from typer import Option

from lrtag.cli.files import STORED
from lrtag.cli.messages import new_run
from lrtag.cli.models import train_and_save
from lrtag.cli.options import (
    ClosedClasses,
    DeviceName,
    GoldFiles,
    LexiconFile,
    ModelOutput,
    RawFiles,
    Seed,
    SkipLong,
    Threads,
    listed,
)
from lrtag.data.choices import CLOSED_CLASS_LIST, Recipe
from lrtag.formats.streams import Source


def command(
    output: ModelOutput,
    gold: GoldFiles = None,
    raw: RawFiles = None,
    related: Annotated[
        list[Source] | None,
        Option(metavar="FILE", help="Annotation in a related language. Repeatable."),
    ] = None,
    source: Annotated[
        list[Source] | None,
        Option(metavar="FILE", help="A text in another language, annotated. Repeatable."),
    ] = None,
    source_model: Annotated[
        list[Source] | None,
        Option(metavar="MODEL", help="Tags a --source that has no labels. One each, in order."),
        STORED,
    ] = None,
    target: Annotated[
        Source | None, Option(metavar="FILE", help="Its translation, line for line.")
    ] = None,
    lexicon: LexiconFile = None,
    encoder: Annotated[
        str | None,
        Option(metavar="NAME", help="A Hugging Face model or folder to use as a teacher."),
    ] = None,
    recipe: Annotated[
        Recipe, Option(help="mse is the published two-pass method, for comparison.")
    ] = "default",
    closed_classes: ClosedClasses = CLOSED_CLASS_LIST,
    init: Annotated[
        Source | None,
        Option(metavar="MODEL", help="Rebuild this model quickly, after more annotation."),
        STORED,
    ] = None,
    field: Annotated[
        list[str] | None,
        Option(
            "--field",
            metavar="FIELD",
            help="upos (the default), xpos, feats, lemma, gloss, a MISC key, or all. Repeatable.",
        ),
    ] = None,
    skip_long: SkipLong = False,
    device: DeviceName = "auto",
    seed: Seed = 0,
    threads: Threads = 0,
) -> None:
    """Build the best tagger from whatever you have, with no tuning.

    \b
    Examples:
      lrtag build --gold train.conllu --raw raw.txt -o my.lrtag
      lrtag build --gold train.conllu --raw raw.txt --field all -o my.lrtag
      lrtag build --related german.conllu --raw alsatian.txt -o gsw.lrtag
      lrtag build --source nt.en.conllu --target nt.wo.txt -o wo.lrtag
    """
    from lrtag.workbench.building import BuildOptions, Resources, build_files

    given = Resources(
        gold or [],
        raw or [],
        source or [],
        target,
        lexicon,
        init,
        related or [],
        source_model or [],
    )
    options = BuildOptions(
        field or (), recipe, listed(closed_classes), encoder, skip_long=skip_long
    )
    train_and_save(lambda: build_files(given, options, new_run(seed, threads, device)), output)
