"""From files to the data of each picture."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from lrtag.data.arrays import pick
from lrtag.data.corpus import positions
from lrtag.data.fields import Field
from lrtag.data.links import Bitext
from lrtag.errors import DataError, UsageError
from lrtag.formats import documents, link_files, parallel, streams, vec
from lrtag.formats.streams import Source
from lrtag.scoring import plots

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LONGEST_PAIR = 150


def save(draw: Callable[[], "Figure"], output: str) -> None:
    layout = "svg" if output == "-" else Path(output).suffix[1:].lower()
    if layout not in ("png", "svg"):
        raise UsageError("Name a picture that ends in .png or .svg.")
    with streams.output(output) as stream, plots.style():
        stream.write(plots.dumps(draw(), layout))


def vectors(file: Source, tagged: Source, field: Field, count: int, seed: int) -> "Figure":
    """The commonest labelled words that have a vector."""
    table, gold = vec.read_vectors(file), documents.load(tagged, [field]).labelled(field)
    exact, lowered = (positions(table.words, map(f, gold.corpus.types)) for f in (str, str.lower))
    rows, tags = np.where(exact >= 0, exact, lowered)[gold.corpus.ids], gold.annotation.tags
    usable, labels = (rows >= 0) & (tags >= 0), gold.annotation.labels
    totals = np.bincount(rows[usable], minlength=1)
    chosen = np.argsort(-totals, kind="stable")[: min(count, np.count_nonzero(totals))]
    if len(chosen) < 5:
        raise DataError(f"under five labelled words have a vector in {file.name}.", tagged.name)
    places = np.full(len(totals), -1)
    places[chosen] = np.arange(len(chosen))
    counts = np.zeros((len(chosen) + 1, len(labels)), int)
    np.add.at(counts, (places[rows[usable]], tags[usable]), 1)
    words = pick(table.words, chosen)
    return plots.vectors(words, table.matrix[chosen], labels, counts[:-1].argmax(axis=1), seed)


def links(source: Source, target: Source, file: Source, pair: int) -> "Figure":
    bitext = Bitext.join(list(parallel.stream(source, target)))
    if pair > len(bitext):
        raise UsageError(f"--pair: there are only {len(bitext):,} pairs.")
    sides = bitext.source.sentence(pair - 1), bitext.target.sentence(pair - 1)
    if not all(0 < len(side) <= _LONGEST_PAIR for side in sides):
        raise DataError(f"a side is empty, or over {_LONGEST_PAIR} words.", source.name, pair)
    found = link_files.fit(link_files.read_any(file), bitext, file.name).links.between(
        pair - 1, pair
    )
    scores = np.zeros((len(sides[0]), len(sides[1])))
    scores[found.sources, found.targets] = found.scores
    return plots.links(*sides, scores)
