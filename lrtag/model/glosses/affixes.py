"""The affixes on one side of the stem: which follows which, and how each is spelt."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from math import inf, log
from operator import itemgetter
from typing import NamedTuple

from lrtag.model.glosses.analyses import BOUNDARIES, Chain, Morph

EDGE = Morph("", "")  # follows the last affix
_BEAM, _MARGIN = 12, 8.0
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
        whole = sum(totals.values())
        self._shares = {morph: count / whole for morph, count in totals.items()}
        self._rarest = 0.01 / whole
        # By spelling: each affix, the log probability that it is spelt so, and the probability
        # that it follows a stem, with its log.
        self._spelt = defaultdict[str, list[tuple[Morph, float, float, float]]](list)
        for (piece, morph), count in spellings.items():
            if piece or count > max(1, 0.01 * totals[morph]):  # or it is a slip
                broader = self._after_any_stem(morph)
                own = log(count / totals[morph])
                self._spelt[piece].append((morph, own, broader, log(broader)))
        for own_affixes in self._spelt.values():
            own_affixes.sort(key=lambda affix: -affix[1] - affix[3])
        self._longest = max(map(len, self._spelt), default=0)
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
        edge = self._after_any_stem(EDGE)
        found = [] if text else [Way(log(edge), 0, 0, (), EDGE, edge)]
        for size in range(1, min(len(text), self._longest) + 1):
            if text[:size] in self._spelt:
                found = self._extended(found, text[:size], self.ways(text[size:]))
        if len(text) > 1 and text[0] in BOUNDARIES[0]:  # the spelling itself shows the boundary
            shown = self.ways(text[1:])
            found = _best(found + [Way(w[0] + _SHOWN, w[1] + _SHOWN, *w[2:]) for w in shown])
        if "" in self._spelt:  # an affix may leave no trace, but not two in a row
            found = self._extended(found, "", found)
        if len(self._ways) > _REMEMBERED:
            self._ways.clear()
        self._ways[text] = found
        return found

    def _extended(self, found: list[Way], piece: str, rests: Sequence[Way]) -> list[Way]:
        """The best of those found, and of each affix that is spelt as `piece` before the rest."""
        least, new = found[0].score - _MARGIN if found else -inf, []
        for morph, own, broader, opening in self._spelt[piece]:
            followers = self.after.get(morph, _NONE)
            for _, rest, spelling, chain, first, _ in rests:
                rest += own
                if rest + opening < least or not (piece or first in followers):
                    continue
                rest += log(followers.chance(first, self._shares[first]))
                if (score := rest + opening) >= least:
                    least = max(least, score - _MARGIN)
                    new.append(Way(score, rest, spelling + own, (morph, *chain), morph, broader))
        return _best(found + new) if new else found


def _best(ways: list[Way]) -> list[Way]:
    ways.sort(key=itemgetter(0), reverse=True)
    return [way for way in ways[:_BEAM] if way.score > ways[0].score - _MARGIN]
