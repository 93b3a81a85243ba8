from typing import Annotated

from typer import Argument, Option

from lrtag.choices import Architecture
from lrtag.cli.models import train_and_save
from lrtag.cli.options import Encoding, FieldName, ModelOutput, Quiet, Seed, Threads


def command(
    output: ModelOutput,
    train: Annotated[str, Argument(metavar="TRAIN", help="Annotated CoNLL-U.")] = "-",
    arch: Annotated[Architecture, Option(help="The kind of tagger.")] = "bilstm",
    vectors: Annotated[
        str | None, Option(metavar="FILE", help="Word vectors, as .npy or .vec.")
    ] = None,
    mimick: Annotated[
        str | None, Option(metavar="MODEL", help="Gives new words vectors at tagging time.")
    ] = None,
    chars: Annotated[bool, Option("--chars", help="Add lample's character layer.")] = False,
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
      lrtag train-tagger train.conllu --arch lample --vectors mse.npy -o my.lrtag
    """
    from lrtag.fields import Field
    from lrtag.formats.streams import Source, one_stdin, optional_source
    from lrtag.recipes.train_tagger import Training, train_files

    one_stdin([train, dev, vectors, mimick])
    held_out, table, guesser = (optional_source(path, encoding) for path in (dev, vectors, mimick))
    how = Training(Field.named(field), arch, seed, threads, chars)
    train_and_save(
        lambda: train_files(Source(train, encoding), held_out, table, guesser, how), output
    )
