"""Training the aligner by agreement (Liang, Taskar and Klein 2006).

Each round aligns the text in both directions and counts each link by the product of its two
posteriors, in one table that both directions share.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial, reduce
from operator import add
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lrtag.alignment import kernels
from lrtag.alignment.kernels import BACK, MAX_WORDS, TAPS, Cells, Side
from lrtag.alignment.model import CLASSES, CUTS, NO_CELLS, Aligner, Block, Lexicon, blocks
from lrtag.data.arrays import Array, Floats, Ints, Sparse, batches, offsets_of, run_numbers
from lrtag.data.corpus import Corpus
from lrtag.data.links import Bitext
from lrtag.features.spelling import stem_hashes
from lrtag.runtime.run import Run
from lrtag.runtime.threads import ordered_map

# Of Model 1 and of the HMM. In a large text the first table is already good, and three more rounds
# would take half as long again for 0.2 points of AER.
_ROUNDS, _FEWER_ROUNDS, _LARGE = (3, 3), (1, 2), 1_000_000
_UNLINKED = 0.025
_JUMP_PRIOR = 10  # a class's jumps are smoothed with this many of everybody's
_FAR = 0.03  # the share of the far jumps' count that each position gets
_SEED_VIEW = CUTS.index(4)


class _Tally(NamedTuple):
    """What a round found in one block."""

    cells: Cells
    links: Sparse  # COO, (source types, target types)
    jumps: Array


def train(bitext: Bitext, run: Run) -> Aligner:
    corpora, threads = (bitext.source, bitext.target), run.threads
    lexicons = [_lexicon(corpus) for corpus in corpora]
    sides = [lexicon.side(corpus) for lexicon, corpus in zip(lexicons, corpora, strict=True)]
    shape = len(lexicons[0].frequencies), len(lexicons[1].frequencies)
    table, jumps = _cooccurrence(bitext, sides, lexicons, threads), _initial_jumps()
    earlier = [NO_CELLS for _ in blocks(*sides)]
    rounds = _FEWER_ROUNDS if min(corpus.size for corpus in corpora) > _LARGE else _ROUNDS
    for number in run.steps("Training the aligner", sum(rounds)):
        is_hmm = number >= rounds[0]
        aligner = _aligner(lexicons, table, jumps if is_hmm else jumps[:0])
        work = zip(blocks(*sides), earlier, strict=True)
        tallies = list(ordered_map(partial(_tally, aligner), work, threads))
        earlier = [tally.cells for tally in tallies]
        if is_hmm:
            jumps = _jumps(np.sum([tally.jumps for tally in tallies], axis=0))
        links = _total([tally.links for tally in tallies], tallies[0].links.shape)
        del tallies
        views = zip(sides[0].stems, sides[1].stems, strict=True)
        by_stems = partial(_by_stems, links.tocoo(), shape)
        table = reduce(add, ordered_map(by_stems, views, threads))
        for which, axis in ((0, 1), (1, 0)):
            unlinked = _unlinked(lexicons[which], table.sum(axis=axis), sides[which].stems[-1])
            lexicons[which] = replace(lexicons[which], unlinked=unlinked)
            sides[which] = sides[which]._replace(unlinked=unlinked[sides[which].stems[-1]])
    return _aligner(lexicons, table, jumps)


def _aligner(lexicons: list[Lexicon], table: Sparse, jumps: Floats) -> Aligner:
    arrays = table.indptr.astype(np.int64), table.indices.astype(np.int32)
    return Aligner(lexicons[0], lexicons[1], *arrays, table.data.astype(np.float32), jumps)


def _lexicon(corpus: Corpus) -> Lexicon:
    views = stem_hashes(corpus.types, CUTS)
    hashes, stems = np.unique(views, return_inverse=True)
    frequencies = np.bincount(stems.ravel() + 1, np.tile(corpus.counts(), len(views)))
    words = np.unique(stems[-1]) + 1
    commonest = words[np.argsort(-frequencies[words], kind="stable")[: CLASSES - 2]]
    classes = np.full(len(frequencies), CLASSES - 1, np.int32)
    classes[commonest] = 1 + np.arange(len(commonest))
    unlinked = np.full(len(frequencies), _UNLINKED, np.float32)
    return Lexicon(hashes, frequencies.astype(np.float32), classes, unlinked)


def _cooccurrence(
    bitext: Bitext, sides: list[Side], lexicons: list[Lexicon], threads: int
) -> Sparse:
    """A first table, from the stems that share sentence pairs more often than others do."""
    usable = np.maximum(bitext.source.lengths, bitext.target.lengths) <= MAX_WORDS

    def presence(which: int) -> Sparse:
        side, pairs = sides[which], run_numbers(sides[which].offsets)
        layout = usable[pairs].astype(np.float32), (pairs, side.stems[_SEED_VIEW][side.ids])
        matrix = sparse.csr_array(layout, (len(usable), len(lexicons[which].frequencies)))
        return matrix.sign()

    source, target = ordered_map(presence, (0, 1), threads)
    source, target_totals = source.T.tocsr(), target.sum(axis=0)

    def associated(rows: tuple[int, int]) -> Sparse:
        block = source[rows[0] : rows[1]]
        shared = block @ target
        source_totals = np.repeat(block.sum(axis=1), np.diff(shared.indptr))
        other_totals = target_totals[shared.indices]
        shared.data **= 2
        shared.data /= np.sqrt(source_totals * other_totals)
        shared.data *= shared.data > 0.005 * np.minimum(source_totals, other_totals)
        shared.eliminate_zeros()
        return shared

    rows = batches(offsets_of(np.diff(source.indptr)), 100_000)
    return sparse.vstack(list(ordered_map(associated, rows, threads)), format="csr")


def _tally(aligner: Aligner, work: tuple[Block, Cells]) -> _Tally:
    (source, target), (cells, _) = work[0], aligner.cells(*work)
    pairs = run_numbers(cells.offsets)
    rows, columns = source.offsets[pairs] + cells.sources, target.offsets[pairs] + cells.targets
    agreed = kernels.AGREEMENT[cells.forward, cells.reverse]
    kept = agreed > 0
    layout = agreed[kept], (source.ids[rows[kept]], target.ids[columns[kept]])
    links = sparse.csr_array(layout, (len(source.classes), len(target.classes)))
    jumps = np.zeros((2, 2, CLASSES, TAPS + 1))
    directions = (
        (target, source, columns, cells.sources, cells.forward),
        (source, target, rows, cells.targets, cells.reverse),
    )
    for counts, (read, other, words, positions, posteriors) in zip(jumps, directions, strict=True):
        first, stop = read.offsets[[0, -1]]
        best = kernels.best_cells(words - first, posteriors, stop - first)
        kernels.count_jumps(read, other, best, positions, posteriors, counts)
    return _Tally(cells, links.tocoo(), jumps)


def _total(parts: Iterable[Sparse], shape: tuple[int, int]) -> Sparse:
    columns = zip(*((part.data, part.row, part.col) for part in parts), strict=True)
    data, rows, stems = map(np.concatenate, columns)
    return sparse.csr_array((data, (rows, stems)), shape)


def _by_stems(links: Sparse, shape: tuple[int, int], stems: tuple[Ints, Ints]) -> Sparse:
    return sparse.csr_array((links.data, (stems[0][links.row], stems[1][links.col])), shape)


def _unlinked(lexicon: Lexicon, linked: Floats, words: Ints) -> Floats:
    """Words that often go without a link do so more readily."""
    alone = np.maximum(lexicon.frequencies - linked, 0)
    words = np.unique(words)
    usual = (alone[words].sum() + 1) / (lexicon.frequencies[words].sum() + 1)
    own = (alone + 2 * usual) / (lexicon.frequencies + 2)
    return (_UNLINKED * np.sqrt(own / usual)).astype(np.float32)


def _initial_jumps() -> Floats:
    jumps = np.ones((2, 2, CLASSES, TAPS + 1), np.float32)
    jumps[:, 0] = np.append(np.exp(-0.5 * np.abs(np.arange(TAPS) - BACK - 1)), 0.02)
    return jumps


def _jumps(counts: Array) -> Floats:
    overall = counts[:, :1].sum(axis=2, keepdims=True) + _JUMP_PRIOR * _initial_jumps()[:, :1, :1]
    overall /= overall.sum(axis=-1, keepdims=True)
    jumps = (counts + _JUMP_PRIOR * overall) / (counts.sum(axis=-1, keepdims=True) + _JUMP_PRIOR)
    jumps[:, 1:] /= overall
    jumps[:, 0, :, TAPS] *= _FAR
    return jumps.astype(np.float32)
