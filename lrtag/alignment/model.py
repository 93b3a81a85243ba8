"""A trained aligner: its parameters, its file, and its use on any text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from lrtag.alignment import kernels
from lrtag.alignment.kernels import Cells, Side
from lrtag.data.arrays import Array, Floats, Ints, batches, lookup, offsets_of
from lrtag.data.corpus import Corpus
from lrtag.data.links import Bitext
from lrtag.features.cognates import bigram_sets
from lrtag.features.spelling import stem_hashes
from lrtag.formats.model_file import Stored

CUTS = (3, 4, 6)  # a word is seen whole and as stems of these lengths, all in one model
CLASSES = 102  # the start, the hundred commonest words, and all others
_BLOCK = 3_000_000  # candidate links in a thread's task
_NOVELTY = 0.015  # lets a rare word, of which the table knows nothing, be linked by position

NO_CELLS = Cells(np.empty(0, np.int64), *np.empty((2, 0), np.uint16), *np.empty((2, 0), np.uint8))


@dataclass(frozen=True)
class Lexicon:
    """What is known of one language's stems. Row 0 stands for any unknown stem."""

    hashes: Array  # sorted; row n + 1 is for hashes[n]
    frequencies: Floats
    classes: Ints  # these two matter for whole words only
    unlinked: Floats

    def stems_of(self, words: Sequence[str]) -> Ints:
        """(views, words), the whole word last."""
        return (lookup(self.hashes, stem_hashes(words, CUTS)) + 1).astype(np.int32)

    def side(self, corpus: Corpus) -> Side:
        stems = self.stems_of(corpus.types)
        root_size = (self.frequencies.sum(dtype=np.float64) / len(stems)) ** 0.5
        rarities = (root_size / (self.frequencies[stems] + 1)).astype(np.float32)
        return Side(
            corpus.offsets.astype(np.int64),
            corpus.ids,
            stems,
            rarities,
            _NOVELTY * rarities[-2],
            bigram_sets(corpus.types),
            self.classes[stems[-1]],
            self.unlinked[stems[-1]],
        )


class Block(NamedTuple):
    """Consecutive pairs."""

    source: Side
    target: Side


def blocks(source: Side, target: Side) -> Iterator[Block]:
    work = (np.diff(source.offsets) + 8) * (np.diff(target.offsets) + 8)
    for first, stop in batches(offsets_of(work), _BLOCK):
        yield Block(*(s._replace(offsets=s.offsets[first : stop + 1]) for s in (source, target)))


@dataclass(frozen=True)
class Aligner:
    source: Lexicon
    target: Lexicon
    indptr: Ints  # with `stems` and `counts`, a sparse table of source stem by target stem
    stems: Ints
    counts: Floats
    jumps: Floats  # see kernels.find_cells

    @cached_property
    def table(self) -> kernels.Table:
        return kernels.hash_rows(self.indptr, self.stems, self.counts)

    def blocks(self, bitext: Bitext) -> Iterator[Block]:
        return blocks(self.source.side(bitext.source), self.target.side(bitext.target))

    def cells(self, block: Block, earlier: Cells = NO_CELLS) -> tuple[Cells, Floats]:
        return kernels.find_cells(*block, self.table, self.jumps, earlier)

    def stored(self) -> Stored:
        arrays = {name: getattr(self, name) for name in ("indptr", "stems", "counts", "jumps")}
        header = {"stem_pairs": len(self.counts)}
        stored = Stored("aligner", header, arrays)
        for name, lexicon in (("source", self.source), ("target", self.target)):
            parts = {part.name: getattr(lexicon, part.name) for part in fields(lexicon)}
            stored = stored.including(name, Stored("stems", {"stems": len(lexicon.hashes)}, parts))
        return stored

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        source, target = (Lexicon(**stored.part(name).arrays) for name in ("source", "target"))
        # Copies, because numba compiles anew for read-only arrays.
        indptr, stems, counts, jumps = (
            stored.arrays[name].copy() for name in ("indptr", "stems", "counts", "jumps")
        )
        # The kernels do not check their indices.
        if not (
            len(indptr) == len(source.hashes) + 2
            and (np.diff(indptr, prepend=0) >= 0).all()
            and indptr[-1] == len(stems) == len(counts)
            and jumps.shape == (2, 2, CLASSES, kernels.TAPS + 1)
            and all(0 <= x.classes.min() <= x.classes.max() < CLASSES for x in (source, target))
        ):
            raise ValueError("the arrays do not fit together")
        return cls(source, target, indptr, stems, counts, jumps)
