"""Words as sequences of character numbers."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from lrtag.data.arrays import Ints, Memo, offsets_of
from lrtag.features.spelling import bare_forms

_LONGEST = 40


def alphabet_of(words: Sequence[str]) -> str:
    """The characters that occur more than once; the others teach a network what unknown means."""
    characters, counts = np.unique(
        np.array(list(chain.from_iterable(words)), "U1"), return_counts=True
    )
    return "".join(characters[counts > 1].tolist())


def spell(words: Sequence[str], alphabet: str) -> tuple[Ints, Ints]:
    """Ids from 1, with 0 for unknown, and each word's offset. A long word loses its middle."""

    def number(character: str) -> int:
        stand_ins = character, character.lower()[:1], bare_forms([character])[0][:1] or character
        return next((alphabet.index(c) + 1 for c in stand_ins if c in alphabet), 0)

    half = _LONGEST // 2
    short = [word if len(word) <= _LONGEST else word[:half] + word[-half:] for word in words]
    return Memo(number).ints("".join(short)), offsets_of(np.array(list(map(len, short)), int))
