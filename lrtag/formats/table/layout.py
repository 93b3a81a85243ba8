"""Deciding, from the first rows of a table, what each column holds."""

import dataclasses
import re
from collections.abc import Sequence
from dataclasses import dataclass

from lrtag.data.fields import POS, UNCHECKED_KEY, Field
from lrtag.data.sentences import FORM, UPOS, XPOS
from lrtag.errors import DataError, UsageError, quoted
from lrtag.formats.delimited import Row
from lrtag.formats.streams import Source
from lrtag.formats.table.columns import (
    COLUMN_NUMBERS,
    FORM_NAMES,
    ID_NAMES,
    LABEL_NAMES,
    POS_NAMES,
    SENTENCE_NAMES,
    Column,
    column_name,
)
from lrtag.formats.table.header import header_place, is_second_header, word_rows
from lrtag.runtime.progress import log

CHOICES = {
    "columns": "A name for each column, as in form,upos,-,lemma; - leaves one out.",
    "header": "yes or no: whether the first row names the columns.",
}
COMMENTS, GUESSED = "comments", "guessed"  # columns of lrtag's own sheets
_MANY_LABELS = 30


@dataclass
class Layout:
    """By position in the table, what each column holds."""

    header: list[str]  # as it is written; empty if there is none
    skipped: int  # rows up to the first below the header
    names: list[str]
    form: int = 0
    columns: dict[int, int] = dataclasses.field(default_factory=dict)  # those of CoNLL-U
    keys: dict[int, str] = dataclasses.field(default_factory=dict)  # of MISC
    identifier: int | None = None
    sentence: int | None = None
    comments: int | None = None
    guessed: int | None = None

    def assign(self, place: int, field: Field) -> None:
        if field.name in COLUMN_NUMBERS:
            self.columns[place] = field.column
        else:
            self.keys[place] = field.key


def layout_of(rows: Sequence[Row], source: Source, field: Field) -> Layout:
    """`field` takes the labels of a column that is not named more exactly than `tag`."""
    named = [name.strip() for name in (source.choice("columns") or "").split(",") if name]
    place = header_place(rows, source, field)
    header, line = (rows[place][1], rows[place][0]) if place >= 0 else ([], rows[0][0])
    place += bool(header) and is_second_header(rows[place + 1 :])
    body = word_rows(rows[place + 1 :], header)
    widths = sorted(map(len, body))
    width = max(len(named), len(header), widths[(len(widths) - 1) * 9 // 10] if body else 0, 2)
    names = named or header
    layout = Layout(header, place + 1, [*names, *[""] * (width - len(names))])
    if named and FORM_NAMES.isdisjoint(map(column_name, named)):
        raise UsageError("--read columns: one of the columns must be `form`.")
    _Roles(layout, Column.of_rows(body, width)[:width], source, line).decide(field, bool(named))
    return layout


class _Roles:
    """Gives each column its role: by its name if that settles it, and otherwise by its cells."""

    def __init__(self, layout: Layout, columns: list[Column], source: Source, line: int) -> None:
        self.layout, self.source, self.line = layout, source, line
        self.names = list(map(column_name, layout.names))
        self.free = [c for c in columns if layout.names[c.place] != "-"]

    def decide(self, field: Field, is_chosen: bool) -> None:
        layout, has_names = self.layout, not FORM_NAMES.isdisjoint(self.names)
        for place, name in enumerate(self.names):
            if name and name in self.names[:place]:
                raise self._doubt(f"two columns are named {quoted(layout.names[place])}")
        self._numbering(has_names)
        if has_names:
            self._take_form(self._named(FORM_NAMES))
        for column in self._named({*COLUMN_NUMBERS, COMMENTS, GUESSED} - {"form", "id"}):
            self.free.remove(column)
            if (name := self.names[column.place]) in COLUMN_NUMBERS:
                layout.columns[column.place] = COLUMN_NUMBERS[name]
            else:
                setattr(layout, name, column.place)
        for column in self._named({UNCHECKED_KEY.lower()}):
            self._take(column, Field(UNCHECKED_KEY))
        for column in self._named({field.key.lower()}) or self._named({field.name.lower()}):
            self._take(column, field)
        if not has_names:
            self._take_form(self._words()[:1])
        self._labels(field, has_names, is_chosen)
        for column in self.free:
            name = re.sub(r"[\s|=,]+", "_", layout.names[column.place])
            layout.keys[column.place] = name or f"Column{column.place + 1}"
            if column.filled and not name and not is_chosen:
                message = "%s: column %d has no name, so it goes into MISC. To name it, add %s"
                log.info(message, self.source.name, column.place + 1, self._option())

    def _named(self, names: frozenset[str] | set[str]) -> list[Column]:
        return [column for column in self.free if self.names[column.place] in names]

    def _take(self, column: Column, field: Field) -> None:
        self.free.remove(column)
        self.layout.assign(column.place, field)

    def _numbering(self, has_names: bool) -> None:
        """The columns that number the sentences and the words."""
        layout = self.layout
        others = [c for c in self.free if self.names[c.place] not in {*FORM_NAMES, *COLUMN_NUMBERS}]
        others = [c for c in others if len(c.filled) > 1 and (has_names or len(self.free) > 2)]
        sentences = self._named(SENTENCE_NAMES)
        sentences.sort(key=lambda column: column.has_sentences)
        words = [c for c in self._named(ID_NAMES) if c.has_numbers or not c.filled]
        words += [c for c in self._named({"token", "word"}) if c.counts_words]
        words += sorted((c for c in others if c.counts_words), key=lambda c: -c.steps["restart"])
        if not sentences:
            sentences = [c for c in words if c.counts_sentences]
            sentences += [c for c in others if c.counts_sentences and not has_names]
        for role, columns in (("sentence", sentences), ("identifier", words)):
            if column := next((column for column in columns if column in self.free), None):
                setattr(layout, role, column.place)
                self.free.remove(column)
        self.free = [c for c in self.free if not (c in words and c.counts_words)]

    def _words(self) -> list[Column]:
        """In a table without names, the columns that could hold the words."""
        columns = [c for c in self.free if c.filled and not c.has_known_tags]
        most = max((len(column.counts) for column in columns), default=0)
        return [c for c in columns if len(c.filled) < 20 or len(c.counts) > most / 2] or self.free

    def _take_form(self, columns: list[Column]) -> None:
        columns = [c for c in columns if self.names[c.place] == "form"] or columns
        columns = [column for column in columns if column.filled] or columns
        if not columns or any(column.filled != columns[0].filled for column in columns):
            raise self._doubt(f"the words could be in {self._listed(columns) or 'no column'}")
        if any(column.has_sentences for column in self.free[:2] if not any(self.names)) or (
            columns[0].has_sentences
        ):
            raise DataError(
                "this table has sentences in its cells, and not a word per row. Save the column "
                "with the text as plain text, with a sentence per line.",
                self.source.name,
            )
        self.free.remove(columns[0])
        self.layout.form = columns[0].place
        self.layout.columns[columns[0].place] = FORM

    def _has(self, field: Field) -> bool:
        if field.name in COLUMN_NUMBERS:
            return field.column in self.layout.columns.values()
        return field.key in self.layout.keys.values()

    def _labels(self, field: Field, has_names: bool, is_chosen: bool) -> None:
        known = [column for column in self.free if column.has_known_tags and not is_chosen]
        tags = self._named(LABEL_NAMES) if has_names else self._tag_like(field)
        if field.column not in (UPOS, XPOS):
            parts = [c for c in known if c.share(x for x in c.counts if "." in x) < 0.5]
            parts = parts or self._named(POS_NAMES)
            known, tags = ([c for c in group if c not in parts] for group in (known, tags))
            self._one_of(parts, POS)
        elif field.column == XPOS and (tags := [c for c in tags if c not in known] or tags):
            self._one_of([column for column in known if column not in tags], POS)
            known = []
        self._one_of(known or tags, field)

    def _tag_like(self, field: Field) -> list[Column]:
        columns = [column for column in self.free if column.filled and not column.has_numbers]
        if not any(column.filled for column in self.free):
            return self.free[:1]  # the annotation may start further down
        if field.is_open or any(column.has_known_tags for column in columns):
            return columns
        few = [c for c in columns if c.repeats_like_tags() or len(c.counts) < _MANY_LABELS]
        few = [c for c in few if not c.has_sentences and len(c.counts) < 20 * _MANY_LABELS]
        fewest = min((len(column.counts) for column in few), default=0)
        few = [column for column in few if len(column.counts) < 3 * fewest]
        if not few and not self._has(field):
            raise self._doubt("no column repeats a small set of tags")
        return few

    def _one_of(self, columns: list[Column], field: Field) -> None:
        columns = [column for column in columns if column.filled] or columns[:1]
        if columns and not self._has(field):
            if any(column.filled != columns[0].filled for column in columns):
                raise self._doubt(f"{field.name} could be in {self._listed(columns)}")
            self._take(columns[0], field)

    def _listed(self, columns: list[Column]) -> str:
        names = (self.layout.names[c.place] or f"{c.place + 1}" for c in columns)
        return " or ".join(f"column {quoted(name)}" for name in names)

    def _option(self) -> str:
        return self.source.option("columns", "form,upos,-,lemma")

    def _doubt(self, fault: str) -> DataError:
        return DataError(
            f"{fault}. Name the columns in a header, with `form` and a field such as `upos`, or "
            f"list them in order, as in {self._option()}.",
            self.source.name,
            self.line,
        )
