"""From morphs in columns of their own to a word's `MSeg=`, `MGloss=` and part of speech."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from lrtag.data.arrays import remembered
from lrtag.data.fields import UNKNOWN_GLOSS
from lrtag.formats.native.passages import MORPH_GLOSSES, MORPHS, OWN_POS

_MARKS = "-=~"
_BOUNDARY = re.compile(f"[{_MARKS}]")


class Morph(NamedTuple):
    form: str  # an affix or a clitic may have its mark, as in `-ni` or `wa=`
    gloss: str = ""
    category: str = ""
    is_affix: bool = False  # if the file says so in some other way

    @property
    def is_stem(self) -> bool:
        return not (self.is_affix or any(map(_has_mark, (self.form, self.category))))


def _has_mark(text: str) -> bool:
    return bool(text.strip(_MARKS)) and text != text.strip(_MARKS)


def known(label: str) -> str:
    """The label, unless it only says that there is none."""
    label = " ".join(label.split())
    return "" if label in ("_", UNKNOWN_GLOSS) else label


def stem_category(morphs: Sequence[Morph]) -> str:
    """The category of the word's stems, if they agree."""
    categories = {known(morph.category) for morph in morphs if morph.is_stem}
    return categories.pop() if len(categories) == 1 else ""


def analysis(morphs: Sequence[Morph]) -> dict[str, str]:
    """The word's labels by key: its morphs, their glosses and its stem's category."""
    return dict(_analysis(tuple(morphs)))


@remembered
def _analysis(morphs: tuple[Morph, ...]) -> dict[str, str]:
    forms, glosses, boundary = "", "", ""
    # A hyphen may stand alone between two stems; a word that is only a hyphen is a morph.
    real = [morph for morph in morphs if morph.form.strip(_MARKS + " ")]
    for morph in morphs if real else ():
        form = "".join(morph.form.split())
        if not form.strip(_MARKS):
            boundary += form
            continue
        boundary += form[0]
        joint = next((mark for mark in "=~" if mark in boundary), "-") if forms else ""
        boundary, form = form[-1], form.strip(_MARKS)
        gloss = ".".join(known(morph.gloss.strip(_MARKS + " ")).split()) or UNKNOWN_GLOSS
        if not _BOUNDARY.search(form):  # `father-in-law` glosses one morph
            gloss = _BOUNDARY.sub(".", gloss)
        forms, glosses = forms + joint + form, glosses + joint + gloss
    glosses = glosses if glosses.strip(_MARKS + "*") else ""
    if len(morphs) == 1 and not real and known(morphs[0].gloss):
        forms, glosses = morphs[0].form.strip(), known(morphs[0].gloss)
    found = {
        MORPHS: forms,
        MORPH_GLOSSES: glosses,
        OWN_POS: stem_category(real or morphs),
    }
    return {key: value for key, value in found.items() if value}
