"""A word's candidates as numbers: all that can be said of them without the word's context."""

from collections.abc import Sequence
from math import log, log1p
from typing import NamedTuple, Self

import numpy as np

from lrtag.data.arrays import Array, Floats, Ints, offsets_of
from lrtag.data.fields import UNKNOWN_GLOSS
from lrtag.model.glosses.affixes import EDGE, Affixes
from lrtag.model.glosses.analyses import Chain, Morph
from lrtag.model.glosses.keys import key, literal_keys
from lrtag.model.glosses.morphology import Candidate, Morphology

MEASURES = 9
_PARTS = 8  # of a candidate; a longer word is judged in context by its outer morphs
STEM, AFFIX, PATTERN, ENDING = range(4)

# A part is what candidates differ in: a stem's or an affix's gloss, or their pattern of affixes.
_PART = np.dtype(
    [
        ("key", np.uint64),
        ("kind", np.uint8),
        ("prior", np.float32),  # the sum over the candidates that have it
        ("varies", bool),  # some candidate lacks it
        ("literal", np.uint64, 2),
    ]
)


class Options(NamedTuple):
    """The candidates of one word."""

    labels: list[tuple[str, str]]  # the values of MSeg and MGloss
    measures: Floats  # (candidates, MEASURES); the first is the log of the prior
    traits: Array  # (candidates, traits) keys
    members: Ints  # (candidates, _PARTS) numbers of parts, or -1
    parts: Array  # of type _PART
    looks: tuple[int, ...]  # keys for what other words see of it: its likeliest analysis


class Table(NamedTuple):
    """The options of many words, one after another."""

    offsets: Ints  # of each word's candidates
    measures: Floats
    traits: Array
    members: Ints
    part_offsets: Ints
    parts: Array
    looks: Array

    @classmethod
    def of(cls, words: Sequence[Options]) -> Self:
        labels, measures, traits, members, parts, looks = zip(*words, strict=True)
        return cls(
            offsets_of(list(map(len, labels))),
            np.concatenate(measures),
            np.concatenate(traits),
            np.concatenate(members),
            offsets_of(list(map(len, parts))),
            np.frombuffer(b"".join(own.data for own in parts), _PART),
            np.array(looks, np.uint64),
        )


def _glosses(chain: Chain) -> str:
    return " ".join([morph.gloss for morph in chain])


def _pattern(candidate: Candidate) -> str:
    return f"{_glosses(candidate.analysis.prefixes)}\t{_glosses(candidate.analysis.suffixes)}"


def _level(count: int) -> int:
    return min(count.bit_length(), 7)


def options_of(word: str, candidates: Sequence[Candidate], morphology: Morphology) -> Options:
    total = sum(candidate.seen for candidate in candidates)
    numbers: dict[tuple[int, str], int] = {}
    priors: list[list[float]] = []
    members = []
    for candidate in candidates:
        prefixes, stem, suffixes = candidate.analysis
        affixes = [(AFFIX, morph.gloss) for morph in (*prefixes[::-1], *suffixes)]
        ending = suffixes[-1].gloss if suffixes else ""
        names = [(STEM, stem.gloss), (PATTERN, _pattern(candidate)), (ENDING, ending)]
        own = []
        for name in list(dict.fromkeys([*names, *affixes[:1], *affixes[::-1]]))[:_PARTS]:
            own.append(numbers.setdefault(name, len(numbers)))
            if own[-1] == len(priors):
                priors.append([])
            priors[own[-1]].append(candidate.prior)
        members.append(own + [-1] * (_PARTS - len(own)))
    parts = [
        (
            key(name if kind <= AFFIX else f"{kind} {name}"),
            kind,
            sum(own),
            len(own) < len(candidates),
            literal_keys(name if kind <= AFFIX else ""),
        )
        for (kind, name), own in zip(numbers, priors, strict=True)
    ]
    prefixes, stem, suffixes = (best := candidates[0]).analysis
    outer = [(chain or [stem])[-1].gloss for chain in (prefixes, suffixes)]
    return Options(
        [(candidate.segmented, candidate.glossed) for candidate in candidates],
        np.array([_measures(c, total, morphology) for c in candidates], np.float32),
        np.array([[*map(key, _traits(word, c, total, morphology))] for c in candidates], np.uint64),
        np.array(members, np.int16),
        np.array(parts, _PART),
        tuple(map(key, [word.lower(), stem.gloss, _pattern(best), *outer])),
    )


def _measures(candidate: Candidate, total: int, morphology: Morphology) -> list[float]:
    share, is_new, stem = log(candidate.share + 1e-6), not total, candidate.analysis.stem
    return [
        log(candidate.prior + 1e-9),
        share * is_new,
        share / (1 + total) * (not is_new),
        share * (not is_new),
        log1p(candidate.seen),
        candidate.spelling * (not candidate.seen),
        log1p(morphology.occurrences.get(stem, 0)) / (1 + total),
        log1p(morphology.stems.counts.get(stem, 0)) / (1 + total),
        len(candidate.analysis.morphs) * is_new,
    ]


def _side(affixes: Affixes, stem: Morph, chain: Chain) -> tuple[str, str, int, int]:
    """The gloss next to the stem and the one that usually is, how often the stem had the first,
    and how often any stem had the whole chain."""
    first, followers = chain[0] if chain else EDGE, affixes.after.get(stem)
    usual = followers.commonest.gloss if followers else "?"
    together = followers.get(first, 0) if followers else 0
    return first.gloss, usual, min(together, 2), _level(affixes.seen.get(chain, 0))


def _traits(word: str, candidate: Candidate, total: int, morphology: Morphology) -> list[str]:
    prefixes, stem, suffixes = candidate.analysis
    before, usually_before, with_before, chain_before = _side(morphology.prefixes, stem, prefixes)
    after, usually_after, with_after, chain_after = _side(morphology.suffixes, stem, suffixes)
    is_unknown, is_new, was_seen = UNKNOWN_GLOSS in stem.gloss, not total, bool(candidate.seen)
    words = _level(morphology.stems.counts.get(stem, 0)) - is_unknown
    return [
        f"{_level(candidate.seen)} {_level(total)}",
        f"{is_unknown} {was_seen} {min(len(stem.form), 9)}",
        f"{is_unknown} {is_new} {word[:1].isupper()} {stem.form[:1].isupper()}",
        f"{words} {is_new} {was_seen}",
        f"{with_before} {min(words, 3)} {was_seen} {bool(prefixes)}",
        f"{with_after} {min(words, 3)} {was_seen} {bool(suffixes)}",
        f"{chain_before} {len(prefixes)} {was_seen}",
        f"{chain_after} {len(suffixes)} {was_seen}",
        f"{int(candidate.spelling)} {min(len(stem.form), 5)} {was_seen}",
        f"{before} {after}",
        f"{before} {usually_before}",
        f"{after} {usually_after}",
        f"{after} {usually_before}",
        f"{suffixes[-1].gloss if suffixes else ''} {usually_after}",
        f"{after} {stem.form[-1:]} {word[-1:]}",
        f"{before} {stem.form[:1]} {word[:2].lower()}",
        f"{_pattern(candidate)} {is_unknown}",
    ]
