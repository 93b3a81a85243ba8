"""Delimited text with a word per row."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from lrtag.data.sentences import Sentences
from lrtag.formats import delimited, lexicon, table
from lrtag.formats.registry import Entries, Format, Reading, Start, Writing
from lrtag.formats.streams import Source


def _is_table(start: Start) -> bool:
    return table.has_header(start.text) or table.looks_like_columns(start.text)


def _has_columns(suffixes: tuple[str, ...], start: Start) -> bool:
    return start.suffix in suffixes and table.has_columns(start.text)


def _read(source: Source, reading: Reading) -> Iterator[Sentences]:
    return table.read_records(delimited.records(source), source, reading.field)


def _lexicon(source: Source, reading: Reading) -> Entries:
    return lexicon.read_lexicon(delimited.rows(source), source, reading.field)


def _write(separator: str, batches: Iterable[Sentences], writing: Writing) -> Iterator[bytes]:
    return map(str.encode, table.render(batches, writing.fields, separator))


_TABLE = Format(
    "table",
    "a table",
    choices=table.CHOICES,
    read=_read,
    lexicon=_lexicon,
    write=partial(_write, ","),
    marks_guesses=True,
)
FORMATS = [
    replace(_TABLE, shape=_is_table, last_resort=partial(_has_columns, (".csv", ".tsv", ".tab"))),
    replace(_TABLE, name="csv", suffixes=(".csv",)),
    replace(_TABLE, name="tsv", suffixes=(".tsv", ".tab"), write=partial(_write, "\t")),
]
