"""How a translation numbers its verses, from the tables of Paratext that usfmtc carries."""

import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import Self

import usfmtc
from usfmtc.versification import Versification

from lrtag.errors import DataError
from lrtag.formats.references import Reference
from lrtag.formats.streams import Source

Chapter = tuple[str, int]

_TABLES = {"english": "eng.vrs", "original": "org.vrs"}


@dataclass(frozen=True)
class Scheme:
    last_verses: dict[Chapter, int]
    moved: dict[str, list[Reference]]  # by verse, where the Original versification has it

    @classmethod
    def read(cls, source: Source) -> Self:
        text = io.StringIO("".join(chunk.text for chunk in source.chunks()))
        try:
            table = Versification(text)
            moved = {
                verse: [
                    Reference(there.first.book, there.first.chapter, number)
                    for number in range(there.first.verse, there.last.verse + 1)
                ]
                for verse, there in table.toorg.items()
            }
        except Exception as error:  # the parser has no error class of its own
            message = "this is not a versification as Paratext writes them. Correct or remove it."
            raise DataError(message, source.name) from error
        last_verses = {
            (book, chapter): stop - start
            for book, totals in table.vnums.items()
            for chapter, (start, stop) in enumerate(pairwise(totals), 1)
        }
        return cls(last_verses, moved)

    def original(self, verse: Reference) -> list[Reference]:
        return self.moved.get(str(verse)) or [verse]

    def fit(self, verses: Iterable[Reference]) -> int:
        """The chapters that end where this scheme says, less those that it has no room for."""
        ends = [
            (last, self.last_verses.get(chapter, 0))
            for chapter, last in last_verses(verses).items()
        ]
        return sum((last == due) - 2 * (last > due) for last, due in ends)


def last_verses(verses: Iterable[Reference]) -> dict[Chapter, int]:
    return {verse[:2]: verse.verse for verse in sorted(verses)}


@cache
def standard(name: str) -> Scheme:
    return Scheme.read(Source(Path(usfmtc.__file__).with_name(_TABLES[name])))


@cache
def place_of(book: str) -> tuple[int, str]:
    """A key that sorts books as Paratext does."""
    books = [*dict.fromkeys(name for name, _ in standard("english").last_verses), book]
    return books.index(book), book


def schemes_for(books: Sequence[Sequence[Reference]], source: Source) -> list[Scheme]:
    """For each book, the user's choice or else the scheme that its chapters fit.

    Where a book fits both alike, the whole translation decides, and then Paratext's settings.
    """
    if choice := source.choice("versification"):
        names = [name for name in _TABLES if choice.lower() in (name, _TABLES[name][:3])]
        return [standard(names[0]) if names else Scheme.read(Source(choice))] * len(books)
    folder = Path(source.path) if Path(source.path).is_dir() else Path(source.path).parent
    settings, custom = folder / "Settings.xml", folder / "custom.vrs"
    schemes = [standard(name) for name in _TABLES]
    if settings.is_file() and re.search(r"<Versification>\s*1\s*<", Source(settings).glimpse()):
        schemes.reverse()
    if custom.is_file():
        moved = Scheme.read(Source(custom)).moved
        schemes = [Scheme(scheme.last_verses, scheme.moved | moved) for scheme in schemes]
    schemes.sort(key=lambda scheme: -sum(map(scheme.fit, books)))
    return [max(schemes, key=lambda scheme: scheme.fit(verses)) for verses in books]
