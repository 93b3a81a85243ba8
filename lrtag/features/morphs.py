"""Morphs as written in MISC: `MSeg=Làch-a`. A word's own hyphen is a morph: `a---b`."""

import re

from lrtag.data.arrays import remembered

MORPH_KEY = "MSeg"
_MORPH = re.compile(r"(-|[^-]+)(?:-|$)")


def join_morphs(morphs: list[str]) -> str:
    return "-".join(morphs)


@remembered
def placed_morphs(segmented: str) -> tuple[str, ...]:
    """The morphs with hyphens that show their place, or none if the word is not split."""
    morphs = _MORPH.findall(segmented)
    if len(morphs) < 2:
        return ()
    return f"{morphs[0]}-", *(f"-{morph}-" for morph in morphs[1:-1]), f"-{morphs[-1]}"
