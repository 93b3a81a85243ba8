"""Morphosyntactic cues (Magistry, Ligozat and Rosset 2018): what each word's setting says of it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from lrtag.data.arrays import Ints, run_numbers
from lrtag.data.choices import CLOSED_CLASSES
from lrtag.data.corpus import Annotation, Corpus
from lrtag.errors import UsageError, quoted
from lrtag.features.morphs import placed_morphs
from lrtag.features.spelling import bare_forms

Trait = Literal["form", "morphs", "tag", "function word", "affixes", "edge"]

# Each kind of cue is one trait of the word itself (0) or of a word to its left or right.
KINDS: dict[str, tuple[Trait, int]] = {
    "morpheme": ("morphs", 0),
    "prev-form": ("form", -1),
    "prev-morph": ("morphs", -1),
    "prev-tag": ("tag", -1),
    "prev-funct-word": ("function word", -1),
    "next-form": ("form", 1),
    "next-morph": ("morphs", 1),
    "next-tag": ("tag", 1),
    "next-funct-word": ("function word", 1),
    "prev-affix": ("affixes", -1),
    "next-affix": ("affixes", 1),
    "prev-edge": ("edge", -1),
    "next-edge": ("edge", 1),
}
PAPER_KINDS = tuple(kind for kind, (trait, _) in KINDS.items() if trait not in ("affixes", "edge"))


def kinds_named(names: Sequence[str]) -> list[str]:
    """A name is a kind, a family such as `form` or `prev`, `paper` or `all`."""
    chosen: set[str] = set()
    for name in map(str.lower, names or [""]):
        family = [k for k in KINDS if name in (k, *k.split("-", 1), k.removesuffix("eme"))]
        if not (found := {"paper": PAPER_KINDS, "all": KINDS}.get(name, family)):
            raise UsageError(f"--cues: {quoted(name)} is none of {', '.join(KINDS)}.")
        chosen.update(found)
    return [kind for kind in KINDS if kind in chosen]


class Occurrences(NamedTuple):
    """Word number w has the cues `f"{kind} {value}"` for each value in `values[keys[w]]`."""

    kind: str
    keys: Ints  # -1 for no cue
    values: Corpus


@dataclass(frozen=True)
class CueText:
    """A corpus and whatever else is known about its words."""

    corpus: Corpus
    morphs: Annotation | None = None
    tags: Annotation | None = None
    closed_classes: Collection[str] = CLOSED_CLASSES

    def occurrences(self, kinds: Sequence[str]) -> Iterator[Occurrences]:
        """The cues of those of these kinds for which the text has what it takes."""
        values: dict[Trait, tuple[Ints, Corpus] | None] = {}
        for kind in kinds:
            trait, side = KINDS[kind]
            if trait == "edge":
                keys = np.where(self._neighbours(side) < 0, 0, -1)
                yield Occurrences(kind, keys, Corpus.of_sentences([["sentence"]]))
                continue
            if trait not in values:
                values[trait] = self._values(trait)
            if found := values[trait]:
                givers = self._neighbours(side, function_words=trait == "function word")
                yield Occurrences(kind, np.append(found[0], np.int32(-1))[givers], found[1])

    def _values(self, trait: Trait) -> tuple[Ints, Corpus] | None:
        """Per word a key, and per key the trait's values."""
        if trait == "form" or (trait == "function word" and self.tags):
            return self.corpus.ids, _one_each(self.corpus.types)
        if trait == "tag" and self.tags:
            return self.tags.tags, _one_each(self.tags.labels)
        if trait == "morphs" and self.morphs:
            morphs = list(map(placed_morphs, self.morphs.labels))
            return self.morphs.tags, Corpus.of_sentences(morphs)
        if trait == "affixes":
            affixes = list(map(_short_affixes, bare_forms(self.corpus.types)))
            return self.corpus.ids, Corpus.of_sentences(affixes)
        return None

    @cached_property
    def _sentence_of(self) -> Ints:
        """Per word, then a last entry that positions -1 and `size` both land on."""
        return np.append(run_numbers(self.corpus.offsets), np.int32(-1))

    def _neighbours(self, side: int, function_words: bool = False) -> Ints:
        """Per word, the position of the nearest word on that side in its sentence, or -1."""
        here = np.arange(self.corpus.size, dtype=np.int32)
        there = here + side
        if function_words and self.tags:
            closed = [label in self.closed_classes for label in self.tags.labels]
            places = np.flatnonzero(np.array([*closed, False])[self.tags.tags])
            nearest = np.searchsorted(places, here, "right" if side > 0 else "left") - (side < 0)
            there = np.append(places, -1)[nearest]
        return np.where(self._sentence_of[there] == self._sentence_of[:-1], there, -1)


def _one_each(strings: list[str]) -> Corpus:
    return Corpus(strings, np.arange(len(strings), dtype=np.int32), np.arange(len(strings) + 1))


def _short_affixes(word: str) -> list[str]:
    prefixes = [f"{word[:length]}-" for length in (1, 2) if length <= len(word)]
    return prefixes + [f"-{word[-length:]}" for length in (1, 2, 3) if length <= len(word)]


def render(text: CueText, kinds: Sequence[str]) -> str:
    """A `word<TAB>cue` line for each cue, word by word."""
    places: list[Ints] = [np.empty(0, int)]
    cues = [np.empty(0, object)]
    for kind, keys, values in text.occurrences(kinds):
        words = np.flatnonzero(keys >= 0)
        places.append(np.repeat(words, values.lengths[keys[words]]))
        names = np.array([f"\t{kind} {value}\n" for value in values.types], object)
        cues.append(names[values.ids[values.words_of(keys[words])]])
    owners = np.concatenate(places)
    order = np.argsort(owners, kind="stable")
    forms = np.array(text.corpus.types, object)[text.corpus.ids[owners[order]]]
    return "".join(np.column_stack([forms, np.concatenate(cues)[order]]).ravel().tolist())
