"""One set of links from two directions, as fast_align's atools makes it."""

from dataclasses import replace

import numpy as np

from lrtag.data.arrays import Bools, Ints, lookup
from lrtag.data.choices import Symmetrization
from lrtag.data.links import POSITION_BITS, Links
from lrtag.runtime.compiled import kernel

_FINAL = {"grow-diag": 0, "grow-diag-final": 1, "grow-diag-final-and": 2}


def symmetrize(forward: Links, reverse: Links, method: Symmetrization) -> Links:
    """A link's score is the mean of its two scores, and zero where a direction lacks it."""
    both = Links.join([replace(forward, pair_count=0), reverse])
    union = Links.of(both.pair_count, both.pairs, both.sources, both.targets)
    keys = union.keys()
    places = [lookup(links.keys(), keys) for links in (forward, reverse)]
    scores = np.append(forward.scores, 0)[places[0]] + np.append(reverse.scores, 0)[places[1]]
    union = replace(union, scores=(scores / 2).astype(np.float32))
    return union.where(choose(union, places[0] >= 0, places[1] >= 0, method))


def choose(links: Links, forward: Bools, reverse: Bools, method: Symmetrization) -> Bools:
    """Which of the links to keep, given which of them each direction has."""
    if method in _FINAL:
        return _grow(links.offsets(), links.keys(), forward, reverse, _FINAL[method])
    plain = {"forward": forward, "reverse": reverse, "union": forward | reverse}
    return plain.get(method, forward & reverse)


@kernel
def _grow(offsets: Ints, all_keys: Ints, forward: Bools, reverse: Bools, final: int) -> Bools:
    """`final` is how many of a link's words must be unlinked in the last step, or 0 for none."""
    result = forward & reverse
    mask = (1 << POSITION_BITS) - 1
    linked = np.full((2, mask + 1), -1)  # per side and position, the latest pair with a link there
    for pair in range(len(offsets) - 1):
        first, stop = offsets[pair], offsets[pair + 1]
        keys, kept = all_keys[first:stop], result[first:stop]
        ours, theirs = forward[first:stop], reverse[first:stop]
        for key in keys[kept]:
            linked[0, key >> POSITION_BITS & mask] = linked[1, key & mask] = pair
        step = 0  # 0 grows, until a pass adds nothing; 1 and 2 are the last step's two passes
        while step < (3 if final else 1):
            grown = False
            for link in range(len(keys)):
                i, j = keys[link] >> POSITION_BITS & mask, keys[link] & mask
                free = int(linked[0, i] != pair) + int(linked[1, j] != pair)
                if step:
                    wanted = free >= final and (ours[link] if step == 1 else theirs[link])
                else:
                    wanted = (
                        free > 0 and (ours[link] or theirs[link]) and _touches(keys, kept, link)
                    )
                if wanted:
                    kept[link] = grown = True
                    linked[0, i] = linked[1, j] = pair
            step += step > 0 or not grown
    return result


@kernel
def _touches(keys: Ints, kept: Bools, link: int) -> bool:
    for row in (-1, 0, 1):
        centre = keys[link] + (row << POSITION_BITS)
        other = np.searchsorted(keys, centre - 1)
        while other < len(keys) and keys[other] <= centre + 1:
            if kept[other]:
                return True
            other += 1
    return False
