"""Where sentences end: the prior, overruled by a logistic regression on the tokens nearby."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from lrtag.data.arrays import Array, Bools, Ints
from lrtag.segment import characters as ch
from lrtag.segment import prior, word_classes
from lrtag.segment.characters import has
from lrtag.segment.gold_text import GoldText
from lrtag.segment.linear import Weights, mix, stacked
from lrtag.segment.strings import Table
from lrtag.segment.units import Units, before, latest

_PRIOR = 3.0  # the log odds that the prior starts with
_ENOUGH = -0.5  # log odds; where ends are seldom sure, even odds would find too few
_SPARSE = 50  # tokens to a final mark, beyond which a line is not punctuated
_UNMARKED = 0.02  # the share of sentences without a final mark from which such ends are looked for


class _Gaps:
    """The gap after each token."""

    def __init__(self, tokens: Units, own_stops: Table) -> None:
        self.tokens, self.prior = tokens, prior.sentence_ends(tokens, own_stops.keys)
        self.is_word = tokens.ends_in_word
        # The mark that may end the sentence, which is last in an abbreviation.
        marks = np.where(self.is_word, 0, tokens.lasts)
        is_mark = ~has(tokens.flags, ch.WORDLIKE)
        self.kinds = mix(marks, is_mark, self.prior, tokens.spaced | ~self.is_word)
        self.is_unmarked = self.is_word & ~self.prior

    def features(self, places: Ints, small: Table, classes: Table) -> Iterator[Array]:
        tokens, kind = self.tokens, self.kinds[places]
        key = tokens.window(tokens.keys, places, range(-2, 4))
        shape = tokens.window(tokens.shapes, places, range(-1, 3))
        spacing = mix(kind, tokens.spaced[places], tokens.spaced[places - 1])
        opening = mix(kind, shape[1])
        yield from (kind, opening, mix(self.prior[places], shape[1]), mix(spacing, shape[1]))
        yield from (mix(opening, shape[0]), mix(opening, shape[-1]), mix(opening, shape[2]))
        yield mix(opening, shape[0], shape[-1], shape[2])
        yield from (mix(opening, key[0]), mix(opening, key[-1]), mix(opening, key[2]))
        yield from (mix(kind, key[0]), mix(kind, key[1]), mix(shape[1], key[1]))
        yield from (mix(kind, key[0], key[-1]), mix(kind, key[1], key[2]), mix(key[0], key[1]))
        yield mix(opening, small[key[1]])
        yield mix(opening, shape[-1], np.minimum(tokens.lengths[places - 1], 5))
        word = places - ~self.is_word[places]  # the one before the mark
        codes = [tokens.text.folded[tokens.stops[word] - n] for n in (1, 2)]
        yield mix(opening, *codes)
        yield mix(opening, tokens.firsts[places + 1])
        sort = tokens.window(word_classes.of(tokens, classes), places, range(-1, 3))
        yield from (mix(kind, sort[n], sort[n + 1]) for n in (-1, 0, 1))
        yield from (mix(kind, sort[n]) for n in (0, 1))
        start = [
            tokens.text.folded.take(tokens.starts[places + 1] + n, mode="clip") for n in range(3)
        ]
        yield mix(kind, *start)
        quotes = has(tokens.flags, ch.QUOTE)
        since = np.cumsum(quotes)
        yield mix(opening, (since - since[latest(before(self.prior))])[places] % 2)

    def start(self, places: Ints) -> Array:
        return np.where(self.prior[places], _PRIOR, -_PRIOR)


@dataclass(frozen=True)
class SentenceEnds:
    own_stops: Table = field(default_factory=Table)  # further marks that mostly end sentences
    doubtful: Table = field(default_factory=Table)  # kinds of gap where the gold defies the prior
    small: Table = field(default_factory=Table)  # words that often start with a small letter
    classes: Table = field(default_factory=Table)  # see `word_classes`
    weights: Weights = field(default_factory=Weights)
    is_punctuated: bool = True  # the gold's sentences have final marks

    def find(self, tokens: Units) -> Bools:
        """Per token, whether a sentence ends with it."""
        if not len(self.doubtful):
            return prior.sentence_ends(tokens, self.own_stops.keys) | tokens.ends_line
        gaps = _Gaps(tokens, self.own_stops)
        doubtful, ends = self.doubtful[gaps.kinds] > 0, gaps.prior | tokens.ends_line
        if not self.is_punctuated:  # then it says nothing of lines that are
            lines = tokens.line_numbers
            doubtful &= (_SPARSE * np.bincount(lines, gaps.prior) < np.bincount(lines))[lines]
        places = np.flatnonzero(doubtful & ~tokens.ends_line)
        if len(places):
            scores = self.weights.scores(gaps.features(places, self.small, self.classes))
            ends[places] = gaps.start(places) + scores > _ENOUGH
        return ends

    @classmethod
    def learn(cls, texts: Sequence[GoldText]) -> Self:
        """From the same sentences in one or more spacings."""
        tokens, ends = texts[0].tokens, texts[0].ends
        model = cls(_own_stops(tokens, ends))
        every = [_Gaps(text.tokens, model.own_stops) for text in texts]
        unmarked = (ends & every[0].is_unmarked).sum()
        is_seen = ~tokens.ends_line & (
            unmarked >= max(3, _UNMARKED * ends.sum()) or ~every[0].is_unmarked
        )
        defied = [Table.counting(gaps.kinds[is_seen & (gaps.prior != ends)]) for gaps in every]
        kinds = np.concatenate([counts.keys[counts.values > 1] for counts in defied])
        if not len(kinds):
            return model
        small = Table.counting(tokens.keys[has(tokens.flags, ch.LOWER)])
        model = replace(
            model,
            doubtful=Table.holding(kinds),
            small=Table.holding(small.keys[small.values > 1]),
            classes=word_classes.learn(tokens, texts[0].tags),
            is_punctuated=bool(unmarked < 0.9 * ends.sum()),
        )
        chosen = [np.flatnonzero(is_seen & (model.doubtful[gaps.kinds] > 0)) for gaps in every]
        examples = list(zip(every, chosen, strict=True))
        slots = np.hstack(
            [stacked(gaps.features(some, model.small, model.classes)) for gaps, some in examples]
        )
        start = np.concatenate([gaps.start(some) for gaps, some in examples])
        weights = Weights.fit_odds(slots, ends[np.concatenate(chosen)], start)
        return replace(model, weights=weights)


def _own_stops(tokens: Units, ends: Bools) -> Table:
    """The marks that end a sentence in most of their uses, and are not known to."""
    trailing = prior.trailers(tokens)
    marks = ~has(tokens.flags, ch.WORDLIKE | ch.TERMINAL | ch.QUOTE | ch.CLOSER)
    final = np.zeros(len(tokens), bool)
    final[latest(~trailing)[ends]] = True
    uses, finals = Table.counting(tokens.keys[marks]), Table.counting(tokens.keys[marks & final])
    keys = finals.keys[(finals.values >= 2) & (finals.values > 0.7 * uses[finals.keys])]
    return Table.holding(keys)
