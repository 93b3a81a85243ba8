"""Tokens that stand for several words, such as French `du` for `de le`."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from lrtag.data.arrays import Ints, offsets_of, pick
from lrtag.data.corpus import Corpus
from lrtag.data.sentences import MISC, Sentences
from lrtag.formats.text import blank_sentences

_MAX_EXAMPLES = 2000
_EPOCHS, _RATE = 8, 0.15


def _context(forms: list[str], offsets: Ints, places: Ints) -> list[list[str]]:
    """The features by which a token that is only sometimes a contraction is judged."""
    edges = set(offsets.tolist())
    before = ["" if n in edges else forms[n - 1].lower() for n in places.tolist()]
    after = ["" if n + 1 in edges else forms[n + 1].lower() for n in places.tolist()]
    return [
        ["", f"<{a}", f"1 {a[-1:]}", f"2 {a[-2:]}", f"3 {a[-3:]}", f"n {min(len(a), 5)}", f">{b}"]
        for a, b in zip(before, after, strict=True)
    ]


def _fit(contexts: list[list[str]], split: list[bool]) -> dict[str, float]:
    """Logistic regression, on so few examples that plain Python is quick."""
    examples, weights = list(zip(contexts, split, strict=True)), defaultdict[str, float](float)
    random.Random(0).shuffle(examples)
    for _ in range(_EPOCHS):
        for features, wanted in examples[:_MAX_EXAMPLES]:
            score = sum(weights[feature] for feature in features)
            error = wanted - (1 + math.tanh(score / 2)) / 2
            for feature in features:
                weights[feature] += _RATE * error / (1 + 3 * (feature[:1] in "n1"))
    return {feature: round(weight, 2) for feature, weight in weights.items() if abs(weight) > 0.05}


@dataclass(frozen=True)
class Contractions:
    words: dict[str, list[str]] = field(default_factory=dict)  # by token, in lower case
    weights: dict[str, dict[str, float]] = field(default_factory=dict)  # for ambiguous tokens

    @classmethod
    def learn(cls, tokens: Corpus, sizes: Ints, words: Corpus) -> Self:
        """From a corpus's surface tokens, the number of words in each, and those words."""
        lowered, starts = tokens.mapped(str.lower), offsets_of(sizes)
        seen = Counter(
            (int(lowered.ids[n]), tuple(pick(words.types, words.ids[starts[n] : starts[n + 1]])))
            for n in np.flatnonzero(sizes > 1)
        )
        learned, counts, forms = cls(), lowered.counts(), tokens.forms()
        split_counts = np.bincount(lowered.ids[sizes > 1], minlength=len(counts))
        for (number, parts), _ in seen.most_common():
            token = lowered.types[number]
            if token in learned.words:
                continue
            learned.words[token] = list(map(str.lower, parts))
            if split_counts[number] < counts[number]:
                places = np.flatnonzero(lowered.ids == number)
                learned.weights[token] = _fit(
                    _context(forms, tokens.offsets, places), (sizes[places] > 1).tolist()
                )
        return learned

    def _found_in(self, forms: list[str], offsets: Ints) -> Ints:
        """The places of the tokens to split."""
        found = np.fromiter(map(self._spellings.__contains__, forms), bool, len(forms))
        places = np.flatnonzero(found)
        tables = [self.weights.get(token.lower()) for token in pick(forms, places)]
        unsure = places[np.array([table is not None for table in tables], bool)]
        contexts = _context(forms, offsets, unsure)
        found[unsure] = [
            sum(filter(None, map(table.get, features))) > 0
            for table, features in zip((t for t in tables if t is not None), contexts, strict=True)
        ]
        return np.flatnonzero(found)

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        """Each contraction's words: in capitals, capitalised, and in lower case."""
        spellings = {}
        for token, words in self.words.items():
            spellings[token.upper()] = [word.upper() for word in words]
            spellings[token.capitalize()] = [words[0].capitalize(), *words[1:]]
            spellings[token] = words
        return spellings

    def as_ranges(self, sentences: Sentences) -> Sentences:
        """Sentences from plain text, with each contraction as a range line and its words."""
        if not self.words:
            return sentences
        forms, spacing = sentences.forms, sentences.columns[MISC]
        places, sizes = self._found_in(forms, sentences.offsets), np.ones(len(forms), int)
        parts = [self._spellings[token] for token in pick(forms, places)]
        sizes[places] = list(map(len, parts))
        starts = offsets_of(sizes)
        firsts, offsets = starts[places], starts[sentences.offsets]

        def spliced(column: list[str], cells: Iterable[list[str]]) -> list[str]:
            result, done = list[str](), 0
            for place, new in zip(places.tolist(), cells, strict=True):
                result += column[done:place]
                result += new
                done = place + 1
            return result + column[done:]

        numbers = firsts - offsets[np.searchsorted(offsets, firsts, "right") - 1] + 1
        facts = firsts.tolist(), numbers.tolist(), sizes[places].tolist(), places.tolist()
        ranges = {
            first: f"{number}-{number + size - 1}\t{forms[n]}\t_\t_\t_\t_\t_\t_\t_\t{spacing[n]}"
            for first, number, size, n in zip(*facts, strict=True)
        }
        words, lines = spliced(forms, parts), np.repeat(sentences.lines, sizes)
        result = blank_sentences(sentences.file, words, offsets, sentences.comments, lines)
        if spacing.count("_") < len(spacing):  # spacing belongs to the token, not to its words
            result = result.with_column(MISC, spliced(spacing, (["_"] * len(p) for p in parts)))
        return replace(result, before=ranges)
