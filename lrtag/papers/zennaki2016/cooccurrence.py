"""The co-occurrence code of Zennaki, Semmar and Besacier (2016), and inputs made from it."""

from collections.abc import Iterable

import numpy as np
from scipy import sparse

from lrtag.data.arrays import Sparse, batches, offsets_of, pick, run_numbers
from lrtag.data.choices import RnnInputs
from lrtag.data.corpus import Corpus
from lrtag.formats.cooc import Code
from lrtag.formats.npy import LONGEST_WORD

_SHARPNESS = 4  # a source word's share grows with this power of its correlation
_LEAST_SHARE = 0.05  # of the best source word's
_BLOCK = 100_000  # occurrences


def encode(sides: Iterable[tuple[str, Corpus]]) -> Code:
    """Each side has a sentence per tuple. Words are taken in lower case."""
    vocabularies, counts, indices, tuples = {}, [], [], 0
    for language, side in sides:
        words, tuples = side.mapped(str.lower), len(side)
        layout = np.ones(words.size, bool), (words.ids, run_numbers(words.offsets))
        kept = np.flatnonzero([len(word) <= LONGEST_WORD for word in words.types])
        matrix = sparse.csr_array(layout, (len(words.types), tuples))[kept]
        vocabularies[language] = pick(words.types, kept)
        counts.append(np.diff(matrix.indptr))
        indices.append(matrix.indices.astype(np.int32, copy=False))
    return Code(vocabularies, tuples, offsets_of(np.concatenate(counts)), np.concatenate(indices))


def _binary(code: Code, language: str) -> Sparse:
    indptr, indices = code.rows_of(language)
    layout = np.ones(len(indices), np.float32), indices.copy(), indptr
    return sparse.csr_array(layout, (len(indptr) - 1, code.tuples))


def inputs(code: Code, language: str, source: str, kind: RnnInputs) -> Sparse:
    """A row for each word of the language: its code, that at unit length, or else its mixture of
    the source words whose code is most like it."""
    rows = _binary(code, language)
    if kind == "similar":
        return _mixtures(rows, _binary(code, source))
    if kind == "scaled":
        rows.data /= np.sqrt(np.diff(rows.indptr), dtype=np.float32)[run_numbers(rows.indptr)]
    return rows


def _mixtures(words: Sparse, sources: Sparse) -> Sparse:
    shared_tuples = (words.sum(axis=0) > 0) & (sources.sum(axis=0) > 0)
    total = shared_tuples.sum() + 1.0
    theirs, by_tuple = sources @ shared_tuples.astype(np.float32), sources.T.tocsr()
    blocks = []
    for first, stop in batches(words.indptr, _BLOCK):
        both = words[first:stop] @ by_tuple
        rows = run_numbers(both.indptr)
        a = (words[first:stop] @ shared_tuples.astype(np.float32))[rows]
        b = theirs[both.indices]
        phi = (both.data - a * b / total) / np.sqrt(a * b * (1 - a / total) * (1 - b / total))
        shares, best = (phi.clip(0) ** _SHARPNESS).astype(np.float32), np.zeros(stop - first, "f")
        np.maximum.at(best, rows, shares)
        both.data = shares * (shares > _LEAST_SHARE * best[rows]) / np.maximum(best[rows], 1e-30)
        both.eliminate_zeros()
        blocks.append(both.copy())
    return sparse.vstack(blocks, format="csr")
