"""eBible's layout: a verse on each line, named by the same line of `vref.txt`."""

import re
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from lrtag.data.sentences import Sentences
from lrtag.errors import DataError, quoted
from lrtag.formats import references, text
from lrtag.formats.references import Reference
from lrtag.formats.registry import Reading, Start
from lrtag.formats.streams import Chunk, Source

REFERENCES = "vref"
_RANGE = "<range>"  # this verse's text is on the line above
_RANGE_LINE = re.compile(rf"^[ \t]*{_RANGE}[ \t]*$", re.MULTILINE)
_NOT_PLAIN = re.compile(r"\s*[\\#]|.*\t.*\t")
_LARGEST = 32_000_000  # bytes; no Bible is larger


def _lines(source: Source) -> list[str]:
    return "".join(chunk.text for chunk in source.chunks()).split("\n")[:-1]


def _references_for(lines: list[str], source: Source) -> list[Reference]:
    """From the file that was named, or else from one beside the text that has as many lines."""
    named, last = source.choice(REFERENCES), len("\n".join(lines).rstrip().split("\n"))
    for path in [Path(named)] if named else _lists_beside(source):
        listed = "\n".join(_lines(Source(path))).rstrip().split("\n")
        # An editor may drop or add empty lines at the end, but none elsewhere.
        if last <= len(listed) <= len(lines) or (last <= len(listed) and named):
            return [_reference(line, str(path), number) for number, line in enumerate(listed, 1)]
        if REFERENCES in source.choices:
            message = f"it has {last:,} lines, but {named} names only {len(listed):,} verses."
            raise DataError(f"{message} Give the list that belongs to this text.", source.name)
    return []


def _reference(line: str, file: str, number: int) -> Reference:
    if len(found := references.parse(line.strip())) != 1:
        raise DataError(f"{quoted(line)} is not a reference such as MRK 7:1.", file, number)
    return found[0]


def _lists_beside(source: Source) -> list[Path]:
    path = Path(source.path).absolute()
    if source.path == "-" or path.name.startswith("vref"):
        return []
    lists = [*path.parent.glob("vref*.txt"), *path.parent.parent.glob("metadata/vref.txt")]
    return sorted(lists, key=lambda each: (each.name != "vref.txt", each))


def is_verse_per_line(start: Start) -> bool:
    source = start.source
    if start.is_folder or "\0" in start.text or _NOT_PLAIN.match(start.text):
        return False
    if _RANGE_LINE.search(start.text) or REFERENCES in source.choices:
        return True
    path = Path(source.path)
    if start.root or start.suffix != ".txt" or not path.is_file() or path.stat().st_size > _LARGEST:
        return False
    if source.choice(REFERENCES) or _lists_beside(source):
        try:
            if _references_for(_lines(Source(path, source.encoding)), source):
                return True
        except DataError:  # the reader that takes the file will say what is wrong with it
            return False
    is_packed = path.suffix.lower() != ".txt"
    if is_packed and path.stat().st_size > _LARGEST / 10:
        return False
    data = Source(path).read() if is_packed else path.read_bytes()
    return _RANGE.encode() in data and bool(
        _RANGE_LINE.search(data.decode(errors="replace").replace("\r", ""))
    )


def read(source: Source, reading: Reading) -> Iterator[Sentences]:
    """As plain text, but each sentence also records the lines and the verses that it covers."""
    lines = _lines(source)
    listed, last_of, first = _references_for(lines, source), dict[int, int](), 0
    for number, line in enumerate(lines, 1):
        if line.strip() == _RANGE:
            lines[number - 1], last_of[first] = "", number
        else:
            first = number
    chunks = [
        Chunk("\n".join(lines[n : n + 2000]) + "\n", n + 1) for n in range(0, len(lines), 2000)
    ]
    reader = reading.reader
    for sentences in map(
        reader.parse, reader.pieces(chunks, source.name, text.is_said_to_run(source))
    ):
        comments = []
        for comment, first in zip(sentences.comments, sentences.text_lines(), strict=True):
            last = last_of.get(first, first)
            comment += f"# {references.LAST_LINE_KEY} = {last}\n"
            comments.append(comment + references.comment(listed[first - 1 : last]))
        yield replace(sentences, comments=comments)
