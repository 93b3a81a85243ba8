"""What a tagger may know of a word besides its spelling: its dictionary entry and its POS."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from lrtag.data.arrays import Array, Floats, Ints, lookup, pick, run_numbers
from lrtag.data.corpus import Corpus, positions
from lrtag.data.fields import POS
from lrtag.data.tagsets import UD_TO_PETROV
from lrtag.features.spelling import Spelling
from lrtag.formats.model_file import Stored, cells
from lrtag.formats.registry import read_lexicon
from lrtag.formats.streams import Source

_LONGEST_ENTRY = 4  # words
_JOINER = np.uint64(0xBF58476D1CE4E5B9)
_TRUST = 1.5
_STRENGTH = 2.0  # beside a vector's entries, whose mean square is one


def _hashes(corpus: Corpus) -> Array:
    return Spelling(corpus.types).lookup_keys()[1][corpus.ids]


@dataclass(frozen=True)
class Lexicon:
    """The labels that a word list allows, for words and phrases in lower case."""

    labels: list[str]
    keys: Array  # sorted hashes
    rows: Ints  # per key, its row of the table
    table: Floats  # the distinct weightings; row 0 is for unlisted words

    @classmethod
    def of(cls, entries: Mapping[str, Mapping[str, float]]) -> Self:
        labels = sorted({label for weights in entries.values() for label in weights})
        phrases = [entry.split(" ") for entry in entries]
        distinct: dict[tuple[tuple[str, float], ...], int] = {(): 0}
        rows = [distinct.setdefault(tuple(w.items()), len(distinct)) for w in entries.values()]
        table = np.zeros((len(distinct), len(labels)), np.float32)
        columns = {label: column for column, label in enumerate(labels)}
        for row, weights in enumerate(distinct):
            for label, weight in weights:
                table[row, columns[label]] = weight
        table /= np.maximum(table.max(axis=1, keepdims=True), 1e-30)

        words = Corpus.of_sentences(phrases)
        hashes, starts = _hashes(words), words.offsets[:-1]
        keys = hashes[starts]
        for place in range(1, _LONGEST_ENTRY):
            longer = words.lengths > place
            keys[longer] = keys[longer] * _JOINER + hashes[starts[longer] + place]
        usable = words.lengths <= _LONGEST_ENTRY
        keys, first = np.unique(keys[usable], return_index=True)
        return cls(labels, keys, np.array(rows, np.int32)[usable][first], table.astype(np.float16))

    @classmethod
    def read(cls, source: Source | None) -> Self | None:
        return cls.of(read_lexicon(source)) if source else None

    def rows_of(self, corpus: Corpus) -> Ints:
        """Per word, the row of the longest entry that covers it."""
        hashes, sentences = _hashes(corpus), run_numbers(corpus.offsets)
        keys, rows = hashes, np.zeros(corpus.size, np.int32)
        for more in range(min(_LONGEST_ENTRY, corpus.size)):
            keys = keys[:-1] * _JOINER + hashes[more:] if more else keys
            found = lookup(self.keys, keys)
            starts = np.flatnonzero((found >= 0) & (sentences[more:] == sentences[: len(keys)]))
            for place in range(more + 1):
                rows[starts + place] = self.rows[found[starts]]
        return rows

    def stored(self) -> Stored:
        arrays = {"keys": self.keys, "rows": self.rows, "table": self.table}
        return Stored("lexicon", {"labels": self.labels, "entries": len(self.keys)}, arrays)

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        return cls(cells(stored.header["labels"]), **stored.arrays)


@dataclass(frozen=True)
class ExtraInputs:
    """Columns that follow a word's vector in a network's input."""

    lexicon: Lexicon | None = None
    pos: Sequence[str] = ()  # the POS tags that are an input, one-hot

    @property
    def listed(self) -> list[str]:
        return self.lexicon.labels if self.lexicon else []

    @property
    def width(self) -> int:
        return len(self.listed) + len(self.pos)

    def starting_weights(self, labels: Sequence[str]) -> Floats:
        """(width, labels) weights to start from: a listed label counts for itself, also where the
        gold has few examples."""
        columns = np.append(positions(labels, self.listed), [-1] * len(self.pos))
        return (columns[:, None] == np.arange(len(labels))) * np.float32(_TRUST)

    def read(self, corpus: Corpus) -> tuple[Corpus, Floats]:
        """The corpus with a type for each distinct form and input, and (types, width) inputs.

        A form may then be among the types twice, and work is still done once per type.
        """
        if not self.width:
            return corpus, np.empty((len(corpus.types), 0), np.float32)
        table = self.lexicon.table if self.lexicon else np.empty((1, 0), np.float16)
        rows = self.lexicon.rows_of(corpus) if self.lexicon else 0 * corpus.ids
        shape = len(corpus.types), len(table), len(self.pos) + 1
        keys = np.ravel_multi_index((corpus.ids, rows, self._tags(corpus) + 1), shape)
        distinct, ids = np.unique(keys, return_inverse=True)
        types, rows, tags = np.unravel_index(distinct, shape)
        one_hot = np.eye(len(self.pos) + 1, dtype=np.float32)[tags, 1:]
        refined = Corpus(pick(corpus.types, types), ids.astype(np.int32), corpus.offsets)
        return refined, np.hstack([table[rows], one_hot]) * np.float32(_STRENGTH)

    def _tags(self, corpus: Corpus) -> Ints:
        pos = corpus.tags.get(POS.name)
        if pos is None:
            return np.full(corpus.size, -1)
        names = [tag if tag in self.pos else UD_TO_PETROV.get(tag, "") for tag in pos.labels]
        return np.append(positions(self.pos, names), -1)[pos.tags]

    def stored(self) -> Stored:
        stored = Stored("hints", {"pos": list(self.pos)})
        return stored.including("lexicon", self.lexicon.stored()) if self.lexicon else stored

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        listed = "lexicon" in stored.header
        return cls(
            Lexicon.restore(stored.part("lexicon")) if listed else None, cells(stored.header["pos"])
        )
