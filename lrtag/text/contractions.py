"""Tokens that stand for several words, such as French `du` for `de le`."""

import math
import random
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from lrtag.arrays import Bools, Ints, offsets_of, pick, spans
from lrtag.corpus import Corpus, Vocabulary
from lrtag.formats.text import blank_sentences
from lrtag.sentences import MISC, Sentences

_MAX_EXAMPLES = 2000
_EPOCHS, _RATE = 8, 0.15


def _context(tokens: Corpus, places: Ints) -> list[list[str]]:
    """The features by which a token that is only sometimes a contraction is judged."""
    edges = np.append(tokens.is_first(), True)
    lowered = [*map(str.lower, tokens.types), ""]
    before = pick(lowered, np.where(edges[places], -1, tokens.ids[places - 1]))
    after = pick(lowered, np.where(edges[places + 1], -1, tokens.ids.take(places + 1, mode="clip")))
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
        learned, counts = cls(), lowered.counts()
        split_counts = np.bincount(lowered.ids[sizes > 1], minlength=len(counts))
        for (number, parts), _ in seen.most_common():
            token = lowered.types[number]
            if token in learned.words:
                continue
            learned.words[token] = list(map(str.lower, parts))
            if split_counts[number] < counts[number]:
                places = np.flatnonzero(lowered.ids == number)
                learned.weights[token] = _fit(
                    _context(tokens, places), (sizes[places] > 1).tolist()
                )
        return learned

    def found_in(self, tokens: Corpus) -> Bools:
        listed = np.array([token.lower() in self.words for token in tokens.types], bool)
        unsure = np.array([token.lower() in self.weights for token in tokens.types], bool)
        found, places = listed[tokens.ids], np.flatnonzero(unsure[tokens.ids])
        tables = (self.weights[token.lower()] for token in pick(tokens.types, tokens.ids[places]))
        found[places] = [
            sum(filter(None, map(table.get, features))) > 0
            for table, features in zip(tables, _context(tokens, places), strict=True)
        ]
        return found

    def expand(self, tokens: Corpus, chosen: Bools) -> tuple[Corpus, Ints]:
        """The words, and how many of them each token became."""
        kinds, which = np.unique(tokens.ids[chosen], return_inverse=True)
        parts = [self._split(token) for token in pick(tokens.types, kinds)]
        vocabulary = Vocabulary(str)
        part_ids = vocabulary.encode(tokens.types + [word for words in parts for word in words])
        lengths = np.array([1] * len(tokens.types) + list(map(len, parts)), int)
        keys = tokens.ids.copy()
        keys[chosen] = len(tokens.types) + which
        ids = part_ids[spans(offsets_of(lengths)[keys], lengths[keys])]
        return Corpus(vocabulary.strings, ids, offsets_of(lengths[keys])[tokens.offsets]), lengths[
            keys
        ]

    def _split(self, token: str) -> list[str]:
        first, *rest = self.words[token.lower()]
        if len(token) > 1 and token.isupper():
            return [word.upper() for word in (first, *rest)]
        return [first.capitalize() if token[0].isupper() else first, *rest]

    def as_ranges(self, sentences: Sentences) -> Sentences:
        """Sentences from plain text, with each contraction as a range line and its words."""
        if not self.words:
            return sentences
        tokens = Corpus.of_forms(sentences.forms, sentences.offsets)
        chosen = self.found_in(tokens)
        words, sizes = self.expand(tokens, chosen)
        places = np.flatnonzero(chosen)
        firsts = offsets_of(sizes)[places]
        numbers = firsts - words.offsets[np.searchsorted(words.offsets, firsts, "right") - 1] + 1
        facts = firsts.tolist(), numbers.tolist(), sizes[places].tolist(), places.tolist()
        forms, spacing = sentences.forms, sentences.columns[MISC]
        ranges = {
            first: f"{number}-{number + size - 1}\t{forms[n]}\t_\t_\t_\t_\t_\t_\t_\t{spacing[n]}"
            for first, number, size, n in zip(*facts, strict=True)
        }
        lines = np.repeat(sentences.lines, sizes)
        result = blank_sentences(
            sentences.file, words.forms(), words.offsets, sentences.comments, lines
        )
        if spacing.count("_") < len(spacing):  # spacing belongs to the token, not to its words
            origins = np.repeat(np.where(chosen, -1, np.arange(tokens.size)), sizes)
            result = result.with_column(MISC, pick([*spacing, "_"], origins))
        return replace(result, before=ranges)
