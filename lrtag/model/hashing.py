"""Features as hashes, for the log-linear models that choose lemmas and glosses."""

from collections.abc import Sequence

import numpy as np

from lrtag.data.arrays import Array, Ints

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
