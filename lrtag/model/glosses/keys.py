"""Strings as numbers, so that features can be combined in arrays."""

import re
import unicodedata
import zlib

from lrtag.data.arrays import remembered

_WORD = re.compile(r"[^\W_]+")
_ACCENT = re.compile("[\u0300-\u036f]")


def key(text: str) -> int:
    """Never 0, which stands for nothing."""
    return zlib.crc32(text.encode(errors="replace")) + 1


def plain(text: str) -> str:
    """Without capitals and accents, which glosses and translations often differ in."""
    return _ACCENT.sub("", unicodedata.normalize("NFD", text.lower()))


@remembered
def literal_keys(gloss: str) -> tuple[int, int]:
    """For the first and the longest word in a gloss such as `get.tired`, the key of its first four
    letters. Grammatical labels, which are in capitals, have none."""
    words = [plain(word) for word in _WORD.findall(gloss) if not word.isupper()]
    return (key(words[0][:4]), key(max(words, key=len)[:4])) if words else (0, 0)
