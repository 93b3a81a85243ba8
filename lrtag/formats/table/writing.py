"""Sentences as a sheet for annotating."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain

import numpy as np

from lrtag.data.arrays import Memo, pick, remembered
from lrtag.data.fields import UNCHECKED_KEY, Field, misc_value, with_misc_value
from lrtag.data.sentences import COLUMN_NAMES, FORM, ID, MISC, Sentences
from lrtag.formats import conllu
from lrtag.formats.conllu_parser import Parse
from lrtag.formats.streams import Chunk
from lrtag.formats.table import guards, guesses
from lrtag.formats.table.layout import COMMENTS, GUESSED
from lrtag.runtime.progress import log

SELECTION_KEYS = ("Annotate", "Guess")
_SEPARATOR = re.compile(r'[,;\t"\r]')  # a spreadsheet may be set to part cells at any of them


def render(batches: Iterable[Sentences], fields: Sequence[Field], separator: str) -> Iterator[str]:
    """As CSV, in pieces. The byte-order mark is how Excel recognises UTF-8."""
    mark = "\ufeff"
    for rows in sheet(batches, fields, remembered(csv_cell)):
        yield mark + "\n".join(map(separator.join, rows)) + "\n"
        mark = ""


def csv_cell(cell: str) -> str:
    cell = guards.guarded(cell)
    return '"{}"'.format(cell.replace('"', '""')) if _SEPARATOR.search(cell) else cell


def sheet(
    batches: Iterable[Sentences], fields: Sequence[Field], escape: Callable[[str], str] = str
) -> Iterator[Iterable[Sequence[str]]]:
    """The rows of a table that `read` takes back, in batches, of which the header is the first.

    The form and the fields come first. `escape` is applied to each cell that holds text.
    """
    remaining = iter(batches)
    first = next(remaining)
    guessed = guesses.marked_fields(first)
    fields = list(dict.fromkeys([*fields, *guessed]))
    shown: list[int | str] = [FORM, *SELECTION_KEYS]
    shown += [field.key if field.column == MISC else field.column for field in fields]
    shown += [UNCHECKED_KEY] * bool(guessed)
    shown = list(dict.fromkeys([*shown, *range(FORM, 10)]))
    names = [COLUMN_NAMES[x].lower() if isinstance(x, int) else escape(x) for x in shown]
    yield [["sentence", "id", *names, COMMENTS, *[GUESSED] * bool(guessed)]]
    done = 0
    for sentences in chain([first], remaining):
        parsed = Parse(Chunk(conllu.render(sentences), 1), sentences.file)  # with the ranges
        numbers = list(map(str, range(done + 1, done + len(sentences) + 1)))
        comments = [""] * len(parsed.lines)
        for row, text in zip(parsed.row_offsets.tolist(), sentences.comments, strict=False):
            comments[row] = escape(text[:-1].replace("\n", " ¶"))
        table = [pick(numbers, parsed.sentence_of), *_cells(parsed, shown, escape), comments]
        if guessed:
            recorded = [*map(escape, guesses.records(sentences, fields)), ""]
            table.append(pick(recorded, np.where(parsed.is_word, parsed.is_word.cumsum() - 1, -1)))
        yield zip(*table, strict=True)
        done += len(sentences)
    if guessed:
        log.info(
            "The labels are guesses. Correct the wrong ones, and empty a row's Unchecked cell to "
            "confirm the rest; lrtag learns only from labels that were corrected or confirmed."
        )


def _cells(parsed: Parse, shown: list[int | str], escape: Callable[[str], str]) -> list[list[str]]:
    """The IDs, and then each column or key of MISC that is shown."""
    keys, misc = [x for x in shown if isinstance(x, str)], parsed.cells(MISC)

    def text(what: int | str, cell: str) -> str:
        if isinstance(what, str):
            return escape(misc_value(cell, what) or "")
        for key in keys if what == MISC else ():
            cell = with_misc_value(cell, key, None) if misc_value(cell, key) else cell
        if what == ID and cell.isdigit():
            return cell
        return "" if cell == "_" and what != FORM else escape(cell)

    return [
        list(map(Memo(partial(text, what)).__getitem__, cells))
        for what in (ID, *shown)
        for cells in [misc if isinstance(what, str) else parsed.cells(what)]
    ]
