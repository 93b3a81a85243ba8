"""How tokens were probably spaced, where a file gives only their forms."""

import re
from collections import Counter
from itertools import pairwise

import numpy as np

from lrtag.data.arrays import Bools
from lrtag.data.corpus import Corpus
from lrtag.segment import characters as ch
from lrtag.segment.characters import has
from lrtag.segment.units import Units, after, before, latest

_CLITIC = 3  # characters in a short one
_ELISION, _HYPHEN = "'", "-"
_MARKS = re.compile(r"[.,;:!?()\"«»“”،؛؟]")


def is_wordlike(units: Units) -> Bools:
    """Whether a letter or digit stands anywhere in the unit."""
    return np.logical_or.reduceat(has(units.text.flags, ch.WORDLIKE), units.starts)


def likely_joins(units: Units, tokens: Corpus, raw: str) -> Bools:
    """Which tokens touch the next, by the habits of punctuation and by what the forms show."""
    flags, is_first, is_word = units.flags, tokens.is_first(), is_wordlike(units)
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
    return (joined | _bound_in(raw, tokens)) & ~is_last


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


def _bound_in(raw: str, tokens: Corpus) -> Bools:
    """The joins at common forms that raw text seldom has alone, but does have with a neighbour."""
    written = Counter(_MARKS.sub(" ", raw.lower()).split())
    tokens = tokens.mapped(str.lower)
    uses, forms = tokens.counts(), tokens.forms()
    expected = uses * written.total() / tokens.size
    is_letters = np.array([form[0].isalpha() for form in tokens.types])
    alone = np.array([written[form] for form in tokens.types])
    is_bound = is_letters & (uses >= 3) & (expected >= 10) & (alone < expected / 5)
    if not is_bound.any():
        return np.zeros(tokens.size, bool)
    is_inside = is_letters[tokens.ids] & after(is_letters[tokens.ids] & ~tokens.is_first())
    found = is_inside & np.array([a + b in written for a, b in pairwise([*forms, ""])])
    ahead, behind = (np.bincount(tokens.ids, side) / uses for side in (found, before(found)))
    is_bound &= np.maximum(ahead, behind) > 0.25
    leads, trails = is_bound & (ahead >= behind), is_bound & (ahead < behind)
    return is_inside & (leads[tokens.ids] | after(trails[tokens.ids]))
