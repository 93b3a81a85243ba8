"""Telling prose that was wrapped to a width from text whose line breaks mean something."""

import re
import unicodedata
from itertools import pairwise

import numpy as np
import regex

from lrtag.data.arrays import Bools

_PARAGRAPH = re.compile(r"^(?:[^\S\n]*\S.*\n){2,}", re.MULTILINE)
_CLOSED = regex.compile(r"(?r)[\p{Sentence_Terminal}…།][\p{Pe}\p{Pf}\p{Quotation_Mark}\p{Cf}\s]*$")
_NARROWEST, _WIDEST = 30, 130  # columns
_NEARLY_FULL = 0.8
_LONGEST_WORD = 20


def wrapped_lines(text: str, column: int = 0) -> Bools:
    """Per line break, whether the line runs on. `column` characters of the first line are gone."""
    wrapped = np.zeros(text.count("\n") + 1, bool)
    line = done = 0
    for found in _PARAGRAPH.finditer(text + "\n"):
        line += text.count("\n", done, found.start())
        done, lines = found.start(), found[0][:-1].split("\n")
        widths = np.array(list(map(len, lines)))
        widths[0] += column * (done == 0)
        scale = 1 + (unicodedata.east_asian_width(lines[0][len(lines[0]) // 2]) == "W")
        if _NARROWEST <= scale * widths.max() <= _WIDEST:
            wrapped[line : line + len(lines) - 1] = _runs_on(lines, widths)
    return wrapped[:-1]


def _runs_on(lines: list[str], widths: np.ndarray) -> Bools:
    """A line runs on if it is about as full as its paragraph's lines get."""
    coming = [min(len(after.split(None, 1)[0]), _LONGEST_WORD) for _, after in pairwise(lines)]
    full = widths[:-1] + 1 + coming > _NEARLY_FULL * widths.max()
    closed = np.array([bool(_CLOSED.match(line)) for line in lines])
    broken = full & ~closed[:-1]
    # Sentences or verses on a line each vary in length, or end in their own marks.
    is_wrapped = closed.any() and broken.sum() >= max(0.75 * (~closed[:-1]).sum(), len(full) / 3)
    return full & is_wrapped
