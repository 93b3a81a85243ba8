"""Books of scripture as sentences, each with its verse in the Original versification."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from lrtag.data.sentences import Sentences
from lrtag.errors import DataError
from lrtag.formats import references, versification
from lrtag.formats.known.bible import books_in
from lrtag.formats.known.bible.verse_text import Verse, books_of
from lrtag.formats.native.rough import for_running_text
from lrtag.formats.references import Reference
from lrtag.formats.registry import Reading
from lrtag.formats.streams import Chunk, Source

_OF_PLAIN_TEXT = re.compile(r"^# (?:sent_id|line|line_count|newpar)\b.*\n", re.MULTILINE)
_VERSES_AT_ONCE = 1000
_PARSED = WeakKeyDictionary[Source, list[list[Verse]]]()  # a job may read a Bible several times


def _books(source: Source) -> list[list[Verse]]:
    """In the order of the canon."""
    is_folder = source.path != "-" and Path(source.path).is_dir()
    found: dict[tuple[str, int], str] = {}  # by chapter, its file: some projects have one for each
    books: dict[str, list[Verse]] = {}
    for file in books_in(source) if is_folder else [source]:
        for verses in books_of(file):
            chapters = dict.fromkeys([(verse.book, verse.chapter) for verse in verses], file.name)
            if twice := sorted(chapters.keys() & found.keys()):
                message = "{} {} is in {} too. Keep one copy.".format(*twice[0], found[twice[0]])
                raise DataError(message, file.name)
            found |= chapters
            books.setdefault(verses[0].book, []).extend(verses)
        if is_folder:
            source.count_as_read(file)
    ordered = sorted(books, key=versification.place_of)
    return [sorted(books[book], key=lambda verse: verse.chapter) for book in ordered]


def read_books(source: Source, reading: Reading) -> Iterator[Sentences]:
    books = _PARSED[source] = _PARSED.get(source) or _books(source)
    numbered = [
        [Reference(v.book, v.chapter, number) for v in verses for number in v.numbers]
        for verses in books
    ]
    units: list[tuple[Verse, list[Reference]]] = []
    for verses, scheme in zip(books, versification.schemes_for(numbered, source), strict=True):
        for verse in filter(lambda verse: verse.text, verses):
            own = (Reference(verse.book, verse.chapter, number) for number in verse.numbers)
            units.append((verse, [each for one in own for each in scheme.original(one)]))
    # An empty line after each verse keeps sentences from running on into the next.
    chunks = (
        Chunk("".join(f"{v.text}\n\n" for v, _ in units[n : n + _VERSES_AT_ONCE]), 2 * n + 1)
        for n in range(0, len(units), _VERSES_AT_ONCE)
    )
    reader, copies = for_running_text(reading.reader), Counter[str]()
    reader = reader._replace(on_running_text=lambda file: None)
    lines = np.array([verse.line for verse, _ in units])
    for sentences in map(reader.parse, reader.pieces(chunks, source.name, True)):
        comments = []
        for comment, line in zip(sentences.comments, sentences.text_lines(), strict=True):
            verse, covered = units[line // 2]
            name = f"{verse.book}.{verse.chapter}.{verse.numbers[0]}"
            copies[name] += 1
            comment = references.comment(covered) + _OF_PLAIN_TEXT.sub("", comment)
            comments.append(
                f"# sent_id = {name}{f'-s{copies[name]}' * (copies[name] > 1)}\n{comment}"
            )
        yield replace(
            sentences, comments=comments, lines=lines[sentences.lines // 2], from_text=False
        )
