"""A word as a stem with affixes, and how that is written in `MSeg=` and `MGloss=`."""

import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple, Self

from lrtag.data.fields import UNKNOWN_GLOSS

# The Leipzig rules' marks for an affix, a clitic and reduplication. Some projects use the last
# ones inside a morph, so the shorter lists are tried as well.
BOUNDARIES = ("-=~", "-=", "-")


class Morph(NamedTuple):
    form: str
    gloss: str
    joint: str = ""  # an affix's mark, on the side that faces the stem


Chain = tuple[Morph, ...]  # the affixes on one side, from the stem outwards


class Analysis(NamedTuple):
    prefixes: Chain
    stem: Morph
    suffixes: Chain

    @classmethod
    def of(
        cls, forms: Sequence[str], glosses: Sequence[str], joints: Sequence[str], stem: int
    ) -> Self:
        """From morphs in the order of writing, the marks between them, and the stem's number."""
        morphs = tuple(map(Morph, forms, glosses, [*joints[:stem], "", *joints[stem:]]))
        return cls(morphs[:stem][::-1], morphs[stem], morphs[stem + 1 :])

    @property
    def morphs(self) -> tuple[Morph, ...]:
        """In the order of writing."""
        return (*self.prefixes[::-1], self.stem, *self.suffixes)

    def written(self) -> tuple[str, str]:
        """The values of `MSeg=` and `MGloss=`."""
        forms, glosses, _ = self.stem
        for form, gloss, joint in self.prefixes:
            forms, glosses = form + joint + forms, gloss + joint + glosses
        for form, gloss, joint in self.suffixes:
            forms, glosses = forms + joint + form, glosses + joint + gloss
        return forms, glosses


class Entry(NamedTuple):
    """A word of the gold with one of its analyses."""

    word: str  # in lower case, without punctuation around it
    analysis: Analysis
    pieces: tuple[str, ...]  # the word's letters for each morph: `mak` and `ing` for make-ing


def split(text: str, marks: str) -> tuple[list[str], list[str]]:
    """The parts of a segmentation or a gloss, and the marks between them.

    A mark where a part is due is that part, as in `a---b` for a word with a hyphen of its own.
    """
    found = re.findall(f"([{marks}]|[^{marks}]+)([{marks}]|$)", text)
    parts, joints = [part for part, _ in found], [joint for _, joint in found]
    if not found or joints[-1] or "".join(map("".join, found)) != text:
        return [text], []
    return parts, joints[:-1]


def paired(segmented: str, glossed: str) -> tuple[list[str], list[str], list[str]]:
    """A word's morphs, their glosses and the marks between them. If there is not one gloss for
    each morph, the word counts as a single morph."""
    for marks in BOUNDARIES:
        (forms, joints), (glosses, _) = split(segmented, marks), split(glossed, marks)
        if len(forms) == len(glosses):
            return forms, glosses, joints
    return [segmented], [glossed], []


def fits(guessed: str, given: str) -> bool:
    """Whether two glosses of a word agree, apart from the gaps in either."""
    ours, theirs = (split(glossed, BOUNDARIES[0])[0] for glossed in (guessed, given))
    pairs = zip(ours, theirs, strict=False)
    return len(ours) == len(theirs) and all(a == b or UNKNOWN_GLOSS in (a, b) for a, b in pairs)


def is_mark(character: str) -> bool:
    return unicodedata.category(character)[0] in "PS"


def peeled(form: str, letters: str) -> tuple[str, str, str]:
    """The punctuation before a word, the word, and the punctuation after it.

    `letters` are marks that belong to words, as the apostrophe often does.
    """
    if form.isalpha() or all(map(is_mark, form)):
        return "", form, ""
    marks = "".join(c for c in set(form) if is_mark(c) and c not in letters)
    start, stop = len(form) - len(form.lstrip(marks)), len(form.rstrip(marks))
    return form[:start], form[start:stop], form[stop:]
