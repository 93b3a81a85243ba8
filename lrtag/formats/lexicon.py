"""Lexicons as tables: words with their possible labels, and perhaps weights."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from lrtag.data.arrays import Memo
from lrtag.data.fields import Field, tidy_label
from lrtag.errors import DataError, quoted
from lrtag.formats.delimited import Row
from lrtag.formats.registry import Entries
from lrtag.formats.streams import Source
from lrtag.formats.table.columns import (
    FORM_NAMES,
    LABEL_NAMES,
    TITLE_ROWS,
    Column,
    column_name,
    is_header,
    is_known_tag,
)
from lrtag.formats.table.header import doubtful_header

MAX_LABELS = 300
_LEMMA_NAMES = frozenset({"lemma", "headword", "entry", "lexeme"})
_LABEL_NAMES = LABEL_NAMES | {"upos", "xpos", "supersense", "category", "class"}
_WEIGHT = re.compile(r"[0-9]*[.,]?[0-9]+(e[-+]?[0-9]+)?", re.IGNORECASE)
_BETWEEN_LABELS = re.compile(r"\s*[,;/|]\s*")
_OPEN = frozenset({"", "_", "?", "-", "n/a"})  # a dictionary may leave a word's class open
_SAMPLE = 3000  # rows


class _Places(NamedTuple):
    word: int
    labels: Sequence[int]
    weight: int | None = None


def read_lexicon(rows: Iterable[Row], source: Source, field: Field) -> Entries:
    """Rows of a word and its labels, or of a word, one label and its weight."""
    filled = [(n, cells) for n, cells in rows if cells and not cells[0].startswith("# ")]
    places, entered = _Table(filled, source, field).arranged()
    labels_of = _label_reader([cells for _, cells in entered], places, field)
    entries: Entries = {}
    seen: set[str] = set()
    for line, cells in entered:
        word, weight = _at(cells, places.word), _at(cells, places.weight) or "1"
        if (
            not _WEIGHT.fullmatch(weight)
            or not math.isfinite(value := float(weight.replace(",", ".")))
            or value > 1e30
        ):
            message = f"the weight of {quoted(word)} must be an ordinary number, such as 0.5."
            raise DataError(message, source.name, line)
        labels = [label for place in places.labels for label in labels_of[_at(cells, place)]]
        if word and labels:
            weights = entries.setdefault(" ".join(word.lower().split()), {})
            weights.update({label: max(weights.get(label, 0), value) for label in labels})
            seen.update(labels)
        if len(seen) > MAX_LABELS and not field.is_open:
            raise _glosses(f"there are over {MAX_LABELS} different labels by here", source, line)
    if not entries:
        raise DataError("it holds no pairs. Write two columns, parted by a tab.", source.name)
    return entries


def _at(cells: Sequence[str], place: int | None) -> str:
    return cells[place] if place is not None and place < len(cells) else ""


def _glosses(fault: str, source: Source, line: int | None = None) -> DataError:
    option = source.option("columns", "word,-,tag")
    remedy = f"Keep only the words and their labels, without glosses, or name the columns: {option}"
    return DataError(f"{fault}. {remedy}.", source.name, line)


def _label_reader(rows: list[list[str]], places: _Places, field: Field) -> Memo[str, list[str]]:
    """A cell's labels. `n v` is two if both also stand alone, but `proper noun` is one."""
    cells = {_at(row, place) for row in rows for place in places.labels}
    alone = {part for cell in cells for part in _BETWEEN_LABELS.split(cell)}
    single = Column(0, (part for part in alone if " " not in part))
    tidy = tidy_label if single.share(filter(is_known_tag, single.counts)) >= 0.75 else str

    def labels(cell: str) -> list[str]:
        if cell.lower() in _OPEN:
            return []
        if "=" in cell or (field.is_open and not single.has_known_tags):
            return [cell] if field.is_open else cell.replace(";", " ").split()
        found: list[str] = []
        for part in _BETWEEN_LABELS.split(cell):
            words = part.split()
            is_list = all(x in alone or is_known_tag(x) or x.isupper() or len(x) < 4 for x in words)
            found += words if is_list else ["_".join(words)]
        return list(map(tidy, found))

    return Memo(labels)


class _Table:
    def __init__(self, rows: list[Row], source: Source, field: Field) -> None:
        self.rows, self.source, self.field = rows, source, field

    def arranged(self) -> tuple[_Places, list[Row]]:
        """What the columns hold, and the rows without any title and header."""
        chosen = self.source.choice("columns")
        for place, (_, cells) in enumerate(self.rows[:TITLE_ROWS]):
            names = list(map(column_name, cells))
            is_named = {*names} & (FORM_NAMES | _LEMMA_NAMES) and {*names} & self._label_names()
            if is_named and len(cells) > 1 and self.source.choice("header") != "no":
                self.rows = [row for row in self.rows[place + 1 :] if row[1] != cells]
                return self._named(chosen.split(",") if chosen else cells), self.rows
        self._drop_titles()
        self._join_phrases()
        places = self._named(chosen.split(",")) if chosen else self._by_cells()
        self._drop_heading_rows(places)
        for line, cells in self.rows:
            if len(cells) == 1 and " " in cells[0] and is_known_tag(cells[0].rpartition(" ")[2]):
                message = f"{quoted(cells[0])} is one cell. Part it as the other rows are parted."
                raise DataError(message, self.source.name, line)
        return places, self.rows

    def _drop_titles(self) -> None:
        """The first rows that have one cell, or no tag where nearly all others have one of UD's."""
        start = [
            [x for cell in row for x in re.split(r"[,;/|]", cell) if x]
            for _, row in self.rows[:200]
        ]
        is_tagged = [
            any(is_known_tag(x) or x.isupper() for x in row if len(x) > 1) for row in start
        ]
        is_usual = sum(is_tagged) > 0.7 * len(start) and not self.source.choice("header")
        is_entry = is_tagged if is_usual else [len(row) > 1 for row in start]
        self.rows = self.rows[is_entry.index(True) if any(is_entry) else 0 :]

    def _label_names(self) -> frozenset[str]:
        return _LABEL_NAMES | {self.field.name.lower()}

    def _columns(self, width: int = 2, start: int = 0) -> list[Column]:
        """From rows all through the file, as it may be sorted by label."""
        sample = [cells for _, cells in self.rows[start :: len(self.rows) // _SAMPLE + 1]]
        return Column.of_rows(sample, width)

    def _named(self, header: list[str]) -> _Places:
        names, columns = list(map(column_name, header)), self._columns(len(header))

        def named(wanted: Iterable[str]) -> list[int]:
            return [place for place, name in enumerate(names) if name in wanted]

        words = named(FORM_NAMES) or named(_LEMMA_NAMES)
        labels = [n for n in named({self.field.name.lower()}) if n not in words]
        labels = labels or [n for n in named(_LABEL_NAMES) if columns[n].filled]
        labels = [n for n in labels if _parts(columns[n]).has_known_tags] or labels
        if not words or len(labels) != 1:
            raise _glosses("it is not clear which column holds the labels", self.source)
        return _Places(words[0], labels, next(iter(named({"weight"})), None))

    def _join_phrases(self) -> None:
        """Where spaces part the cells, `New York PROPN` has come as three."""
        rows = [cells for _, cells in self.rows]
        if any(" " in cell or not cell for cells in rows for cell in cells):
            return
        pairs = Column(0, (cells[1] for cells in rows if len(cells) == 2))
        labels = _parts(pairs)
        if 2 * len(pairs.filled) <= len(rows) and not labels.has_known_tags:
            return
        if not labels.has_known_tags and 2 * len(labels.counts) > len(labels.filled) + 4:
            return

        def is_label(cell: str) -> bool:
            first = _BETWEEN_LABELS.split(cell)[0]
            return first in labels.counts or (is_known_tag(first) and first.isupper())

        for number, (line, cells) in enumerate(self.rows):
            if len(cells) > 2 and (
                size := next((n for n in range(1, len(cells)) if is_label(cells[n])), 0)
            ):
                self.rows[number] = line, [" ".join(cells[:size]), *cells[size:]]

    def _by_cells(self) -> _Places:
        columns = [column for column in self._columns() if column.filled]
        numbers = [c for c in columns if c.share(filter(_WEIGHT.fullmatch, c.counts)) > 0.7]
        texts = [column for column in columns if column not in numbers]
        labels = [column for column in texts if _parts(column).has_known_tags]
        if self.field.is_open and len(texts) > len(labels) + 1:
            texts = [column for column in texts if column not in labels]
            return _Places(texts[0].place, [texts[1].place])
        if len(texts) < 2:
            raise DataError(
                "it holds no pairs. Write two columns, parted by a tab.", self.source.name
            )
        if not labels:
            most = max(len(column.counts) for column in texts)
            labels = [c for c in texts if len(_parts(c).counts) <= min(0.5 * most + 2, MAX_LABELS)]
            if len(labels) == len(texts) or (not labels and most < 8 and len(texts) == 2):
                labels = texts[1:]
        words = [column for column in texts if column not in labels] or texts[:1]
        labels = [column for column in labels if column is not words[0]]
        if not labels:
            raise _glosses("no column repeats a small set of labels", self.source)
        weight = next((c.place for c in numbers if c.place > labels[0].place), None)
        return _Places(words[0].place, [column.place for column in labels], weight)

    def _drop_heading_rows(self, places: _Places) -> None:
        """A title or a header with unknown names would teach a label that does not exist."""
        for turn in range(3):
            if len(self.rows) < 2:
                return
            columns = self._columns(max(places.word, *places.labels) + 1, 1)
            tags, first = _parts(columns[places.labels[0]]), list(self.rows[0][1])
            if tags.place < len(first):
                first[tags.place] = re.split(r"[\s,;/|]", first[tags.place])[0]
            is_title = not _at(first, tags.place) or is_header(first, columns[places.word], tags)
            chosen = self.source.choice("header") if not turn else None
            if is_title is None and not (chosen or turn or self.field.is_open):
                raise doubtful_header(self.rows[0], self.source)
            if chosen == "no" or not (chosen or is_title):
                return
            self.rows = [row for row in self.rows[1:] if row[1] != self.rows[0][1]]


def _parts(column: Column) -> Column:
    """With `NOUN/VERB` as two cells."""
    parts = (part for cell in column.filled for part in re.split(r"[\s,;/|]+", cell))
    return Column(column.place, parts)


def render_lexicon(entries: Mapping[str, Mapping[str, float]]) -> Iterator[str]:
    for word, weights in entries.items():
        yield "".join(f"{word}\t{label}\t{weight:.2g}\n" for label, weight in weights.items())
