"""CoNLL-U: a streaming parser that works a column at a time, and its inverse."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import compress, groupby, repeat
from typing import Literal, NamedTuple

import numpy as np

from lrtag.data.arrays import Bools, Ints, Memo, offsets_of, pick, run_numbers
from lrtag.data.corpus import nfc
from lrtag.data.sentences import COLUMN_NAMES, FORM, ID, Sentences
from lrtag.errors import DataError, quoted
from lrtag.formats.streams import Chunk

MAX_SENTENCE = 20_000_000  # characters; keeps memory bounded when blank lines are missing

_ID = re.compile(r"(0|[1-9][0-9]{0,8})(?:([-.])([1-9][0-9]{0,8}))?")
BATCH_LINES = 20_000  # of a Draft
_SPACES = re.compile(r"[ \t\r\n]+")
_RANGE, _EMPTY_NODE, _BAD_ID = -1, -2, -3
_LAST_END = re.compile(r"(?s:.*)\n[0-9].*\n[ \t]*\n(?=[ \t\n]*[^ \t\n])")
_FIRST_CONTENT = re.compile(r"^(?![ \t]*$|#).*\n(.*)", re.MULTILINE)
_SIGNS = re.compile(
    r"^[0-9]+\t(?:[^\t\n]*\t){8}(?:[^\t\n]*)\t*$|^# ?(?:sent_id|global\.columns) ?=", re.MULTILINE
)


# Readers stop only at what is fatal; `check` also fails on errors, and mentions warnings.
Severity = Literal["fatal", "error", "warning"]


class Problem(NamedTuple):
    line: int
    message: str
    severity: Severity = "fatal"


def looks_like_conllu(text: str) -> bool:
    """Whether the start of a file is CoNLL-U, damaged or not, and not plain text."""
    first = _FIRST_CONTENT.search(text)
    if first and re.match(r"1(-[0-9]+)?[\t ,;]", first[0]):
        row = first[0].partition("\n")[0]
        if re.split(r"[\t ,;]+", row).count("_") >= 3 or row.count("\t") >= 9:
            return True
        if row.count("\t") >= 3 and "_" in row.split("\t"):
            return True
    return bool(_SIGNS.search(text, 0, first.end() + 2000 if first else len(text)))


def whole_sentences(chunks: Iterable[Chunk], file: str) -> Iterator[Chunk]:
    """The same text, cut only between a sentence and something more."""
    line, rest = 1, ""
    for chunk in chunks:
        text = rest + chunk.text
        found = _LAST_END.match(text)
        end = found.end() if found else 0
        if end:
            yield Chunk(text[:end], line)
            line += text.count("\n", 0, end)
        rest = text[end:]
        if len(rest) > MAX_SENTENCE:
            raise DataError("a sentence of over 20 MB starts here. Add blank lines.", file, line)
    if rest.strip():
        yield Chunk(rest, line)


def parse(chunk: Chunk, file: str, origins: Sequence[int] | None = None) -> Sentences:
    """`origins` gives the file's line for each line of CoNLL-U that was made from it."""
    parsed = Parse(chunk, file)
    if fatal := [problem for problem in parsed.problems if problem.severity == "fatal"]:
        line, message, _ = min(fatal)
        raise DataError(message, file, origins[line] if origins else line)
    sentences = parsed.sentences()
    return replace(sentences, lines=np.array(origins)[sentences.lines]) if origins else sentences


def cell(text: str) -> str:
    """Any text, made fit for a column."""
    return _SPACES.sub(" ", text).strip() or "_"


class Draft:
    """CoNLL-U being made from a file in another format."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.lines: list[str] = []
        self._origins: list[int] = []
        self.words = 0  # in the open sentence

    def add(self, line: int, text: str) -> None:
        self.lines.append(text)
        self._origins.append(line)

    def add_word(self, line: int, cells: str, identifier: str = "") -> None:
        """`cells` are the nine after the ID. Without an ID, the word gets the next number."""
        if not identifier or identifier.isdigit():
            self.words += 1
        self.add(line, f"{identifier or self.words}\t{cells}")

    def end_sentence(self) -> None:
        if self.words:
            self.add(self._origins[-1], "")
        self.words = 0

    def batches(self, at_least: int = 0) -> Iterator[Sentences]:
        """End the sentence, and hand over what has been drafted if that is so many lines."""
        self.end_sentence()
        if len(self.lines) > at_least and "" in self.lines:
            lines, origins, self.lines, self._origins = self.lines, self._origins, [], []
            yield parse(Chunk(nfc("\n".join(lines) + "\n"), 0), self.file, origins)


def render(sentences: Sentences) -> str:
    rows = list(map("\t".join, zip(*_merged(sentences.columns), strict=True)))
    for word, text in sentences.before.items():
        rows[word] = f"{text}\n{rows[word]}"
    for word, text in sentences.after.items():
        rows[word] = f"{rows[word]}\n{text}"
    offsets = sentences.offsets.tolist()
    return "".join(
        comment + "\n".join(rows[start:stop]) + "\n\n"
        for comment, start, stop in zip(sentences.comments, offsets, offsets[1:], strict=False)
    )


def _merged(columns: list[list[str]]) -> Iterator[Iterable[str]]:
    """The columns, with each run of empty ones as a single one, which is quicker to join."""
    empty = ["_"] * len(columns[ID])
    for is_empty, group in groupby(columns, empty.__eq__):
        run = list(group)
        yield from [repeat("\t".join("_" * len(run)), len(empty))] if is_empty else run


def _id_number(identifier: str) -> int:
    found = _ID.fullmatch(identifier.strip())
    if not found or found[0] == "0":
        return _BAD_ID
    return {None: int(found[1]), "-": _RANGE, ".": _EMPTY_NODE}[found[2]]


class Parse:
    """The structure of a chunk of whole sentences, and all that is wrong with it.

    A row is a line that is neither blank nor a comment: a word, a range or an empty node.
    """

    def __init__(self, chunk: Chunk, file: str) -> None:
        self.file, self.first_line = file, chunk.line
        self.problems: list[Problem] = []
        self.lines = lines = chunk.text[:-1].split("\n")
        data = np.frombuffer(chunk.text.encode(), np.uint8)
        starts = np.append(0, np.flatnonzero(data == ord("\n")) + 1)
        tabs = np.diff(np.searchsorted(np.flatnonzero(data == ord("\t")), starts))
        initial = data[starts[:-1]]
        self.is_comment: Bools = initial == ord("#")
        self.is_blank: Bools = initial == ord("\n")
        for index in np.flatnonzero((initial == ord(" ")) | (initial == ord("\t"))):
            if not lines[index].strip():
                self.is_blank[index] = True
                self._add(index, "white space on a blank line. Remove it.", "warning")
        is_row = ~(self.is_blank | self.is_comment)
        self.rows: Ints = np.flatnonzero(is_row)
        for index in self.rows[tabs[self.rows] != 9]:
            lines[index] = self._ten_columns(index)
        cells = "\t".join(compress(lines, is_row.tolist())).split("\t") if len(self.rows) else []
        self.columns = [cells[column::10] for column in range(10)]

        self.numbers = Memo(_id_number).ints(self.columns[ID])
        self.is_word: Bools = (self.numbers != _RANGE) & (self.numbers != _EMPTY_NODE)
        opens = np.diff(np.cumsum(self.is_blank)[self.rows], prepend=-1) > 0
        self.row_offsets: Ints = np.append(np.flatnonzero(opens), len(self.rows))
        self.sentence_of = run_numbers(self.row_offsets)
        words_before = offsets_of(self.is_word)
        self.offsets: Ints = words_before[self.row_offsets]
        # Per row, how many words of its sentence stand before it.
        self.place: Ints = words_before[:-1] - self.offsets[self.sentence_of]
        self._check_words()
        self._check_ranges_and_empty_nodes()
        self._check_comments(opens)

    def sentences(self) -> Sentences:
        comments = [""] * (len(self.offsets) - 1)
        places = np.flatnonzero(self.is_comment)
        owners = self.sentence_of[np.searchsorted(self.rows, places)]
        for owner, text in zip(owners.tolist(), pick(self.lines, places), strict=True):
            comments[owner] += text + "\n"
        before: dict[int, str] = {}
        after: dict[int, str] = {}
        for row, sentence, place in self._other_rows():
            word = int(self.offsets[sentence]) + place
            group, word = (before, word) if word < self.offsets[sentence + 1] else (after, word - 1)
            text = self.lines[self.rows[row]]
            group[word] = f"{group[word]}\n{text}" if word in group else text
        columns = self.columns
        if before or after:
            columns = list(map(list, map(compress, columns, repeat(self.is_word.tolist()))))
        # Spreadsheets leave cells empty where the format wants an underscore.
        columns = [[c or "_" for c in cells] if not all(cells) else cells for cells in columns]
        lines = self.rows[self.is_word] + self.first_line
        return Sentences(self.file, columns, self.offsets, comments, lines, before, after)

    def _add(self, index: int | np.integer, message: str, severity: Severity = "fatal") -> None:
        self.problems.append(Problem(self.first_line + int(index), message, severity))

    def _other_rows(self) -> Iterator[tuple[int, int, int]]:
        rows = np.flatnonzero(~self.is_word)
        facts = rows, self.sentence_of[rows], self.place[rows]
        return zip(*(fact.tolist() for fact in facts), strict=True)

    def _ten_columns(self, index: int | np.integer) -> str:
        """Report a row of another width, and return a stand-in so that parsing can go on."""
        line = self.lines[index]
        cells = line.split("\t")
        if len(cells) > 10 and not "".join(cells[10:]).strip():
            self._add(index, "tabs after the tenth column. Remove them.", "error")
            return "\t".join(cells[:10])
        separators = {"spaces": line.split(), "commas": line.split(","), ";": line.split(";")}
        name = next((name for name, parts in separators.items() if len(parts) >= 10), None)
        if name and len(cells) < 10 and _id_number(separators[name][0]) != _BAD_ID:
            self._add(index, f"columns are separated by {name}. CoNLL-U needs tabs.")
            cells = separators[name]
        else:
            self._add(
                index,
                f"CoNLL-U has 10 tab-separated columns, but {quoted(line)} has {len(cells)}. "
                "Complete the line, or start it with # if it is a comment.",
            )
        return "\t".join([*cells, *"_" * 9][:10])

    def _check_words(self) -> None:
        reported = {
            problem.line - self.first_line
            for problem in self.problems
            if problem.severity == "fatal"
        }
        words = np.flatnonzero(self.is_word)
        numbers, expected = self.numbers[words], self.place[words] + 1
        # One slip puts all later numbers out; report only where the count breaks.
        continues = (np.diff(numbers, prepend=0) == 1) & (expected > 1)
        for word in np.flatnonzero((numbers != expected) & ~continues):
            index, found = self.rows[words[word]], quoted(self.columns[ID][words[word]])
            if index in reported:
                continue
            remedy = "Add the missing blank line." if numbers[word] == 1 else "Renumber the words."
            if numbers[word] == _BAD_ID:
                remedy = "Correct it, or start the line with # if it is a comment."
            self._add(index, f"the ID is {found} where {expected[word]} is due. {remedy}")
        if not all(self.columns[FORM]):
            for index, form in zip(self.rows, self.columns[FORM], strict=True):
                if not form and index not in reported:
                    self._add(index, "FORM is empty. Write the word, or _ for none.")
        for sentence in np.flatnonzero(np.diff(self.offsets) == 0):
            self._add(self.rows[self.row_offsets[sentence]], "a sentence without words. Remove it.")

    def _check_ranges_and_empty_nodes(self) -> None:
        covered, node = (-1, 0), (-1, 0, 0)  # the latest range's end, and the latest empty node
        lengths = np.diff(self.offsets).tolist()
        for row, sentence, place in self._other_rows():
            identifier = self.columns[ID][row].strip()
            first, second = map(int, re.split("[-.]", identifier))
            if self.numbers[row] == _EMPTY_NODE:
                node = sentence, place, node[2] + 1 if node[:2] == (sentence, place) else 1
                if (first, second) != node[1:]:
                    due = f"{node[1]}.{node[2]}"
                    self._add(self.rows[row], f"empty node {identifier} should be numbered {due}.")
                continue
            fault = None
            if first != place + 1 or (row + 1 < len(self.rows) and not self.is_word[row + 1]):
                fault = f"must stand just before word {first}"
            elif not first < second <= lengths[sentence]:
                fault = f"must cover two or more of the sentence's {lengths[sentence]} words"
            elif covered >= (sentence, first):
                fault = "overlaps the range before it"
            if fault:
                self._add(self.rows[row], f"range {identifier} {fault}.")
            covered = sentence, second

    def _check_comments(self, opens: Bools) -> None:
        places = np.flatnonzero(self.is_comment)
        for index in places[~np.append(opens, True)[np.searchsorted(self.rows, places)]]:
            self._add(index, "a comment inside a sentence. Move it up, or add a blank line above.")
        if len(loose := places[places > self.rows.max(initial=-1)]):
            self._add(loose[0], "comments without a sentence. Is the file cut short?")
        if self.first_line == 1 and len(places) and "global.columns" in self.lines[places[0]]:
            names = tuple(self.lines[places[0]].partition("=")[2].split())
            if names != COLUMN_NAMES:
                self._add(places[0], "this is CoNLL-U Plus. Keep the ten standard columns only.")
