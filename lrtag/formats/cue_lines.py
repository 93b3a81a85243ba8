"""Lines of `word<TAB>cue`."""

import re
from collections.abc import Iterator

import numpy as np

from lrtag.errors import DataError, quoted
from lrtag.formats.streams import Chunk, Source

_PAIR = re.compile(r"[^\t]+\t[^\t]+")


def read(source: Source) -> Iterator[tuple[list[str], list[str]]]:
    """The words and the cues of some lines at a time."""
    for chunk in source.chunks():
        text = chunk.text if _is_regular(chunk.text) else _without_blank_lines(chunk, source.name)
        cells = text.replace("\t", "\n").split("\n")
        yield cells[:-1:2], cells[1::2]


def _is_regular(text: str) -> bool:
    data = np.frombuffer(text.encode(), np.uint8)
    places = np.flatnonzero((data == ord("\t")) | (data == ord("\n")))
    alternate = data[places].tobytes() == b"\t\n" * (len(places) // 2)
    return alternate and bool((np.diff(places, prepend=-1) > 1).all())


def _without_blank_lines(chunk: Chunk, file: str) -> str:
    kept = []
    for number, line in enumerate(chunk.text.split("\n"), chunk.line):
        if _PAIR.fullmatch(line):
            kept.append(line + "\n")
        elif line.strip():
            message = f"{quoted(line)} is not a word, a tab and a cue, as `extract-cues` writes."
            raise DataError(message, file, number)
    return "".join(kept)
