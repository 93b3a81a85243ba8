"""The verses of a book, from USX or from the same tree as usfmtc makes it of USFM."""

import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from usfmtc import USX
from usfmtc.usfmparser import Grammar

from lrtag.errors import DataError, quoted
from lrtag.formats.native.markup import COMMENT, Xml
from lrtag.formats.registry import Start
from lrtag.formats.streams import Source

_HEADINGS = ("header", "introduction", "sectionpara", "title")
# Besides those: remarks, acrostic letters, psalm titles, and what stands inline without being read.
_NOT_VERSE = {
    *(style for kind in _HEADINGS for style in Grammar.category_markers[kind].split()),
    *("rem", "sts", "lit", "qa", "qd", "d", "usfm", "s5"),
    *("rq", "fm", "pro", "va", "vp", "ca", "cp", "cat", "xt"),
}
_LEFT_OUT = (COMMENT, "note", "figure", "sidebar", "book")
_APART = ("para", "cell", "row", "optbreak")
_NUMBERS = re.compile(r"(\d{1,3})[^\W\d]?(?:[-–](\d{1,3})[^\W\d]?)?")
_MARKS = re.compile("[\u200e\u200f]")


@dataclass
class Verse:
    book: str
    chapter: int
    numbers: list[int]  # several for a bridge
    line: int
    pieces: list[str] = field(default_factory=list)

    @property
    def text(self) -> str:
        return " ".join("".join(self.pieces).split())


class _Walk:
    def __init__(self, file: str, first_line: int) -> None:
        self.verses: list[Verse] = []
        self._file, self._first_line = file, first_line
        self._book, self._chapter = "", 0
        self._open: Verse | None = None
        self._is_muted = False  # in a heading; a verse may start in one that lacks its paragraph

    def visit(self, node: Any) -> None:
        """`node` is an element of either kind of tree."""
        tag, was_muted = node.tag, self._is_muted
        if tag == "book":
            self._book = node.get("code").upper()
        if tag in _LEFT_OUT:
            return
        if tag in ("chapter", "verse"):
            self._number(node)
            return
        self._is_muted = node.get("style") in _NOT_VERSE or (was_muted and tag != "para")
        self._add(" " * (tag in _APART) + (node.text or ""))
        for child in getattr(node, "children", node):
            self.visit(child)
            self._add(child.tail or "")
        if tag == "para" or node.get("style") in _NOT_VERSE:
            self._is_muted = was_muted and tag != "para"
        self._add(" " * (tag in _APART))

    def _add(self, text: str) -> None:
        if self._open and not self._is_muted:
            self._open.pieces.append(text)

    def _number(self, node: Any) -> None:
        self._open, self._is_muted = None, False
        if node.get("eid"):
            return
        place = getattr(node, "pos", None)
        line = self._first_line + getattr(place, "l", getattr(node, "line", 1) - 1)
        written, numbers = _MARKS.sub("", node.get("number") or ""), list[int]()
        for part in written.strip(" .,").split(","):
            if not (found := _NUMBERS.fullmatch(part)):
                message = f"{quoted(written)} is not the number of a {node.tag}. Correct it."
                raise DataError(message, self._file, line)
            numbers += range(int(found[1]), max(int(found[1]), int(found[2] or 0)) + 1)
        if node.tag == "chapter":
            self._chapter = numbers[0]
            return
        if not re.fullmatch(r"[A-Z0-9]{3}", self._book):
            raise DataError("the book is not named. Start it as in `\\id MRK`.", self._file, line)
        # A book of one chapter may do without its marker.
        self._open = Verse(self._book, self._chapter or 1, numbers, line)
        self.verses.append(self._open)


def _trees(source: Source) -> Iterator[tuple[Any, int]]:
    """Each book's root and first line. Books may have been joined into one file."""
    if Start(source).root:
        yield Xml(source).whole(), 1
        return
    line = 1
    for book in re.split(r"(?m)^(?=\\id\s)", "".join(chunk.text for chunk in source.chunks())):
        try:
            root = (
                USX.fromUsfm(io.StringIO(book.replace("\u00a0", " "))).getroot()
                if book.strip()
                else None
            )
        except Exception as error:  # the parser has no error class of its own
            message = "the book that starts here cannot be parsed. Check its markers in Paratext."
            raise DataError(message, source.name, line) from error
        yield from [] if root is None else [(root, line)]
        line += book.count("\n")


def books_of(source: Source) -> Iterator[list[Verse]]:
    for root, line in _trees(source):
        walk = _Walk(source.name, line)
        walk.visit(root)
        yield from [walk.verses] if walk.verses else []
