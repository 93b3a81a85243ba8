"""Where the sentences of running text end."""

import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex

from lrtag.data.arrays import Bools
from lrtag.data.corpus import Corpus

# The Greek question mark is a semicolon once in NFC, so it cannot be told from one.
_TERMINAL = regex.compile(r"[\p{Sentence_Terminal}…།]+")
_CLOSER = regex.compile(r"[\p{Pe}\p{Pf}]")
_QUOTE = regex.compile(r"\p{Quotation_Mark}")
_PARAGRAPH = re.compile(r"(?:[^\S\n]*\S.*\n)+")
_NARROWEST, _WIDEST = 40, 130  # characters in a wrapped line
_NEARLY_FULL = 0.8


class Gaps(NamedTuple):
    """What follows each token."""

    none: Bools
    hard_break: Bools  # a line break that ends the sentence


def sentence_ends(tokens: Corpus, gaps: Gaps) -> Bools:
    """Per token, whether its sentence ends with it."""

    def having(test: regex.Pattern) -> Bools:
        return np.array([bool(test.fullmatch(t)) for t in tokens.types])[tokens.ids]

    def following(values: Bools) -> Bools:
        return np.append(values[1:], False)

    terminal, attached = having(_TERMINAL), np.append(False, gaps.none[:-1])
    opens_word = gaps.none & ~attached  # as » does in German
    closer = (having(_CLOSER) & ~opens_word) | (having(_QUOTE) & attached)
    latest = np.maximum.accumulate(np.where(closer, 0, np.arange(tokens.size)))
    spaceless = np.array([not token.isascii() and token != "…" for token in tokens.types])
    ends = terminal[latest] & (~gaps.none | spaceless[tokens.ids[latest]])
    ends &= ~following(closer | terminal | having(regex.compile("[,;:]")))
    # Text that never uses capitals gives no sign by a small letter.
    if any(token[0].isupper() for token in tokens.types):
        ends &= ~following(np.array([token[0].islower() for token in tokens.types])[tokens.ids])
    ends |= gaps.hard_break
    ends[-1] = True
    return ends


def wrapped_lines(text: str) -> Bools:
    """Per line, whether it runs on: it is about as full as its paragraph's lines get."""
    wrapped = np.zeros(text.count("\n"), bool)
    line = done = 0
    for found in _PARAGRAPH.finditer(text):
        line += text.count("\n", done, found.start())
        done, lines = found.start(), found[0][:-1].split("\n")
        width = max(map(len, lines))
        if len(lines) > 1 and _NARROWEST <= width <= _WIDEST:
            full = np.array(
                [
                    len(this) + 1 + len(after.split(None, 1)[0]) > _NEARLY_FULL * width
                    for this, after in pairwise(lines)
                ]
            )
            # Sentences on a line each vary in length, or end in their own marks.
            closed = np.array([bool(_TERMINAL.search(this.rstrip()[-2:])) for this in lines])
            if closed.any() and (full | closed[:-1]).mean() >= 0.8:
                wrapped[line : line + len(full)] = full & ~closed[:-1]
    return wrapped
