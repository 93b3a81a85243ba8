"""Pairing translations of scripture by verse reference, and joining the verses of a bridge.

`pair` changes its sources so that they read with `# line` numbers that match. All that follows
treats them as any other parallel text.
"""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

import numpy as np

from lrtag.data.sentences import Sentences
from lrtag.errors import DataError
from lrtag.formats import documents, references, registry, text
from lrtag.formats.references import Reference
from lrtag.formats.registry import Reading, Start
from lrtag.formats.streams import Source, held
from lrtag.runtime.progress import log

_LINE_COMMENTS = re.compile(r"^# (?:line|line_count) = .*\n", re.MULTILINE)
_LINE = re.compile(r"^# line = ([0-9]{1,9})$", re.MULTILINE)
_LINE_COUNT = re.compile(r"^# line_count = .*", re.MULTILINE)
_LONGEST_RANGE = 1000  # lines
_SCRIPTURE = ("usfm", "ebible")
_AS_SPACED = text.Reader(on_running_text=lambda file: None)


def _verses(comment: str) -> list[Reference]:
    found = references.COMMENT.search(comment)
    return references.parse(found[1]) if found else []


class _Groups:
    """Verses or lines that some text has in one piece. Each group is named by one member."""

    def __init__(self, pieces: Iterable[Sequence[Hashable]]) -> None:
        self._leaders: dict[Hashable, Hashable] = {}
        for piece in pieces:
            for member in piece[1:]:
                if (leader := self.of(member)) != self.of(piece[0]):
                    self._leaders[leader] = self.of(piece[0])

    def of(self, member: Hashable) -> Hashable:
        while member in self._leaders:
            member = self._leaders[member]
        return member


@dataclass
class _Side:
    """What a first reading shows. A text that is cut into sentences later keeps these comments."""

    source: Source
    original: Source  # can be read again
    comments: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        for sentences in documents.stream(self.original, _AS_SPACED):
            self.comments += sentences.comments
        self.verses = list(map(_verses, self.comments))

    def renumber(self, pair_of: Callable[[str, int], int | None], count: int | None) -> None:
        """From a sentence's comments and its line, its pair; None leaves it out."""

        def read(_: Source, reading: Reading) -> Iterator[Sentences]:
            return _renumbered(
                list(documents.stream(self.original, reading.reader, reading.field)), pair_of, count
            )

        self.source.format = replace(
            registry.format_of(self.original),
            name="verses",
            read=read,
            pieces=None,
            write_back=None,
        )


def _renumbered(
    batches: list[Sentences], pair_of: Callable[[str, int], int | None], count: int | None
) -> Iterator[Sentences]:
    """In the order of their pairs. Without a count of those, the text keeps its number of lines."""
    entries, seen = [], 0
    for number, sentences in enumerate(batches):
        for place, line in enumerate(sentences.text_lines()):
            seen = line or seen + 1
            if (pair := pair_of(sentences.comments[place], seen)) is not None:
                entries.append((pair, number, place))
    entries.sort()
    count = count or max(batches[-1].text_line_count(), seen)
    for number, run in groupby(entries, lambda entry: entry[1]):
        pairs, _, places = zip(*run, strict=True)
        part = batches[number].take(np.array(places))
        comments = [
            f"{_LINE_COMMENTS.sub('', c)}# line = {n}\n"
            for c, n in zip(part.comments, pairs, strict=True)
        ]
        comments[-1] += f"# line_count = {count}\n" * ((number, places[-1]) == entries[-1][1:])
        yield replace(part, comments=comments, from_text=False)


def _is_scripture(source: Source) -> bool:
    name = registry.format_of(source).name
    start = Start(source).text if name == "conllu" else ""
    return name in _SCRIPTURE or bool(
        references.COMMENT.search(start) or references.LAST_LINE.search(start)
    )


def pair(sources: Sequence[Source], target: Source) -> None:
    """Make texts pair by verse. Unless one of them is scripture, nothing changes."""
    files = [*sources, target]
    if not any(map(_is_scripture, files)) or registry.format_of(target).name == "verses":
        return
    sides = [_Side(file, held(file)) for file in files]
    unnamed = [side.source for side in sides if not all(side.verses)]
    if not (unnamed or _share_lines(sides)):
        _by_reference(sides[:-1], sides[-1])
    elif books := [f for f in files if registry.format_of(f).name == "usfm"]:
        raise DataError(
            f"it does not name its verses, so they cannot be paired with {books[0].name}. "
            f"For a line per verse, add {unnamed[0].option('vref', 'vref.txt')}; in CoNLL-U, give "
            "each sentence a comment such as `# verse = MRK 7:1`.",
            unnamed[0].name,
        )
    else:
        _by_line(sides)


def _share_lines(sides: Sequence[_Side]) -> bool:
    """Whether all texts have each verse on the same line, so that pairs can keep those numbers."""
    places = set()
    for side in sides:
        for comment, verses in zip(side.comments, side.verses, strict=True):
            if not (line := _LINE.search(comment)):
                return False
            places.add((line[1], verses[0]))
    counts = {tuple(_LINE_COUNT.findall(side.comments[-1])) for side in sides}
    return len(counts) == 1 and all(
        len({*part}) == len(places) for part in zip(*places, strict=True)
    )


def _by_line(sides: Sequence[_Side]) -> None:
    """The lines of a `<range>` in any text join the first of them in all."""
    joined, first_of = set[int](), dict[int, int]()
    for comment in (comment for side in sides for comment in side.comments):
        if (first := _LINE.search(comment)) and (last := references.LAST_LINE.search(comment)):
            joined.update(range(int(first[1]) + 1, int(last[1]) + 1)[:_LONGEST_RANGE])
    for line in sorted(joined):
        first_of[line] = first_of.get(line - 1, line - 1)
    for side in sides:
        side.renumber(lambda _, line: first_of.get(line, line), None)


def _by_reference(sources: Sequence[_Side], target: _Side) -> None:
    """There is a pair for each verse or bridge of the target."""
    groups = _Groups(verses for side in (*sources, target) for verses in side.verses)
    leaders = dict.fromkeys(groups.of(verses[0]) for verses in target.verses)
    pairs = {leader: number for number, leader in enumerate(leaders, 1)}
    target.renumber(lambda comment, _: pairs[groups.of(_verses(comment)[0])], len(pairs))
    for source in sources:
        _follow(source, target, groups, pairs)


def _follow(source: _Side, target: _Side, groups: _Groups, pairs: dict[Hashable, int]) -> None:
    """Give the source's sentences the target's pairs, and leave out those that have none."""
    chapters, names = _numbered_otherwise(source, target), (source.source.name, target.source.name)
    present = {groups.of(verses[0]) for verses in source.verses}
    present -= {groups.of(v) for verses in source.verses for v in verses if v[:2] in chapters}
    kept = {leader: pair for leader, pair in pairs.items() if leader in present}
    if not kept:
        books = [[*dict.fromkeys(v[0].book for v in side.verses)][:5] for side in (source, target)]
        raise DataError(
            f"{names[0]} ({', '.join(books[0])}) and {names[1]} ({', '.join(books[1])}) have no "
            "verse in common that both number alike. Give translations of the same books."
        )
    source.renumber(lambda comment, _: kept.get(groups.of(_verses(comment)[0])), len(pairs))
    counts = f"{len(kept):,}", f"{len(pairs):,}"
    log.info("%s has %s of the %s verses or bridges of %s.", names[0], *counts, names[1])
    if chapters:
        shown = ", ".join(f"{book} {chapter}" for book, chapter in sorted(chapters)[:10])
        message = "%s and %s number %d chapters differently, so these are left out: %s%s"
        log.warning(message, *names, len(chapters), shown, "…" if len(chapters) > 10 else ".")


def _numbered_otherwise(one: _Side, other: _Side) -> set[tuple[str, int]]:
    """The chapters whose verses may have shifted. A chapter that merely stops early is not one."""
    from lrtag.formats.versification import last_verses, standard

    ours, theirs = (
        last_verses(v for verses in side.verses for v in verses) for side in (one, other)
    )
    due, shared = standard("original").last_verses, ours.keys() & theirs.keys()
    uneven = {chapter for chapter in shared if ours[chapter] != theirs[chapter]}
    too_long = {
        chapter
        for chapter in ours.keys() | theirs.keys()
        if ours.get(chapter) != theirs.get(chapter)
        and max(ours.get(chapter, 0), theirs.get(chapter, 0)) > due.get(chapter, 0)
    }
    found = {
        (book, n) for book, n in uneven if {(book, n - 1), (book, n), (book, n + 1)} & too_long
    }
    # Where most of a book is uneven, as with the Greek numbering of psalms, the rest is chance.
    for book in {book for book, _ in found}:
        chapters = {chapter for chapter in shared if chapter[0] == book}
        found |= chapters if 2 * len(chapters & uneven) > max(len(chapters), 6) else set()
    return found
