"""A vector for any word: from a table, or else guessed from its spelling."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Protocol, Self

import numpy as np

from lrtag.data.arrays import Array, Floats, Ints, lookup, unit_rows
from lrtag.data.corpus import Corpus
from lrtag.features.extra_inputs import ExtraInputs
from lrtag.features.mimick import Mimick
from lrtag.features.spelling import Spelling
from lrtag.features.tables import feature_rows, sum_rows
from lrtag.formats.model_file import Stored


class Guesser(Protocol):
    def guess(self, spelling: Spelling, words: Ints) -> Floats:
        """Vectors for these of the spelling's words."""

    def stored(self) -> Stored: ...


@dataclass(frozen=True)
class AffixGuesser:
    """A word's vector as the sum of its affixes' vectors."""

    affixes: Array  # sorted hashes
    table: Floats

    def guess(self, spelling: Spelling, words: Ints) -> Floats:
        return sum_rows(self.table, feature_rows(self.affixes, spelling.affixes[words]))

    def stored(self) -> Stored:
        return Stored("affixes", {}, {"affixes": self.affixes, "table": self.table})


def standardised(vectors: Floats, mean: Floats) -> Floats:
    """Centred, and scaled so that each row's entries have a mean square of one."""
    scaled: Floats = unit_rows(vectors - mean) * np.float32(vectors.shape[1] ** 0.5)
    return scaled


@dataclass(frozen=True)
class Embedder:
    keys: Array  # sorted hashes of the words
    table: Floats  # standardised vectors, then any columns that are zero for unknown words
    mean: Floats  # of the vectors before they were standardised
    guesser: Guesser | None = None
    scale: float = 1.0  # less for vectors from little text, so that a tagger leans on them less
    extra: ExtraInputs = field(default_factory=ExtraInputs)

    @classmethod
    def of(
        cls,
        words: Sequence[str],
        vectors: Floats,
        guesser: Guesser | None = None,
        *,
        mean: Floats | None = None,
        columns: Floats | None = None,
    ) -> Self:
        centre = vectors.mean(axis=0, dtype=np.float64).astype(np.float32) if mean is None else mean
        keys, rows = np.unique(Spelling(words).lookup_keys()[0], return_index=True)
        table = standardised(vectors[rows], centre)
        if columns is not None:
            table = np.hstack([table, columns[rows]])
        return cls(keys, table.astype(np.float16), centre, guesser)

    @classmethod
    def empty(cls) -> Self:
        return cls(np.empty(0, np.uint64), np.empty((0, 0), np.float16), np.empty(0, np.float32))

    @property
    def dim(self) -> int:
        return int(self.table.shape[1])

    @property
    def width(self) -> int:
        return self.dim + self.extra.width

    def read(self, corpus: Corpus) -> tuple[Corpus, Spelling, Floats]:
        """The corpus as ExtraInputs.read gives it, its types' spelling, and their whole inputs."""
        corpus, extra = self.extra.read(corpus)
        spelling = Spelling(corpus.types)
        vectors = self.embed(spelling)
        return corpus, spelling, np.hstack([vectors, extra]) if extra.shape[1] else vectors

    def updated(self, words: Sequence[str], table: Floats) -> Self:
        """With these rows of the table, as they are, in place of any that the words had."""
        hashes = np.append(Spelling(words).lookup_keys()[0], self.keys)
        keys, rows = np.unique(hashes, return_index=True)
        whole = np.vstack([table, self.table]) if len(self.keys) else table
        return replace(self, keys=keys, table=whole[rows].astype(np.float16))

    def rows(self, spelling: Spelling) -> Ints:
        """Each word's row, as written if possible, or -1."""
        rows = np.full(len(spelling.words), -1)
        for keys in spelling.lookup_keys():
            missing = rows < 0
            rows[missing] = lookup(self.keys, keys[missing])
        return rows

    def embed(self, spelling: Spelling, as_unknown: bool = False) -> Floats:
        rows = np.full(len(spelling.words), -1) if as_unknown else self.rows(spelling)
        vectors = np.zeros((len(rows), self.dim), np.float32)
        vectors[rows >= 0] = self.table[rows[rows >= 0]]
        missing = np.flatnonzero(rows < 0)
        if self.guesser and len(missing):
            guessed = self.guesser.guess(spelling, missing)
            vectors[missing, : len(self.mean)] = standardised(guessed, self.mean)
        return vectors * np.float32(self.scale)

    def stored(self) -> Stored:
        arrays = {"keys": self.keys, "table": self.table, "mean": self.mean}
        header = {"words": len(self.keys), "dim": self.dim, "scale": self.scale}
        stored = Stored("vectors", header, arrays).including("hints", self.extra.stored())
        return stored.including("guesser", self.guesser.stored()) if self.guesser else stored

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        guesser: Guesser | None = None
        if "guesser" in stored.header:
            part = stored.part("guesser")
            guesser = Mimick.restore(part) if part.kind == "mimick" else AffixGuesser(**part.arrays)
        keys, table, mean = (stored.arrays[name] for name in ("keys", "table", "mean"))
        extra = ExtraInputs.restore(stored.part("hints"))
        return cls(keys, table, mean, guesser, float(stored.header["scale"]), extra)
