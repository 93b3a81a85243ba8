"""The cheapest split of new words under a Morfessor Baseline model, for many words at once.

The costs are those of the library's `viterbi_segment`, which takes one word at a time.
"""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np

from lrtag.data.arrays import Ints, Memo, lookup
from lrtag.features.spelling import Hasher, code_points

_LONGEST_MORPH = 30


def _lines(words: Sequence[str]) -> Ints:
    return code_points("\n".join([*words, ""]))


class MorphCosts:
    def __init__(self, counts: Mapping[str, int], words: int) -> None:
        """`counts` are the morphs' counts in so many training words."""
        morphs, letters = len(counts), Counter("".join(counts))
        log_tokens = np.log(sum(counts.values()) + words + 1)
        self._hashes, order = np.unique(Hasher(_lines(list(counts))).whole(0), return_index=True)
        self._known = log_tokens - np.log(np.array(list(counts.values()))[order] + 1)
        # A new morph is added to the lexicon and spelt out: a cost by length, less for each letter.
        spelt = np.arange(_LONGEST_MORPH + 1) + 1
        growth = morphs * np.log((morphs + 1) / morphs)
        self._new = log_tokens + growth + spelt * np.log(letters.total() + spelt)
        self._letter_counts = Memo[int, int](lambda code: letters[chr(code)] or 1)

    def ends(self, words: Sequence[str]) -> list[list[int]]:
        """For each word, where its morphs end."""
        codes = _lines(words)
        text = Hasher(codes)
        savings = np.log(self._letter_counts.ints(codes.tolist()))
        longest = int(text.lengths.max(initial=0))
        best, spelt = np.zeros((2, len(words), longest + 1))
        came_from = np.zeros(best.shape, int)
        for end in range(1, longest + 1):
            alive = np.flatnonzero(text.lengths >= end)
            first, starts = max(0, end - _LONGEST_MORPH), text.starts[alive, None]
            spelt[alive, end] = spelt[alive, end - 1] + savings[starts[:, 0] + end - 1]
            begins = np.arange(first, end)
            known = lookup(self._hashes, text.between(starts + begins, starts + end, 0))
            new = self._new[end - begins] - (spelt[alive, end, None] - spelt[alive, first:end])
            totals = best[alive, first:end] + np.where(known >= 0, self._known[known], new)
            best[alive, end] = totals.min(axis=1)
            came_from[alive, end] = first + totals.argmin(axis=1)
        return list(map(_path, came_from.tolist(), text.lengths.tolist()))


def _path(came_from: list[int], end: int) -> list[int]:
    ends = []
    while end:
        ends.append(end)
        end = came_from[end]
    return ends[::-1]
