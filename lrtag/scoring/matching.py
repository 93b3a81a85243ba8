"""Which words of two files are the same word, as the CoNLL 2018 shared task defined it."""

import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from lrtag.data.arrays import Ints, lookup, offsets_of, pick
from lrtag.data.corpus import Corpus, Vocabulary, positions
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
    """Invisible marks go too, because a tokeniser may count them as spacing."""
    return "".join(c for c in form if unicodedata.category(c) not in ("Zs", "Cf")) or form


class _Spans:
    """Each word has the characters of its surface token, counted without spaces."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._surface, self.sizes = document.tokens()
        self._forms = list(map(_without_spaces, self._surface.types))
        self.tokens = offsets_of(np.array(list(map(len, self._forms)))[self._surface.ids])
        self.sentences = self.tokens[self._surface.offsets]

    @cached_property
    def text(self) -> str:
        return "".join(pick(self._forms, self._surface.ids))

    # Views give Python's integers as fast as lists do, in a fifth of the memory.
    @cached_property
    def starts(self) -> Sequence[int]:
        return np.repeat(self.tokens[:-1], self.sizes).data

    @cached_property
    def ends(self) -> Sequence[int]:
        return np.repeat(self.tokens[1:], self.sizes).data

    @cached_property
    def in_range(self) -> Sequence[int]:
        return np.repeat(self.sizes > 1, self.sizes).data

    @cached_property
    def words(self) -> Corpus:
        return self._document.corpus.mapped(lambda form: _without_spaces(form).lower())

    def is_within(self, word: int, end: int) -> bool:
        if word == len(self.starts):
            return False
        return self.starts[word] < end if self.in_range[word] else self.ends[word] <= end


def match(gold: Document, predicted: Document) -> Matching:
    forms = Vocabulary(as_token)
    ours, theirs = forms.encode(gold.corpus.types), forms.encode(predicted.corpus.types)
    if np.array_equal(ours[gold.corpus.ids], theirs[predicted.corpus.ids]):
        return Matching(np.arange(gold.corpus.size, dtype=np.int32))
    a, b = _Spans(gold), _Spans(predicted)
    if a.text != b.text:
        raise _first_difference(gold, predicted, a, b)
    partners = _partners(a, b)
    return Matching(partners, _overlaps(a, b, partners))


def segmentation(gold: Document, predicted: Document, matching: Matching) -> dict[str, Overlap]:
    """How many tokens, sentences and words the two have in common, even if they are the same."""
    return matching.segmentation or _overlaps(_Spans(gold), _Spans(predicted), matching.partners)


def _overlaps(a: _Spans, b: _Spans, partners: Ints) -> dict[str, Overlap]:
    return {
        "tokens": _same_stretches(a.tokens, b.tokens),
        "sentences": _same_stretches(a.sentences, b.sentences),
        "words": Overlap(int((partners >= 0).sum()), len(partners), int(b.sizes.sum())),
    }


def _same_stretches(gold: Ints, predicted: Ints) -> Overlap:
    found = lookup(predicted, gold)
    correct = (found[:-1] >= 0) & (np.diff(found) == 1)
    return Overlap(int(correct.sum()), len(gold) - 1, len(predicted) - 1)


def _partners(a: _Spans, b: _Spans) -> Ints:
    """Words match if they have the same characters; around multiword tokens, by their forms."""
    partners, i, j = np.full(len(a.starts), -1), 0, 0
    ours, theirs = a.words.ids, positions(a.words.types, b.words.types)[b.words.ids]
    while i < len(a.starts) and j < len(b.starts):
        if a.in_range[i] or b.in_range[j]:
            mine, other = _around_ranges(a, b, i, j)
            forms = ours[mine[:_LONGEST_SPAN]].tolist(), theirs[other[:_LONGEST_SPAN]].tolist()
            for m, n in _common_subsequence(*forms):
                partners[mine[m]] = other[n]
            i, j = mine.stop, other.stop
        elif a.starts[i] == b.starts[j] and a.ends[i] == b.ends[j]:
            partners[i], i, j = j, i + 1, j + 1
        else:
            i, j = (i + 1, j) if a.starts[i] <= b.starts[j] else (i, j + 1)
    return partners


def _around_ranges(a: _Spans, b: _Spans, i: int, j: int) -> tuple[range, range]:
    """Each side's words up to the end of the overlapping multiword tokens that begin here."""
    if a.in_range[i]:
        end, j = a.ends[i], j + (not b.in_range[j] and b.starts[j] < a.starts[i])
    else:
        end, i = b.ends[j], i + (a.starts[i] < b.starts[j])
    first = i, j
    while a.is_within(i, end) or b.is_within(j, end):
        if i < len(a.starts) and (j == len(b.starts) or a.starts[i] <= b.starts[j]):
            end, i = max(end, a.ends[i] * a.in_range[i]), i + 1
        else:
            end, j = max(end, b.ends[j] * b.in_range[j]), j + 1
    return range(first[0], i), range(first[1], j)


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
