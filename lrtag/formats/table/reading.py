"""From the rows of a table to sentences."""

import re
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, compress

import numpy as np

from lrtag.data.arrays import Bools, Memo, offsets_of, pick, run_numbers
from lrtag.data.fields import NOTHING, UNCHECKED_KEY, Field, in_ud_case, with_misc_value
from lrtag.data.sentences import COLUMN_NAMES, FORM, HEAD, ID, MISC, UPOS, Sentences
from lrtag.errors import DataError
from lrtag.formats import conllu, delimited
from lrtag.formats.conllu_rows import EMPTY_NODE, RANGE, Columns, id_number
from lrtag.formats.delimited import Records, Row
from lrtag.formats.streams import Source
from lrtag.formats.table import guesses
from lrtag.formats.table.block import WORD, Block, Habits
from lrtag.formats.table.boundaries import Boundaries
from lrtag.formats.table.layout import GUESSED, Layout, layout_of

_SAMPLE = 2000  # rows
_LONGEST_SENTENCE = 500_000  # rows
_NEXT_COMMENT = re.compile(r"\r?\n| ¶(?=#)")


def read(rows: Iterable[Row], source: Source, field: Field) -> Iterator[Sentences]:
    """`field` takes the labels of a column that is not named more exactly than `tag`."""
    return read_records(delimited.records_of(rows), source, field)


def read_records(parts: Iterator[Records], source: Source, field: Field) -> Iterator[Sentences]:
    held = Records([], [])
    while len(held.lines) < _SAMPLE and (part := next(parts, None)) is not None:
        held = Records(held.lines + part.lines, held.texts + part.texts)
    sample = list(zip(held.lines, map(delimited.split, held.texts[:_SAMPLE]), strict=False))
    if not any(cells for _, cells in sample):
        sample = [(line, delimited.split(text)) for line, text in zip(*held, strict=True)]
        if not any(cells for _, cells in sample):
            return
    layout = layout_of(sample, source, field)
    _require_marks(layout, source)
    habits = Habits.of([cells for _, cells in sample[layout.skipped :]], layout)
    held, boundaries = _from(layout.skipped, held), None
    for part in chain(parts, [None]):
        if held.lines:
            block = Block(held, layout, habits, source.name)
            boundaries = boundaries or Boundaries.of(block)
            words = block.kinds == WORD
            opens, rows = boundaries.opens(block, words), np.flatnonzero(words)
            # The last sentence may go on in the next part, so it is read again with that.
            count = len(rows) if part is None else int(np.flatnonzero(opens).max(initial=0))
            if count:
                words[rows[count - 1] + 1 :] = False
                yield _sentences(block, words, opens[:count])
                held = _from(int(rows[count - 1]) + 1, held)
            elif len(held.lines) > _LONGEST_SENTENCE:
                raise block.fault(0, "a sentence of over 500,000 rows starts here. Add empty rows.")
        if part is not None:
            held = Records(held.lines + part.lines, held.texts + part.texts)


def _from(row: int, records: Records) -> Records:
    return Records(records.lines[row:], records.texts[row:])


def _require_marks(layout: Layout, source: Source) -> None:
    names = {name.lower() for name in layout.keys.values()}
    if layout.guessed is not None and UNCHECKED_KEY.lower() not in names:
        raise DataError(
            f"the column {UNCHECKED_KEY} is gone, so a model's guesses would pass for annotation. "
            f"If all the labels have been checked, delete the column `{GUESSED}` too.",
            source.name,
        )


def _sentences(block: Block, rows: Bools, opens: Bools) -> Sentences:
    """Of the chosen rows, for each of which `opens` says whether a sentence starts there."""
    layout, blank = block.layout, ["_"] * len(opens)
    columns = [blank] * 10
    for place, column in layout.columns.items():
        columns[column] = block.column(place, conllu.cell, rows)
    columns[UPOS] = in_ud_case(columns[UPOS])
    comments, remarks = _comments(block, rows, opens)
    keyed = [(key, block.column(place, _misc_cell, rows)) for place, key in layout.keys.items()]
    for key, values in [*keyed, ("Comment", remarks)]:
        if any(values):
            with_value = Memo(partial(_with_value, key)).__getitem__
            columns[MISC] = list(map(with_value, zip(columns[MISC], values, strict=True)))
    columns[ID] = _identifiers(block, rows, opens, columns[HEAD])
    found = Columns(block.file, columns, np.array(block.records.lines)[rows], opens)
    sentences = found.sentences(comments)
    if layout.guessed is None:
        return sentences
    recorded = list(compress(block.column(layout.guessed, rows=rows), found.is_word.tobytes()))
    present = [
        *(COLUMN_NAMES[n] for n in layout.columns.values() if n != FORM),
        *layout.keys.values(),
    ]
    return guesses.with_corrections(sentences, recorded, {name.lower() for name in present})


def _misc_cell(text: str) -> str:
    return "" if text in ("", NOTHING) else conllu.cell(text).replace("|", "/")


def _with_value(key: str, cells: tuple[str, str]) -> str:
    misc, value = cells
    return with_misc_value(misc, key, value) if value else misc


def _comments(block: Block, rows: Bools, opens: Bools) -> tuple[list[str], list[str]]:
    """Each sentence's comments, and each row's remark: a comment that is not on a first row."""
    starts = np.flatnonzero(opens)
    comments, remarks = [""] * len(starts), [""] * len(opens)
    owners = np.searchsorted(np.flatnonzero(rows)[starts], list(block.notes)).tolist()
    is_whole = not (block.kinds[np.flatnonzero(rows)[-1] + 1 :] == WORD).any()
    for owner, row in sorted(zip(owners, block.notes, strict=True)):
        if owner < len(starts) or is_whole:
            comments[min(owner, len(starts) - 1)] += block.notes[row] + "\n"
    cells = block.column(block.layout.comments, rows=rows)
    sentence_of, is_first = (np.cumsum(opens) - 1).data, opens.data
    for row in compress(range(len(cells)), cells):
        if not is_first[row]:
            remarks[row] = _misc_cell(cells[row])
            continue
        for text in _NEXT_COMMENT.split(cells[row]):
            comments[sentence_of[row]] += f"{'' if text.startswith('#') else '# '}{text}\n"
    return comments, remarks


def _identifiers(block: Block, rows: Bools, opens: Bools, heads: list[str]) -> list[str]:
    """Words are numbered afresh, except in sentences where something refers to the numbers."""
    offsets = np.append(np.flatnonzero(opens), len(opens))
    sentence_of = run_numbers(offsets)
    given = block.column(block.layout.identifier, conllu.cell, rows)
    numbers = Memo(id_number).ints(given)
    is_word = (numbers != RANGE) & (numbers != EMPTY_NODE)
    counted = offsets_of(is_word)
    if (numbers == counted[1:] - counted[offsets][sentence_of])[is_word].all():
        return given
    places = np.arange(1, len(opens) + 1) - offsets[sentence_of]
    fresh = pick(list(map(str, range(int(places.max()) + 1))), places)
    refers = ~is_word
    refers |= Memo[str, int](str.isdecimal).ints(heads) > 0
    if block.layout.identifier is None or not refers.any():
        return fresh
    keeps = (np.diff(offsets_of(refers)[offsets]) > 0)[sentence_of]
    return list(np.where(keeps, np.array(given, object), np.array(fresh, object)).tolist())
