"""A stored version 1 tokeniser, behind the same methods as a learned segmenter."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from lrtag.data.arrays import Bools, Memo, offsets_of, spans
from lrtag.data.corpus import Corpus, Vocabulary
from lrtag.features.spelling import normal_form
from lrtag.formats.model_file import Stored, cells
from lrtag.segment.spaceless import Spaceless
from lrtag.segment.units import Text, Units
from lrtag.segment.version1.boundaries import Gaps, sentence_ends, wrapped_lines
from lrtag.segment.version1.contractions import Contractions
from lrtag.segment.version1.conventions import GROUP_SPACE, Conventions

KIND = "tokenizer"

_SPACES = re.compile(r"(\s+)")
# The spaces inside a number are held by stand-ins until the words are split.
_NO_BREAK_GROUP = re.compile(r"[\u00a0\u202f](?<=\d.)(?=\d{3}(?!\d))")
_GROUPED_NUMBER = re.compile(r"\d(?<![\w.,]\d)\d{0,2}(?:[ \u00a0]\d{3})+(?!\d)")
_HELD = {" ": GROUP_SPACE, "\u00a0": GROUP_SPACE + "\u2060", "\u202f": GROUP_SPACE + "\u2061"}
_REMEMBERED = 500_000


@dataclass(frozen=True)
class Rules:
    conventions: Conventions
    multiword: Contractions
    spaceless: ClassVar[Spaceless] = Spaceless()
    longest_word: ClassVar[int] = 40
    joins_words: ClassVar[bool] = False
    marks_paragraphs: ClassVar[bool] = False

    def stored(self) -> Stored:
        settings = {
            name: sorted(value) if isinstance(value, frozenset) else value
            for name, value in vars(self.conventions).items()
        }
        header = {"words": self.multiword.words, "weights": self.multiword.weights}
        return Stored(KIND, {"conventions": settings, **header})

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        header = stored.header
        settings: dict[str, Any] = {
            name: frozenset(cells(header["conventions"][name]))
            if isinstance(default, frozenset)
            else bool(header["conventions"][name])
            for name, default in vars(Conventions()).items()
        }
        words = {token: cells([words[0], *words[1:]]) for token, words in header["words"].items()}
        weights = {
            token: {feature: float(weight) for feature, weight in table.items()}
            for token, table in header["weights"].items()
        }
        return cls(Conventions(**settings), Contractions(words, weights))

    def summary(self) -> dict[str, Any]:
        return {"kind": "version 1 rules", "multiword tokens": len(self.multiword.words)}

    def are_words(self, forms: list[str]) -> list[bool]:
        return [normal_form(form) in self.conventions.whole for form in forms]

    def wrapped_lines(self, string: str, column: int) -> Bools:
        return wrapped_lines("x" * column + string + "\n")[:-1]

    def tokens(self, text: Text) -> Units:
        held = _NO_BREAK_GROUP.sub(lambda found: _HELD[found[0]], text.string)
        if self.conventions.grouped_numbers:
            held = _GROUPED_NUMBER.sub(lambda found: found[0].replace(" ", GROUP_SPACE), held)
        body = held.lstrip()
        pieces, chunks = _SPACES.split(body + " "), Vocabulary(str)
        chunk_ids = chunks.encode(pieces[:-1:2])
        if len(self._splits) > _REMEMBERED:
            self._splits.clear()
        split = Corpus.of_sentences(list(map(self._splits.__getitem__, chunks.strings)))
        sizes = split.lengths[chunk_ids]
        ids = split.ids[spans(split.offsets[chunk_ids], sizes)]
        lengths, gaps = np.array(list(map(len, split.types)), int)[ids], np.zeros(len(ids), int)
        gaps[offsets_of(sizes)[1:] - 1] = list(map(len, pieces[1::2]))
        starts = len(held) - len(body) + offsets_of(lengths + gaps)[:-1]
        return Units(text, starts, starts + lengths)

    def ends(self, tokens: Units) -> Bools:
        corpus = Corpus.of_sentences([tokens.strings()])
        return sentence_ends(corpus, Gaps(tokens.gap_lengths == 0, tokens.ends_line))

    @cached_property
    def _splits(self) -> Memo[str, list[str]]:
        return Memo(self._split)

    def _split(self, chunk: str) -> list[str]:
        words = self.conventions.split(chunk)
        for space, held in reversed(_HELD.items()) if GROUP_SPACE in chunk else ():
            words = [word.replace(held, space) for word in words]
        return words
