"""Finding the header of a table, whatever its language."""

import re
from collections.abc import Sequence
from statistics import median

from lrtag.data.fields import Field
from lrtag.errors import DataError, UsageError, quoted
from lrtag.formats.delimited import Row
from lrtag.formats.streams import Source
from lrtag.formats.table.columns import (
    FORM_NAMES,
    TITLE_ROWS,
    Column,
    column_name,
    is_header,
)
from lrtag.formats.table.recognition import names_columns


def is_second_header(rows: Sequence[Row]) -> bool:
    """Whether the first of the rows below a header repeats it in another language."""
    if len(rows) < 3 or len(rows[0][1]) < 2 or not word_rows(rows[:1]):
        return False
    words, tags = _words_and_tags(Column.of_rows(word_rows(rows[1:]), 2))
    is_word = any(map(str.isdigit, rows[0][1])) or not all(rows[0][1])
    return tags.has_known_tags and not is_word and bool(is_header(rows[0][1], words, tags))


def word_rows(rows: Sequence[Row], header: Sequence[str] = ()) -> list[list[str]]:
    """Without empty rows, headers, comments, markup and headings."""
    cells = [row for _, row in rows if row and row != header]
    cells = [
        row for row in cells if not re.match(r"# |#\w+ ?=|-DOCSTART-|</?\w[^<>]*>$", " ".join(row))
    ]
    # A sentence that spaces have cut into cells starts like the two rows below it.
    headings = {
        n
        for n, (a, b, c) in enumerate(zip(cells, cells[1:], cells[2:], strict=False))
        if a[0] == b[0] and a[1:2] == c[:1]
    }
    cells = [row for n, row in enumerate(cells) if n not in headings or row[0].isdigit()]
    return [row for row in cells if len(row) > 1 or " " not in row[0]] or cells


def header_place(rows: Sequence[Row], source: Source, field: Field) -> int:
    """Which of the rows is the header, or -1."""
    chosen = source.choice("header")
    if chosen not in (None, "yes", "no"):
        raise UsageError("--read header is yes or no.")
    filled = [n for n, (_, cells) in enumerate(rows) if cells][:TITLE_ROWS]
    if chosen == "no":
        return -1
    usual = median([len(cells) for _, cells in rows if len(cells) > 1] or [2])
    wide = [n for n in filled if sum(map(bool, rows[n][1])) > 1]
    for place in wide:
        cells = rows[place][1]
        is_comment = cells[0] == "#" and len(cells) > usual
        if names_columns(cells) and not (cells[0].isdigit() or is_comment):
            return place
    is_spaced = not any(" " in cell for _, cells in rows for cell in cells)
    wide = [n for n in wide if word_rows([rows[n]]) and not rows[n][1][-1].rstrip(".:").isdigit()]
    wide = [n for n in wide if len(rows[n][1]) <= usual or not is_spaced or chosen]
    if not wide:
        lone = filled and [*map(column_name, rows[filled[0]][1])] in ([x] for x in FORM_NAMES)
        return filled[0] if lone or chosen else -1
    place = -1
    for candidate in wide[:3]:  # a title may have two cells as well
        cells = rows[candidate][1]
        words, tags = _words_and_tags(Column.of_rows(word_rows(rows[candidate + 1 :], cells), 2))
        verdict = is_header(cells, words, tags)
        if field.is_open and not tags.has_known_tags and not verdict:
            verdict = False
        if chosen and place < 0:
            return candidate
        if verdict is None and place < 0:
            raise doubtful_header(rows[candidate], source)
        if not verdict:
            break
        place = candidate
    return place


def doubtful_header(row: Row, source: Source) -> DataError:
    return DataError(
        f"{quoted(' '.join(row[1]))} could be a header, or a word with a rare tag. Say which "
        f"with {source.option('header', 'yes')} or {source.option('header', 'no')}.",
        source.name,
        row[0],
    )


def _words_and_tags(columns: list[Column]) -> tuple[Column, Column]:
    """A first guess, which serves to judge the row above them."""
    texts = [column for column in columns if not column.has_numbers]
    texts = texts if len(texts) > 1 else columns
    tags = min(texts[::-1], key=lambda c: (not c.has_known_tags, not c.filled, len(c.counts)))
    return next(column for column in texts if column is not tags), tags
