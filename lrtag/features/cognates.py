"""Signatures by which words of two languages can be seen to be spelt alike, across scripts."""

import re
from collections.abc import Sequence

import numpy as np
from anyascii import anyascii

from lrtag.data.arrays import Array, Memo

# Letters that orthographies and romanisations use for much the same sounds.
_ALIKE = str.maketrans("kqzyjw", "ccsiiv", "\n")
_DOUBLED = re.compile(r"([a-z])\1")


def _romanised(code: int) -> str:
    return "\n" if code == ord("\n") else anyascii(chr(code)).lower().translate(_ALIKE) or "?"


def bigram_sets(words: Sequence[str]) -> Array:
    """Each word's pairs of adjacent letters, its edges included, hashed into 64 bits."""
    text = _DOUBLED.sub(r"\1", "\n".join(["", *words, ""]).translate(Memo(_romanised)))
    codes = np.frombuffer(text.encode(), np.uint8).astype(np.uint64)
    pairs = (codes[:-1] * 256 + codes[1:]) * np.uint64(0x9E3779B97F4A7C15)
    bits = np.uint64(1) << ((pairs ^ pairs >> 29) * np.uint64(0xBF58476D1CE4E5B9) >> 58)
    return np.bitwise_or.reduceat(bits, np.flatnonzero(codes[:-1] == ord("\n")))
