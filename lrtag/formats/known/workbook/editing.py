"""Adding labels to the empty cells of a sheet with a word per row."""

import zipfile
from collections.abc import Collection, Iterator
from itertools import pairwise

from lrtag.data.fields import (
    GLOSS,
    MORPHS,
    NOTHING,
    POS,
    UNCHECKED_KEY,
    WORD_COLUMNS,
    Field,
    is_unchecked,
)
from lrtag.data.sentences import COLUMN_NAMES, MISC
from lrtag.errors import DataError
from lrtag.formats import table
from lrtag.formats.known.workbook.cells import with_cells
from lrtag.formats.known.workbook.reading import Sheet, Workbook
from lrtag.formats.native.columns import field_name
from lrtag.formats.native.filling import Filling
from lrtag.formats.native.passages import OWN_POS, Passage, Word
from lrtag.formats.registry import Labeller, Reading, Writing
from lrtag.formats.table import guesses
from lrtag.formats.table.columns import column_name
from lrtag.formats.table.layout import GUESSED


def with_labels(book: Workbook, reading: Reading, label: Labeller, writing: Writing) -> bytes:
    changes = {}
    for sheet in book.chosen():
        editor = _SheetEditor(sheet, list(writing.fields))
        passages = list(editor.passages())
        filling = Filling(passages, book.source, reading.reader, label, writing)
        for batch in filling.labelled(passages):
            editor.take([word for passage in batch for word in passage.words if word.new])
        filling.report()
        if editor.words:
            changes[sheet.name] = editor.changes, editor.width
    try:
        return with_cells(book.data, book.source.name, changes) if changes else book.data
    except (zipfile.BadZipFile, KeyError) as error:
        message = "this workbook is damaged. Open it, and save it again as .xlsx."
        raise DataError(message, book.source.name) from error


class _SheetEditor:
    def __init__(self, sheet: Sheet, fields: list[Field]) -> None:
        if sheet.passages() is not None:
            raise DataError(
                "this sheet has sentences in its cells, and so no place for each word's label. "
                "`lrtag convert` makes a workbook with a word per row of it.",
                sheet.source.name,
            )
        self._sheet, self._main = sheet, fields[0]
        layout = sheet.layout(self._main)
        if not layout.header:
            raise DataError(
                "the columns have no names, so guesses could not be marked. Add a first row that "
                "names them, such as `form` and `upos`.",
                sheet.source.name,
            )
        self._header_row = layout.skipped
        self._places = {COLUMN_NAMES[n].lower(): place for place, n in layout.columns.items()}
        self._places |= {key.lower(): place for place, key in layout.keys.items()}
        self._places |= {} if layout.guessed is None else {GUESSED: layout.guessed}
        self.width = max(len(cells) for _, cells in sheet.rows)
        self._new_names: dict[int, str] = {}
        self.words: dict[int, Word] = {}  # by row, those that gain a label
        # A column with a name such as `tag` may hold the project's own parts of speech.
        named = [column_name(layout.names[place]) for place in self._places.values()]
        is_own = "upos" in self._places and "upos" not in named
        self._keys = {field: field.key for field in [*WORD_COLUMNS, MORPHS, GLOSS, *fields]}
        self._keys[POS] = OWN_POS if is_own else "upos"
        self._has_own_pos = is_own

    def passages(self) -> Iterator[Passage]:
        for sentences in table.read(self._sheet.rows, self._sheet.source, self._main):
            words = list(map(Word, sentences.forms, sentences.lines.tolist()))
            for field, key in self._keys.items():
                labels = field.with_guesses().read(sentences)
                for word, label, misc in zip(words, labels, sentences.columns[MISC], strict=True):
                    if label and label != NOTHING:
                        (word.guesses if is_unchecked(misc, field.name) else word.labels)[key] = (
                            label
                        )
            for start, stop in pairwise(sentences.offsets.tolist()):
                yield Passage(words[start].line, words[start:stop], implies_punctuation=False)

    def take(self, words: list[Word]) -> None:
        """Add any column that these words' new labels need."""
        self.words |= {word.line: word for word in words}
        for key in dict.fromkeys(key for word in words for key in word.new):
            if key == "upos" and self._has_own_pos:  # another tagset gets a column of its own
                self._has_own_pos = False
                del self._places["upos"]
            self._place(_name(key))
        for name in (UNCHECKED_KEY, GUESSED) if words else ():
            self._place(name)

    def _place(self, name: str) -> int:
        if name.lower() not in self._places:
            self._places[name.lower()], self._new_names[self.width] = self.width, name
            self.width += 1
        return self._places[name.lower()]

    def changes(self, row: int, formulas: Collection[int]) -> dict[int, str]:
        if row == self._header_row:
            return self._new_names
        word = self.words.get(row) or Word("", row)
        new = {
            _name(k): label
            for k, label in word.new.items()
            if self._place(_name(k)) not in formulas
        }
        if not new:
            return {}
        earlier = {_name(key): label for key, label in word.guesses.items()}
        guessed = {field_name(name): label for name, label in (earlier | new).items()}
        return {self._place(name): label for name, label in new.items()} | {
            self._place(UNCHECKED_KEY): ",".join(guessed),
            self._place(GUESSED): guesses.record(guessed),
        }


def _name(key: str) -> str:
    return "upos" if key == OWN_POS else key
