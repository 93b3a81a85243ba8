"""Verse references, as the comment `# verse = MRK 7:1-3; MRK 8:1` has them."""

import re
from collections.abc import Iterable
from typing import NamedTuple

LAST_LINE_KEY = "last_line"  # beside `# line`, for a text whose lines may cover those below them
COMMENT = re.compile(r"^# verse = ([A-Z0-9]{3} [0-9]+:[0-9].*)", re.MULTILINE)
LAST_LINE = re.compile(rf"^# {LAST_LINE_KEY} = ([0-9]{{1,9}})$", re.MULTILINE)

_RUN = re.compile(r"([A-Z0-9]{3}) ([0-9]{1,3}):([0-9]{1,3})(?:-([0-9]{1,3}))?")


class Reference(NamedTuple):
    book: str
    chapter: int
    verse: int

    def __str__(self) -> str:
        return f"{self.book} {self.chapter}:{self.verse}"


def parse(text: str) -> list[Reference]:
    """Every verse that the text names; none if it is not well formed."""
    runs = [_RUN.fullmatch(part.strip()) for part in text.split(";")]
    return [
        Reference(run[1], int(run[2]), verse)
        for run in (runs if all(runs) else ())
        if run
        for verse in range(int(run[3]), int(run[4] or run[3]) + 1)
    ]


def comment(verses: Iterable[Reference]) -> str:
    """The line for a sentence of these verses, or "" for none."""
    runs: list[list[Reference]] = []
    for verse in sorted(set(verses)):
        if runs and runs[-1][-1] == verse._replace(verse=verse.verse - 1):
            runs[-1].append(verse)
        else:
            runs.append([verse])
    texts = (f"{run[0]}-{run[-1].verse}" if len(run) > 1 else str(run[0]) for run in runs)
    return f"# verse = {'; '.join(texts)}\n" * bool(runs)
