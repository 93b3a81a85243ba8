"""Features as hashes, for the log-linear models that choose lemmas and glosses."""

from collections.abc import Sequence

import numpy as np

from lrtag.data.arrays import Array, Ints, lookup

_SHARED = -2  # stands for several keys with the same first bits
_MIXER = np.uint64(0xBF58476D1CE4E5B9)


def joined(*parts: Array) -> Array:
    """One hash of several numbers."""
    key = parts[0].astype(np.uint64) + np.uint64(1)
    for part in parts[1:]:
        key *= _MIXER
        key += part.view(np.uint64) if part.itemsize == 8 else part.astype(np.uint64)
    return key


def slots(features: Sequence[Array], size: int) -> list[Ints]:
    """Each feature's place in a table of weights, whose size is a power of two."""
    shift, places = np.uint64(65 - size.bit_length()), list[Ints]()
    for number, keys in enumerate(features):
        mixed = keys + np.uint64((number + 1) * 0x9E3779B97F4A7C15 % 2**64)
        mixed ^= mixed >> np.uint64(31)
        mixed *= _MIXER
        places.append((mixed >> shift).view(np.int64))
    return places


class HashIndex:
    """Finds hashes in a sorted table by their first bits, several times faster than a search."""

    def __init__(self, keys: Array) -> None:
        self._keys, bits = keys, min(24, len(keys).bit_length() + 4)
        self._shift = np.uint64(64 - bits)
        buckets = (keys >> self._shift).view(np.int64)
        self._rows = np.full(1 << bits, -1, np.int32)
        self._rows[buckets] = np.arange(len(keys))
        self._rows[buckets[1:][np.diff(buckets) == 0]] = _SHARED

    def rows(self, hashes: Array) -> Ints:
        """Each hash's position in the table, or -1."""
        rows = self._rows.take((hashes >> self._shift).view(np.int64))
        single, shared = np.flatnonzero(rows >= 0), np.flatnonzero(rows == _SHARED)
        rows[single[self._keys.take(rows[single]) != hashes[single]]] = -1
        rows[shared] = lookup(self._keys, hashes[shared])
        return rows
