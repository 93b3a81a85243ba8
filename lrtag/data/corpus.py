"""Text as flat arrays of word ids, with and without labels."""

import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from itertools import chain, count
from typing import Any, Self

import numpy as np

from lrtag.data.arrays import Bools, Ints, Memo, offsets_of, pick, spans

UNKNOWN = -1  # the tag of a word that is not annotated


nfc = partial(unicodedata.normalize, "NFC")
_is_nfc = partial(unicodedata.is_normalized, "NFC")


class Vocabulary:
    """Numbers strings in order of first appearance; those with the same `key` share a number."""

    def __init__(self, key: Callable[[str], str] = nfc) -> None:
        self._numbers: dict[str, int] = {}
        numbers = self._numbers
        self._memo = Memo[str, int](lambda text: numbers.setdefault(key(text), len(numbers)))

    def encode(self, strings: Sequence[str]) -> Ints:
        return self._memo.ints(strings)

    def __len__(self) -> int:
        return len(self._numbers)

    @property
    def strings(self) -> list[str]:
        return list(self._numbers)


def positions(known: Sequence[str], strings: Iterable[str]) -> Ints:
    """Where each string stands in `known`, or -1."""
    index = {text: number for number, text in enumerate(known)}
    return np.array([index.get(text, -1) for text in strings], np.int32)


@dataclass(frozen=True)
class Corpus:
    types: list[str]  # the distinct forms, in NFC
    ids: Ints  # per word, its type
    offsets: Ints  # the words of sentence s are offsets[s]:offsets[s + 1]
    # By the field's name, labels that are known before tagging, such as the UPOS for a lemma.
    tags: Mapping[str, "Annotation"] = field(default_factory=dict)

    @classmethod
    def of_forms(cls, forms: Sequence[str], offsets: Ints) -> Self:
        # Each word gets the place of its first occurrence, without any Python code per word.
        firsts: dict[str, int] = {}
        places = np.fromiter(map(firsts.setdefault, forms, count()), np.int64, len(forms))
        ranks = np.cumsum(places == np.arange(len(forms)), dtype=np.int32) - 1
        corpus = cls(list(firsts), ranks[places], offsets)
        return corpus if all(map(_is_nfc, firsts)) else corpus.mapped(nfc)

    @classmethod
    def of_sentences(cls, sentences: Sequence[Sequence[str]]) -> Self:
        forms = list(chain.from_iterable(sentences))
        return cls.of_forms(forms, offsets_of([len(sentence) for sentence in sentences]))

    @classmethod
    def join(cls, parts: Iterable["Corpus"]) -> Self:
        """The parts one after another; the first part's types keep their ids."""
        vocabulary = Vocabulary(str)
        ids: list[Ints] = [np.empty(0, np.int32)]
        lengths: list[Ints] = [np.empty(0, np.int64)]
        tags = []
        for part in parts:
            ids.append(vocabulary.encode(part.types)[part.ids])
            lengths.append(part.lengths)
            tags.append(part.tags)
        shared = [name for name in (tags[0] if tags else ()) if all(name in t for t in tags)]
        joined = {name: Annotation.join([part[name] for part in tags]) for name in shared}
        offsets = offsets_of(np.concatenate(lengths))
        return cls(vocabulary.strings, np.concatenate(ids), offsets, joined)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    @property
    def size(self) -> int:
        """The number of words."""
        return len(self.ids)

    @property
    def lengths(self) -> Ints:
        return np.diff(self.offsets)

    def counts(self) -> Ints:
        return np.bincount(self.ids, minlength=len(self.types))

    def forms(self) -> list[str]:
        return pick(self.types, self.ids)

    def sentence(self, number: int) -> list[str]:
        return pick(self.types, self.ids[self.offsets[number] : self.offsets[number + 1]])

    def is_first(self) -> Bools:
        """Per word, whether it opens a sentence."""
        first = np.zeros(self.size + 1, bool)
        first[self.offsets] = True
        return first[:-1]

    def words_of(self, sentences: Ints) -> Ints:
        """The positions of these sentences' words."""
        starts = self.offsets[sentences]
        return spans(starts, self.offsets[sentences + 1] - starts)

    def take(self, sentences: Ints) -> "Corpus":
        """These sentences, with only the types that they use."""
        words = self.words_of(sentences)
        used, ids = np.unique(self.ids[words], return_inverse=True)
        lengths = self.offsets[sentences + 1] - self.offsets[sentences]
        types, tags = pick(self.types, used), self.tags_at(words)
        return Corpus(types, ids.astype(np.int32), offsets_of(lengths), tags)

    def tags_at(self, words: Ints) -> dict[str, "Annotation"]:
        return {name: annotation.at(words) for name, annotation in self.tags.items()}

    def with_tags(self, name: str, annotation: "Annotation") -> Self:
        """The same words, and the same `computed`, with one more field known."""
        tagged = replace(self, tags={**self.tags, name: annotation})
        vars(tagged)["computed"] = self.computed
        return tagged

    @cached_property
    def computed(self) -> dict[object, Any]:
        """What each network has made of these words, so that its heads need only one pass."""
        return {}

    def sample_numbers(self, words: int, rng: np.random.Generator) -> Ints:
        """Random sentences that hold about so many words."""
        order = rng.permutation(len(self))
        return order[: np.searchsorted(np.cumsum(self.lengths[order]), words) + 1]

    def sample(self, words: int, rng: np.random.Generator) -> "Corpus":
        return self.take(self.sample_numbers(words, rng))

    def cut(self, longest: int) -> "Corpus":
        """The same words, with longer sentences cut into pieces and empty ones left out."""
        pieces = -(-self.lengths // longest)
        starts = np.repeat(self.offsets[:-1], pieces) + longest * spans(0 * pieces, pieces)
        return replace(self, offsets=np.append(starts, self.size))

    def mapped(self, key: Callable[[str], str]) -> Self:
        """The same text with each form replaced by its `key`."""
        vocabulary = Vocabulary(key)
        ids = vocabulary.encode(self.types)[self.ids]
        return replace(self, types=vocabulary.strings, ids=ids)


@dataclass(frozen=True)
class Annotation:
    """The labels of one field over the words of a corpus."""

    labels: list[str]  # distinct
    tags: Ints  # per word, an index into labels or UNKNOWN

    @classmethod
    def of_values(cls, values: Sequence[str | None]) -> Self:
        labels = sorted(value for value in set(values) if value is not None)
        index: dict[str | None, int] = {label: tag for tag, label in enumerate(labels)}
        index[None] = UNKNOWN
        return cls(labels, np.fromiter(map(index.__getitem__, values), np.int32, len(values)))

    @classmethod
    def join(cls, parts: Sequence["Annotation"]) -> Self:
        if parts and all(part.labels == parts[0].labels for part in parts):
            return cls(parts[0].labels, np.concatenate([part.tags for part in parts]))
        labels = sorted({label for part in parts for label in part.labels})
        tags = [np.empty(0, np.int32), *(part.tags_in(labels) for part in parts)]
        return cls(labels, np.concatenate(tags))

    @property
    def known(self) -> Bools:
        return self.tags >= 0

    def tags_in(self, labels: Sequence[str]) -> Ints:
        """The tags as indices into another list; labels that it lacks become UNKNOWN."""
        return np.append(positions(labels, self.labels), np.int32(UNKNOWN))[self.tags]

    def at(self, words: Ints | slice) -> "Annotation":
        return Annotation(self.labels, self.tags[words])

    def filled_from(self, other: "Annotation") -> "Annotation":
        """With the other's label wherever this has none."""
        labels = sorted({*self.labels, *other.labels})
        return Annotation(labels, np.where(self.known, self.tags_in(labels), other.tags_in(labels)))

    def renamed(self, rename: Callable[[str], str | None]) -> "Annotation":
        """With only the labels that then occur."""
        used = np.bincount(self.tags + 1, minlength=len(self.labels) + 1)[1:] > 0
        names = [
            rename(label) if use else None for label, use in zip(self.labels, used, strict=True)
        ]
        return Annotation.of_values([*names, None]).at(self.tags)

    def values(self) -> list[str | None]:
        return pick([*self.labels, None], self.tags)


@dataclass(frozen=True)
class Labelled:
    """A corpus in which some or all words have a label."""

    corpus: Corpus
    annotation: Annotation

    @classmethod
    def join(cls, parts: Sequence["Labelled"]) -> Self:
        corpus = Corpus.join(part.corpus for part in parts)
        return cls(corpus, Annotation.join([part.annotation for part in parts]))

    def take(self, sentences: Ints) -> "Labelled":
        annotation = self.annotation.at(self.corpus.words_of(sentences))
        return Labelled(self.corpus.take(sentences), annotation.renamed(str))
