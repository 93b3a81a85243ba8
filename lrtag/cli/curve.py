from typing import Annotated

from typer import Option

from lrtag.cli.files import (
    Writes,
)
from lrtag.cli.messages import new_run
from lrtag.cli.options import (
    OUTPUT,
    DeviceName,
    FieldName,
    GoldFiles,
    RawFiles,
    Seed,
    Threads,
    VectorFile,
    sizes_in,
)
from lrtag.data.choices import CurveRecipe
from lrtag.errors import UsageError
from lrtag.formats.streams import Source


def command(
    gold: GoldFiles = None,
    raw: RawFiles = None,
    gold_sizes: Annotated[
        str | None, Option(metavar="LIST", help="Annotated words, such as 500,2k; by default all.")
    ] = None,
    raw_sizes: Annotated[
        str | None, Option(metavar="LIST", help="Raw words, such as 0,200k,2M; by default all.")
    ] = None,
    recipe: Annotated[
        CurveRecipe, Option(help="A recipe of build, or a kind of train-tagger.")
    ] = "default",
    vectors: VectorFile = None,
    folds: Annotated[int, Option(min=2, metavar="K", help="Hold out one sentence in K.")] = 5,
    runs: Annotated[
        int | None, Option(min=1, metavar="N", help="Use only the first N folds.")
    ] = None,
    test: Annotated[
        Source | None, Option(metavar="FILE", help="Score on this, not on folds.")
    ] = None,
    cells: Annotated[
        str | None,
        Option(metavar="FILE", help="Keep finished cells here; by default in OUTPUT.cells."),
        Writes("the finished cells", [".json", ".cells"]),
    ] = None,
    field: FieldName = "upos",
    output: Annotated[str, OUTPUT, Writes("the table", [".tsv", ".csv"])] = "-",
    device: DeviceName = "auto",
    seed: Seed = 0,
    threads: Threads = 0,
) -> None:
    """Cross-validate a recipe, for each amount of annotation and of raw text.

    \b
    Example:
      lrtag curve --gold train.conllu --raw raw.txt --gold-sizes 250,500,1k -o curve.tsv
    """
    import os

    from lrtag.cli.tables import Table, show
    from lrtag.data.fields import Field
    from lrtag.formats.grid import Cell
    from lrtag.workbench.curve import Experiment, measure

    if not gold:
        raise UsageError("Give annotation with --gold.")
    experiment = Experiment(
        gold,
        raw or [],
        test,
        vectors,
        recipe,
        Field.named(field),
        sizes_in(gold_sizes),
        sizes_in(raw_sizes, least=0),
        folds,
        runs,
    )
    if cells is None and output != "-" and (os.path.isfile(output) or not os.path.exists(output)):
        cells = f"{output}.cells"
    measured = measure(experiment, cells, new_run(seed, threads, device))
    show([Table(Cell._fields, [list(map(str, cell)) for cell in measured])], output)
