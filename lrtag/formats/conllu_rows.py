"""How rows of ten cells make sentences: the rules for IDs, ranges and empty nodes."""

import re
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterator
from itertools import compress
from typing import Literal, NamedTuple

import numpy as np

from lrtag.data.arrays import Bools, Ints, Memo, offsets_of, pick, run_numbers
from lrtag.data.sentences import ID, Sentences
from lrtag.errors import DataError, quoted

ALL_COLUMNS = range(10)
RANGE, EMPTY_NODE, BAD_ID = -1, -2, -3
_ID = re.compile(r"(0|[1-9][0-9]{0,8})(?:([-.])([1-9][0-9]{0,8}))?")

# Readers stop only at what is fatal; `check` also fails on errors, and mentions warnings.
Severity = Literal["fatal", "error", "warning"]


class Problem(NamedTuple):
    line: int
    message: str
    severity: Severity = "fatal"


def id_number(identifier: str) -> int:
    """A word's number, or RANGE, EMPTY_NODE or BAD_ID."""
    found = _ID.fullmatch(identifier.strip())
    if not found or found[0] == "0":
        return BAD_ID
    return {None: int(found[1]), "-": RANGE, ".": EMPTY_NODE}[found[2]]


class Rows(ABC):
    """The structure of whole sentences, and all that is wrong with it.

    A row is a word, a range or an empty node.
    """

    def __init__(self, file: str) -> None:
        self.file = file
        self.problems: list[Problem] = []

    @abstractmethod
    def cells(self, column: int, rows: Bools | None = None) -> list[str]:
        """Of the chosen rows, or of all."""

    @abstractmethod
    def _filled(self, column: int, rows: Bools | None) -> list[str]:
        """The same, with the underscore that the format wants where a cell is empty."""

    def _arrange(self, lines: Ints, numbers: Ints, opens: Bools) -> None:
        """Per row: its line in the file, its `id_number`, and whether it opens a sentence."""
        self.lines, self.numbers = lines, numbers
        self.is_word: Bools = (numbers != RANGE) & (numbers != EMPTY_NODE)
        self.row_offsets: Ints = np.append(np.flatnonzero(opens), len(lines))
        self.sentence_of = run_numbers(self.row_offsets)
        words_before = offsets_of(self.is_word)
        self.offsets: Ints = words_before[self.row_offsets]
        # Per row, how many words of its sentence stand before it.
        self.place: Ints = words_before[:-1] - self.offsets[self.sentence_of]
        self._check_words()
        self._check_ranges_and_empty_nodes()

    def sentences(self, comments: list[str], wanted: Collection[int] = ALL_COLUMNS) -> Sentences:
        """Raises the first fatal problem. Columns that are not wanted are left as `_`."""
        if fatal := [problem for problem in self.problems if problem.severity == "fatal"]:
            line, message, _ = min(fatal)
            raise DataError(message, self.file, line)
        before: dict[int, str] = {}
        after: dict[int, str] = {}
        words = None if self.is_word.all() else self.is_word
        if words is not None:
            others, offsets = ~words, self.offsets.tolist()
            texts = zip(*(self._filled(column, others) for column in ALL_COLUMNS), strict=True)
            for text, (_, sentence, place) in zip(
                map("\t".join, texts), self._others(), strict=True
            ):
                word = offsets[sentence] + place
                group, word = (before, word) if word < offsets[sentence + 1] else (after, word - 1)
                group[word] = f"{group[word]}\n{text}" if word in group else text
        blank = ["_"] * int(self.offsets[-1])
        columns = [self._filled(n, words) if n in wanted else blank for n in ALL_COLUMNS]
        lines = self.lines[self.is_word]
        return Sentences(self.file, columns, self.offsets, comments, lines, before, after)

    def _fault(self, row: int | np.integer, message: str) -> None:
        self.problems.append(Problem(int(self.lines[row]), message))

    def _others(self) -> Iterator[tuple[int, int, int]]:
        """The row, sentence and place of each range and empty node."""
        rows = np.flatnonzero(~self.is_word)
        facts = rows, self.sentence_of[rows], self.place[rows]
        return zip(*(fact.tolist() for fact in facts), strict=True)

    def _check_words(self) -> None:
        reported = {problem.line for problem in self.problems if problem.severity == "fatal"}
        words = np.flatnonzero(self.is_word)
        numbers, expected = self.numbers[words], self.place[words] + 1
        # One slip puts all later numbers out; report only where the count breaks.
        continues = (np.diff(numbers, prepend=0) == 1) & (expected > 1)
        broken = np.flatnonzero((numbers != expected) & ~continues)
        identifiers = self.cells(ID) if len(broken) else []
        for word, row in zip(broken, words[broken], strict=True):
            if self.lines[row] in reported:
                continue
            remedy = "Add the missing blank line." if numbers[word] == 1 else "Renumber the words."
            if numbers[word] == BAD_ID:
                remedy = "Correct it, or start the line with # if it is a comment."
            found = quoted(identifiers[row])
            self._fault(row, f"the ID is {found} where {expected[word]} is due. {remedy}")
        for sentence in np.flatnonzero(np.diff(self.offsets) == 0):
            self._fault(self.row_offsets[sentence], "a sentence without words. Remove it.")

    def _check_ranges_and_empty_nodes(self) -> None:
        covered, node = (-1, 0), (-1, 0, 0)  # the latest range's end, and the latest empty node
        lengths = np.diff(self.offsets).tolist()
        identifiers = self.cells(ID, ~self.is_word)
        ends = Memo[str, list[int]](lambda text: list(map(int, re.split("[-.]", text))))
        numbers, is_word = self.numbers.data, self.is_word.data
        for identifier, (row, sentence, place) in zip(identifiers, self._others(), strict=True):
            first, second = ends[identifier]
            if numbers[row] == EMPTY_NODE:
                node = sentence, place, node[2] + 1 if node[:2] == (sentence, place) else 1
                if (first, second) != node[1:]:
                    due = f"{node[1]}.{node[2]}"
                    self._fault(row, f"empty node {identifier} should be numbered {due}.")
                continue
            fault = None
            if first != place + 1 or (row + 1 < len(self.lines) and not is_word[row + 1]):
                fault = f"must stand just before word {first}"
            elif not first < second <= lengths[sentence]:
                fault = f"must cover two or more of the sentence's {lengths[sentence]} words"
            elif covered >= (sentence, first):
                fault = "overlaps the range before it"
            if fault:
                self._fault(row, f"range {identifier} {fault}.")
            covered = sentence, second


class Columns(Rows):
    """Rows that another format has as ten lists of cells, none of them empty."""

    def __init__(self, file: str, columns: list[list[str]], lines: Ints, opens: Bools) -> None:
        super().__init__(file)
        self._columns = columns
        self._arrange(lines, Memo(id_number).ints(columns[ID]), opens)

    def cells(self, column: int, rows: Bools | None = None) -> list[str]:
        cells = self._columns[column]
        if rows is None:
            return cells
        if cells[0] == cells[-1] == "_" and cells.count("_") == len(cells):
            return ["_"] * int(np.count_nonzero(rows))
        if np.count_nonzero(rows) < len(rows) / 2:
            return pick(cells, np.flatnonzero(rows))
        return list(compress(cells, rows.tobytes()))

    _filled = cells
