"""Plain text to sentences of words, whether it is running text or tokenised already."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, pairwise
from typing import Any, Literal, Self

import numpy as np

from lrtag.data.arrays import Memo, offsets_of, pick, spans
from lrtag.data.corpus import Corpus, Vocabulary
from lrtag.data.sentences import MISC, Sentences
from lrtag.features.spelling import normal_form
from lrtag.formats import spacing, text
from lrtag.formats.documents import Document
from lrtag.formats.model_file import Stored, cells
from lrtag.runtime.progress import log
from lrtag.segment.boundaries import Gaps, sentence_ends, wrapped_lines
from lrtag.segment.contractions import Contractions
from lrtag.segment.conventions import GROUP_SPACE, Conventions

# A line break ends a sentence unless the line is wrapped; always; or is the only thing that does.
Lines = Literal["prose", "apart", "sentences"]

_SPACES = re.compile(r"(\s+)")
# The spaces inside a number are held by stand-ins until the words are split.
_NO_BREAK_GROUP = re.compile(r"[\u00a0\u202f](?<=\d.)(?=\d{3}(?!\d))")
_GROUPED_NUMBER = re.compile(r"\d(?<![\w.,]\d)\d{0,2}(?:[ \u00a0]\d{3})+(?!\d)")
_HELD = {" ": GROUP_SPACE, "\u00a0": GROUP_SPACE + "\u2060", "\u202f": GROUP_SPACE + "\u2061"}
_REMEMBERED = 500_000


@dataclass(frozen=True)
class Tokenizer:
    conventions: Conventions = field(default_factory=Conventions)
    contractions: Contractions = field(default_factory=Contractions)

    @classmethod
    def learn(cls, documents: Sequence[Document]) -> Self:
        if not documents:
            return cls()
        parts, sizes = zip(*(document.tokens() for document in documents), strict=True)
        tokens, words = Corpus.join(parts), Corpus.join(d.corpus for d in documents)
        return cls(
            Conventions.learn(tokens), Contractions.learn(tokens, np.concatenate(sizes), words)
        )

    def stored(self) -> Stored:
        settings = {
            name: sorted(value) if isinstance(value, frozenset) else value
            for name, value in vars(self.conventions).items()
        }
        return Stored("tokenizer", {"conventions": settings, **vars(self.contractions)})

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

    def reader(self, lines: Lines = "apart", always: bool = False) -> text.Reader:
        """Unless `always`, only text that is not tokenised yet gets tokenised."""

        def parse(piece: text.Piece) -> Sentences:
            sentences = (
                self._tokenize(piece, lines) if always or piece.running else text.parse(piece)
            )
            return self.contractions.as_ranges(sentences)

        def notice(file: str) -> None:
            if not always:
                log.info("%s is running text, so it is being tokenised.", file)

        return text.Reader(parse, notice, self._is_word)

    def _is_word(self, token: str) -> bool:
        return normal_form(token) in self.conventions.whole

    @cached_property
    def _splits(self) -> Memo[str, list[str]]:
        def split(chunk: str) -> list[str]:
            words = self.conventions.split(chunk)
            for space, held in reversed(_HELD.items()) if GROUP_SPACE in chunk else ():
                words = [word.replace(held, space) for word in words]
            return words

        return Memo(split)

    def _tokenize(self, piece: text.Piece, lines: Lines) -> Sentences:
        """Surface tokens, with their spacing in MISC."""
        chunk, file, line_count, _ = piece
        source = text.in_nfc(chunk.text)
        held = _NO_BREAK_GROUP.sub(lambda found: _HELD[found[0]], source)
        if self.conventions.grouped_numbers:
            held = _GROUPED_NUMBER.sub(lambda found: found[0].replace(" ", GROUP_SPACE), held)
        body = held.lstrip()
        leading, pieces = held[: len(held) - len(body)], _SPACES.split(body)
        chunks, spaces = Vocabulary(str), Vocabulary(str)
        chunk_ids, space_ids = chunks.encode(pieces[:-1:2]), spaces.encode(["", *pieces[1::2]])[1:]

        if len(self._splits) > _REMEMBERED:
            self._splits.clear()
        split = Corpus.of_sentences(list(map(self._splits.__getitem__, chunks.strings)))
        sizes = split.lengths[chunk_ids]
        ids = split.ids[spans(split.offsets[chunk_ids], sizes)]
        tokens = Corpus(split.types, ids, np.array([0, len(ids)]))
        gaps = np.zeros(len(ids), np.int32)
        gaps[offsets_of(sizes)[1:] - 1] = space_ids

        breaks = np.array([space.count("\n") for space in spaces.strings])[gaps]
        line_of = leading.count("\n") + offsets_of(breaks)[:-1]
        ends = breaks > 0
        if lines == "prose":
            ends &= ~wrapped_lines(source)[line_of]
        if lines != "sentences":
            ends = sentence_ends(tokens, Gaps(gaps == 0, ends))
        offsets, forms = np.append(0, np.flatnonzero(ends) + 1), tokens.forms()

        shown = pick(["", " "], ((gaps > 0) & ~ends).astype(int))
        spaced = list(chain.from_iterable(zip(forms, shown, strict=True)))
        bounds = (2 * offsets).tolist()
        texts = ["".join(spaced[start:stop]) for start, stop in pairwise(bounds)]
        line_of += chunk.line
        comments = text.comments(line_of[offsets[:-1]].tolist(), texts, line_count)
        misc = pick(list(map(spacing.misc_after, spaces.strings)), gaps)
        misc[0] = spacing.with_before(misc[0], leading)
        return text.blank_sentences(file, forms, offsets, comments, line_of).with_column(MISC, misc)
