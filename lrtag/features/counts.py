"""How often each word occurs with each cue: all that the embedding methods look at."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from lrtag.data.arrays import Ints, Sparse, pick
from lrtag.data.corpus import Vocabulary
from lrtag.features.cues import KINDS, CueText

_PAIRS_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class CueCounts:
    words: list[str]
    cues: list[str]
    matrix: Sparse  # CSR, (words, cues)

    def frequencies(self) -> Ints:
        """How often each word occurred, as far as its cues tell.

        An occurrence gives at most one form, tag or function word on each side, so the commonest
        of those kinds counts occurrences. Cues of kinds that lrtag does not know are one more kind.
        """
        groups = Vocabulary(_occurrence_group)
        groups.encode(["morpheme"])
        columns = groups.encode([cue.partition(" ")[0] for cue in self.cues])
        grouping = count_pairs(np.arange(len(columns)), columns, (len(columns), len(groups)))
        totals = (self.matrix @ grouping).toarray()
        single = totals[:, 1:].max(axis=1, initial=0)
        return np.where(single > 0, single, totals[:, 0]).astype(np.int64)

    def lowered(self) -> "CueCounts":
        words, cues = Vocabulary(str.lower), Vocabulary(str.lower)
        rows, columns, entries = (
            words.encode(self.words),
            cues.encode(self.cues),
            self.matrix.tocoo(),
        )
        layout = entries.data, (rows[entries.row], columns[entries.col])
        return CueCounts(
            words.strings, cues.strings, sparse.csr_array(layout, (len(words), len(cues)))
        )

    def pruned(self, min_count: int, min_cue_count: int) -> tuple["CueCounts", Ints]:
        """Without rare words and cues, and with the words' frequencies, commonest first.

        The order depends on the counts alone, and not on the way by which they came.
        """
        frequencies = self.frequencies()
        common = np.flatnonzero(self.matrix.sum(axis=0) >= min_cue_count).tolist()
        columns = np.array(sorted(common, key=self.cues.__getitem__), int)
        matrix = self.matrix[:, columns]
        kept = np.flatnonzero((frequencies >= min_count) & (np.diff(matrix.indptr) > 0)).tolist()
        rows = np.array(sorted(kept, key=self.words.__getitem__), int)
        rows = rows[np.argsort(-frequencies[rows], kind="stable")]
        matrix = matrix[rows]
        matrix.sort_indices()
        return CueCounts(pick(self.words, rows), pick(self.cues, columns), matrix), frequencies[
            rows
        ]


def _occurrence_group(kind: str) -> str:
    trait, side = KINDS.get(kind, ("other", 0))
    if trait in ("morphs", "affixes"):
        return "several per occurrence"
    return f"{'form' if trait == 'edge' else trait} {side}"


def count_pairs(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Sparse:
    return sparse.csr_array((np.ones(len(rows), np.int32), (rows, columns)), shape)


def count_cues(text: CueText, kinds: Sequence[str]) -> CueCounts:
    corpus = text.corpus
    blocks, cues = [], []
    for kind, keys, values in text.occurrences(kinds):
        given = keys >= 0
        by_key = count_pairs(corpus.ids[given], keys[given], (len(corpus.types), len(values)))
        layout = np.ones(values.size, np.int32), values.ids, values.offsets.astype(np.int32)
        blocks.append(by_key @ sparse.csr_array(layout, (len(values), len(values.types))))
        cues += [f"{kind} {value}" for value in values.types]
    return CueCounts(corpus.types, cues, sparse.hstack(blocks, format="csr"))


def count_stream(batches: Iterable[tuple[list[str], list[str]]]) -> CueCounts:
    """Memory follows the number of distinct pairs."""
    words, cues = Vocabulary(), Vocabulary()
    total, waiting, size = sparse.csr_array((0, 0), dtype=np.int32), [np.empty((2, 0), np.int32)], 0

    def merged() -> Sparse:
        total.resize(len(words), len(cues))
        rows, columns = np.concatenate(waiting, axis=1)
        return total + count_pairs(rows, columns, total.shape)

    for batch in batches:
        waiting.append(np.stack([words.encode(batch[0]), cues.encode(batch[1])]))
        size += len(batch[0])
        if size > max(_PAIRS_AT_ONCE, total.nnz // 2):
            total, waiting, size = merged(), waiting[:1], 0
    return CueCounts(words.strings, cues.strings, merged())
