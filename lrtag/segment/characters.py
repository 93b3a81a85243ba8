"""What Unicode says of each character, as bit flags that whole texts can be looked up in."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import regex

from lrtag.data.arrays import Array
from lrtag.features.spelling import code_points

# A character is of exactly one of these sorts, or else it is a punctuation mark or a symbol.
SPACE, INVISIBLE, EXTEND, DIGIT, IDEOGRAPH, HIRAGANA, KATAKANA, SYLLABIC, LETTER = (
    1 << bit for bit in range(9)
)
UPPER, LOWER, UNSPACED, JOINER, PICTOGRAPH, FLAG_HALF, HYPHEN, APOSTROPHE, TSHEG = (
    1 << bit for bit in range(9, 18)
)
MID_LETTER, MID_NUMBER, TERMINAL, OPENER, CLOSER, QUOTE, CONTINUER, RAISED, LINE_END = (
    1 << bit for bit in range(18, 27)
)
LETTERS = IDEOGRAPH | HIRAGANA | KATAKANA | SYLLABIC | LETTER
WORDLIKE = LETTERS | DIGIT
_KNOWN = 1 << 27

# The first that matches. WB and SB are the word and sentence properties of Unicode's annex 29.
_SORTS = {
    SPACE: r"[\s\x00-\x1f\u200b]",
    INVISIBLE: r"[\p{Cf}&&\p{Default_Ignorable_Code_Point}--[\u180e\U000e0020-\U000e007f]]",
    EXTEND: r"[\p{WB=Extend}\p{WB=Format}\p{M}]",
    IDEOGRAPH: r"[\p{Ideographic}\p{Script=Han}\p{Script=Yi}]",
    DIGIT: r"[\p{N}\p{WB=Numeric}--\p{P}]",
    HIRAGANA: r"\p{Script=Hiragana}",
    KATAKANA: r"\p{WB=Katakana}",
    SYLLABIC: r"[\p{L}&&[\p{Line_Break=SA}\p{Script=Javanese}\p{Script=Balinese}]]",
    LETTER: r"[\p{L}\p{WB=ALetter}\p{Pc}\p{Co}]",
}
_PROPERTIES = {
    UPPER: r"[\p{Lu}\p{Lt}]",
    LOWER: r"\p{SB=Lower}",
    UNSPACED: r"[\p{Script=Tibetan}&&\p{L}]",
    JOINER: r"\p{Join_Control}",
    PICTOGRAPH: r"\p{Extended_Pictographic}",
    FLAG_HALF: r"\p{WB=Regional_Indicator}",
    HYPHEN: r"[-‐‑֊᐀]",
    APOSTROPHE: r"['’‘´`]",
    TSHEG: r"[་༌]",
    MID_LETTER: r"[\p{WB=MidLetter}\p{WB=MidNumLet}&--[：．]]",
    MID_NUMBER: r"[\p{WB=MidNum}\p{WB=MidNumLet}٫٬:/--[;，；]]",
    TERMINAL: r"[\p{Sentence_Terminal}…།༎។៕๚๛]",
    OPENER: r"[\p{Ps}\p{Pi}¿¡]",
    CLOSER: r"[\p{Pe}\p{Pf}]",
    QUOTE: r"\p{Quotation_Mark}",
    CONTINUER: r"[\p{SB=SContinue};؛--\p{Pd}]",
    RAISED: r"[⁰¹²³⁴-⁹†‡]",
    LINE_END: r"\n",
}

_flags = np.zeros(0x110000, np.uint32)
_folded = np.zeros(0x110000, np.uint32)


@cache
def _pattern(characters: str) -> regex.Pattern:
    return regex.compile(characters, regex.V1)


def _describe(code: int) -> None:
    character = chr(code)
    flags = next((sort for sort, test in _SORTS.items() if _pattern(test).match(character)), 0)
    flags |= sum(flag for flag, test in _PROPERTIES.items() if _pattern(test).match(character))
    if flags & (IDEOGRAPH | HIRAGANA | KATAKANA | SYLLABIC):
        flags |= UNSPACED
    plain = "0" if character.isdecimal() else "'" if flags & APOSTROPHE else character.lower()[0]
    _folded[code] = ord(plain)
    _flags[code] = flags | _KNOWN


def flags_of(codes: Array) -> Array:
    """The flags of each code point."""
    flags = _flags.take(codes)
    if flags.all():
        return flags
    for code in np.unique(codes[flags == 0]).tolist():
        _describe(code)
    return _flags.take(codes)


def folded(codes: Array) -> Array:
    """Code points that `flags_of` has seen, in lower case, with one digit and one apostrophe."""
    return _folded.take(codes)


def plain(strings: Sequence[str]) -> list[str]:
    """In lower case and with one apostrophe, but each as long as it was."""
    codes = code_points("\n".join([*strings, ""]))
    codes = np.where(has(flags_of(codes), DIGIT), codes, folded(codes))
    return codes.tobytes().decode("utf-32-le").split("\n")[:-1]


def has(flags: Array, wanted: int) -> Array:
    """Per item, whether it has any of the wanted flags."""
    return (flags & np.uint32(wanted)) != 0
