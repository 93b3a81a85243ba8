"""The segmenter that is learned from annotated text. With none, it is the prior alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, ClassVar, Self

import numpy as np

from lrtag.data.arrays import Bools
from lrtag.formats.documents import Document
from lrtag.formats.model_file import Stored
from lrtag.segment import characters as ch
from lrtag.segment import prior, storing
from lrtag.segment.characters import has
from lrtag.segment.cutter import Cutter
from lrtag.segment.gaps import Gaps
from lrtag.segment.gold_text import GoldText, is_all_spaced
from lrtag.segment.multiword import Multiword
from lrtag.segment.sentence_ends import SentenceEnds
from lrtag.segment.spaceless import Spaceless
from lrtag.segment.strings import Table
from lrtag.segment.units import Text, Units, keys_of
from lrtag.segment.wrapping import wrapped_lines

_OFTEN = 0.02  # the share of a script's tokens, cut from a letter, at which any letter may end one
_LONG_WORD = 20  # characters
_RAW_CHARACTERS = 1_000_000


@dataclass(frozen=True)
class Segmenter:
    cut_sorts: int = 0  # the sorts of letter that are an atom each
    seams: Table = field(default_factory=Table)  # where other runs of letters may be cut
    cutter: Cutter = field(default_factory=Cutter)
    sentence_ends: SentenceEnds = field(default_factory=SentenceEnds)
    multiword: Multiword = field(default_factory=Multiword)
    spaceless: Spaceless = field(default_factory=Spaceless)
    longest_word: int = 0  # in characters, with room to spare; 0 if there was no gold
    joins_words: bool = False  # many words hold spaces
    marked_words: Table = field(default_factory=Table)  # those that end in punctuation
    marks_paragraphs: ClassVar[bool] = True

    def tokens(self, text: Text) -> Units:
        gaps = self._gaps(text)
        return gaps.atoms.joined(self.cutter.cuts(gaps))

    def ends(self, tokens: Units) -> Bools:
        """Per token, whether a sentence ends with it."""
        return self.sentence_ends.find(tokens)

    def wrapped_lines(self, string: str, column: int) -> Bools:
        return wrapped_lines(string, column)

    def are_words(self, forms: list[str]) -> list[bool]:
        """Of forms that end in punctuation, which the gold has."""
        return (self.marked_words[keys_of(forms)] > 0).tolist()

    def _gaps(self, text: Text, is_gold: bool = False) -> Gaps:
        atoms = text.atoms(self.cut_sorts, self.seams.keys)
        gaps = Gaps.of(atoms, prior.word_cuts(atoms))
        if is_gold or not self.spaceless.is_spaced(text):
            return gaps
        inside = prior.inside_spaced_words(atoms)
        return Gaps(atoms, gaps.prior & ~inside, gaps.kinds * ~inside)

    @classmethod
    def learn(cls, documents: Sequence[Document], raw: str) -> Self:
        """From annotated files and a sample of unannotated text."""
        raw = raw[:_RAW_CHARACTERS]
        gold = GoldText.of(documents, raw)
        tokens = gold.tokens
        model = cls(
            *_cuts_among_letters(tokens),
            spaceless=Spaceless.learn(tokens),
            longest_word=max(int(np.quantile(tokens.lengths, 0.999)), _LONG_WORD),
            marked_words=Table.holding(tokens.keys[~tokens.ends_in_word & (tokens.lengths > 1)]),
        )
        gaps = model._gaps(tokens.text, is_gold=True)
        cuts = gold.cuts(gaps.atoms)
        joins = (~cuts & gaps.atoms.spaced & has(gaps.atoms.flags, ch.LETTERS)).sum()
        sample = Text(raw) if raw.strip() else None
        cutter = Cutter.learn(gaps, cuts, lambda: model._gaps(sample, True) if sample else None)
        model = replace(model, cutter=cutter, joins_words=bool(joins > _OFTEN * len(tokens)))

        @cache
        def raw_types() -> list[str]:
            return list(dict.fromkeys(model.tokens(sample).strings())) if sample else []

        texts = [gold]
        if any(map(is_all_spaced, documents)):
            texts.append(GoldText.of(documents, raw, as_recorded=True))
        # The lines of plain text may be verses or paragraphs, so they say nothing of sentences.
        is_plain = all(document.from_text for document in documents)
        return replace(
            model,
            sentence_ends=SentenceEnds() if is_plain else SentenceEnds.learn(texts),
            multiword=Multiword.learn(gold, raw_types),
        )

    def stored(self) -> Stored:
        return storing.stored(self, "segmenter")

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        return storing.restored(cls(), stored)

    def summary(self) -> dict[str, Any]:
        if not self.longest_word:
            return {"kind": "Unicode's rules"}
        return {
            "kind": "learned",
            "words without spaces between them": bool(self.spaceless.sorts or self.cut_sorts),
            "words with spaces in them": self.joins_words,
            "multiword tokens": len(self.multiword),
        }


def _cuts_among_letters(tokens: Units) -> tuple[int, Table]:
    atoms = tokens.text.atoms()
    inside = ~np.isin(tokens.starts, atoms.starts) & has(tokens.flags, ch.LETTERS)
    sorts = sum(
        sort
        for sort in (ch.KATAKANA, ch.SYLLABIC, ch.LETTER)
        if (inside & has(tokens.flags, sort)).sum() > _OFTEN * has(tokens.flags, sort).sum()
    )
    rare = tokens.starts[inside & ~has(tokens.flags, sorts)]
    return sorts, Table.holding(tokens.text.trigrams(rare))
