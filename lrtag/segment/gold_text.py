"""The running text that annotated sentences were cut from: as recorded, or else as likely."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from typing import Self

import numpy as np

from lrtag.data.arrays import Bools, Ints, offsets_of, pick
from lrtag.data.corpus import Annotation, Corpus, nfc
from lrtag.data.fields import POS
from lrtag.formats.documents import Document
from lrtag.segment import characters as ch
from lrtag.segment.characters import has
from lrtag.segment.units import Text, Units, after, before, latest

_MOST_TOKENS = 150_000
_CLITIC = 3  # characters in a short one
_ELISION, _HYPHEN = "'", "-"


@dataclass(frozen=True)
class GoldText:
    tokens: Units
    ends: Bools  # per token: a sentence ends with it
    words: list[list[str]]  # per token
    tags: Ints  # per token, the part of speech of its first word, or -1

    @classmethod
    def of(cls, documents: Sequence[Document], as_recorded: bool = False) -> Self:
        """Text whose tokens are all spaced apart is respaced as prose, unless `as_recorded`."""
        forms, words, gaps, ends = list[str](), list[list[str]](), list[str](), list[bool]()
        tags = list[str | None]()
        for document in documents:
            tokens, sizes = document.tokens()
            count = int(np.searchsorted(tokens.offsets[:-1], _MOST_TOKENS))
            tokens = tokens.take(np.arange(count))
            plain, bounds = document.corpus.forms(), offsets_of(sizes[: tokens.size]).tolist()
            words += (plain[start:stop] for start, stop in pairwise(bounds))
            pos = document.annotations.get(POS)
            tags += pos.at(np.array(bounds[:-1])).values() if pos else [None] * tokens.size
            forms += tokens.forms()
            gaps += _gaps(document, tokens, as_recorded)
            ends += np.append(tokens.is_first()[1:], True).tolist()
        pieces = list(chain.from_iterable(zip(forms, gaps, strict=True)))
        offsets = offsets_of(list(map(len, pieces)))
        units = Units(Text("".join(pieces)), offsets[:-1:2], offsets[1::2])
        return cls(units, np.array(ends), words, Annotation.of_values(tags).tags)

    def cuts(self, atoms: Units) -> Bools:
        """Per atom of the text, whether a token ends with it."""
        token = np.searchsorted(self.tokens.starts, atoms.stops - 1, "right")
        return np.append(
            token[:-1] != np.searchsorted(self.tokens.starts, atoms.starts[1:], "right"), True
        )


def is_all_spaced(document: Document) -> bool:
    """Whether a file records its text, and that has a space after every token."""
    spacing = document.spacing
    if spacing is None or spacing.is_joined.any() or not any(spacing.texts):
        return False
    return not _recorded_joins(document, document.tokens()[0]).any()


def _gaps(document: Document, tokens: Corpus, as_recorded: bool) -> list[str]:
    """What follows each token: nothing, a space or a line break."""
    units, lasts = Units.of_strings(tokens.forms()), tokens.offsets[1:] - 1
    joined = _recorded_joins(document, tokens)
    unspaced = has(units.flags, ch.UNSPACED)
    inside = unspaced & after(unspaced)
    # Words of a script without spaces may have been spaced apart for annotating.
    is_spaced_apart = inside.any() and joined[inside].mean() < 0.05
    if is_spaced_apart or not (joined.any() or (as_recorded and is_all_spaced(document))):
        joined = _likely_joins(units, tokens)
    # Between sentences, such scripts are typed both with a space and without.
    closed = lasts[before(unspaced | before(unspaced))[lasts] & ~_is_wordlike(units)[lasts]]
    joined[closed[::2]] = True
    gaps = 1 - joined
    if document.spacing:
        gaps[lasts[after(document.spacing.opens_paragraph[: len(lasts)])]] = 2
    gaps[-1] = 2
    return pick(["", " ", "\n"], gaps)


def _recorded_joins(document: Document, tokens: Corpus) -> Bools:
    """From `# text` where it fits the tokens, and otherwise from `SpaceAfter=No`."""
    if document.spacing is None:
        return np.zeros(tokens.size, bool)
    joined, forms = document.spacing.is_joined[: tokens.size].copy(), tokens.forms()
    bounds = pairwise(tokens.offsets.tolist())
    for text, (start, stop) in zip(map(nfc, document.spacing.texts), bounds, strict=False):
        place, found = 0, []
        for form in forms[start:stop]:
            if not text.startswith(form, place):
                break
            end = place = place + len(form)
            while text[place : place + 1].isspace() or text[place : place + 1] == "\u200b":
                place += 1
            found.append(place == end)
        else:
            joined[start : stop - 1] = found[:-1]
    return joined


def _is_wordlike(units: Units) -> Bools:
    """Whether a letter or digit stands anywhere in the unit."""
    return np.logical_or.reduceat(has(units.text.flags, ch.WORDLIKE), units.starts)


def _likely_joins(units: Units, tokens: Corpus) -> Bools:
    """Which tokens touch the next, by the habits of punctuation and by what the forms show."""
    flags, is_first, is_word = units.flags, tokens.is_first(), _is_wordlike(units)
    last_flags = units.text.flags[units.stops - 1]
    is_last = np.append(is_first[1:], True)
    quotes = ~is_word & has(flags, ch.QUOTE | ch.APOSTROPHE)
    seen = np.cumsum(quotes)
    is_odd = (seen - (seen - quotes)[latest(is_first)]) % 2 == 1
    opens = np.where(quotes, is_odd & ~is_last, ~is_word & has(flags, ch.OPENER))
    closes = has(flags, ch.TERMINAL | ch.CONTINUER | ch.CLOSER | ch.TSHEG) | (
        units.firsts == ord("%")
    )
    closes = ~is_word & ~opens & (closes | quotes | is_last)
    joined = opens | after(closes)

    unspaced = has(flags, ch.UNSPACED) & ~has(flags, ch.LETTER)  # Tibetan goes by its tshegs
    joined |= unspaced | after(unspaced) | has(last_flags, ch.TSHEG)
    if unspaced.sum() > is_word.sum() / 2:
        joined |= ~is_word | after(~is_word)

    for mark in (_ELISION, _HYPHEN):
        joined |= _clitic_joins(units, mark, is_word, is_first)
    return joined & ~is_last


def _clitic_joins(units: Units, mark: str, is_word: Bools, is_first: Bools) -> Bools:
    """The joins at forms such as l' and -il, unless the mark is a letter in this language."""
    is_mark, is_letter = units.text.folded == ord(mark), has(units.text.flags, ch.LETTERS)
    inner = (is_mark & before(is_letter) & after(is_letter)).sum()
    between_words = is_word & after(is_word & ~is_first)
    trails, leads = (is_word & (edge == ord(mark)) for edge in (units.lasts, units.firsts))
    joined, is_short = np.zeros(len(units), bool), units.lengths <= _CLITIC
    if _leans(trails, between_words, is_word):
        if trails.sum() > 3 * inner:
            # Long words that end in the mark are taught both ways, for it may yet be a letter.
            is_sure = is_short[trails].mean() > 0.5
            joined |= trails & (is_short | is_sure | (np.cumsum(trails) % 2 == 0))
        elif trails.sum() >= inner:
            joined |= trails & is_short
    if _leans(leads, before(between_words), is_word):
        joined |= after(leads)
        if mark == _ELISION:  # where 's leans on the word before it, so does n't
            joined |= after((units.lengths == 3) & is_mark[units.starts + 1])
    joined &= between_words
    alone = is_mark[units.starts] & (units.lengths == 1) & before(is_word) & after(is_word)
    if mark == _HYPHEN and alone.sum() > 3 * inner + 2:
        joined |= alone | after(alone)
    return joined


def _leans(chosen: Bools, has_neighbour: Bools, is_word: Bools) -> bool:
    """Whether the chosen words are clitics: far more than other words, they need a neighbour."""
    if not chosen.any():
        return False
    return bool((~has_neighbour[chosen]).mean() <= (~has_neighbour[is_word]).mean() / 4)
