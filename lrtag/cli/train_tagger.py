from typing import Annotated

from typer import Argument, Option

from lrtag.cli.models import train_and_save
from lrtag.cli.options import (
    DeviceName,
    Encoding,
    FieldName,
    Language,
    LexiconFile,
    ModelOutput,
    Quiet,
    Seed,
    Threads,
    VectorFile,
)
from lrtag.data.choices import Architecture


def command(
    output: ModelOutput,
    train: Annotated[str, Argument(metavar="TRAIN", help="Annotated CoNLL-U.")] = "-",
    arch: Annotated[Architecture, Option(help="The kind of tagger.")] = "bilstm",
    vectors: VectorFile = None,
    mimick: Annotated[
        str | None, Option(metavar="MODEL", help="Gives new words vectors at tagging time.")
    ] = None,
    chars: Annotated[bool, Option("--chars", help="Add lample's character layer.")] = False,
    tune: Annotated[
        bool, Option("--tune-vectors", help="Let lample adjust the given vectors.")
    ] = False,
    dev: Annotated[
        str | None, Option(metavar="FILE", help="Keep the weights that do best on this file.")
    ] = None,
    lexicon: LexiconFile = None,
    init: Annotated[
        str | None, Option(metavar="MODEL", help="Fine-tune this model, such as a transferred one.")
    ] = None,
    lang: Language = None,
    field: FieldName = "upos",
    encoding: Encoding = "utf-8",
    device: DeviceName = "auto",
    seed: Seed = 0,
    threads: Threads = 0,
    quiet: Quiet = False,
) -> None:
    """Train one tagger on annotated text.

    \b
    Examples:
      lrtag train-tagger train.conllu --arch lample --vectors mse.npy -o my.lrtag
      lrtag train-tagger train.conllu --init wo.lrtag -o tuned.lrtag
    """
    from lrtag.data.fields import Field
    from lrtag.formats.streams import Source, optional_source
    from lrtag.workbench.train_tagger import Files, Training, train_files

    others = (optional_source(path, encoding) for path in (dev, vectors, mimick, lexicon, init))
    files = Files(Source(train, encoding), *others)
    how = Training(Field.named(field), arch, seed, threads, chars, tune, lang)
    train_and_save(lambda: train_files(files, how), output)
