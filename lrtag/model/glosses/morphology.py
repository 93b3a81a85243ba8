"""The analyses that a word may have, from the gold's words, stems and affixes and a lexicon's."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from heapq import nlargest
from math import exp, inf, log
from operator import itemgetter
from typing import NamedTuple

from lrtag.data.fields import UNKNOWN_GLOSS
from lrtag.model.glosses.affixes import Affixes, Way
from lrtag.model.glosses.analyses import BOUNDARIES, Analysis, Entry, Morph, split
from lrtag.model.glosses.stems import Stems

Lexicon = Mapping[str, Mapping[str, float]]  # by morph, as in `dog`, `-s` or `un-`: its glosses

_MOST = 24  # candidates for a word
_LEAST_SHARE = 0.0005
_MARGIN = 8.0  # of log probability, below the best
_SLACK = 2.0  # how much better than other stems a known one may suit the affixes around it
_LONGEST_WORD = 80
_MOST_MORPHS = 30
_NEW_ANALYSIS = 1.0  # beside those seen for a word, all others count as so many occurrences
_LISTED_AFFIX = 0.3
_MARKS = BOUNDARIES[0]


class Candidate(NamedTuple):
    analysis: Analysis
    segmented: str
    glossed: str
    seen: int  # how often the gold gives it to this word
    share: float  # its probability, from its morphs alone
    spelling: float  # the log probability that those morphs are spelt as the word is
    prior: float  # its probability, before any context is seen


Scored = tuple[float, float, Analysis]  # after the log probability of all, and of the spelling
# A hope for the whole word's score, the stem's score and that of its spelling, and both sides.
_Stem = tuple[float, float, float, Morph, list[Way], list[Way]]


def unknown(form: str) -> Morph:
    """A morph that has no gloss. It gets one `***` for each part, if it has hyphens inside."""
    if form.isalpha():
        return Morph(form, UNKNOWN_GLOSS)
    return Morph(form, UNKNOWN_GLOSS.join(["", *split(form, _MARKS)[1], ""]))


class Morphology:
    def __init__(self, entries: Mapping[Entry, int], lexicon: Lexicon) -> None:
        self.words = defaultdict[str, Counter[Analysis]](Counter)
        self.occurrences = Counter[Morph]()
        for (word, analysis, _), count in entries.items():
            if UNKNOWN_GLOSS not in analysis.stem.gloss:
                self.words[word][analysis] += count
                self.occurrences[analysis.stem] += count
        stems, before, after = _listed(lexicon)
        self.stems = Stems(list(entries), stems)
        after |= self._second_stems(list(entries))
        self.suffixes = Affixes(
            ((a.stem, a.suffixes, pieces[len(a.prefixes) + 1 :]) for _, a, pieces in entries), after
        )
        self.prefixes = Affixes(
            (
                (a.stem, a.prefixes, [piece[::-1] for piece in pieces[: len(a.prefixes)][::-1]])
                for _, a, pieces in entries
            ),
            before,
        )
        # For words that come segmented: by form, each gloss with its number of words.
        self.glosses = defaultdict[str, Counter[str]](Counter)
        self._forms: dict[tuple[str, str], str] = {}
        listed = [*stems, *(morph for _, morph in (*before, *after))]
        for form, gloss, _ in (*(m for entry in entries for m in entry.analysis.morphs), *listed):
            if UNKNOWN_GLOSS not in gloss:
                self.glosses[form.lower()][gloss] += 1
                self._forms.setdefault((form.lower(), gloss), form)

    def _second_stems(self, entries: Sequence[Entry]) -> dict[tuple[str, Morph], float]:
        """Any stem may follow another after a hyphen, or directly if the gold has compounds."""
        chances = self.stems.chances
        suffixes = {morph for entry in entries for morph in entry.analysis.suffixes}
        compounds = sum(Morph(form, gloss) in chances for form, gloss, _ in suffixes)
        joints = ("-", "") if compounds > 0.03 * len(chances) else ("-",)
        return {
            (joint + form.lower(), Morph(form, gloss, "-")): (compounds + 1) * exp(chance)
            for (form, gloss, _), chance in chances.items()
            for joint in joints
        }

    def candidates(self, word: str, segmented: str | None = None) -> list[Candidate]:
        """At least one analysis of a word, the likeliest first. All keep a given segmentation."""
        seen = self.words.get(word.lower(), Counter())
        if segmented is None:
            made = nlargest(2 * _MOST, self._from_letters(word), key=itemgetter(0))
        else:
            made = self._from_morphs(segmented)
            seen = Counter({a: n for a, n in seen.items() if _same(a.written()[0], segmented)})
        odds = defaultdict[tuple[str, str], float](float)
        details: dict[tuple[str, str], tuple[Analysis, float]] = {}
        for score, spelling, analysis in made:
            forms, glosses = analysis.written()
            written = segmented or forms, glosses
            odds[written] += exp(score - made[0][0])
            details.setdefault(written, (analysis, spelling))
        counts = Counter[tuple[str, str]]()
        for analysis, count in seen.items():
            forms, glosses = analysis.written()
            counts[segmented or forms, glosses] += count
            details.setdefault((segmented or forms, glosses), (analysis, 0))
        whole, total, found = sum(odds.values()), seen.total() + _NEW_ANALYSIS, []
        for written, (analysis, spelling) in details.items():
            share, count = odds[written] / whole, counts.get(written, 0)
            prior = (count + _NEW_ANALYSIS * share) / total
            found.append(Candidate(analysis, *written, count, share, spelling, prior))
        found.sort(key=itemgetter(-1), reverse=True)
        return found[:1] + [c for c in found[1:_MOST] if c.prior > _LEAST_SHARE / total**0.5]

    def _from_letters(self, written: str) -> Iterator[Scored]:
        if len(written) > _LONGEST_WORD:
            yield 0, 0, Analysis((), unknown(written), ())
            return
        best = -inf
        for hope, own, spelling, stem, heads, tails in self._stems_in(written):
            if hope < best - _MARGIN:
                return
            after = self.suffixes.with_stem(stem, tails)
            for left, left_spelling, head in self.prefixes.with_stem(stem, heads):
                for right, right_spelling, tail in after:
                    if (score := own + left + right) < best - _MARGIN:
                        break
                    best = max(best, score)
                    spelt = spelling + left_spelling + right_spelling
                    yield score, spelt, Analysis(head, stem, tail)

    def _stems_in(self, written: str) -> list[_Stem]:
        """Known and unknown stems that leave only affixes around them, the most hopeful first."""
        word, found = written.lower(), []
        written = written if len(word) == len(written) else word
        ends = [(n, w) for n in range(1, len(word) + 1) if (w := self.suffixes.ways(word[n:]))]
        for start in range(len(word)):
            heads = self.prefixes.ways(word[:start][::-1])
            for stop, tails in ends if heads else ():
                if stop <= start:
                    continue
                around = heads[0].score + tails[0].score
                for stem, chance in self.stems.spelt.get(word[start:stop], {}).items():
                    own = self.stems.chances[stem] + log(chance)
                    found.append((own + around + _SLACK, own, log(chance), stem, heads, tails))
                form = written[start:stop]
                if form == written or form == form.strip(_MARKS):
                    own = self.stems.chance(stem := unknown(form))
                    found.append((own + around, own, 0, stem, heads, tails))
        return sorted(found, key=itemgetter(0), reverse=True)

    def _from_morphs(self, segmented: str) -> list[Scored]:
        """The likeliest glosses for given morphs, any one of which may be the stem."""
        ways = [split(segmented, marks) for marks in BOUNDARIES]
        forms, joints = min(ways, key=lambda way: self._unknown_letters(way[0]))
        if len(forms) > _MOST_MORPHS:
            return [(0, 0, Analysis((), unknown(segmented), ()))]
        options = [
            [gloss for gloss, _ in self.glosses[form.lower()].most_common(_MOST)]
            if form.lower() in self.glosses
            else [unknown(form).gloss]
            for form in forms
        ]
        found: list[Scored] = []
        for place in range(len(forms)):
            own = [self._as_known(Morph(forms[place], gloss)) for gloss in options[place]]
            beam = [(self.stems.chance(stem), Analysis((), stem, ())) for stem in own]
            for n in (*range(place - 1, -1, -1), *range(place + 1, len(forms))):
                joint = joints[n - (n > place)]
                own = [self._as_known(Morph(forms[n], gloss, joint)) for gloss in options[n]]
                longer = [
                    Analysis((*a.prefixes, m), a.stem, ())
                    if n < place
                    else Analysis(a.prefixes, a.stem, (*a.suffixes, m))
                    for _, a in beam
                    for m in own
                ]
                beam = nlargest(2 * _MOST, zip(map(self._score, longer), longer, strict=True))
            found += [(self._score(analysis), 0, analysis) for _, analysis in beam]
        return nlargest(2 * _MOST, found)

    def _unknown_letters(self, forms: Sequence[str]) -> int:
        return sum(len(form) for form in forms if form.lower() not in self.glosses)

    def _as_known(self, morph: Morph) -> Morph:
        """With the capitals that the gold gives it."""
        return morph._replace(form=self._forms.get((morph.form.lower(), morph.gloss), morph.form))

    def _score(self, analysis: Analysis) -> float:
        prefixes, stem, suffixes = analysis
        around = self.prefixes.score(stem, prefixes) + self.suffixes.score(stem, suffixes)
        return self.stems.chance(stem) + around


def _same(first: str, second: str) -> bool:
    return first.lower() == second.lower()


def _listed(
    lexicon: Lexicon,
) -> tuple[dict[Morph, float], dict[tuple[str, Morph], float], dict[tuple[str, Morph], float]]:
    """A lexicon's stems, and its prefixes and suffixes as `Affixes` takes them."""
    stems, prefixes, suffixes = {}, {}, {}
    for headword, glosses in lexicon.items():
        form = headword.strip(_MARKS)
        for gloss, weight in glosses.items():
            if headword[0] in _MARKS:
                suffixes[form.lower(), Morph(form, gloss, headword[0])] = _LISTED_AFFIX * weight
            if headword[-1] in _MARKS:
                morph = Morph(form, gloss, headword[-1])
                prefixes[form.lower()[::-1], morph] = _LISTED_AFFIX * weight
            if form == headword:
                stems[Morph(form, gloss)] = weight
    return stems, prefixes, suffixes
