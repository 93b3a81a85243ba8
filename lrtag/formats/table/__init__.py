"""Tables with a word per row: sheets for annotating, and corpora in columns."""

from lrtag.formats.table.layout import CHOICES
from lrtag.formats.table.reading import read, read_records
from lrtag.formats.table.recognition import has_columns, has_header, looks_like_columns
from lrtag.formats.table.writing import render, sheet

__all__ = [
    "CHOICES",
    "has_columns",
    "has_header",
    "looks_like_columns",
    "read",
    "read_records",
    "render",
    "sheet",
]
