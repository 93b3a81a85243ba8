"""Finding stretches of a parallel text whose lines are not translations of each other."""

import numpy as np

from lrtag.arrays import Floats

# Log odds for "slipped" from one pair that fits no better than chance, and from one that does.
_POOR_FIT, _GOOD_FIT = 1.0, -1.8
_CONVINCING = 14.0
_FEWEST_PAIRS = 100  # from fewer, the aligner learns too little to tell


def slipped_stretches(fits: Floats, chance_fit: float) -> list[tuple[int, int]]:
    """The first and last pair of each stretch, counted from 1."""
    pairs = np.flatnonzero(~np.isnan(fits))
    if len(pairs) < _FEWEST_PAIRS:
        return []
    evidence = np.where(fits[pairs] <= chance_fit, _POOR_FIT, _GOOD_FIT)
    totals = np.append(0, np.cumsum(evidence)).tolist()
    # A stretch runs from a low of the running total to the next high, once each is convincing.
    stretches, low, high, inside = [], 0, 0, False
    for place, total in enumerate([*totals, -np.inf]):
        if inside and total < totals[high] - _CONVINCING:
            stretches.append((int(pairs[low]) + 1, int(pairs[high - 1]) + 1))
            low, inside = place, False
        elif inside:
            high = place if total > totals[high] else high
        elif total <= totals[low]:
            low = place
        elif total > totals[low] + _CONVINCING:
            high, inside = place, True
    return stretches
