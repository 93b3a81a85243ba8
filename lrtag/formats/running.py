"""The one decision of whether plain text is running text or tokenised already."""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

AreWords = Callable[[list[str]], Sequence[bool]]  # in spite of the punctuation in them

_MARKS = ",;!?،؛؟۔।॥።፣։។။"
_WIDE = "、，。！？"  # no space follows these
_CLOSERS = '["”’»)\\]\u200b-\u200f]*'
_FINAL_MARK = re.compile(rf"[.{_MARKS}]{_CLOSERS}(?!\S)|[{_WIDE}]")
_NEXT = re.compile(r"[^\S\n]*(.?)")
_JOINED_WORD = re.compile(r"[^\W\d_][\u00a0_][^\W\d_]")
_LONGEST_WORD = 40
_LONGEST_ABBREVIATION = 3
ENOUGH = 20  # marks that settle the question


class Signs(NamedTuple):
    """Counts of punctuation marks."""

    attached: int  # to the word before them
    detached: float
    first: int  # the place of the first attached one

    @property
    def show_running_text(self) -> bool:
        # Tokenising tokens does little harm, so a file that has much of both is running text.
        return self.attached > self.detached / (1 if self.attached < ENOUGH else 3)


def signs(text: str, are_words: AreWords | None = None) -> Signs:
    """What the first few thousand marks of a text show."""
    attached, detached = list[tuple[int, str]](), 0.0
    for _, mark in zip(range(3000), _FINAL_MARK.finditer(text), strict=False):
        start = mark.start()
        if start == 0 or text[start - 1].isspace():
            # French and Hindi put a space before some marks in running text too.
            detached += 1 if mark[0][0] in ".," + _WIDE else 0.5
            continue
        word = text[max(start - _LONGEST_WORD, 0) : start].split()[-1]
        if not _may_be_token(word, mark[0], _NEXT.match(text, mark.end())[1]):  # type: ignore[index]
            attached.append((start, word + mark[0]))
    if are_words and attached:
        known = are_words([token for _, token in attached])
        attached = [found for found, is_word in zip(attached, known, strict=True) if not is_word]
    return Signs(len(attached), detached, attached[0][0] if attached else 0)


def _may_be_token(word: str, mark: str, following: str) -> bool:
    """Such as `...`, `&amp;`, `3.`, `Dr.` before a name and `etc.` before a small letter."""
    if word[-1] in ".@&-" + _MARKS or word[0] == "&" or not any(map(str.isalpha, word)):
        return True
    if mark != "." or not following:
        return False
    is_short = len(word) <= _LONGEST_ABBREVIATION and (word[0].isupper() or following.islower())
    return is_short or "." in word or not (following.isalpha() or following in '"“«„')


def marks_inner_spaces(text: str) -> bool:
    """Whether words hold no-break spaces or underscores, as tokenised text shows their spaces."""
    sample = text[:100_000]
    return 100 * len(_JOINED_WORD.findall(sample)) > len(sample.split())
