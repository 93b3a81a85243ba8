"""Finding stretches of a parallel text whose lines are not translations of each other.

A line should fit its partner better than it fits the lines above and below that partner.
"""

from dataclasses import replace

import numpy as np

from lrtag.alignment.kernels import Side
from lrtag.alignment.model import CUTS, Aligner, blocks
from lrtag.data.arrays import Floats, offsets_of
from lrtag.data.corpus import Corpus
from lrtag.data.links import Bitext
from lrtag.runtime.threads import ordered_map

_VIEW = slice(CUTS.index(4), CUTS.index(4) + 1)  # one stem length is enough, and quicker
_DISCOUNT = 2.0  # what the model may have learned from a slipped pair itself
_LENGTH_WEIGHT = 1.0
# Log odds for "slipped" from a line that prefers a neighbour, and from one that does not.
_POOR_FIT, _GOOD_FIT = 1.2, -1.0
_CONVINCING = 15.0


class SlipFinder:
    """Gathers evidence from consecutive stretches of a text."""

    def __init__(self, aligner: Aligner, threads: int) -> None:
        counts = np.maximum(aligner.counts - np.float32(_DISCOUNT), 0)
        self._aligner = replace(aligner, counts=counts, jumps=aligner.jumps[:0])
        self._threads = threads
        self._evidence: list[Floats] = []

    def read(self, bitext: Bitext) -> None:
        count, evidence = len(bitext), np.zeros(len(bitext))
        self._evidence.append(evidence)
        if count < 3:
            return
        source = _plain(self._aligner.source.side(bitext.source), 1, count - 1)
        target = self._aligner.target.side(bitext.target)
        ours, theirs = _log_letters(bitext.source), _log_letters(bitext.target)
        fits = []
        for first in (1, 0, 2):
            work = blocks(source, _plain(target, first, first + count - 2))
            found = ordered_map(lambda block: self._aligner.cells(block)[1], work, self._threads)
            imbalance = ours[1:-1] - theirs[first : first + count - 2] - ours.mean() + theirs.mean()
            fits.append(np.concatenate(list(found)) - _LENGTH_WEIGHT * np.abs(imbalance))
        margin = fits[0] - np.fmax(fits[1], fits[2])  # NaN where a side is empty
        evidence[1:-1] = _POOR_FIT * (margin < 0) + _GOOD_FIT * (margin > 0)

    def stretches(self) -> list[tuple[int, int]]:
        """The first and last pair of each slipped stretch, counted from 1."""
        totals = np.append(0, np.cumsum(np.concatenate(self._evidence))).tolist()
        # A stretch runs from a low of the running total to the next high, once each is convincing.
        stretches, low, high, inside = [], 0, 0, False
        for place, total in enumerate([*totals, -np.inf]):
            if inside and total < totals[high] - _CONVINCING:
                stretches.append((low + 1, high))
                low, inside = place, False
            elif inside:
                high = place if total > totals[high] else high
            elif total <= totals[low]:
                low = place
            elif total > totals[low] + _CONVINCING:
                high, inside = place, True
        return stretches


def _plain(side: Side, first: int, stop: int) -> Side:
    return side._replace(
        offsets=side.offsets[first : stop + 1],
        stems=side.stems[_VIEW],
        rarities=side.rarities[_VIEW],
        novelties=0 * side.novelties,
    )


def _log_letters(corpus: Corpus) -> Floats:
    letters = np.array(list(map(len, corpus.types)), np.int32)
    return np.log(np.diff(offsets_of(letters[corpus.ids])[corpus.offsets]) + 5)
