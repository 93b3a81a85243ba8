"""The table that `curve` writes and `plot` reads."""

from collections.abc import Sequence
from statistics import mean, stdev
from typing import NamedTuple

from lrtag.errors import DataError
from lrtag.formats import delimited
from lrtag.formats.streams import Source


class Cell(NamedTuple):
    recipe: str
    annotated: int
    raw: int
    accuracy: float
    deviation: float  # the standard deviation over runs
    runs: int

    @classmethod
    def of(cls, recipe: str, annotated: int, raw: int, scores: Sequence[float]) -> "Cell":
        spread = stdev(scores) if len(scores) > 1 else 0.0
        return cls(recipe, annotated, raw, round(mean(scores), 4), round(spread, 4), len(scores))


def read(source: Source) -> list[Cell]:
    cells, started = [], False
    for line, row in delimited.rows(source):
        is_header = tuple(map(str.lower, row)) == Cell._fields
        started |= is_header
        if row and started and not is_header:
            try:
                recipe, annotated, raw, accuracy, spread, runs = row
                fractions = [float(number.replace(",", ".")) for number in (accuracy, spread)]
                if not all(0 <= x <= 1 for x in fractions) or int(annotated) < 1:
                    raise ValueError("out of range")
                cells.append(
                    Cell(recipe, int(annotated), int(raw), fractions[0], fractions[1], int(runs))
                )
            except ValueError as error:
                message = "this is not a row as `lrtag curve` writes them. Correct it or remove it."
                raise DataError(message, source.name, line) from error
    if not cells:
        raise DataError("it holds no table from `lrtag curve`.", source.name)
    return cells
