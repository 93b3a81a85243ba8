"""The affixes on one side of the stem: which follows which, and how each is spelt."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import log
from operator import itemgetter
from typing import NamedTuple

from lrtag.model.glosses.analyses import BOUNDARIES, Chain, Morph

EDGE = Morph("", "")  # follows the last affix
_BEAM, _MARGIN = 16, 10.0
_SHOWN = -2.0
_REMEMBERED = 200_000
_DOUBT = 2.0  # how far counts give way to the broader estimate, for each different follower


class Followers(dict[Morph, int]):
    """How often each affix came next."""

    size, commonest = 0, EDGE

    def add(self, morph: Morph) -> None:
        count = self[morph] = self.get(morph, 0) + 1
        self.size += 1
        if count > self.get(self.commonest, 0):
            self.commonest = morph

    def chance(self, morph: Morph, broader: float) -> float:
        """By Witten and Bell's smoothing."""
        doubt = _DOUBT * len(self) or 1
        return (self.get(morph, 0) + doubt * broader) / (self.size + doubt)


_NONE = Followers()


class Way(NamedTuple):
    """A chain of affixes that is spelt in a certain way. The scores are log probabilities."""

    score: float  # beside a stem of which nothing is known
    rest: float  # without the choice of the first affix, which depends on the stem
    spelling: float  # the part of `rest` that is due to the spelling
    chain: Chain
    first: Morph
    broader: float  # the probability of the first affix after any stem


class Affixes:
    """A bigram model that reads outwards from the stem. For prefixes, all text is reversed."""

    def __init__(
        self,
        words: Iterable[tuple[Morph, Chain, Sequence[str]]],
        listed: Mapping[tuple[str, Morph], float],
    ) -> None:
        """`words` are stems with their affixes and the spelling of each. `listed` has further
        spellings and affixes, each with a weight that counts like a number of words."""
        self.after = defaultdict[Morph, Followers](Followers)  # a stem or an affix
        self.first = Followers()
        self.seen = Counter[Chain]()
        spellings = defaultdict[tuple[str, Morph], float](float, listed)
        for stem, chain, pieces in words:
            self.seen[chain] += 1
            self.first.add(chain[0] if chain else EDGE)
            for morph, following in zip((stem, *chain), (*chain, EDGE), strict=True):
                self.after[morph].add(following)
            for spelling in zip(pieces, chain, strict=True):
                spellings[spelling] += 1
        totals = defaultdict[Morph, float](float, {EDGE: self.first.size + 1})
        for (_, morph), count in spellings.items():
            totals[morph] += count
        self.spelt = defaultdict[str, dict[Morph, float]](dict)
        for (piece, morph), count in spellings.items():
            if piece or count > max(1, 0.01 * totals[morph]):  # or it is a slip
                self.spelt[piece][morph] = log(count / totals[morph])
        whole = sum(totals.values())
        self._shares = {morph: count / whole for morph, count in totals.items()}
        self._rarest = 0.01 / whole
        self._longest = max(map(len, self.spelt), default=0)
        self._ways: dict[str, list[Way]] = {}

    def score(self, stem: Morph, chain: Chain) -> float:
        """The log probability that the stem has these affixes, and no more."""
        first = chain[0] if chain else EDGE
        opening = log(self.after.get(stem, _NONE).chance(first, self._after_any_stem(first)))
        return opening + sum(map(self._step, chain, (*chain[1:], EDGE)))

    def _after_any_stem(self, morph: Morph) -> float:
        return self.first.chance(morph, self._shares.get(morph, self._rarest))

    def _step(self, affix: Morph, following: Morph) -> float:
        broader = self._shares.get(following, self._rarest)
        return log(self.after.get(affix, _NONE).chance(following, broader))

    def with_stem(self, stem: Morph, ways: Sequence[Way]) -> list[tuple[float, float, Chain]]:
        """The score, spelling and chain of each way, beside this stem. The best come first."""
        if (followers := self.after.get(stem)) is None:
            return [(way.score, way.spelling, way.chain) for way in ways]
        scored = [
            (rest + log(followers.chance(first, broader)), spelling, chain)
            for _, rest, spelling, chain, first, broader in ways
        ]
        return sorted(scored, key=itemgetter(0), reverse=True)

    def ways(self, text: str) -> list[Way]:
        """The likeliest ways to read the text as affixes, the best first."""
        if (known := self._ways.get(text)) is not None:
            return known
        found = [] if text else [self._way(0, 0, ())]
        for size in range(1, min(len(text), self._longest) + 1):
            if text[:size] in self.spelt:
                found += self._extended(text[:size], self.ways(text[size:]))
        if len(text) > 1 and text[0] in BOUNDARIES[0]:  # the spelling itself shows the boundary
            found += [self._way(w.rest + _SHOWN, w.spelling, w.chain) for w in self.ways(text[1:])]
        if found and "" in self.spelt:  # an affix may leave no trace, but not two in a row
            found += self._extended("", _best(found))
        if len(self._ways) > _REMEMBERED:
            self._ways.clear()
        found = self._ways[text] = _best(found)
        return found

    def _way(self, rest: float, spelling: float, chain: Chain) -> Way:
        first = chain[0] if chain else EDGE
        broader = self._after_any_stem(first)
        return Way(rest + log(broader), rest, spelling, chain, first, broader)

    def _extended(self, piece: str, ways: Sequence[Way]) -> list[Way]:
        return [
            self._way(rest + own + self._step(morph, first), spelling + own, (morph, *chain))
            for morph, own in self.spelt[piece].items()
            for _, rest, spelling, chain, first, _ in ways
            if piece or first in self.after.get(morph, _NONE)
        ]


def _best(ways: list[Way]) -> list[Way]:
    ways.sort(key=itemgetter(0), reverse=True)
    return [way for way in ways[:_BEAM] if way.score > ways[0].score - _MARGIN]
