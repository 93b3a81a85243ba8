"""Consecutive rows of a table, held by column, and which of them are words."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import compress, count, pairwise, repeat

import numpy as np

from lrtag.data.arrays import Bools
from lrtag.errors import DataError, quoted
from lrtag.formats.delimited import BREAK, Records, split
from lrtag.formats.table import guards
from lrtag.formats.table.columns import is_known_tag
from lrtag.formats.table.layout import Layout

# What a row is. All but words and inline markup come between sentences.
WORD, EMPTY, DIVIDER, COMMENT, INLINE = range(5)

_COMMENT = re.compile(r"# |#\w+ ?=|##")
_TAG = re.compile(r"<(/?)([A-Za-z][\w.:-]*)( [^<>]*?)?(/?)>")
_DIVISIONS = frozenset(
    {"s", "p", "u", "l", "seg", "sent", "sentence", "para", "paragraph", "head", "div", "doc"}
    | {"text", "body", "corpus", "chapter", "verse", "bos", "eos"}
)
# Cells that may be something other than a word.
_SUSPECT = re.compile(
    r"[#<]|Err:|-DOCSTART-|.*[\s\d,;]|.*\w\W$|[-=*_:`]{3}|EOS$|(?i:total|sum)$", re.DOTALL
)
_RULE = re.compile(r"EOS|```\w*|(?::?[-=*_]{3,}:? ?)+")  # a line drawn between sentences
_TOTAL = re.compile(r"(?:total|sum)\W*(?: [0-9.,]+)+", re.IGNORECASE)
_RUN_IN = re.compile(r".+[\s,;]([A-Z]{3,})")  # a word and its tag, with the wrong separator
_UNTIDY = re.compile(r"[\s'|]")
_NUMBERED = re.compile(r"(\D*)(\d{1,9})(\D{0,2})")


@dataclass(frozen=True)
class Habits:
    """What the first rows show of how the whole table is written."""

    is_guarded: bool = False
    is_tagged: bool = False  # nearly every word has something beside it
    heading: tuple[str, str] | None = None  # what stands around the number in `Sentence 12:`

    @classmethod
    def of(cls, rows: Sequence[list[str]], layout: Layout) -> "Habits":
        places = [layout.form, *filter(None, [layout.comments])]
        cells = (row[place] for row in rows for place in places if place < len(row))
        is_guarded = guards.are_guarded(cells, "form" in layout.header)
        contents = [_content(row, layout) for row in rows]
        lone = [" ".join(row) for row in contents if len(row) == 1 or _is_numbered(row)]
        lone = [text for text in lone if not (_TAG.fullmatch(text) or _RULE.fullmatch(text))]
        numbered = [found.groups() for found in map(_NUMBERED.fullmatch, lone) if found]
        untagged = sum(" " not in cell and not _NUMBERED.fullmatch(cell) for cell in lone)
        is_tagged = untagged < 0.1 * sum(len(row) > 1 for row in contents)
        runs = [a for a, b in pairwise(numbered) if a[::2] == b[::2] and int(b[1]) == int(a[1]) + 1]
        counts = runs and 2 * len(runs) >= len(numbered) and (is_tagged or " " in runs[0][0])
        return cls(is_guarded, is_tagged, (runs[0][0], runs[0][2]) if counts else None)


def _is_numbered(cells: list[str]) -> bool:
    """Whether they could be `Sentence 12`."""
    return len(cells) == 2 and cells[0].isalpha() and cells[1].rstrip(".:").isdecimal()


def _content(cells: list[str], layout: Layout) -> list[str]:
    """The filled cells, apart from a row number in a table that does not number its sentences."""
    is_counter = layout.sentence is None and layout.identifier is not None
    return [
        cell
        for place, cell in enumerate(cells)
        if cell and not (is_counter and place == layout.identifier and cell.isdecimal())
    ]


class Block:
    def __init__(self, records: Records, layout: Layout, habits: Habits, file: str) -> None:
        self.records, self.layout, self.habits, self.file = records, layout, habits, file
        width, texts = len(layout.names), list(records.texts)
        breaks = np.fromiter(map(str.count, texts, repeat(BREAK)), int, len(texts))
        too_wide = []
        for row in np.flatnonzero(breaks != width - 1).tolist():
            cells = split(texts[row])
            too_wide += [row] * (len(cells) > width)
            texts[row] = BREAK.join([*cells, *[""] * width][:width])
        self._cells = BREAK.join(texts).split(BREAK)
        self.forms = self.column(layout.form)
        self.kinds = np.full(len(texts), WORD, np.int8)
        self.notes: dict[int, str] = {}  # by row, the text of a COMMENT
        self._classify(too_wide)

    def column(
        self, place: int | None, change: Callable[[str], str] = str, rows: Bools | None = None
    ) -> list[str]:
        """The cells of the chosen rows, trimmed and without guards.

        `change` must leave a cell alone unless it is empty or `_`, or has a space or a bar.
        """
        size = len(self.records.texts) if rows is None else int(np.count_nonzero(rows))
        cells = [] if place is None else self._cells[place :: len(self.layout.names)]
        if rows is not None:
            cells = cells[:size] if rows[:size].all() else list(compress(cells, rows.tobytes()))
        if not (whole := "".join(cells)):
            return [change("")] * size
        odd = ["", "_"] if change is not str else []
        # Quick tests on the column as a whole mostly show that no cell needs a closer look.
        if whole.split(None, 1)[:1] != [whole] or (change is not str and change("|") != "|"):
            odd += filter(_UNTIDY.search, set(cells))
        elif "'" in whole and self.habits.is_guarded:
            odd += [cell for cell in set(cells) if cell[:1] == "'"]
        unguard = guards.unguarded if self.habits.is_guarded else str
        tidy = {cell: new for cell in odd if (new := change(unguard(cell.strip()))) != cell}
        is_tidy = not tidy or (list(tidy) == [""] and all(cells))
        return cells if is_tidy else list(map(tidy.get, cells, cells))

    def fault(self, row: int | np.integer, message: str) -> DataError:
        return DataError(message, self.file, self.records.lines[row])

    def _classify(self, too_wide: list[int]) -> None:
        layout = self.layout
        title = layout.header[layout.form] if layout.form < len(layout.header) else ""
        is_numbered = layout.sentence is not None and layout.identifier is not None
        heading = self.habits.heading[0].strip() if self.habits.heading else ""
        forms = set(self.forms)
        odd = {"", heading, title, title.lower(), title.title(), title.upper()} & forms
        odd.update(filter((guards.DAMAGED if is_numbered else _SUSPECT).match, forms))
        rows = sorted(
            {*too_wide, *compress(count(), map(odd.__contains__, self.forms) if odd else ())}
        )
        if not is_numbered:  # a sentence that spaces have cut up starts as the next row does
            rows = sorted({*rows, *compress(count(), map(str.__eq__, self.forms, self.forms[1:]))})
        cells = {row: split(self.records.texts[row]) for row in rows}
        lone = []
        for row in rows:
            if (kind := self._kind(row, cells[row])) is None:
                lone.append(row)
            else:
                self.kinds[row] = kind
        for row in lone:
            self.kinds[row] = self._kind_of_text(row, cells[row])

    def _kind(self, row: int, cells: list[str]) -> int | None:
        """None for text that stands alone in its row, or has spilled over."""
        content = _content(cells, self.layout)
        text, width = " ".join(content), len(self.layout.names)
        if not content:
            return EMPTY
        is_header = [*map(str.lower, cells)] == [*map(str.lower, self.layout.header)]
        is_rule = _RULE.fullmatch(text) and (self.habits.is_tagged or len(content) > 1)
        if is_header or is_rule or content[0] == "-DOCSTART-":
            return DIVIDER
        is_alone = len(content) == 1 or len(cells) > width
        is_total = _TOTAL.fullmatch(text) and row + 3 >= len(self.kinds)
        if content[0].startswith("# ") or (is_alone and _COMMENT.match(text)) or is_total:
            return self._noted(row, text)
        is_repeated = {*content[1:]} <= {content[0], "_"}  # as a tagger may fill its columns
        if tag := _TAG.fullmatch(content[0] if is_repeated else text):
            if tag[2].lower() in _DIVISIONS and not (tag[4] and tag[2] != "s"):
                return DIVIDER
            if tag[1] or tag[3] or tag[4] or f"</{tag[2]}>" in self.forms[row : row + 1000]:
                return INLINE
        numbered = _NUMBERED.fullmatch(text)
        if numbered and numbered.groups()[::2] == self.habits.heading and len(content) <= 2:
            return self._noted(row, text) if is_alone or numbered[1] else WORD
        if guards.DAMAGED.fullmatch(self.forms[row]):
            raise self.fault(
                row, f"a spreadsheet has turned this word into {self.forms[row]}. Type it again."
            )
        return None if is_alone or not self.forms[row] or self._is_spelled_out(row, text) else WORD

    def _kind_of_text(self, row: int, cells: list[str]) -> int:
        """Whether it is a heading or the like, or a word without a tag."""
        content, width = _content(cells, self.layout), len(self.layout.names)
        text = " ".join(content)
        opens = row == 0 or self.kinds[row - 1] != WORD
        closes = row + 1 < len(self.kinds) and self.kinds[row + 1] in (EMPTY, DIVIDER)
        if self._is_spelled_out(row, text):
            return self._noted(row, f"# text = {text}")
        is_whole = len(content) == 1 and bool(self.forms[row])
        words = len(text.split())
        if is_whole and (run_in := _RUN_IN.fullmatch(text)) and is_known_tag(run_in[1]):
            raise self.fault(row, f"{quoted(text)} is one cell. Part it as the others are parted.")
        if is_whole and closes and self.records.lines[row] == 1 and self.habits.is_tagged:
            return self._noted(row, text)
        if is_whole and (words == 1 or (words == 2 and not (self.habits.is_tagged and opens))):
            return WORD
        is_first, closes = self.records.lines[row] <= 3, closes or row + 1 == len(self.kinds)
        if len(content) > 1:  # a line of text that the separator has cut up
            is_note = opens and (closes or is_first) and words > width + 1
        elif words == 2:
            is_note = opens and (closes or is_first)
        else:
            is_note = (opens or closes) and words > (4 - 2 * (self.habits.is_tagged or is_first))
        has_key_only = all(not x or n in self.layout.keys for n, x in enumerate(cells))
        if is_note or (has_key_only and self.layout.sentence is None):
            return self._noted(row, text)
        if is_whole and not self.habits.is_tagged:
            return WORD
        fault = "has no word" if len(cells) <= width else f"has more than {width} columns"
        fault = f"has only {quoted(text)}, with no tag" if is_whole else fault
        raise self.fault(
            row, f"this row {fault}. Correct it, or start it with `# ` if it is a note."
        )

    def _is_spelled_out(self, row: int, text: str) -> bool:
        """Whether the rows below hold the words of this text."""
        rest, size = "".join(text.split()), 0
        for form in filter(None, self.forms[row + 1 : row + 3 + len(rest)]):
            if not rest.startswith(joined := "".join(form.split())):
                break
            rest, size = rest.removeprefix(joined), size + 1
            if not rest:
                return size > 1 and (" " in text or (self.habits.is_tagged and not form.isalnum()))
        return False

    def _noted(self, row: int, text: str) -> int:
        self.notes[row] = " ".join((text if text.startswith("#") else f"# {text}").split())
        return COMMENT
