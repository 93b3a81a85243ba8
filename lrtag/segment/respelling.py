"""Pieces of tokens that are spelt otherwise as words, such as Wolof `-ee` for `-i a`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import NamedTuple, Self

import numpy as np

from lrtag.data.arrays import Array, Bools, Ints, offsets_of
from lrtag.formats.model_file import cells
from lrtag.segment.linear import Weights, best_of, mix, stacked
from lrtag.segment.strings import Table
from lrtag.segment.units import keys_of

Pieces = list[tuple[str, list[str]]]  # of a token, each with its words

_FEWEST_TOKENS = 2  # that follow a rule before it is applied to new ones
_OFTEN, _COMMON = [1, 3, 10], 3
_BETWEEN = "\t"  # parts the words in a rule's result


class _Candidate(NamedTuple):
    piece: str
    place: int  # 1 if the piece opens its token, plus 2 if it closes it
    stem: str
    ending: str  # what replaces the rest of the piece


@dataclass(frozen=True)
class Respelling:
    rules: dict[str, list[str]] = field(default_factory=dict)  # for an ending, its replacements
    known: Table = field(default_factory=Table)  # words, graded by how common they are
    weights: Weights = field(default_factory=Weights)

    def __post_init__(self) -> None:
        for old, replacements in self.rules.items():
            for new in replacements[:]:
                cells((old + new).split(_BETWEEN))

    def words(self, tokens: list[list[str]]) -> list[list[str]]:
        """The words of tokens that are given in pieces."""
        if not self.rules:
            return tokens
        choices = list(self._choices(tokens))
        if not choices:
            return tokens
        candidates = [candidate for _, _, some in choices for candidate in some]
        scores = self.weights.scores(_templates(candidates, self.known.__getitem__))
        best = best_of(scores, offsets_of([len(some) for _, _, some in choices])).tolist()
        words = list(map(list, tokens))
        for (token, piece, _), number in reversed(list(zip(choices, best, strict=True))):
            chosen = candidates[number]
            words[token][piece : piece + 1] = (chosen.stem + chosen.ending).split(_BETWEEN)
        return words

    def _choices(self, tokens: Sequence[list[str]]) -> Iterator[tuple[int, int, list[_Candidate]]]:
        """For each piece that a rule fits: its token, its number there, and its candidates."""
        endings = tuple(self.rules)
        lengths = sorted(set(map(len, endings)))
        for token, pieces in enumerate(tokens):
            for number, piece in enumerate(pieces):
                if piece.endswith(endings):
                    place = (number == 0) + 2 * (number == len(pieces) - 1)
                    found = [
                        _Candidate(piece, place, piece[: len(piece) - length], ending)
                        for length in lengths
                        if length <= len(piece)
                        for ending in self.rules.get(piece[len(piece) - length :], ())
                        # No word may be left empty, and a token that is one word keeps its form.
                        if (length < len(piece) or ending[:1] not in _BETWEEN)
                        and (place < 3 or _BETWEEN in ending)
                    ]
                    if found:
                        yield token, number, [_Candidate(piece, place, piece, ""), *found]

    @classmethod
    def learn(
        cls, tokens: Sequence[Pieces], uses: Sequence[int], raw: Callable[[], list[str]]
    ) -> Self:
        """From distinct tokens, and how often the gold has each."""
        changes = Counter(
            _change(piece, _BETWEEN.join(words))
            for pairs in tokens
            for piece, words in pairs
            if words != [piece]
        )
        rules = defaultdict[str, list[str]](list)
        for (old, new), count in changes.most_common():
            if count >= _FEWEST_TOKENS:
                rules[old].append(new)
        if not rules:
            return cls()
        model = cls(dict(rules))
        candidates, sizes, right, owners = list[_Candidate](), list[int](), list[bool](), []
        for token, number, some in model._choices(
            [[piece for piece, _ in pairs] for pairs in tokens]
        ):
            wanted = _BETWEEN.join(tokens[token][number][1])
            results = [candidate.stem + candidate.ending for candidate in some]
            if wanted in results:
                candidates += some
                sizes.append(len(some))
                right += (n == results.index(wanted) for n in range(len(some)))
                owners += [token] * len(some)

        # While learning, a word is known only from the other tokens that have it.
        words = [[word for _, some in pairs for word in some] for pairs in tokens]
        holders = np.repeat(np.arange(len(tokens)), list(map(len, words)))
        keys, times = keys_of(list(chain.from_iterable(words))), np.array(uses)[holders]
        counts = Table.counting(np.repeat(keys, times))
        own = Table.counting(np.repeat(mix(keys, holders), times))
        in_raw = Table.holding(keys_of(raw()))

        def grades(keys: Array, less: Ints | int = 0) -> Ints:
            return 2 * np.digitize(counts[keys] - less, _OFTEN) + in_raw[keys]

        def held_out(keys: Array) -> Ints:
            return grades(keys, own[mix(keys, np.array(owners))])

        # A common token is no guide to new ones, which are rare, so it has templates of its own.
        is_common = np.array(uses)[owners] >= _COMMON
        slots = stacked(_templates(candidates, held_out, is_common))
        every = np.concatenate([counts.keys, in_raw.keys])
        return replace(
            model,
            known=Table.of(every, grades(every)),
            weights=Weights.fit_choices(slots, offsets_of(sizes), np.array(right)),
        )


def shared_length(one: str, other: str) -> int:
    """That of the beginning which two strings have in common."""
    shorter = min(len(one), len(other))
    return next((n for n in range(shorter) if one[n] != other[n]), shorter)


def _change(old: str, new: str) -> tuple[str, str]:
    """The two endings that differ; the old one is never empty."""
    shared = min(shared_length(old, new), len(old) - 1)
    return old[shared:], new[shared:]


def _templates(
    candidates: list[_Candidate], known: Callable[[Array], Ints], is_common: Bools | int = 0
) -> Iterator[Array]:
    rule = keys_of([f"{c.piece[len(c.stem) :]} {c.ending}" for c in candidates])
    place = np.array([c.place for c in candidates])
    piece = keys_of([c.piece for c in candidates])
    result = known(keys_of([(c.stem + c.ending).partition(_BETWEEN)[0] for c in candidates]))
    is_changed = np.array([c.stem != c.piece for c in candidates])
    yield from (rule, mix(rule, place), mix(rule, piece, place), mix(rule, result))
    yield from (mix(is_changed, is_common), mix(is_changed, result), mix(rule, result > 1))
    yield mix(is_changed, result, known(piece), place)
    yield mix(rule, place, np.array([min(len(c.stem), 4) for c in candidates]))
    for length in (2, 3, 4):
        yield mix(rule, keys_of([c.piece[-length:] for c in candidates]))
