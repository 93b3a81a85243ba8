"""From an aligner's posteriors to links."""

from functools import partial

import numpy as np

from lrtag.alignment import kernels
from lrtag.alignment.model import Aligner, Block
from lrtag.alignment.symmetrize import choose
from lrtag.data.arrays import Array, Bools, Ints, run_numbers
from lrtag.data.choices import Symmetrization
from lrtag.data.links import Bitext, Links
from lrtag.runtime.threads import ordered_map

THRESHOLD = 0.52  # just over a half, so that one direction alone cannot make a link


def find_links(
    aligner: Aligner,
    bitext: Bitext,
    method: Symmetrization,
    threads: int,
    threshold: float = THRESHOLD,
) -> Links:
    """The links, scored by their mean posterior."""
    decode = partial(_decode, aligner, method, threshold)
    return Links.join(ordered_map(decode, aligner.blocks(bitext), threads))


def _decode(aligner: Aligner, method: Symmetrization, threshold: float, block: Block) -> Links:
    cells, _ = aligner.cells(block)
    scores = (cells.forward.astype(np.float32) + cells.reverse) / (2 * kernels.LEVELS)
    positions = cells.sources.astype(np.int32), cells.targets.astype(np.int32)
    links = Links(len(cells.offsets) - 1, run_numbers(cells.offsets), *positions, scores)
    if method == "posterior":
        return links.where(scores >= threshold)
    forward = _each_words_best(block.target.offsets, links.pairs, links.targets, cells.forward)
    reverse = _each_words_best(block.source.offsets, links.pairs, links.sources, cells.reverse)
    return links.where(choose(links, forward, reverse, method))


def _each_words_best(offsets: Ints, pairs: Ints, positions: Ints, posteriors: Array) -> Bools:
    starts = offsets - offsets[0]
    best = kernels.best_cells(starts[pairs] + positions, posteriors, int(starts[-1]))
    return np.bincount(best[best >= 0], minlength=len(pairs)) > 0
