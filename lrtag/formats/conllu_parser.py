"""CoNLL-U text as rows. Cells are found in its bytes, and become strings only when wanted."""

from functools import cached_property

import numpy as np

from lrtag.data.arrays import Bools, Ints, Memo, offsets_of, spans
from lrtag.data.sentences import COLUMN_NAMES, FORM, ID
from lrtag.errors import quoted
from lrtag.formats.conllu_rows import BAD_ID, Problem, Rows, Severity, id_number
from lrtag.formats.streams import MAX_LINE, Chunk

_TAB, _LINE_END = ord("\t"), ord("\n")


class Parse(Rows):
    """A chunk of whole sentences. Its rows are the lines that are neither blank nor comments."""

    def __init__(self, chunk: Chunk, file: str) -> None:
        super().__init__(file)
        self.first_line, self._text = chunk.line, chunk.text
        if len(odd := self._find_cells()):
            lines = self._text.split("\n")
            for index in odd.tolist():
                lines[index] = self._mended(index, lines[index])
            self._text = "\n".join(lines)
            self._find_cells()
        opens = np.diff(np.cumsum(self.is_blank)[self._rows], prepend=-1) > 0
        self._check_forms()
        self._arrange(self._rows + chunk.line, self._id_numbers(), opens)
        self._check_comments(opens)

    @cached_property
    def texts(self) -> list[str]:
        """Of all lines."""
        return self._text[:-1].split("\n")

    def cells(self, column: int, rows: Bools | None = None) -> list[str]:
        return self._strings(*self._bounds(column, rows))

    def comments(self) -> list[str]:
        """Per sentence, each line with its line end."""
        places = np.flatnonzero(self.is_comment)
        owners = np.append(self.sentence_of, len(self.offsets))[np.searchsorted(self._rows, places)]
        starts = self._starts[places]
        sizes = self._starts[places + 1] - starts
        ends = offsets_of(sizes)[np.searchsorted(owners, np.arange(1, len(self.offsets)))]
        return (
            np.insert(self._data[spans(starts, sizes)], ends, 0).tobytes().decode().split("\0")[:-1]
        )

    def _find_cells(self) -> Ints:
        """Returns the lines that are not what they should be: empty, a comment or ten cells."""
        self._data = data = np.frombuffer(self._text.encode(), np.uint8)
        self._ends = np.flatnonzero(data - np.uint8(_TAB) < 2)  # of cells: tabs and line ends
        last_cells = np.flatnonzero(data[self._ends] == _LINE_END)
        self._starts = np.append(0, self._ends[last_cells] + 1)
        initial = data[self._starts[:-1]]
        self.is_comment: Bools = initial == ord("#")
        self.is_blank: Bools = initial == _LINE_END
        is_row = ~(self.is_blank | self.is_comment)
        self._rows = np.flatnonzero(is_row)
        self._first_cells = last_cells[self._rows] - 9
        is_odd = np.diff(last_cells, prepend=-1) != 10
        return np.flatnonzero(is_row & (is_odd | (initial == ord(" ")) | (initial == _TAB)))

    def _bounds(self, column: int, rows: Bools | None = None) -> tuple[Ints, Ints]:
        """Where the cells start in the bytes, and their sizes."""
        chosen = slice(None) if rows is None else rows
        cells = self._first_cells[chosen] + column
        starts = self._ends[cells - 1] + 1 if column else self._starts[self._rows[chosen]]
        return starts, self._ends[cells] - starts

    def _strings(self, starts: Ints, sizes: Ints) -> list[str]:
        if not len(starts):
            return []
        picked = self._data[spans(starts, sizes + 1)].tobytes()
        return picked[:-1].decode().split(chr(picked[-1]))

    def _filled(self, column: int, rows: Bools | None) -> list[str]:
        starts, sizes = self._bounds(column, rows)
        if (sizes == 1).all() and (self._data[starts] == ord("_")).all():
            return ["_"] * len(starts)
        cells = self._strings(starts, sizes)
        return cells if sizes.all() else [cell or "_" for cell in cells]

    def _id_numbers(self) -> Ints:
        starts, sizes = self._bounds(ID)
        first, second = (self._data[starts + place] - np.uint8(ord("0")) for place in (0, 1))
        numbers = np.where(sizes == 1, first, first * np.int32(10) + second)
        is_plain = (first > 0) & (first < 10) & ((sizes == 1) | ((sizes == 2) & (second < 10)))
        numbers[~is_plain] = Memo(id_number).ints(self.cells(ID, ~is_plain))
        return numbers

    def _add(self, index: int | np.integer, message: str, severity: Severity = "fatal") -> None:
        self.problems.append(Problem(self.first_line + int(index), message, severity))

    def _mended(self, index: int, line: str) -> str:
        if not line.strip():
            self._add(index, "white space on a blank line. Remove it.", "warning")
            return ""
        return line if line.count("\t") == 9 else self._ten_columns(index, line)

    def _ten_columns(self, index: int, line: str) -> str:
        """Report a row of another width, and return a stand-in so that parsing can go on."""
        cells = line.split("\t")
        if len(cells) > 10 and not "".join(cells[10:]).strip():
            self._add(index, "tabs after the tenth column. Remove them.", "error")
            return "\t".join(cells[:10])
        separators = {"spaces": line.split(), "commas": line.split(","), ";": line.split(";")}
        name = next((name for name, parts in separators.items() if len(parts) >= 10), None)
        if name and len(cells) < 10 and id_number(separators[name][0]) != BAD_ID:
            self._add(index, f"columns are separated by {name}. CoNLL-U needs tabs.")
            cells = separators[name]
        else:
            self._add(
                index,
                f"CoNLL-U has 10 tab-separated columns, but {quoted(line)} has {len(cells)}. "
                "Complete the line, or start it with # if it is a comment.",
            )
        return "\t".join([*cells, *"_" * 9][:10])

    def _check_forms(self) -> None:
        reported = {problem.line for problem in self.problems if problem.severity == "fatal"}
        sizes = self._bounds(FORM)[1]
        for index in self._rows[sizes == 0]:
            if index + self.first_line not in reported:
                self._add(index, "FORM is empty. Write the word, or _ for none.")
        for index in self._rows[sizes > MAX_LINE]:
            self._add(index, "the word is over 1 MB. Correct the line.")

    def _check_comments(self, opens: Bools) -> None:
        places = np.flatnonzero(self.is_comment)
        for index in places[~np.append(opens, True)[np.searchsorted(self._rows, places)]]:
            self._add(index, "a comment inside a sentence. Move it up, or add a blank line above.")
        if len(loose := places[places > self._rows.max(initial=-1)]):
            self._add(loose[0], "comments without a sentence. Is the file cut short?")
        if self.first_line == 1 and len(places):
            start, stop = self._starts[places[0] : places[0] + 2]
            key, _, names = self._data[start:stop].tobytes().decode().partition("=")
            if "global.columns" in key and tuple(names.split()) != COLUMN_NAMES:
                self._add(places[0], "this is CoNLL-U Plus. Keep the ten standard columns only.")
