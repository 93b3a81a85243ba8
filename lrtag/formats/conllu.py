"""CoNLL-U: recognising it, reading it a chunk at a time, and writing it."""

import re
from collections.abc import Collection, Iterable, Iterator
from itertools import groupby, repeat

import numpy as np

from lrtag.data.corpus import nfc
from lrtag.data.sentences import ID, Sentences
from lrtag.errors import DataError
from lrtag.formats.conllu_parser import Parse
from lrtag.formats.conllu_rows import ALL_COLUMNS
from lrtag.formats.streams import Chunk

MAX_SENTENCE = 20_000_000  # characters; keeps memory bounded when blank lines are missing

BATCH_LINES = 20_000  # of a Draft
_SPACES = re.compile(r"[ \t\r\n]+")
_LAST_END = re.compile(r"(?s:.*)\n[0-9].*\n[ \t]*\n(?=[ \t\n]*[^ \t\n])")
_FIRST_CONTENT = re.compile(r"^(?![ \t]*$|#).*\n(.*)", re.MULTILINE)
_SIGNS = re.compile(
    r"^[0-9]+\t(?:[^\t\n]*\t){8}(?:[^\t\n]*)\t*$|^# ?(?:sent_id|global\.columns) ?=", re.MULTILINE
)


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


def parse(chunk: Chunk, file: str, wanted: Collection[int] = ALL_COLUMNS) -> Sentences:
    """Columns that are not wanted are left as `_`, which is quicker."""
    parsed = Parse(chunk, file)
    return parsed.sentences(parsed.comments(), wanted)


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
            parsed = Parse(Chunk(nfc("\n".join(lines) + "\n"), 0), self.file)
            parsed.lines = np.array(origins)[parsed.lines]
            parsed.problems = [p._replace(line=origins[p.line]) for p in parsed.problems]
            yield parsed.sentences(parsed.comments())


def render(sentences: Sentences) -> str:
    return "".join(render_each(sentences))


def render_each(sentences: Sentences) -> list[str]:
    rows = list(map("\t".join, zip(*_merged(sentences.columns), strict=True)))
    for word, text in sentences.before.items():
        rows[word] = f"{text}\n{rows[word]}"
    for word, text in sentences.after.items():
        rows[word] = f"{rows[word]}\n{text}"
    offsets = sentences.offsets.tolist()
    return [
        comment + "\n".join(rows[start:stop]) + "\n\n"
        for comment, start, stop in zip(sentences.comments, offsets, offsets[1:], strict=False)
    ]


def _merged(columns: list[list[str]]) -> Iterator[Iterable[str]]:
    """The columns, with each run of empty ones as a single one, which is quicker to join."""
    empty = ["_"] * len(columns[ID])
    for is_empty, group in groupby(columns, empty.__eq__):
        run = list(group)
        yield from [repeat("\t".join("_" * len(run)), len(empty))] if is_empty else run
