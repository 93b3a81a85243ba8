"""How often each word occurs with each cue: all that the embedding methods look at."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lrtag.arrays import Ints, Sparse, pick
from lrtag.vectors.cues import CueText


@dataclass(frozen=True)
class CueCounts:
    words: list[str]
    frequencies: Ints  # per word, how often it occurs
    matrix: Sparse  # (words, cues)

    def pruned(self, min_count: int, min_cue_count: int) -> "CueCounts":
        """Without rare cues, rare words, and words that are left with no cue."""
        matrix = self.matrix[:, self.matrix.sum(axis=0) >= min_cue_count]
        kept = np.flatnonzero((self.frequencies >= min_count) & (np.diff(matrix.indptr) > 0))
        return CueCounts(pick(self.words, kept), self.frequencies[kept], matrix[kept])


def count_pairs(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Sparse:
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, columns)), shape)


def count_cues(text: CueText, kinds: Sequence[str]) -> CueCounts:
    corpus = text.corpus
    blocks = []
    for _, keys, values in text.occurrences(kinds):
        given = keys >= 0
        by_key = count_pairs(corpus.ids[given], keys[given], (len(corpus.types), len(values)))
        layout = np.ones(values.size, np.float32), values.ids, values.offsets
        blocks.append(by_key @ sparse.csr_array(layout, (len(values), len(values.types))))
    return CueCounts(corpus.types, corpus.counts(), sparse.hstack(blocks, format="csr"))
