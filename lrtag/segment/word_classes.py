"""The part of speech that a token usually has, as context for what comes before tagging."""

from collections import Counter

import numpy as np

from lrtag.data.arrays import Array, Ints
from lrtag.segment.linear import mix
from lrtag.segment.strings import Table
from lrtag.segment.units import Units

_MOST = 255
_FEWEST = 2, 3  # uses of a word, and of an ending


def _keys(units: Units) -> tuple[Array, Array]:
    """Of each unit, and of its ending with its shape."""
    last = [units.text.folded[np.maximum(units.stops - n, units.starts)] for n in (1, 2, 3)]
    return units.keys, mix(units.shapes, *last)


def learn(tokens: Units, tags: Ints) -> Table:
    """`tags` count from 0, and are negative where there is none."""
    words, endings = _keys(tokens)
    is_rare = Table.counting(words)[words] < 2 * _FEWEST[0]
    tagged = (tags >= 0) & (tags < _MOST)
    pairs = Counter[tuple[int, int]]()
    for keys, chosen, fewest in zip(
        (words, endings), (tagged, tagged & is_rare), _FEWEST, strict=True
    ):
        chosen = chosen & (Table.counting(keys[chosen])[keys] >= fewest)
        pairs.update(zip(keys[chosen].tolist(), (tags[chosen] + 1).tolist(), strict=True))
    ranked = np.array([pair for pair, _ in pairs.most_common()], np.uint64).reshape(-1, 2)
    return Table.of(ranked[:, 0], ranked[:, 1])


def of(units: Units, classes: Table) -> Ints:
    """By the word if the table has it, else by its ending, else 0."""
    by_word, by_ending = (classes[keys] for keys in _keys(units))
    return np.where(by_word, by_word, by_ending)
