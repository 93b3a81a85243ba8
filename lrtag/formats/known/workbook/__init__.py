"""Workbooks. Their sheets are tables, as CSV files are."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from lrtag.data.sentences import Sentences
from lrtag.formats import table
from lrtag.formats.native import REPLACE_CHOICE
from lrtag.formats.registry import Format, Labeller, Reading, Start, Writing
from lrtag.formats.streams import Source

if TYPE_CHECKING:
    from lrtag.formats.known.workbook.reading import Workbook

_ZIP, _OLE = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"


def _is_xlsx(start: Start) -> bool:
    is_named = start.suffix in (".xlsx", ".xlsm")
    return start.data.startswith(_ZIP) and (is_named or b"xl/work" in start.data)


def _is_ods(start: Start) -> bool:
    is_named = start.suffix == ".ods"
    return start.data.startswith(_ZIP) and (is_named or b"opendocument.spreadsheet" in start.data)


def _opened(source: Source) -> "Workbook":
    from lrtag.formats.known.workbook.reading import Workbook

    return Workbook(source)


def _write(batches: Iterable[Sentences], writing: Writing) -> Iterator[bytes]:
    from lrtag.formats.known.workbook.writing import new_workbook

    yield new_workbook(batches, writing)


def _write_back(
    source: Source, reading: Reading, label: Labeller, writing: Writing
) -> Iterator[bytes]:
    from lrtag.formats.known.workbook.editing import with_labels

    yield with_labels(_opened(source), reading, label, writing)


_ODS = Format(
    "ods",
    "an OpenDocument workbook",
    [".ods"],
    _is_ods,
    choices={
        **table.CHOICES,
        "sheet": "The sheets to read, parted by commas.",
        "text": "The column that has a sentence or a paragraph in each cell.",
    },
    read=lambda source, reading: _opened(source).sentences(reading),
    lexicon=lambda source, reading: _opened(source).lexicon(reading.field),
    describe=lambda source: _opened(source).facts(),
    is_binary=True,
)
FORMATS = [
    _ODS,
    replace(
        _ODS,
        name="xls",
        title="a workbook of Excel 97",
        suffixes=[".xls"],
        signature=lambda start: start.suffix == ".xls" and start.data.startswith(_OLE),
    ),
    replace(
        _ODS,
        name="xlsx",
        title="an Excel workbook",
        suffixes=[".xlsx"],
        signature=_is_xlsx,
        write_choices=REPLACE_CHOICE,
        write=_write,
        write_back=_write_back,
        marks_guesses=True,
    ),
]
