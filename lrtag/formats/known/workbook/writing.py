"""A new workbook for annotating: text cells only, and a drop-down list for each tagset."""

import io
from collections.abc import Iterable
from datetime import datetime
from itertools import chain

import xlsxwriter

from lrtag.data.fields import NOTHING, POS, Field
from lrtag.data.sentences import Sentences
from lrtag.data.tagsets import UD_TAGS
from lrtag.errors import DataError
from lrtag.formats import table
from lrtag.formats.registry import Writing

_MAX_ROWS, _MAX_CELL = 1_048_576, 32_767  # Excel's limits
_LONGEST_LIST = 1000
_CREATED = datetime(2000, 1, 1)  # so that the same table gives the same bytes


def new_workbook(batches: Iterable[Sentences], writing: Writing) -> bytes:
    rows = chain.from_iterable(table.sheet(batches, writing.fields))
    header, result = list(next(rows)), io.BytesIO()
    listed = [f for f in writing.fields if f.name in header and not f.is_open]
    seen = {header.index(field.name): set[str]() for field in listed}
    with xlsxwriter.Workbook(result, {"constant_memory": True}) as book:
        book.set_properties({"created": _CREATED})
        sheet, as_text = book.add_worksheet("words"), book.add_format({"num_format": "@"})
        sheet.set_column(0, len(header) - 1, 14, as_text)  # what is typed later stays text too
        sheet.freeze_panes(1, 0)
        for number, cells in enumerate(chain([header], rows)):
            if number == _MAX_ROWS or max(map(len, cells)) > _MAX_CELL:
                raise DataError(
                    f"A sheet holds {_MAX_ROWS:,} rows, and a cell {_MAX_CELL:,} characters. Row "
                    f"{number + 1:,} does not fit. Write a .csv file, or use `lrtag split`."
                )
            for place, cell in enumerate(cells):
                if cell:
                    sheet.write_string(number, place, cell, as_text)
            for place, labels in seen.items() if number else ():
                labels.add(cells[place])
        lists = book.add_worksheet("labels")
        lists.hide()
        done = 0
        for field, (place, labels) in zip(listed, seen.items(), strict=True):
            offered = _offered(field, {*labels, *writing.tagsets.get(field, ())})
            for row, label in enumerate(offered, done):
                lists.write_string(row, 0, label, as_text)
            if offered:
                source = f"=labels!$A${done + 1}:$A${done + len(offered)}"
                # A warning, and not a refusal: the annotator may need a new label.
                rule = {"validate": "list", "source": source, "error_type": "warning"}
                sheet.data_validation(1, place, max(number, 1), place, rule)
            done += len(offered)
    return result.getvalue()


def _offered(field: Field, labels: set[str]) -> list[str]:
    labels -= {"", NOTHING}
    if field == POS and labels <= {*UD_TAGS}:
        return sorted(UD_TAGS)
    return sorted(labels) if len(labels) <= _LONGEST_LIST else []
