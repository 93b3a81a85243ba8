"""Finding stretches of a parallel text whose lines are not translations of each other, and
pairing them anew. A line should fit its partner better than it fits the lines around that partner.
"""

from dataclasses import replace

import numpy as np

from lrtag.alignment.kernels import Side
from lrtag.alignment.model import CUTS, Aligner, blocks
from lrtag.data.arrays import Floats, Ints, offsets_of, spans
from lrtag.data.corpus import Corpus
from lrtag.data.links import Bitext
from lrtag.runtime.threads import ordered_map

_VIEW = slice(CUTS.index(4), CUTS.index(4) + 1)  # one stem length is enough, and quicker
_DISCOUNT = 2.0  # what the model may have learned from a slipped pair itself
_LENGTH_WEIGHT = 1.0
# Log odds for "slipped" from a line that prefers a neighbour, and from one that does not.
_POOR_FIT, _GOOD_FIT = 1.2, -1.0
_CONVINCING = 15.0
_REACH = 12  # lines by which a stretch may have slipped and still be paired anew
_SHORT = 2000  # lines; so short a text is searched whole, as its aligner may miss a slip
_SHIFTING = 6.0  # what it costs to change the shift, beside at most 3 that a line can gain
_FEW, _CLEAR = 40, 0.5  # in so many lines, most should fit their partners by this margin
_ODD_LENGTHS = 0.7  # of the imbalance between neighbours; between translations it is about 0.3
_HABIT = 0.3  # what a line gains by staying where it is
_UNRELATED = 0.4  # the correlation of lengths; that of translations is seldom under 0.7

Stretch = tuple[int, int]  # its first pair, and the one after its last


class Slips:
    """How the lines of a text fit their partners, by an aligner that may have learned from it."""

    def __init__(self, aligner: Aligner, bitext: Bitext, threads: int) -> None:
        counts = np.maximum(aligner.counts - np.float32(_DISCOUNT), 0)
        self._aligner = replace(aligner, counts=counts, jumps=aligner.jumps[:0])
        self._bitext, self._threads = bitext, threads
        self._sides = aligner.source.side(bitext.source), aligner.target.side(bitext.target)
        self._letters = _log_letters(bitext.source), _log_letters(bitext.target)
        margins, lines = np.ones(len(bitext)), self._suspects()
        own, *others = (self._fits(lines, shift) for shift in (0, -1, 1))
        margins[lines] = own - np.fmax(*others)
        self.stretches = _convincing(_POOR_FIT * (margins < 0) + _GOOD_FIT * (margins > 0))
        self._is_vague = (
            len(bitext) >= _FEW and 2 * (margins > _CLEAR).sum() < np.isfinite(margins).sum()
        )

    def unrelated(self) -> list[Stretch]:
        """The stretches that the lengths of the lines speak against too.

        A text of a few lines teaches the aligner too little for it to judge alone.
        """
        found = []
        for first, stop in self.stretches or [(0, len(self._bitext))] * int(self._is_vague):
            lengths = np.array([letters[first:stop] for letters in self._letters])
            lengths = lengths[:, (lengths > np.log(5.5)).all(axis=0)]  # without empty lines
            varies = lengths.shape[1] > 10 and lengths.std(axis=1).min() > 0.1
            if varies and np.corrcoef(lengths)[0, 1] < _UNRELATED:
                found.append((first, stop))
        return found

    def shifts(self) -> Ints:
        """Per target line, how many lines further on its source stands."""
        count = len(self._bitext)
        steps, shifts = np.arange(-_REACH, _REACH + 1), np.zeros(count, int)
        near = np.zeros(count + 2, bool)
        for first, stop in self.stretches if count > _SHORT else [(0, count)]:
            near[1:-1][max(first - 3 * _REACH, 0) : stop + 3 * _REACH] = True
        for first, stop in np.flatnonzero(np.diff(near)).reshape(-1, 2).tolist():
            fits = np.array([self._fits(np.arange(first, stop), step) for step in steps.tolist()]).T
            gains = _standardised(fits) + _HABIT * (steps == 0)
            opening, closing = (
                np.where((steps == 0) | is_end, 0, -np.inf) for is_end in (not first, stop == count)
            )
            path = best_path(gains, opening, closing, _SHIFTING)
            if (gains[np.arange(len(path)), path] - gains[:, _REACH]).sum() > _CONVINCING:
                shifts[first:stop] = steps[path]
        return shifts

    def _suspects(self) -> Ints:
        """In a long text, only lines near those whose lengths fit their partners poorly."""
        lines = np.arange(len(self._bitext))
        if len(lines) <= _SHORT:
            return lines
        own, *others = (
            np.convolve(self._imbalance(lines, shift), np.ones(_REACH), "same")
            for shift in (0, -1, 1)
        )
        is_odd = own > _ODD_LENGTHS * np.mean(others, axis=0)
        return np.flatnonzero(np.convolve(is_odd, np.ones(4 * _REACH), "same"))

    def _imbalance(self, lines: Ints, shift: int) -> Floats:
        ours, theirs = self._letters
        partners = ours.take(lines + shift, mode="clip")
        return np.abs(partners - theirs[lines] - ours.mean() + theirs.mean())

    def _fits(self, lines: Ints, shift: int) -> Floats:
        """Of these target lines with the source lines `shift` further on; NaN if one is empty."""
        fits = np.full(len(lines), np.nan)
        inside = (lines + shift >= 0) & (lines + shift < len(self._bitext))
        if len(lines := lines[inside]):
            work = blocks(_plain(self._sides[0], lines + shift), _plain(self._sides[1], lines))
            found = ordered_map(lambda block: self._aligner.cells(block)[1], work, self._threads)
            fits[inside] = np.concatenate(list(found)) - _LENGTH_WEIGHT * self._imbalance(
                lines, shift
            )
        return fits


def shifted(bitext: Bitext, shifts: Ints) -> Bitext:
    """With the source's words cut into pairs anew. They keep their order, and so their labels."""
    lines = np.maximum.accumulate((np.arange(len(bitext)) + shifts).clip(0, len(bitext)))
    offsets = bitext.source.offsets[np.concatenate([[0], lines[1:], [len(bitext)]])]
    return Bitext(replace(bitext.source, offsets=offsets), bitext.target)


def _standardised(fits: Floats) -> Floats:
    """How far each fit stands out among those of its row, within bounds; 0 where it is NaN."""
    rows, gains = np.isfinite(fits).any(axis=1), np.zeros(fits.shape)
    if rows.any():
        excess = fits[rows] - np.nanmedian(fits[rows], axis=1, keepdims=True)
        gains[rows] = np.nan_to_num(excess / (1.5 * np.nanmedian(abs(excess)) + 1e-6))
    return gains.clip(-1, 3)


def best_path(gains: Floats, opening: Floats, closing: Floats, cost: float) -> Ints:
    """A state for each row of `gains`, with the highest total less `cost` for each change."""
    totals, states = opening + gains[0], np.arange(gains.shape[1])
    sources = np.zeros(gains.shape, np.int8)
    for row in range(1, len(gains)):
        sources[row] = np.where(totals >= totals.max() - cost, states, totals.argmax())
        totals = np.maximum(totals, totals.max() - cost) + gains[row]
    path = [int((totals + closing).argmax())]
    for row in range(len(gains) - 1, 0, -1):
        path.append(int(sources[row, path[-1]]))
    return np.array(path[::-1])


def _convincing(evidence: Floats) -> list[Stretch]:
    """A stretch runs from a low of the running total to the next high, once each is convincing."""
    totals = np.append(0, np.cumsum(evidence)).tolist()
    stretches, low, high, inside = [], 0, 0, False
    for place, total in enumerate([*totals, -np.inf]):
        if inside and total < totals[high] - _CONVINCING:
            stretches.append((low, high))
            low, inside = place, False
        elif inside:
            high = place if total > totals[high] else high
        elif total <= totals[low]:
            low = place
        elif total > totals[low] + _CONVINCING:
            high, inside = place, True
    return stretches


def _plain(side: Side, lines: Ints) -> Side:
    lengths = side.offsets[lines + 1] - side.offsets[lines]
    return side._replace(
        offsets=offsets_of(lengths),
        ids=side.ids[spans(side.offsets[lines], lengths)],
        stems=side.stems[_VIEW],
        rarities=side.rarities[_VIEW],
        novelties=0 * side.novelties,
    )


def _log_letters(corpus: Corpus) -> Floats:
    letters = np.array(list(map(len, corpus.types)), np.int32)
    return np.log(np.diff(offsets_of(letters[corpus.ids])[corpus.offsets]) + 5)
