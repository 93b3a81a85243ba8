"""Pictures of vectors, experiments, errors and links. They are drawn without a display."""

import io
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator

from lrtag.data.arrays import Array, Floats, Ints, pick, unit_rows
from lrtag.formats.grid import Cell
from lrtag.runtime.progress import log
from lrtag.scoring.comparison import Comparison
from lrtag.scoring.report import MAX_LABELS_SHOWN

# Users' text is never mathematics, and the same picture has the same bytes.
_STYLE = {"text.parse_math": False, "svg.hashsalt": "lrtag", "svg.fonttype": "none", "font.size": 9}
_COLOURS = 19
_NAMED_WORDS = 40


@contextmanager
def style() -> Iterator[None]:
    with matplotlib.rc_context(_STYLE), warnings.catch_warnings(record=True) as caught:  # type: ignore[arg-type]
        warnings.simplefilter("always")
        yield
    if any("missing from font" in str(warning.message) for warning in caught):
        log.warning(
            "the built-in font lacks some of these letters. An SVG uses the viewer's fonts."
        )


def dumps(figure: Figure, layout: str) -> bytes:
    stream = io.BytesIO()
    metadata = {"Date": None} if layout == "svg" else None
    figure.savefig(stream, format=layout, dpi=130, metadata=metadata)
    return stream.getvalue()


def _figure(width: float, height: float) -> Figure:
    return Figure((width, height), layout="constrained")


def _short(text: str) -> str:
    text = "".join(filter(str.isprintable, text))
    return text if len(text) <= 24 else text[:23] + "…"


def _matrix(
    axes: Axes, shades: Array, texts: Array | None, rows: Sequence[str], columns: Sequence[str]
) -> None:
    """`shades` run from 0 to 1."""
    axes.imshow(shades, cmap="Blues", vmin=0, vmax=1, aspect="auto")
    axes.set_yticks(range(len(rows)), map(_short, rows))
    axes.set_xticks(range(len(columns)), map(_short, columns), rotation=45, ha="right")
    for (row, column), text in np.ndenumerate(texts if texts is not None else np.empty((0, 0))):
        colour = "white" if shades[row, column] > 0.6 else "black"
        axes.text(column, row, str(text), ha="center", va="center", color=colour, size=8)


def vectors(
    words: Sequence[str], matrix: Floats, labels: Sequence[str], tags: Ints, seed: int
) -> Figure:
    from sklearn.manifold import TSNE

    layout = TSNE(perplexity=min(30, (len(words) - 1) / 3), init="random", random_state=seed)
    points = layout.fit_transform(unit_rows(matrix - matrix.mean(axis=0)))
    figure, counts = _figure(8, 6.5), np.bincount(tags)
    axes, shown = figure.subplots(), np.argsort(-counts, kind="stable")[:_COLOURS]
    groups = [(labels[tag], tags == tag) for tag in shown if counts[tag]]
    groups += [("other", ~np.isin(tags, shown))] * (not np.isin(tags, shown).all())
    palette = matplotlib.colormaps["tab20"]
    marks = [
        axes.scatter(points[chosen, 0], points[chosen, 1], s=9, color=palette(2 * n % 20 + n // 10))
        for n, (_, chosen) in enumerate(groups)
    ]
    for word, point in zip(words[:_NAMED_WORDS], points, strict=False):
        axes.annotate(_short(word), point, size=7)
    figure.legend(
        marks, [_short(name) for name, _ in groups], loc="outside right center", markerscale=2
    )
    axes.set(xticks=[], yticks=[], title=f"t-SNE of {len(words):,} words, by most frequent tag")
    return figure


def grid(cells: Sequence[Cell]) -> Figure:
    recipes = list(dict.fromkeys(cell.recipe for cell in cells))
    annotated, raw = sorted({c.annotated for c in cells}), sorted({c.raw for c in cells})[::-1]
    scores = np.full((len(recipes), len(raw), len(annotated)), np.nan)
    for cell in cells:
        place = recipes.index(cell.recipe), raw.index(cell.raw), annotated.index(cell.annotated)
        scores[place] = 100 * cell.accuracy
    shades = (scores - np.nanmin(scores)) / max(np.nanmax(scores) - np.nanmin(scores), 1e-9)
    figure = _figure(len(recipes) * (2 + 0.6 * len(annotated)), 1.6 + 0.5 * len(raw))
    for n, axes in enumerate(figure.subplots(1, len(recipes), squeeze=False)[0]):
        texts = np.where(np.isnan(scores[n]), "", np.char.mod("%.1f", scores[n]))
        _matrix(axes, shades[n], texts, [f"{x:,}" for x in raw], [f"{x:,}" for x in annotated])
        axes.set(xlabel="annotated words", ylabel="raw words", title=_short(recipes[n]))
    return figure


def curves(cells: Sequence[Cell]) -> Figure:
    figure = _figure(6.5, 4)
    axes, series = figure.subplots(), list(dict.fromkeys((cell.recipe, cell.raw) for cell in cells))
    lines = []
    for key in series:
        points = np.array(sorted(c[1:] for c in cells if (c.recipe, c.raw) == key))
        lines.append(axes.errorbar(points[:, 0], *(100 * points[:, 2:4].T), marker="o", capsize=2))
    sizes = sorted({cell.annotated for cell in cells})
    axes.set(xscale="log", xlabel="annotated words", ylabel="accuracy (%)")
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.grid(alpha=0.3)
    axes.legend(lines, [_short(name) + f", {raw:,} raw words" * (raw > 0) for name, raw in series])
    return figure


def confusion(comparison: Comparison) -> Figure:
    shown = comparison.commonest_labels(MAX_LABELS_SHOWN)
    counts, names = comparison.confusions(shown), pick(comparison.labels, shown)
    figure = _figure(2.5 + 0.33 * len(names), 2 + 0.28 * len(names))
    axes, shares = figure.subplots(), counts / counts.sum(axis=1, keepdims=True).clip(1)
    _matrix(axes, shares**0.5, np.where(counts > 0, counts.astype(str), ""), names, names)
    axes.set(xlabel="predicted", ylabel="gold")
    return figure


def links(source: Sequence[str], target: Sequence[str], scores: Floats) -> Figure:
    figure = _figure(2 + 0.24 * len(target), 1.6 + 0.2 * len(source))
    axes = figure.subplots()
    _matrix(axes, scores, None, source, target)
    axes.grid(alpha=0.2)
    return figure
