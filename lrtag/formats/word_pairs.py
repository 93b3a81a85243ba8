"""Word lists: pairs of words or tags, and lexicons."""

import math
import re
from collections.abc import Iterator, Mapping

from lrtag.data.fields import Field, tidy_label
from lrtag.errors import DataError, quoted
from lrtag.formats import delimited
from lrtag.formats.delimited import Row
from lrtag.formats.registry import Entries
from lrtag.formats.streams import Source
from lrtag.formats.table import FORM_NAMES, LABEL_NAMES, column_name

MAX_LISTED_LABELS = 300
_HEADS = (
    (*FORM_NAMES, "lemma", "headword", "entry"),
    (*LABEL_NAMES, "labels", "upos", "xpos", "supersense"),
    ("weight",),
)
_WEIGHT = re.compile(r"[0-9]*[.,]?[0-9]+(e-?[0-9]+)?")


def _named_columns(cells: list[str]) -> list[int]:
    """If this is a header, the places of its word, its label and any weight."""
    names = list(map(column_name, cells))
    found = [next((n for n, name in enumerate(names) if name in wanted), -1) for wanted in _HEADS]
    return [place for place in found if place >= 0] if min(found[:2]) >= 0 else []


def _filled_rows(rows: Iterator[Row], source: Source) -> Iterator[tuple[int, list[str]]]:
    """Without comments and a title; under a header, only the columns that it names."""
    place, columns = 0, list[int]()
    for line, row in rows:
        cells = list(filter(None, row))
        if not cells or cells[0].startswith("# ") or (cells[0] == "#" and len(cells) > 2):
            continue
        if not (place or columns) and ((columns := _named_columns(row)) or len(cells) == 1):
            continue
        if columns:
            cells = [row[column] if column < len(row) else "" for column in columns]
            if not (cells[0] and cells[1]):  # a dictionary may leave a word's class open
                continue
        place += 1
        yield line, list(filter(None, cells))
    if not place:
        raise DataError("it holds no pairs. Write two columns, parted by a tab.", source.name)


def read(source: Source) -> dict[str, str]:
    """The second column by the first. Columns are parted by tabs, semicolons, commas or spaces."""
    pairs: dict[str, str] = {}
    for place, (line, cells) in enumerate(_filled_rows(delimited.rows(source), source)):
        if len(cells) != 2 and place:
            message = f"{quoted(' '.join(cells))} is not two columns. Part them by a tab."
            raise DataError(message, source.name, line)
        if len(cells) == 2 and pairs.setdefault(cells[0], cells[1]) != cells[1]:
            message = f"{quoted(cells[0])} is already paired with {quoted(pairs[cells[0]])}."
            raise DataError(f"{message} Keep one.", source.name, line)
    if not pairs:
        raise DataError("it holds no pairs. Write two columns, parted by a tab.", source.name)
    return pairs


def read_lexicon(rows: Iterator[Row], source: Source, field: Field) -> Entries:
    """Rows of a word and its labels, or of a word, one label and its weight."""
    entries: Entries = {}
    known: dict[str, list[str]] = {}
    labels: set[str] = set()
    for line, (word, *cells) in _filled_rows(rows, source):
        weight = 1.0
        if len(cells) == 2 and _WEIGHT.fullmatch(cells[1]):
            weight = float(cells.pop().replace(",", "."))
        if not cells or not math.isfinite(weight) or weight > 1e30:
            message = f"{quoted(word)} needs a label, and at most an ordinary number as its weight."
            raise DataError(message, source.name, line)
        weights = entries.setdefault(" ".join(word.lower().split()), {})
        for cell in cells:
            if cell not in known:
                known[cell] = list(map(tidy_label, re.findall(r"[^\s,;]+", cell) or [cell]))
                labels.update(known[cell])
            for label in known[cell]:
                weights[label] = max(weights.get(label, 0), weight)
        if len(labels) > MAX_LISTED_LABELS:
            raise DataError(
                f"there are over {MAX_LISTED_LABELS} different labels by here. Keep only the words "
                "and their labels, without glosses or notes.",
                source.name,
                line,
            )
    return entries


def render_lexicon(entries: Mapping[str, Mapping[str, float]]) -> Iterator[str]:
    for word, weights in entries.items():
        yield "".join(f"{word}\t{label}\t{weight:.2g}\n" for label, weight in weights.items())
