"""Tokens that stand for several words, such as French `du` for `de le`.

A token that the gold has gets one of the readings that it has there, chosen by its neighbours.
Any other is cut into pieces as the gold's tokens are, and each piece may then be respelt.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice, pairwise
from typing import Self

import numpy as np

from lrtag.data.arrays import Array, Ints, offsets_of, pick, run_numbers, spans
from lrtag.data.corpus import Corpus
from lrtag.formats.model_file import cells
from lrtag.segment import characters as ch
from lrtag.segment import word_classes
from lrtag.segment.characters import plain
from lrtag.segment.cutter import Cutter
from lrtag.segment.gaps import Gaps
from lrtag.segment.gold_text import GoldText
from lrtag.segment.linear import Weights, best_of, mix, stacked
from lrtag.segment.respelling import Pieces, Respelling, shared_length
from lrtag.segment.strings import Table
from lrtag.segment.units import Units, keys_of

Reading = list[str]  # a token's words

_FEWEST_CUT = 5  # kinds of token that the gold must cut before new ones are
_LONGEST = 60  # characters in a token that may be several words
_REMEMBERED = 300_000


@dataclass(frozen=True)
class Multiword:
    # Of the gold's tokens that are ever several words, in `plain` spelling, the commonest first.
    readings: dict[str, list[Reading]] = field(default_factory=dict)
    weights: Weights = field(default_factory=Weights)  # for choosing among those
    classes: Table = field(default_factory=Table)  # see `word_classes`
    single: Table = field(default_factory=Table)  # the gold's other tokens
    cutter: Cutter = field(default_factory=Cutter)
    respelling: Respelling = field(default_factory=Respelling)

    def __post_init__(self) -> None:
        for options in self.readings.values():
            if not all(map(cells, [options[0], *options[1:]])):
                raise ValueError("a reading without words")

    def __len__(self) -> int:
        return len(self.readings)

    def __iter__(self) -> Iterator[str]:
        return iter(self.readings)

    def split(self, tokens: Corpus) -> dict[int, Reading]:
        """The words of each token that has several, by its place."""
        known = self._options
        if len(known) > _REMEMBERED:
            known = self.__dict__["_options"] = {}
        known |= self._analysed([form for form in tokens.types if form not in known])
        options = list(map(known.__getitem__, tokens.types))
        counts = np.fromiter(map(len, options), int, len(options))[tokens.ids]
        places = np.flatnonzero(counts)
        chosen = np.zeros(tokens.size, int)
        if (unsure := np.flatnonzero(counts > 1)).size:
            offsets = offsets_of(counts[unsure])
            scores = self.weights.scores(_context(tokens, unsure, options, self.classes))
            chosen[unsure] = best_of(scores, offsets) - offsets[:-1]
        found = map(list.__getitem__, pick(options, tokens.ids[places]), chosen[places].tolist())
        return {n: words for n, words in zip(places.tolist(), found, strict=True) if len(words) > 1}

    @cached_property
    def _options(self) -> dict[str, list[Reading]]:
        """The readings of the forms met so far; none for a form that is always one word."""
        return {}

    def _analysed(self, forms: list[str]) -> dict[str, list[Reading]]:
        spelt = plain(forms)
        readings = [self.readings.get(form, []) for form in spelt]
        if forms and len(self.single):
            unseen = np.flatnonzero(self.single[keys_of(spelt)] == 0).tolist()
            new = [n for n in unseen if not readings[n] and len(forms[n]) <= _LONGEST]
            if new:
                pieces = _pieces(self.cutter, [forms[n] for n in new])
                for n, words in zip(new, self.respelling.words(pieces), strict=True):
                    readings[n] = [words] * (len(words) > 1)
        return {
            form: options and [_spelt_like(form, plain_form, words) for words in options]
            for form, plain_form, options in zip(forms, spelt, readings, strict=True)
        }

    @classmethod
    def learn(cls, gold: GoldText, raw: Callable[[], list[str]]) -> Self:
        """`raw` gives the distinct tokens of unannotated text, if they are called for."""
        if all(len(words) == 1 for words in gold.words):
            return cls()
        forms = gold.tokens.strings()
        spelt, words = plain(forms), iter(plain(list(chain.from_iterable(gold.words))))
        found = [tuple(islice(words, len(some))) for some in gold.words]
        seen = defaultdict[str, Counter[tuple[str, ...]]](Counter)
        for form, reading in zip(spelt, found, strict=True):
            seen[form][reading] += 1
        ranked = {form: [list(r) for r, _ in counts.most_common()] for form, counts in seen.items()}
        model = cls({form: some for form, some in ranked.items() if max(map(len, some)) > 1})
        model = model._with_choosing(gold, spelt, found)

        aligned = [_aligned(form, some[0]) for form, some in ranked.items()]
        written = dict(zip(spelt, forms, strict=True))
        cutter = _cutting([written[form] for form in ranked], aligned, raw)
        respelling = Respelling.learn(aligned, [seen[form].total() for form in ranked], raw)
        if not (len(cutter.doubts) or respelling.rules):
            return model
        single = keys_of([form for form in ranked if form not in model.readings])
        return replace(model, single=Table.holding(single), cutter=cutter, respelling=respelling)

    def _with_choosing(
        self, gold: GoldText, spelt: list[str], found: list[tuple[str, ...]]
    ) -> Self:
        places = np.flatnonzero([len(self.readings.get(form, ())) > 1 for form in spelt])
        if not len(places):
            return self
        tokens = Corpus.of_forms(gold.tokens.strings(), np.append(0, np.flatnonzero(gold.ends) + 1))
        options = [self.readings.get(form, []) for form in plain(tokens.types)]
        classes = word_classes.learn(gold.tokens, gold.tags)
        candidates = [self.readings[spelt[n]] for n in places]
        right = [
            tuple(r) == found[n] for n, some in zip(places, candidates, strict=True) for r in some
        ]
        slots = stacked(_context(tokens, places, options, classes))
        weights = Weights.fit_choices(
            slots, offsets_of(list(map(len, candidates))), np.array(right)
        )
        return replace(self, weights=weights, classes=classes)


def _cutting(forms: list[str], aligned: list[Pieces], raw: Callable[[], list[str]]) -> Cutter:
    """Learn where distinct tokens are cut into their pieces."""
    sizes = np.array(list(map(len, aligned)))
    if (sizes > 1).sum() < _FEWEST_CUT:
        return Cutter()
    gaps = _gaps(forms)
    stops = offsets_of([len(piece) for pairs in aligned for piece, _ in pairs])[1:]
    cuts = np.isin(gaps.atoms.stops, stops + run_numbers(offsets_of(sizes))) | gaps.prior
    return Cutter.learn(gaps, cuts, lambda: _gaps(raw()) if raw() else None)


def _gaps(forms: Sequence[str]) -> Gaps:
    """Between the letters of tokens, each on its own line."""
    atoms = Units.of_strings(forms).text.atoms(ch.LETTERS)
    return Gaps.of(atoms, atoms.ends_line)


def _pieces(cutter: Cutter, forms: list[str]) -> list[list[str]]:
    """Each form's pieces, in plain spelling."""
    spelt = plain(forms)
    pieces = [[form] for form in spelt]
    if len(cutter.doubts):
        gaps = _gaps(forms)
        places = gaps.atoms.stops[cutter.cuts(gaps) & ~gaps.prior]
        starts = offsets_of([len(form) + 1 for form in forms])
        owners = np.searchsorted(starts, places, "right") - 1
        for owner, cut in zip(
            owners[::-1].tolist(), (places - starts[owners])[::-1].tolist(), strict=True
        ):
            head = pieces[owner][0]
            pieces[owner][:1] = head[:cut], head[cut:]
    return pieces


def _aligned(form: str, words: Reading) -> Pieces:
    """The token in pieces, each with its words. Words spelt out at either end are pieces."""
    if len(words) > 1 and form.startswith(words[0] + words[1][0]):
        return [(words[0], words[:1]), *_aligned(form.removeprefix(words[0]), words[1:])]
    if len(words) > 1 and form.endswith(words[-1]) and form != words[-1]:
        return [*_aligned(form.removesuffix(words[-1]), words[:-1]), (words[-1], words[-1:])]
    return [(form, words)]


def _spelt_like(form: str, plain_form: str, words: Reading) -> Reading:
    """Words in plain spelling, with the capitals and apostrophes of their token."""
    if form == plain_form:
        return words
    if "".join(words) == plain_form:
        return [form[a:b] for a, b in pairwise(offsets_of(list(map(len, words))).tolist())]
    if form.isupper() and len(form) > 1:
        return [word.upper() for word in words]
    shared = shared_length(plain_form, words[0])
    first = form[:shared] + words[0][shared:]
    return [first[0].upper() + first[1:] if form[0].isupper() else first, *words[1:]]


def _context(
    tokens: Corpus, places: Ints, options: Sequence[list[Reading]], classes: Table
) -> Iterator[Array]:
    """The templates of each reading of the tokens at these places. `options` are by type."""
    used, ranks = np.unique(tokens.ids[places], return_inverse=True)
    sizes = np.array([len(options[n]) for n in used])
    listed = [words for n in used for words in options[n]]
    candidates = spans(offsets_of(sizes)[ranks], sizes[ranks])
    places, sentences = np.repeat(places, sizes[ranks]), run_numbers(tokens.offsets)

    def neighbours(distance: int) -> Ints:
        there = np.clip(places + distance, 0, tokens.size - 1)
        is_near = (there == places + distance) & (sentences[there] == sentences[places])
        return np.where(is_near, tokens.ids[there], -1)

    near, numbers = np.unique([neighbours(n) for n in range(-2, 3)], return_inverse=True)
    earlier, before, here, after, later = numbers
    units = Units.of_strings([tokens.types[n] if n >= 0 else "\t" for n in near])
    sort = word_classes.of(units, classes)
    size = np.array([min(len(words), 3) for words in listed])[candidates]
    reading = mix(keys_of([" ".join(words) for words in listed])[candidates], units.keys[here])
    yield from (reading, mix(reading, units.shapes[here]), mix(reading, units.keys[later]))
    yield mix(reading, units.keys[before], units.keys[after])
    for first, second in pairwise([earlier, before, after, later]):
        yield from (mix(what, sort[first], sort[second]) for what in (reading, size))
    tails = [units.text.folded[np.maximum(units.stops - n, units.starts)] for n in (1, 2, 3)]
    head = mix(units.firsts, units.text.folded[units.starts + 1])
    for fact in (units.keys, sort, units.shapes, tails[0], mix(*tails[:2]), mix(*tails), head):
        for side in (before, after):
            yield from (mix(reading, fact[side]), mix(size, fact[side]))
