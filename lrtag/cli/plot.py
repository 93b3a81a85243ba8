from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from lrtag.cli.files import (
    STDIN,
    Writes,
    guarded,
)
from lrtag.cli.options import (
    FieldName,
    Seed,
    Threads,
)
from lrtag.errors import require_extra
from lrtag.formats.streams import Source

if TYPE_CHECKING:
    from lrtag.formats.grid import Cell

Picture = Annotated[
    str,
    Option("--output", "-o", metavar="FILE", help="A .png or .svg; - is SVG on standard output."),
    Writes("a picture", [".png", ".svg"]),
]
Tables = Annotated[list[Source], Argument(metavar="TABLE...", help="From curve.")]

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None)


@app.callback()
def _group() -> None:
    """Draw vectors, experiments, confusions or word links.

    \b
    Example:
      lrtag plot confusion test.conllu pred.conllu -o confusion.png
    """


@app.command()
@guarded
def vectors(
    file: Annotated[Source, Argument(metavar="VECTORS", help="A .npy or .vec file.")],
    tagged: Annotated[
        Source, Argument(metavar="TAGGED", help="CoNLL-U that gives words their tags.")
    ],
    output: Picture,
    words: Annotated[int, Option(min=5, max=20_000, metavar="N", help="The commonest N.")] = 1500,
    field: FieldName = "upos",
    seed: Seed = 0,
    threads: Threads = 0,
) -> None:
    """A t-SNE map of word vectors, coloured by each word's most frequent tag.

    \b
    Example:
      lrtag plot vectors mse.npy train.conllu -o vectors.png
    """
    require_extra("plot", "matplotlib", "sklearn")
    from lrtag.data.fields import Field
    from lrtag.scoring import plotting

    plotting.save(lambda: plotting.vectors(file, tagged, Field.named(field), words, seed), output)


def _cells(tables: list[Source]) -> "list[Cell]":
    require_extra("plot", "matplotlib")
    from lrtag.formats import grid

    return [cell for source in tables for cell in grid.read(source)]


@app.command()
@guarded
def grid(
    tables: Tables,
    output: Picture,
) -> None:
    """A heat map of accuracy by annotated and raw size, for each recipe.

    \b
    Example:
      lrtag plot grid curve.tsv -o grid.png
    """
    cells = _cells(tables)
    from lrtag.scoring import plots, plotting

    plotting.save(lambda: plots.grid(cells), output)


@app.command()
@guarded
def curve(
    tables: Tables,
    output: Picture,
) -> None:
    """Learning curves: a line for each recipe and amount of raw text.

    \b
    Example:
      lrtag plot curve curve.tsv -o curve.svg
    """
    cells = _cells(tables)
    from lrtag.scoring import plots, plotting

    plotting.save(lambda: plots.curves(cells), output)


@app.command()
@guarded
def confusion(
    gold: Annotated[Source, Argument(metavar="GOLD", help="The right answers.")],
    output: Picture,
    predicted: Annotated[Source, Argument(metavar="[PRED]", help="The tagger's answers.")] = STDIN,
    field: FieldName = "upos",
) -> None:
    """A confusion matrix.

    \b
    Example:
      lrtag plot confusion test.conllu pred.conllu -o confusion.png
    """
    require_extra("plot", "matplotlib")
    from lrtag.data.fields import Field
    from lrtag.scoring import comparison, plots, plotting

    (compared,) = comparison.compare_files(gold, [predicted], Field.named(field))
    plotting.save(lambda: plots.confusion(compared), output)


@app.command()
@guarded
def links(
    source: Annotated[Source, Argument(metavar="SRC", help="Text or CoNLL-U.")],
    target: Annotated[Source, Argument(metavar="TGT", help="Its translation.")],
    output: Picture,
    file: Annotated[Source, Argument(metavar="[LINKS]", help="Pharaoh or A3.")] = STDIN,
    pair: Annotated[int, Option(min=1, metavar="N", help="Which pair, from 1.")] = 1,
) -> None:
    """The link matrix of one sentence pair.

    \b
    Example:
      lrtag plot links en.txt wo.txt links.txt --pair 12 -o links.png
    """
    require_extra("plot", "matplotlib")
    from lrtag.scoring import plotting

    plotting.save(lambda: plotting.links(source, target, file, pair), output)
