"""Delimited text with a word per row."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial

from lrtag.data.sentences import Sentences
from lrtag.formats import delimited, table, word_pairs
from lrtag.formats.registry import Format, Start, Writing


def _is_table(start: Start) -> bool:
    return table.has_header(start.text) or table.looks_like_columns(start.text)


def _write(separator: str, batches: Iterable[Sentences], writing: Writing) -> Iterator[bytes]:
    return map(str.encode, table.render(batches, writing.fields, separator))


_TABLE = Format(
    "table",
    "a table",
    read=lambda source, reading: table.read(delimited.rows(source), source, reading.field),
    lexicon=lambda source, reading: word_pairs.read_lexicon(
        delimited.rows(source), source, reading.field
    ),
    write=partial(_write, ","),
)
FORMATS = [
    replace(_TABLE, shape=_is_table),
    replace(_TABLE, name="csv", suffixes=(".csv",)),
    replace(_TABLE, name="tsv", suffixes=(".tsv", ".tab"), write=partial(_write, "\t")),
]
