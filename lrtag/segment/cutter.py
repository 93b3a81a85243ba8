"""Where to cut between atoms: the prior, overruled by a conditional random field over words."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple, Self

import numpy as np

from lrtag.data.arrays import Array, Bools, Floats, Ints, batches, offsets_of, spans
from lrtag.segment.gaps import Gaps
from lrtag.segment.lattice import IMPOSSIBLE, best_cuts, word_shares
from lrtag.segment.linear import Batch, Weights, mix, stacked
from lrtag.segment.strings import LEVELS, Table, familiarity, freedoms, ngrams
from lrtag.segment.units import Units, before, latest

_PRIOR = 1.0  # the log odds that the prior starts with
_FOLDS = 10
_LONGEST = 12  # atoms in a word that is scored as a whole
_LONGEST_RUN, _LONGEST_LEARNED_RUN = 128, 24
_BATCH, _LEARNED_BATCH = 30_000, 3000  # atoms

Grades = Callable[[Array, Ints], Ints]  # from strings' keys and their last atoms


class Runs(NamedTuple):
    """The atoms that lie around doubtful gaps, in runs with a certain cut at each end."""

    atoms: Ints
    offsets: Ints

    @classmethod
    def of(cls, ends: Bools, doubtful: Bools) -> Self:
        bounds = np.append(0, np.flatnonzero(ends) + 1)
        kept = np.logical_or.reduceat(doubtful & ~ends, bounds[:-1])
        lengths = np.diff(bounds)[kept]
        return cls(spans(bounds[:-1][kept], lengths), offsets_of(lengths))

    def take(self, numbers: Ints) -> "Runs":
        lengths = np.diff(self.offsets)[numbers]
        return Runs(self.atoms[spans(self.offsets[numbers], lengths)], offsets_of(lengths))

    def ranks(self) -> Ints:
        """Each atom's place in its run."""
        lengths = np.diff(self.offsets)
        return spans(0 * lengths, lengths)


@dataclass(frozen=True)
class Cutter:
    doubts: Table = field(default_factory=Table)  # which gaps are decided here
    glued: Table = field(default_factory=Table)  # elsewhere, the pairs of atoms that are joined
    longest: int = 1  # words of more atoms than this are all scored alike
    known: Table = field(default_factory=Table)  # the gold's words, by `familiarity`
    free: Table = field(default_factory=Table)  # the raw text's strings, by `freedoms`
    weights: Weights = field(default_factory=Weights)

    def __post_init__(self) -> None:
        if not 0 < self.longest <= _LONGEST:
            raise ValueError("no such length of word")

    def cuts(self, gaps: Gaps) -> Bools:
        """Per atom, whether a word ends with it."""
        doubtful, cuts = gaps.doubtful(self.doubts), gaps.cuts_besides(self.glued)
        if not doubtful.any():
            return cuts
        places = np.flatnonzero(doubtful)
        gains = np.where(cuts, 0, IMPOSSIBLE).astype(np.float32)
        for some in np.array_split(places, 1 + len(places) // _BATCH):
            gains[some] = _start(gaps, some) + self.weights.scores(self._gap_features(gaps, some))
        ends = _with_more_ends(cuts & ~doubtful, gains, _LONGEST_RUN)
        runs = Runs.of(ends, doubtful)
        runs = runs.take(np.argsort(np.diff(runs.offsets), kind="stable"))  # fewer lattice steps
        cuts[ends] = True
        for first, stop in batches(runs.offsets, _BATCH):
            part = runs.take(np.arange(first, stop))
            scores = np.tile(gains[part.atoms], (self.longest + 1, 1))
            rows = self._word_features(gaps.atoms, part, lambda keys, _: self.known[keys])
            for row, (lasts, templates) in zip(scores, rows, strict=True):
                row[lasts] += self.weights.scores(templates, group=1)
            cuts[part.atoms] = best_cuts(scores, part.offsets)
        return cuts

    def _gap_features(self, gaps: Gaps, places: Ints) -> Iterator[Array]:
        atoms, kind = gaps.atoms, gaps.kinds[places]
        key = atoms.window(atoms.keys, places, range(-2, 4))
        shape = atoms.window(atoms.shapes * 2 + atoms.spaced, places, range(-1, 3))
        yield kind
        around = mix(kind, shape[0], shape[1])
        yield from (around, mix(around, shape[-1]), mix(around, shape[2]))
        yield mix(kind, atoms.lasts[places])
        yield mix(kind, atoms.firsts[places + 1])
        yield mix(kind, shape[0], np.minimum(atoms.lengths[places], 6))
        yield mix(kind, key[0] == key[1], key[-1] == key[1], key[0] == key[2])
        left, right = mix(kind, key[0]), mix(kind, key[1])
        across = mix(left, key[1])
        yield from (left, right, across, mix(kind, key[-1]), mix(kind, key[2]))
        left, right = mix(left, key[-1]), mix(right, key[2])
        yield from (left, right, mix(across, key[-1]), mix(across, key[2]))
        yield from (mix(left, key[-2]), mix(right, key[3]))
        if len(self.free):
            yield mix(kind, self.free[mix(key[0], key[1])])
            yield mix(kind, self.free[key[0]])
            yield mix(kind, self.free[key[1]])

    def _word_features(
        self, atoms: Units, runs: Runs, known: Grades
    ) -> Iterator[tuple[Ints, list[Array]]]:
        """For each length: where in the runs such a word could end, and its templates."""
        keys, ranks = atoms.keys[runs.atoms], runs.ranks()
        closes = atoms.spaced[runs.atoms]
        opens = atoms.spaced[runs.atoms - 1]
        shapes = ngrams(atoms.shapes[runs.atoms].astype(np.uint64), self.longest + 1)
        for length, strings in enumerate(ngrams(keys, self.longest + 1), 1):
            shape = next(shapes)
            lasts = np.flatnonzero(ranks >= length - 1)
            string, firsts = strings[lasts], lasts - length + 1
            size = mix(closes[lasts], length)
            if length > self.longest:  # its start is not known
                string, firsts = string * np.uint64(0), lasts
            edges, grade = mix(size, opens[firsts]), known(string, runs.atoms[lasts])
            templates = [
                mix(shape[lasts], edges, grade > 0),
                mix(edges, grade),
                mix(grade, length > 1),
                mix(string, edges),
                mix(keys[firsts], length),
                mix(keys[lasts], size),
            ]
            if len(self.free):
                free = self.free[string].astype(int) - 1
                templates += [
                    mix(free // LEVELS, length, grade > 0),
                    mix(free % LEVELS, free // LEVELS**2, length, grade > 0),
                ]
            yield lasts, templates

    @classmethod
    def learn(cls, gaps: Gaps, cuts: Bools, raw: Callable[[], Gaps | None]) -> Self:
        """`cuts` are the gold's. `raw` gives unannotated text, if it is called for."""
        cutter = cls(gaps.doubts(cuts), gaps.glued(cuts))
        if not len(cutter.doubts):
            return cutter
        doubtful = gaps.doubtful(cutter.doubts)
        cuts = np.where(doubtful, cuts, gaps.prior)  # the nearest that the lattice can come
        runs = Runs.of(gaps.prior & ~doubtful, doubtful)
        sizes = np.arange(len(cuts)) - latest(before(cuts)) + 1
        longest = int(np.clip(np.quantile(sizes[runs.atoms][cuts[runs.atoms]], 0.995), 4, _LONGEST))
        known, held_out = _lexicon(gaps.atoms, runs, sizes * cuts, longest)
        cutter = replace(cutter, longest=longest, known=known)
        if text := raw():
            unsure = text.doubtful(cutter.doubts)
            cutter = replace(cutter, free=freedoms(text.atoms, unsure | before(unsure), longest))

        ends = _with_more_ends(gaps.prior & ~doubtful, cuts * 1.0, _LONGEST_LEARNED_RUN) & cuts
        runs = Runs.of(ends, doubtful)
        order = np.random.default_rng(0).permutation(len(runs.offsets) - 1)
        count = min(
            len(order), max(len(runs.atoms) // _LEARNED_BATCH, min(len(order) // 20, 10), 1)
        )
        lesson = partial(cutter._batch, gaps, doubtful, sizes * cuts, held_out)
        parts = [lesson(runs.take(order[n::count])) for n in range(count)]
        return replace(cutter, weights=Weights.fit(parts))

    def _batch(self, gaps: Gaps, doubtful: Bools, sizes: Ints, known: Grades, runs: Runs) -> Batch:
        """`sizes` has the length of the gold word that ends at each atom, or 0."""
        unsure = np.flatnonzero(doubtful[runs.atoms])
        start = np.where(gaps.prior[runs.atoms], 0, IMPOSSIBLE)
        start[unsure] = _start(gaps, runs.atoms[unsure])
        lasts, templates = zip(*self._word_features(gaps.atoms, runs, known), strict=True)
        cells = np.concatenate([row * len(start) + some for row, some in enumerate(lasts)])
        rows = np.arange(1, self.longest + 2)[:, None]
        right = np.minimum(sizes[runs.atoms], self.longest + 1) == rows

        def slopes(scores: list[Floats]) -> list[Floats]:
            gains = start.copy()
            gains[unsure] += scores[0]
            words = np.tile(gains, (len(rows), 1))
            words.ravel()[cells] += scores[1]
            errors = word_shares(words, runs.offsets) - right
            return [errors.sum(0)[unsure], errors.ravel()[cells]]

        of_gaps = stacked(self._gap_features(gaps, runs.atoms[unsure]))
        of_words = stacked(map(np.concatenate, zip(*templates, strict=True)), group=1)
        return Batch([of_gaps, of_words], slopes)


def _start(gaps: Gaps, places: Ints) -> Floats:
    return np.where(gaps.prior[places], _PRIOR, -_PRIOR)


def _with_more_ends(ends: Bools, gains: Floats, longest: int) -> Bools:
    """Also the best cut in each stretch of `longest` atoms that has no end."""
    whole = len(ends) // longest * longest
    endless = np.flatnonzero(~ends[:whole].reshape(-1, longest).any(1))
    more = ends.copy()
    more[endless * longest + gains[:whole].reshape(-1, longest)[endless].argmax(1)] = True
    return more


def _lexicon(atoms: Units, runs: Runs, sizes: Ints, longest: int) -> tuple[Table, Grades]:
    """The grades of the gold's words; and for learning, grades that leave out the text nearby.

    Without that every word would be known, and the model would not learn to find new ones.
    """

    def fold(places: Ints) -> Ints:
        return places * _FOLDS // len(atoms)

    strings = np.array(list(ngrams(atoms.keys, longest)))
    is_word = sizes == np.arange(1, longest + 1)[:, None]
    words = Table.counting(strings[is_word])
    in_folds = mix(strings, fold(np.arange(len(atoms))))
    is_alike = words[strings.ravel()].reshape(strings.shape) > 0
    own_words, own_alike = Table.counting(in_folds[is_word]), Table.counting(in_folds[is_alike])
    alike = Table.counting(strings[is_alike])

    def held_out(keys: Array, places: Ints) -> Ints:
        own = mix(keys, fold(places))
        return familiarity(words[keys] - own_words[own], alike[keys] - own_alike[own])

    return Table.of(words.keys, familiarity(words.values, alike.values)), held_out
