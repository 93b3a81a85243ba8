from typing import Annotated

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
    Language,
    LexiconFile,
    ModelOutput,
    Seed,
    Threads,
    VectorFile,
)
from lrtag.data.choices import Architecture
from lrtag.formats.streams import Source


def command(
    output: ModelOutput,
    train: Annotated[Source, Argument(metavar="TRAIN", help="Annotated CoNLL-U.")] = STDIN,
    arch: Annotated[Architecture, Option(help="The kind of tagger.")] = "bilstm",
    vectors: VectorFile = None,
    mimick: Annotated[
        Source | None,
        Option(metavar="MODEL", help="Gives new words vectors at tagging time."),
        STORED,
    ] = None,
    chars: Annotated[bool, Option("--chars", help="Add lample's character layer.")] = False,
    tune: Annotated[
        bool, Option("--tune-vectors", help="Let lample adjust the given vectors.")
    ] = False,
    dev: Annotated[
        Source | None, Option(metavar="FILE", help="Keep the weights that do best on this file.")
    ] = None,
    lexicon: LexiconFile = None,
    init: Annotated[
        Source | None,
        Option(metavar="MODEL", help="Fine-tune this model, such as a transferred one."),
        STORED,
    ] = None,
    lang: Language = None,
    field: FieldName = "upos",
    device: DeviceName = "auto",
    seed: Seed = 0,
    threads: Threads = 0,
) -> None:
    """Train one tagger on annotated text.

    \b
    Examples:
      lrtag train-tagger train.conllu --arch lample --vectors mse.npy -o my.lrtag
      lrtag train-tagger train.conllu --init wo.lrtag -o tuned.lrtag
    """
    from lrtag.data.fields import Field
    from lrtag.workbench.train_tagger import Files, Training, train_files

    files = Files(train, dev, vectors, mimick, lexicon, init)
    options = Training(Field.named(field), arch, chars, tune, lang)
    train_and_save(lambda: train_files(files, options, new_run(seed, threads, device)), output)
