"""Scripture: books in USFM or USX, a folder of them, and eBible's text with a line per verse."""

import re
from collections.abc import Iterator
from pathlib import Path

from lrtag.data.sentences import Sentences
from lrtag.formats import text
from lrtag.formats.known.bible import lines
from lrtag.formats.registry import Format, Reading, Start
from lrtag.formats.streams import Source, suffix_of

_BOOK_SUFFIXES = (".usfm", ".sfm", ".usx", ".ptx", ".txt", ".xml")
_USFM = re.compile(r"\s*\\id\s+[A-Z1-4a-z][A-Za-z\d]{2}\b")
_VERSE = re.compile(r"\\c\s+\d.*?\\v\s+\d", re.DOTALL)


def _is_book(start: Start) -> bool:
    if start.root or not start.text.lstrip().startswith("\\"):
        return start.root == "usx"
    is_named = start.suffix in (".usfm", ".sfm") and bool(_USFM.match(start.text))
    is_toolbox = re.search(r"^\\(tx|lx|_sh)\s", start.text, re.MULTILINE)
    return not is_toolbox and (is_named or bool(_VERSE.search(start.text)))


def books_in(folder: Source) -> Iterator[Source]:
    for path in sorted(Path(folder.path).iterdir()):
        book = Source(path, folder.encoding)
        is_shown = path.is_file() and not path.name.startswith(".")
        if is_shown and suffix_of(path) in _BOOK_SUFFIXES and _is_book(Start(book)):
            yield book


def _is_scripture(start: Start) -> bool:
    return any(books_in(start.source)) if start.is_folder else _is_book(start)


def _read(source: Source, reading: Reading) -> Iterator[Sentences]:
    from lrtag.formats.known.bible.books import read_books

    return read_books(source, reading)


FORMATS = [
    Format(
        "usfm",
        "scripture in USFM or USX",
        (".usfm", ".usx"),
        _is_scripture,
        choices={"versification": "english, original, or a .vrs file; by default the verses tell."},
        read=_read,
    ),
    Format(
        "ebible",
        "a text with a line per verse",
        signature=lines.is_verse_per_line,
        choices={
            lines.REFERENCES: "The file with each line's reference, if it is not beside the text.",
            text.CHOICE: "running or tokenised; without it, the punctuation decides",
        },
        read=lines.read,
    ),
]
