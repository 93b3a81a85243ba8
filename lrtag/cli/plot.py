from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from lrtag.cli.options import Encoding, FieldName, Quiet, Seed, Threads
from lrtag.errors import require_extra

if TYPE_CHECKING:
    from lrtag.formats.grid import Cell

Picture = Annotated[
    str,
    Option("--output", "-o", metavar="FILE", help="A .png or .svg; - is SVG on standard output."),
]
Tables = Annotated[list[str], Argument(metavar="TABLE...", help="From curve.")]

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None)


@app.callback()
def _group() -> None:
    """Draw vectors, experiments, confusions or word links.

    \b
    Example:
      lrtag plot confusion test.conllu pred.conllu -o confusion.png
    """


@app.command()
def vectors(
    file: Annotated[str, Argument(metavar="VECTORS", help="A .npy or .vec file.")],
    tagged: Annotated[str, Argument(metavar="TAGGED", help="CoNLL-U that gives words their tags.")],
    output: Picture,
    words: Annotated[int, Option(min=5, max=20_000, metavar="N", help="The commonest N.")] = 1500,
    field: FieldName = "upos",
    encoding: Encoding = "utf-8",
    seed: Seed = 0,
    threads: Threads = 0,
    quiet: Quiet = False,
) -> None:
    """A t-SNE map of word vectors, coloured by each word's most frequent tag.

    \b
    Example:
      lrtag plot vectors mse.npy train.conllu -o vectors.png
    """
    require_extra("plot", "matplotlib", "sklearn")
    from lrtag.data.fields import Field
    from lrtag.formats.streams import sources
    from lrtag.scoring import plotting

    table, gold = sources([file, tagged], encoding)
    plotting.save(lambda: plotting.vectors(table, gold, Field.named(field), words, seed), output)


def _cells(tables: list[str], encoding: str) -> "list[Cell]":
    require_extra("plot", "matplotlib")
    from lrtag.formats import grid, streams

    return [cell for source in streams.sources(tables, encoding) for cell in grid.read(source)]


@app.command()
def grid(
    tables: Tables, output: Picture, encoding: Encoding = "utf-8", quiet: Quiet = False
) -> None:
    """A heat map of accuracy by annotated and raw size, for each recipe.

    \b
    Example:
      lrtag plot grid curve.tsv -o grid.png
    """
    cells = _cells(tables, encoding)
    from lrtag.scoring import plots, plotting

    plotting.save(lambda: plots.grid(cells), output)


@app.command()
def curve(
    tables: Tables, output: Picture, encoding: Encoding = "utf-8", quiet: Quiet = False
) -> None:
    """Learning curves: a line for each recipe and amount of raw text.

    \b
    Example:
      lrtag plot curve curve.tsv -o curve.svg
    """
    cells = _cells(tables, encoding)
    from lrtag.scoring import plots, plotting

    plotting.save(lambda: plots.curves(cells), output)


@app.command()
def confusion(
    gold: Annotated[str, Argument(metavar="GOLD", help="The right answers.")],
    output: Picture,
    predicted: Annotated[str, Argument(metavar="[PRED]", help="The tagger's answers.")] = "-",
    field: FieldName = "upos",
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """A confusion matrix.

    \b
    Example:
      lrtag plot confusion test.conllu pred.conllu -o confusion.png
    """
    require_extra("plot", "matplotlib")
    from lrtag.data.fields import Field
    from lrtag.formats.streams import sources
    from lrtag.scoring import comparison, plots, plotting

    truth, *guess = sources([gold, predicted], encoding)
    (compared,) = comparison.compare_files(truth, guess, Field.named(field))
    plotting.save(lambda: plots.confusion(compared), output)


@app.command()
def links(
    source: Annotated[str, Argument(metavar="SRC", help="Text or CoNLL-U.")],
    target: Annotated[str, Argument(metavar="TGT", help="Its translation.")],
    output: Picture,
    file: Annotated[str, Argument(metavar="[LINKS]", help="Pharaoh or A3.")] = "-",
    pair: Annotated[int, Option(min=1, metavar="N", help="Which pair, from 1.")] = 1,
    encoding: Encoding = "utf-8",
    quiet: Quiet = False,
) -> None:
    """The link matrix of one sentence pair.

    \b
    Example:
      lrtag plot links en.txt wo.txt links.txt --pair 12 -o links.png
    """
    require_extra("plot", "matplotlib")
    from lrtag.formats.streams import sources
    from lrtag.scoring import plotting

    ours, theirs, found = sources([source, target, file], encoding)
    plotting.save(lambda: plotting.links(ours, theirs, found, pair), output)
