"""Which words of two files are the same word, as the CoNLL 2018 shared task defined it."""

import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lrtag.arrays import Bools, Ints, lookup, offsets_of, pick
from lrtag.corpus import positions
from lrtag.errors import DataError, quoted
from lrtag.formats.documents import Document
from lrtag.formats.text import as_token

_LONGEST_SPAN = 500  # words compared one against another around multiword tokens


class Overlap(NamedTuple):
    correct: int
    gold: int
    predicted: int


@dataclass(frozen=True)
class Matching:
    partners: Ints  # per gold word, the predicted word, or -1
    segmentation: dict[str, Overlap] | None = None  # None where the words are the same


def _without_spaces(form: str) -> str:
    return "".join(character for character in form if unicodedata.category(character) != "Zs")


class _Spans:
    """Each word has the characters of its surface token, counted without spaces."""

    def __init__(self, document: Document) -> None:
        tokens, sizes = document.tokens()
        forms = list(map(_without_spaces, tokens.types))
        self.text = "".join(pick(forms, tokens.ids))
        self.tokens = offsets_of(np.array(list(map(len, forms)))[tokens.ids])
        self.sentences = self.tokens[tokens.offsets]
        self.starts, self.ends = (
            np.repeat(at, sizes) for at in (self.tokens[:-1], self.tokens[1:])
        )
        self.in_range: Bools = np.repeat(sizes > 1, sizes)
        self.words = document.corpus.mapped(lambda form: _without_spaces(form).lower())


def match(gold: Document, predicted: Document) -> Matching:
    ours, theirs = gold.corpus.mapped(as_token), predicted.corpus.mapped(as_token)
    if np.array_equal(positions(ours.types, theirs.types)[theirs.ids], ours.ids):
        return Matching(np.arange(ours.size))
    a, b = _Spans(gold), _Spans(predicted)
    if a.text != b.text:
        raise _first_difference(gold, predicted, a, b)
    partners = np.minimum(np.searchsorted(b.starts, a.starts), len(b.starts) - 1)
    alike = (b.starts[partners] == a.starts) & (b.ends[partners] == a.ends)
    partners[~alike | a.in_range | b.in_range[partners]] = -1
    _match_around_ranges(a, b, partners)
    segmentation = {
        "words": Overlap(int((partners >= 0).sum()), ours.size, theirs.size),
        "tokens": _same_stretches(a.tokens, b.tokens),
        "sentences": _same_stretches(a.sentences, b.sentences),
    }
    return Matching(partners, segmentation)


def _same_stretches(gold: Ints, predicted: Ints) -> Overlap:
    found = lookup(predicted, gold)
    correct = (found[:-1] >= 0) & (np.diff(found) == 1)
    return Overlap(int(correct.sum()), len(gold) - 1, len(predicted) - 1)


def _match_around_ranges(a: _Spans, b: _Spans, partners: Ints) -> None:
    """Where multiword tokens overlap, words are matched by their forms."""
    ranges = {
        (s, e)
        for x in (a, b)
        for s, e in zip(x.starts[x.in_range], x.ends[x.in_range], strict=True)
    }
    stretches: list[list[int]] = []
    for start, end in sorted(ranges):
        if stretches and start < stretches[-1][1]:
            stretches[-1][1] = max(stretches[-1][1], end)
        else:
            stretches.append([start, end])
    theirs = positions(a.words.types, b.words.types)[b.words.ids]
    for start, end in stretches:
        mine, other = (
            range(np.searchsorted(x.starts, start), np.searchsorted(x.ends, end, "right"))[
                :_LONGEST_SPAN
            ]
            for x in (a, b)
        )
        for i, j in _common_subsequence(a.words.ids[mine].tolist(), theirs[other].tolist()):
            partners[mine[i]] = other[j]


def _common_subsequence(a: list[int], b: list[int]) -> list[tuple[int, int]]:
    longest = [[0] * (len(b) + 1) for _ in range(len(a) + 1)]
    for i in reversed(range(len(a))):
        for j in reversed(range(len(b))):
            skipping = max(longest[i + 1][j], longest[i][j + 1])
            longest[i][j] = longest[i + 1][j + 1] + 1 if a[i] == b[j] else skipping
    pairs, i, j = [], 0, 0
    while i < len(a) and j < len(b):
        if a[i] == b[j]:
            pairs.append((i, j))
            i, j = i + 1, j + 1
        elif longest[i][j] == longest[i + 1][j]:
            i += 1
        else:
            j += 1
    return pairs


def _first_difference(gold: Document, predicted: Document, a: _Spans, b: _Spans) -> DataError:
    ours, theirs = (np.frombuffer(x.text.encode("utf-32-le"), np.uint32) for x in (a, b))
    shared = min(len(ours), len(theirs))
    character = np.append(ours[:shared] != theirs[:shared], True).argmax()
    words = [int(np.searchsorted(x.ends, character, "right")) for x in (a, b)]
    # A word that only starts like its partner differs before the characters do.
    start = min(
        x.starts[w] if w < len(x.starts) else character for x, w in zip((a, b), words, strict=True)
    )

    def word(document: Document, spans: _Spans) -> tuple[str, int]:
        place = int(np.searchsorted(spans.ends, start, "right"))
        if place == document.corpus.size:
            return "no more words", int(document.lines[-1])
        return quoted(document.corpus.types[document.corpus.ids[place]]), int(document.lines[place])

    (expected, gold_line), (found, line) = word(gold, a), word(predicted, b)
    return DataError(
        f"it has {found} where {gold.file}, line {gold_line}, has {expected} "
        f"({predicted.corpus.size:,} words against {gold.corpus.size:,}). "
        "Tag the gold file itself, and score that.",
        predicted.file,
        line,
    )
