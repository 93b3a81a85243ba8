"""Choosing a workbook's sheets, and turning their cells into text."""

import io
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import Any

from python_calamine import CalamineError, CalamineWorkbook, CellError, SheetVisibleEnum

from lrtag.data.fields import Field
from lrtag.data.sentences import Sentences
from lrtag.errors import DataError, quoted
from lrtag.formats import delimited, lexicon, table
from lrtag.formats.delimited import Row
from lrtag.formats.native.columns import read_passages
from lrtag.formats.native.passages import Passage
from lrtag.formats.registry import Entries, Reading
from lrtag.formats.streams import Source
from lrtag.formats.table.columns import FORM_NAMES, TITLE_ROWS, Column, column_name
from lrtag.formats.table.layout import Layout, layout_of
from lrtag.formats.table.recognition import names_columns

_TEXT_NAMES = ("text", "sentence", "transcription", "utterance", "primarytext", "vernacular")
_NOTE_NAMES = {"translation": "translation", "translatedtext": "translation", "speaker": "speaker"}
_SAMPLE = 2000  # rows


def _text(value: object) -> str:
    if isinstance(value, CellError):
        return value.value
    return f"{value:.15g}" if isinstance(value, float) else str(value)


@dataclass
class Sheet:
    name: str
    cells: list[list[Any]]
    source: Source

    @cached_property
    def rows(self) -> list[Row]:
        """A row's number stands for its line."""
        return [delimited.row(n, map(_text, cells)) for n, cells in enumerate(self.cells, 1)]

    @property
    def first_rows(self) -> list[Row]:
        return [row for row in self.rows[: 10 * TITLE_ROWS] if row[1]][:TITLE_ROWS]

    def layout(self, field: Field) -> Layout:
        """Of a sheet with a word per row, whose words must still be what was typed."""
        layout = layout_of(self.rows[:_SAMPLE], self.source, field)
        for number, cells in enumerate(self.cells[layout.skipped :], layout.skipped + 1):
            for word in cells[layout.form : layout.form + 1]:
                if type(word) not in (str, int, float, CellError):  # a date or a truth value
                    raise DataError(
                        f"the spreadsheet has turned this word into {word}. Format the column as "
                        "text, and type the word again.",
                        self.source.name,
                        number,
                    )
        return layout

    def passages(self) -> list[Passage] | None:
        """Of a sheet with a sentence in each row; None for one with a word in each."""
        chosen = self.source.choice("text")
        names = [column_name(chosen)] if chosen else _TEXT_NAMES
        headers = (row for row in self.first_rows if {*map(column_name, row[1])} & {*names})
        line, header = next(headers, (0, []))
        titles, rows = list(map(column_name, header)), self.rows[line:]
        if chosen and not header:
            raise DataError(f"no column is named {quoted(chosen)}.", self.source.name)
        columns = Column.of_rows([cells for _, cells in rows[:_SAMPLE]], len(titles))
        places = [titles.index(name) for name in names if name in titles]
        if not header:  # a lone column needs no name
            places = [column.place for column in columns if column.filled]
            places *= len(places) == 1
        if not chosen:
            has_words = any(FORM_NAMES & {*map(column_name, row)} for _, row in self.first_rows[:1])
            has_words |= not FORM_NAMES.isdisjoint(titles) or bool(self.source.choice("columns"))
            places = [place for place in places if columns[place].has_sentences and not has_words]
        if len(places) > 1:
            options = " or ".join(self.source.option("text", header[place]) for place in places)
            raise DataError(f"several columns hold text. Choose with {options}.", self.source.name)
        noted = list(compress(enumerate(titles), map(_NOTE_NAMES.__contains__, titles)))
        return (
            [
                Passage(
                    number,
                    [],
                    cells[places[0]],
                    {_NOTE_NAMES[title]: cells[n] for n, title in noted if n < len(cells)},
                )
                for number, cells in rows
                if places[0] < len(cells)
            ]
            if places
            else None
        )


class Workbook:
    def __init__(self, source: Source) -> None:
        self.source, self.data = source, source.read()
        try:
            book = CalamineWorkbook.from_filelike(io.BytesIO(self.data))
            self._shown = [
                s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible
            ]
            sheets = (book.get_sheet_by_name(n, load_merged_cells=False) for n in book.sheet_names)
            self._sheets = {
                sheet.name: Sheet(sheet.name, cells, source)
                for sheet in sheets
                if (cells := sheet.to_python(skip_empty_area=False, preserve_errors=True))
            }
        except CalamineError as error:
            message = "this workbook is damaged, or has a password. Open it, and save it again."
            raise DataError(message, source.name) from error

    def facts(self) -> dict[str, Any]:
        return {
            "sheet": {name: f"{len(sheet.cells):,} rows" for name, sheet in self._sheets.items()}
        }

    def chosen(self) -> list[Sheet]:
        """The user's choice; or the only sheet in sight; or the only one with a header."""
        source, sheets = self.source, self._sheets
        if choice := source.choice("sheet"):
            names = [choice] if choice in sheets else [name.strip() for name in choice.split(",")]
            if missing := [name for name in names if name not in sheets]:
                listed = ", ".join(map(quoted, sheets))
                raise DataError(
                    f"no sheet {quoted(missing[0])} has cells. These do: {listed}.", source.name
                )
            return [sheets[name] for name in dict.fromkeys(names)]
        found = [sheets[name] for name in self._shown if name in sheets]
        found = [s for s in found if any(names_columns(row) for _, row in s.first_rows)] or found
        if len(found) > 1:
            options = " or ".join(source.option("sheet", sheet.name) for sheet in found)
            message = f"it has several sheets. Choose with {options}, or list some with commas."
            raise DataError(message, source.name)
        return found

    def sentences(self, reading: Reading) -> Iterator[Sentences]:
        for sheet in self.chosen():
            if (passages := sheet.passages()) is not None:
                yield from read_passages(passages, self.source, reading)
            elif sheet.first_rows:
                sheet.layout(reading.field)
                yield from table.read(sheet.rows, self.source, reading.field)

    def lexicon(self, field: Field) -> Entries:
        entries: Entries = {}
        for rows in [sheet.rows for sheet in self.chosen()] or [[]]:
            for word, weights in lexicon.read_lexicon(rows, self.source, field).items():
                entries.setdefault(word, {}).update(weights)
        return entries
