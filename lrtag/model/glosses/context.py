"""Words with their candidates, and the features that set those against the rest of the sentence."""

import re
from collections.abc import Sequence
from itertools import chain
from typing import Literal, NamedTuple, Self

import numpy as np

from lrtag.data.arrays import Array, Bools, Ints, offsets_of, remembered, run_numbers, spans
from lrtag.model.glosses.keys import key, plain
from lrtag.model.glosses.options import AFFIX, Table
from lrtag.model.hashing import joined

_WORD, _STEM, _PATTERN, _FIRST, _LAST = range(5)  # the columns of `Table.looks`
_REACH = 6
_TOKEN = re.compile(r"[^\W_]+|[?!,]")
LONGEST_TRANSLATION = 100  # words; the rest of a longer translation is not read


@remembered
def _keys(word: str) -> tuple[int, int, int, int]:
    return key(word), key(word[:4]), key(word[:3]), key(word[-2:])


class Translations(NamedTuple):
    """The words of each sentence's translation, as keys."""

    offsets: Ints
    words: Array
    starts: Array  # (words, 2): of the first four letters, and of the first three
    endings: Array

    @classmethod
    def of(cls, texts: Sequence[str | None]) -> Self:
        sentences = [_TOKEN.findall(plain(text or ""))[:LONGEST_TRANSLATION] for text in texts]
        keys = np.array([*map(_keys, chain.from_iterable(sentences))], np.uint64).reshape(-1, 4)
        return cls(offsets_of(list(map(len, sentences))), keys[:, 0], keys[:, 1:3], keys[:, 3])


class Text(NamedTuple):
    """Sentences whose words have their options in a table."""

    table: Table
    numbers: Ints  # per word, its place in the table
    offsets: Ints
    marks: Array  # (words, 3) keys of the punctuation joined to it before and after, and its case
    is_mark: Bools  # the word is only punctuation
    translations: Translations


class Choices(NamedTuple):
    """The candidates of those words that have several, and the parts in which they differ."""

    words: Ints
    offsets: Ints  # of each word's candidates
    candidates: Ints  # rows of the table
    members: Ints  # (candidates, parts) places in `parts`, or its length for none
    parts: Ints  # rows of the table's parts
    owners: Ints  # for each of those, its word


# Each kind is trusted to its own degree.
Kind = Literal["neighbour", "nearby", "match", "rendering", "translation"]


class Feature(NamedTuple):
    kind: Kind
    parts: Ints  # places in `Choices.parts`
    keys: Array

    @classmethod
    def of(cls, kind: Kind, number: int, parts: Ints, *keys: Array) -> Self:
        """`number` tells apart the features of one kind."""
        return cls(kind, parts, joined(*keys) + np.uint64(key(f"{kind} {number}")))


def choices_in(text: Text, wanted: Bools) -> Choices:
    table = text.table
    sizes = np.diff(table.offsets)[text.numbers]
    words = np.flatnonzero((sizes > 1) & wanted)
    own, sizes = text.numbers[words], sizes[words]
    candidates, counts = spans(table.offsets[own], sizes), np.diff(table.part_offsets)[own]
    parts = spans(table.part_offsets[own], counts)
    varies, members = table.parts["varies"][parts], table.members[candidates]
    places = np.where(varies, np.cumsum(varies) - 1, varies.sum())
    firsts = np.repeat(offsets_of(counts)[:-1], sizes)[:, None]
    members = np.where(members < 0, varies.sum(), places[firsts + np.maximum(members, 0)])
    owners = np.repeat(words, counts)[varies]
    return Choices(words, offsets_of(sizes), candidates, members, parts[varies], owners)


def _neighbours(text: Text, distance: int) -> Array:
    """Per word, the looks of the word so far to its right, past any punctuation; or zeros."""
    words, sentences = np.flatnonzero(~text.is_mark), run_numbers(text.offsets)
    passed = np.cumsum(~text.is_mark)
    ranks = passed + distance - (1 if distance > 0 else ~text.is_mark)
    others = np.append(words, 0)[ranks.clip(0, len(words))]
    exists = (ranks >= 0) & (ranks < len(words)) & (sentences[others] == sentences)
    return text.table.looks[text.numbers[others]] * exists[:, None]


def _punctuation(text: Text) -> tuple[Array, Array]:
    """Per word, the marks before and after it, whether they are joined to words or stand apart."""
    own = text.table.looks[text.numbers, _WORD] * text.is_mark
    opening, closing = text.marks[:, 0] + own, text.marks[:, 1] + own
    is_first = np.zeros(len(own) + 1, bool)
    is_first[text.offsets] = True
    before, after = np.roll(closing, 1) * ~is_first[:-1], np.roll(opening, -1) * ~is_first[1:]
    joined_before, joined_after = text.marks[:, 0], text.marks[:, 1]
    return np.where(joined_before, joined_before, before), np.where(
        joined_after, joined_after, after
    )


def sentence_features(text: Text, choices: Choices) -> list[Feature]:
    near = {n: _neighbours(text, n) for n in range(-_REACH, _REACH + 1) if n}
    (before, after), own = _punctuation(text), text.table.looks[text.numbers]
    is_first, is_last = near[-1][:, _WORD] == 0, near[1][:, _WORD] == 0
    contexts = [
        joined(is_last),
        joined(after, is_last),
        joined(before, is_first),
        joined(text.marks[:, 2], is_first),
        own[:, _WORD],
        joined(own[:, _WORD], after),
        own[:, _STEM],
        *(near[n][:, look] for n in (-1, 1) for look in range(5)),
        *(near[n][:, look] for n in (-2, 2) for look in (_STEM, _LAST)),
        joined(after, near[1][:, _LAST]),
        joined(before, near[-1][:, _LAST]),
        joined(np.roll(after, -1) * ~is_last),
    ]
    parts = text.table.parts[choices.parts]
    keys, everywhere = joined(parts["key"], parts["kind"]), np.arange(len(parts))
    features = [
        Feature.of("neighbour", number, everywhere, keys, context[choices.owners])
        for number, context in enumerate(contexts)
    ]
    # Agreement and word sense depend on what is near, wherever exactly it stands.
    single = np.flatnonzero(parts["kind"] <= AFFIX)
    for distance, looks in near.items():
        for look in (_STEM, _FIRST, _LAST):
            context = looks[choices.owners[single], look]
            there = single[context > 0]
            number = 2 * look + (distance > 0)
            features.append(Feature.of("nearby", number, there, keys[there], context[context > 0]))
    return features
