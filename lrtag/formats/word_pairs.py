"""Word lists: pairs of words or tags, and lexicons."""

import math
import re
from collections.abc import Iterator, Mapping

from lrtag.errors import DataError, quoted
from lrtag.fields import tidy_label
from lrtag.formats import delimited
from lrtag.formats.streams import Source
from lrtag.formats.table import FORM_NAMES

Entries = dict[str, dict[str, float]]  # by word, each label's weight

MAX_LISTED_LABELS = 300
_WEIGHT = re.compile(r"[0-9]*[.,]?[0-9]+(e-?[0-9]+)?")


def _filled_rows(source: Source) -> Iterator[tuple[int, list[str]]]:
    """Without comments, a title, and a header whose first cell is `word` or `form`."""
    place = 0
    for line, cells in delimited.rows(source):
        cells = list(filter(None, cells))
        if not cells or cells[0].startswith("# ") or (cells[0] == "#" and len(cells) > 2):
            continue
        is_header = cells[0].lower() in FORM_NAMES and cells[-1].lower() != cells[-1].upper()
        is_header &= len(cells) > 1 and cells[1].lower() in (
            "label",
            "labels",
            "pos",
            "tag",
            "upos",
        )
        if place or not (len(cells) == 1 or is_header):
            place += 1
            yield line, cells
    if not place:
        raise DataError("it holds no pairs. Write two columns, parted by a tab.", source.name)


def read(source: Source) -> dict[str, str]:
    """The second column by the first. Columns are parted by tabs, semicolons, commas or spaces."""
    pairs: dict[str, str] = {}
    for place, (line, cells) in enumerate(_filled_rows(source)):
        if len(cells) != 2 and place:
            message = f"{quoted(' '.join(cells))} is not two columns. Part them by a tab."
            raise DataError(message, source.name, line)
        if len(cells) == 2 and pairs.setdefault(cells[0], cells[1]) != cells[1]:
            message = f"{quoted(cells[0])} is already paired with {quoted(pairs[cells[0]])}."
            raise DataError(f"{message} Keep one.", source.name, line)
    if not pairs:
        raise DataError("it holds no pairs. Write two columns, parted by a tab.", source.name)
    return pairs


def read_lexicon(source: Source) -> Entries:
    """Rows of a word and its labels, or of a word, one label and its weight."""
    entries: Entries = {}
    known: dict[str, list[str]] = {}
    labels: set[str] = set()
    for line, (word, *cells) in _filled_rows(source):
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
