"""The edits that lead from a word to its lemma, and the candidates that they give a new word.

An edit has three independent parts: a change at the start (`bh` to `b`), one inside the stem
(`đ` to `ht`), and one at the end (`e` to `it`). Parts seen in different words can be combined.
Candidates are only hashed, in arrays; just the chosen one is ever spelt out.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import product
from typing import Any, NamedTuple, Self

import numpy as np

from lrtag.data.arrays import Array, Floats, Ints, offsets_of, spans
from lrtag.features.spelling import Hasher, code_points, shifted
from lrtag.formats.model_file import Stored
from lrtag.model.hashing import HashIndex

Change = tuple[str, str]  # what is cut, and what is put in its place

UNCHANGED: Change = ("", "")
ANY_ENDING = 1  # the number of the change that cuts an ending which the gold lacks
_LONGEST_CUT, _LONGEST_INNER = 20, 3
_SHORTEST_STEM = 2
_REACH = 3  # how far from the end of the stem an inner change may be
_GAPS = _REACH + 1
_BOLD = 10  # candidates with an inner change, for the average word
_MEASURED_WORDS = 5000
_ALTERNATIVES = 8  # changes that cut the same letters
_INNER_CHANGES = 80
_PARTS = ("starts", "inners", "ends")


def folded(text: str) -> str:
    """In lower case, and of the same length."""
    return text.replace("İ", "i").lower()


def hasher_of(words: Iterable[str]) -> Hasher:
    return Hasher(code_points("".join(word.replace("\n", " ") + "\n" for word in words)))


class Changes:
    """A list of changes that can be matched against many stretches of text at once."""

    def __init__(self, counted: Sequence[Sequence[Any]]) -> None:
        """Each item is a change, followed by the number of the gold's words that have it."""
        self.changes: list[Change] = [(old, new) for old, new, _ in counted]
        self.counts = np.array([count for _, _, count in counted], np.int64)
        old, new = (hasher_of(side) for side in zip(*self.changes, strict=True))
        self.cut, self.added, self.added_hashes = old.lengths, new.lengths, new.whole(0)
        self._order = np.argsort(old.whole(0), kind="stable")
        keys, counts = np.unique(old.whole(0), return_counts=True)
        self._index = HashIndex(keys)
        self._offsets = offsets_of(counts)

    @classmethod
    def commonest(cls, counts: Counter[Change]) -> Self:
        """The first is UNCHANGED, and the second, which matches nothing, stands for ANY_ENDING."""
        kept, alternatives = [UNCHANGED, ("\t", "")], Counter[str]()
        for change in sorted(counts.keys() - {UNCHANGED}, key=lambda c: (-counts[c], c)):
            alternatives[change[0]] += 1
            if alternatives[change[0]] <= _ALTERNATIVES and len(change[0]) <= _LONGEST_CUT:
                kept.append(change)
        return cls([(*change, counts[change]) for change in kept])

    def matching(self, hashes: Array) -> tuple[Ints, Ints]:
        """For each change that cuts one of the hashed stretches: that stretch, and the change."""
        rows = self._index.rows(hashes)
        found = np.flatnonzero(rows >= 0)
        starts = self._offsets[rows[found]]
        counts = self._offsets[rows[found] + 1] - starts
        return np.repeat(found, counts), self._order[spans(starts, counts)]


class Candidates(NamedTuple):
    """Possible lemmas, in the order of their words. Every word has itself among them."""

    word: Ints
    start: Ints  # the three parts of the edit, as numbers of changes
    inner: Ints
    end: Ints
    cut: Ints  # the letters that the change at the end removes
    gap: Ints  # the letters between the inner change and the end of the stem
    hashes: Array

    def at(self, chosen: Array) -> "Candidates":
        return Candidates(*(column.take(chosen) for column in self))

    @property
    def firsts(self) -> Ints:
        """Where each word's candidates begin."""
        return np.flatnonzero(np.diff(self.word, prepend=-1))

    def shares(self, weights: Floats) -> Floats:
        """Each candidate's weight, divided by the total for its word."""
        return weights / np.bincount(self.word, weights)[self.word]


def _pairs(left: Ints, right: Ints, count: int) -> tuple[Ints, Ints]:
    """All pairs of positions at which two sorted arrays of numbers below `count` are equal."""
    sizes = np.bincount(right, minlength=count)
    return np.repeat(np.arange(len(left)), sizes[left]), spans(offsets_of(sizes)[left], sizes[left])


def _cuts(lengths: Ints, longest: int) -> tuple[Ints, Ints]:
    """Each word with each number of letters that can be cut from it."""
    counts = np.clip(lengths, 1, longest + 1)
    return np.repeat(np.arange(len(lengths)), counts), spans(0 * counts, counts)


@dataclass(frozen=True)
class Edits:
    starts: Changes
    inners: Changes
    ends: Changes
    # How often each change is right in the gold where it fits: by start, by inner change and gap,
    # and by end. It is empty until it has been measured, and then every candidate is kept.
    reliability: Sequence[Floats] = ()
    threshold: float = 0.0  # less reliable edits with an inner change are not tried

    @classmethod
    def learn(cls, pairs: Sequence[tuple[str, str]]) -> Self:
        """From distinct pairs of a folded form and its folded lemma."""
        starts, inners, ends = Counter[Change](), Counter[Change](), Counter[Change]()
        after_inner: dict[Change, list[Change]] = {}
        for form, lemma in pairs:
            start = _change_at_start(form, lemma)
            if start is None:
                continue
            form, lemma = form[len(start[0]) :], lemma[len(start[1]) :]
            shared = _shared_start(form, lemma)
            starts[start] += 1
            ends[form[shared:], lemma[shared:]] += 1
            if parts := _inner_and_end(form, lemma, shared):
                inners[parts[0]] += 1
                after_inner.setdefault(parts[0], []).append(parts[1])
        regular = Counter({change: n for change, n in inners.most_common(_INNER_CHANGES) if n > 1})
        ends.update(end for change in regular for end in after_inner[change])
        edits = cls(Changes.commonest(starts), Changes.commonest(regular), Changes.commonest(ends))
        return edits._measured(pairs[:: 1 + len(pairs) // _MEASURED_WORDS])

    def _measured(self, pairs: Sequence[tuple[str, str]]) -> Self:
        forms, lemmas = zip(*pairs, strict=True)
        found = self.candidates(hasher_of(forms))
        is_right = found.hashes == hasher_of(lemmas).whole(0)[found.word]

        def reliability(changes: Ints, count: int) -> Floats:
            cells = found.word * count + changes
            fitted, right = (
                np.bincount(np.unique(own) % count, minlength=count)
                for own in (cells, cells[is_right])
            )
            return ((right + 0.1) / (fitted + 2)).astype(np.float32)

        tables = (
            reliability(found.start, len(self.starts.changes)),
            reliability(found.inner * _GAPS + found.gap, len(self.inners.changes) * _GAPS),
            reliability(found.end, len(self.ends.changes)),
        )
        measured = replace(self, reliability=tables)
        bold, allowed = np.sort(measured.chances(found)[found.inner > 0]), _BOLD * len(pairs)
        return replace(measured, threshold=float(bold[-allowed]) if len(bold) > allowed else 0)

    def chances(self, candidates: Candidates) -> Floats:
        """Each candidate's reliability, before anything is known of the word."""
        start, inner, end = self.reliability
        inside = inner[candidates.inner * _GAPS + candidates.gap]
        return start[candidates.start] * inside * end[candidates.end]

    def candidates(self, words: Hasher) -> Candidates:
        """For folded words."""
        count, first, last = len(words.lengths), words.starts, words.ends
        word, end, cut = self._end_matches(words)
        owner, size = _cuts(words.lengths, int(self.starts.cut.max()))
        found, start = self.starts.matching(words.between(first[owner], first[owner] + size, 0))
        left, right = _pairs(word, owner[found], count)
        word, start, end, cut = word[left], start[right], end[left], cut[left]
        begin, stop = first[word] + self.starts.cut[start], last[word] - cut
        plain = np.flatnonzero((begin < stop) | (start + end == 0))

        # Every plain candidate once as it is, and once with each inner change that fits its stem.
        ends_at, changes = self._inner_matches(words)
        bounds = offsets_of(np.bincount(ends_at, minlength=last.max(initial=0) + 1))
        lowest = bounds[np.maximum(stop[plain] - _REACH, begin[plain] + 1).clip(None, stop[plain])]
        counts = bounds[stop[plain] + 1] - lowest + 1
        if self.threshold:
            by_start, inside, by_end = self.reliability
            needed = self.threshold / (by_start[start] * by_end[end])
            counts[needed[plain] > inside[_GAPS:].max()] = 1
        rows, matches = np.repeat(plain, counts), spans(lowest - 1, counts)
        matches[offsets_of(counts)[:-1]] = -1
        inner = np.append(changes, 0)[matches]
        after = np.where(inner > 0, np.append(ends_at, 0)[matches], stop[rows])
        fits = after - self.inners.cut[inner] >= begin[rows]
        if self.threshold:
            fits &= (inner == 0) | (inside[inner * _GAPS + stop[rows] - after] >= needed[rows])
        rows, inner, after = rows[fits], inner[fits], after[fits]
        start, end, begin, stop = start[rows], end[rows], begin[rows], stop[rows]

        before = after - self.inners.cut[inner]
        hashes = words.between(after, stop, 0) + shifted(self.ends.added_hashes[end], stop - after)
        hashes = self.inners.added_hashes[inner] + shifted(hashes, self.inners.added[inner])
        hashes = words.between(begin, before, 0) + shifted(hashes, before - begin)
        hashes = self.starts.added_hashes[start] + shifted(hashes, self.starts.added[start])
        return Candidates(word[rows], start, inner, end, cut[rows], stop - after, hashes)

    def _end_matches(self, words: Hasher) -> tuple[Ints, Ints, Ints]:
        """Each change that fits the end of a word, in order: the word, the change and its cut."""
        owner, cut = _cuts(words.lengths, _LONGEST_CUT)
        found, end = self.ends.matching(
            words.between(words.ends[owner] - cut, words.ends[owner], 0)
        )
        is_new = words.lengths[owner] - cut >= _SHORTEST_STEM
        is_new[found[self.ends.added[end] == 0]] = False
        found = np.append(found, np.flatnonzero(is_new))
        end = np.append(end, np.full(len(found) - len(end), ANY_ENDING))
        order = np.argsort(found, kind="stable")
        return owner[found[order]], end[order], cut[found[order]]

    def _inner_matches(self, words: Hasher) -> tuple[Ints, Ints]:
        """Each place in the text at which an inner change can end, in order, and the change."""
        sizes = np.unique(self.inners.cut[2:])
        ends = np.arange(1, words.ends.max(initial=0) + 1)
        begins = np.maximum(ends[:, None] - sizes, 0).ravel()
        ends = np.repeat(ends, len(sizes))
        found, changes = self.inners.matching(words.between(begins, ends, 0))
        if self.threshold:
            is_usable = self.reliability[1].reshape(-1, _GAPS).max(axis=1) >= self.threshold
            found, changes = found[is_usable[changes]], changes[is_usable[changes]]
        return ends[found], changes

    def spelt(self, word: str, start: int, inner: int, end: int, cut: int, gap: int) -> str:
        """A candidate's letters. Those that it keeps stay in the case that they have in `word`."""
        (head, new_head), (_, new_tail) = self.starts.changes[start], self.ends.changes[end]
        stem = word[len(head) : len(word) - cut]
        if inner:
            old, new = self.inners.changes[inner]
            stem = stem[: len(stem) - gap - len(old)] + new + stem[len(stem) - gap :]
        return new_head + stem + new_tail

    def stored(self) -> Stored:
        header: dict[str, Any] = {"threshold": self.threshold}
        for name in _PARTS:
            own = getattr(self, name)
            header[name] = [(*c, n) for c, n in zip(own.changes, own.counts.tolist(), strict=True)]
        return Stored("edits", header, dict(zip(_PARTS, self.reliability, strict=True)))

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        starts, inners, ends = (Changes(stored.header[name]) for name in _PARTS)
        reliability = [stored.arrays[name] for name in _PARTS]
        return cls(starts, inners, ends, reliability, float(stored.header["threshold"]))


def _shared_start(first: str, second: str) -> int:
    differing = (n for n, (a, b) in enumerate(zip(first, second, strict=False)) if a != b)
    return next(differing, min(len(first), len(second)))


def _change_at_start(form: str, lemma: str) -> Change | None:
    """None if the two have too little in common for any edit to be of use again."""
    shared = _shared_start(form, lemma)
    if shared >= min(3, len(form), len(lemma)):
        return UNCHANGED
    match = SequenceMatcher(None, form, lemma, autojunk=False).find_longest_match()
    if match.size >= shared + 2 and (not shared or match.a <= 3):
        return form[: match.a], lemma[: match.b]
    return UNCHANGED if shared else None


def _inner_and_end(form: str, lemma: str, shared: int) -> tuple[Change, Change] | None:
    """The difference after `shared` letters as two changes with letters kept between them."""
    best: tuple[float, Change, Change] | None = None
    for cut, added in product(range(_LONGEST_INNER + 1), repeat=2):
        rest, new_rest = form[shared + cut :], lemma[shared + added :]
        kept = _shared_start(rest, new_rest)
        context = int(not (cut and added))  # a letter that comes or goes does so after another
        worth = kept - 0.3 * (cut + added)
        if 0 < kept <= _REACH and shared >= context and (best is None or worth > best[0]):
            change = form[shared - context : shared + cut], lemma[shared - context : shared + added]
            best = worth, change, (rest[kept:], new_rest[kept:])
    if best is None and len(lemma) == shared + 1 <= len(form):  # only the stem's last letter
        return (form[shared], lemma[shared]), (form[shared + 1 :], "")
    return best[1:] if best else None
