"""Telling a table from lines of text."""

import re
from collections.abc import Sequence

from lrtag.formats import delimited
from lrtag.formats.table.columns import FORM_NAMES, OTHER_NAMES, TITLE_ROWS, Column, column_name

_NO_WORD = re.compile(r"# |#\w+ ?=|</?[A-Za-z][^<>]*>$")  # a comment or markup


def names_columns(cells: Sequence[str]) -> bool:
    """Whether a row is a header by its names alone."""
    names = set(map(column_name, cells))
    return not names.isdisjoint(FORM_NAMES) and not names.isdisjoint(OTHER_NAMES)


def has_header(text: str) -> bool:
    start = "\n".join(text[:20_000].split("\n")[: 3 * TITLE_ROWS])
    if not re.search("form|word|token", start, re.IGNORECASE):
        return False
    # In CoNLL-U a word's row starts with a number, and a comment with a hash.
    rows = list(filter(None, delimited.sample(text)))[:TITLE_ROWS]
    rows = [row for row in rows if not re.match(r"[0-9]|# ", row[0])]
    if delimited.dialect_of(text).separator == " ":
        rows = [row for row in rows if {*map(column_name, row)} <= FORM_NAMES | OTHER_NAMES]
    return any(map(names_columns, rows))


def has_columns(text: str) -> bool:
    """Whether nearly all lines are parted alike, by something other than spaces."""
    separator, width, is_even = delimited.dialect_of(text)
    return separator != " " and width > 1 and is_even


def looks_like_columns(text: str) -> bool:
    """Whether the lines are words with their tags, and not short sentences."""
    separator, width, _ = delimited.dialect_of(text)
    rows = [r for r in delimited.sample(text) if r and not _NO_WORD.match(" ".join(r))]
    full = [row for row in rows if 1 < len(row) <= width]
    untagged = sum(len(row) == 1 and " " not in row[0] for row in rows)
    if not full or len(full) + untagged < (0.75 if separator == " " else 0.5) * len(rows):
        return False
    columns = [column for column in Column.of_rows(full) if not column.has_numbers]
    words = [c for c in columns if not (c.has_known_tags or c.has_sentences)]
    if not words or len(columns) < 2 or (separator == "|" and any("|" in x for x in full[0])):
        return False
    if tags := [column for column in columns if column.has_known_tags]:
        # `x`, `part` and `det` are also words, so in small letters several tags must be seen.
        is_plain = (
            any(x.isupper() and len(x) > 2 for x in tags[0].counts) or len(tags[0].counts) > 2
        )
        in_words = any(re.search(r"[/|_][A-Z]{3,}", cell) for cell in words[0].counts)
        return (
            (is_plain or separator != " ") and len(tags[0].filled) > len(full) / 2 and not in_words
        )
    if any(column.has_sentences for column in columns[:2]) or len(full) < len(rows) / 10:
        return False
    is_regular = sum(len(row) == width for row in full) >= 0.9 * len(full)
    if separator != " " and (column_name(full[0][0]) in FORM_NAMES or separator == "\t"):
        return is_regular and len(full) > 2
    most = max(sum(any(map(str.isalpha, x)) for x in column.counts) for column in columns)
    # Lines of two or three words could be short sentences, but those have no lone marks first.
    has_marks = any(not any(map(str.isalnum, cell)) for cell in columns[0].counts)
    is_parted = separator != " " or has_marks or bool(re.search(r"\S\n.*\S\n *\n.*\S\n", text))
    return is_regular and any(
        column.repeats_like_tags()
        and 1.5 * len(column.counts) <= most
        and not any(" " in cell for cell in column.counts)
        and (is_parted or all(x == x.upper() for x in column.counts))
        and column.share(x for x in column.counts if any(map(str.isalpha, x))) > 0.5
        for column in columns
    )
