"""The features by which a log-linear model chooses a word's lemma, and then its case."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from lrtag.data.arrays import Array, Ints, Memo
from lrtag.features.spelling import Hasher, Spelling
from lrtag.model.hashing import joined
from lrtag.model.lemmas.edits import ANY_ENDING, Candidates, Edits
from lrtag.model.lemmas.evidence import (
    CAPITALISED_INSIDE,
    CAPITALISED_LEMMA,
    INFLECTED,
    LISTED,
    LOWER_CASE_LEMMA,
    SEEN_IN_LOWER_CASE,
    Evidence,
    Facts,
    votes,
)

Reading = tuple[str, str, str, str]  # a form with its UPOS, XPOS and FEATS, each "" if unknown

CASES = LOWER, AS_WRITTEN, CAPITALISED = range(3)
_SUPPORT_LEVELS = np.array([0.03, 0.15, 0.4, 0.8, 1.5, 3, 6])
_RELATIVE_LEVELS = np.array([0.1, 0.3, 0.6, 0.99])
_LEAST_CHANCE = 0.03
_LONGEST_STEM = 15


class Tags(NamedTuple):
    """Per word, a number for each of its labels."""

    pos: Array
    xpos: Array
    feats: Array

    @classmethod
    def of(cls, readings: Sequence[Reading]) -> "Tags":
        numbers = Memo[str, int](lambda label: zlib.crc32(label.encode()) >> 1)
        return cls(*(numbers.ints(labels) for labels in list(zip(*readings, strict=True))[1:]))

    def at(self, words: Ints) -> "Tags":
        return Tags(*(column[words] for column in self))

    @property
    def pos_bits(self) -> Ints:
        return 1 << (self.pos % 61).astype(np.int64)


def attested_candidates(
    words: Hasher, edits: Edits, evidence: Evidence
) -> tuple[Candidates, Facts]:
    """The words' candidates, with what is known of each apart from the word's own vote."""
    candidates = edits.candidates(words)
    facts, has_voted = (
        evidence.about(candidates.hashes),
        evidence.about(words.whole(0)).frequency > 0,
    )
    own = votes(candidates, edits) * has_voted[candidates.word]
    # The last fork on the way to a word of the text has one branch that is that word's alone.
    is_beginning = candidates.start + candidates.inner + edits.ends.added[candidates.end] == 0
    forks = np.flatnonzero(is_beginning & (facts.branching > 0) & has_voted[candidates.word])
    facts.branching[forks[np.diff(candidates.word[forks], prepend=-1) > 0]] -= 1
    facts = facts._replace(
        support=facts.support - own, branching=facts.branching * (facts.branching > 1)
    )
    # The bolder an edit, the more it takes for its candidate to be worth scoring.
    is_known = (facts.frequency > 0) | (facts.flags > 0) | (facts.support > 0.1)
    is_open = candidates.end == ANY_ENDING
    changes = (candidates.start > 0).astype(np.int8) + (candidates.inner > 0) + (candidates.end > 0)
    is_plain = np.where(is_open, facts.branching > 0, edits.chances(candidates) > _LEAST_CHANCE)
    kept = np.flatnonzero(is_known | (changes == 0) | is_plain & (changes + is_open <= 2))
    return candidates.at(kept), facts.at(kept)


def edit_features(
    words: Hasher, tags: Tags, edits: Edits, candidates: Candidates, facts: Facts, seen: Ints
) -> tuple[list[Array], list[Array]]:
    """A hash for each feature and candidate: first the features that rest on XPOS or FEATS, which
    a tagger often gets wrong, and then the others. `seen` is the number of the gold's words with
    each candidate's change at the end."""
    word, start, inner, end, cut, gap, _ = candidates
    tags, begin = tags.at(word), words.starts[word]
    stop = words.ends[word] - cut
    last = [words.between(np.maximum(stop - size, begin), stop, 0) for size in (1, 2, 3)]
    after_start = np.minimum(begin + edits.starts.cut[start] + 1, stop)
    added = joined(edits.ends.added_hashes[end], tags.pos, inner)
    is_same, seen = start + inner + end == 0, np.minimum(seen, 4)
    first_cut = [words.between(stop, np.minimum(stop + size, stop + cut), 0) for size in (1, 2)]
    end = np.where(seen > 0, end, ANY_ENDING)
    end_pos = joined(end, tags.pos)
    kind = is_same + 2 * (inner > 0) + 4 * (start > 0)
    support = np.searchsorted(_SUPPORT_LEVELS, facts.support)
    most = np.maximum.reduceat(facts.support, candidates.firsts)[word]
    relative = np.searchsorted(_RELATIVE_LEVELS, facts.support / np.maximum(most, 0.1))
    count = np.minimum(facts.frequency, 5) * ~is_same
    known = (facts.forms > 0) * (1 + (facts.pos & tags.pos_bits > 0))
    flags = facts.flags & np.where(is_same, LISTED, LISTED | INFLECTED)
    length = np.minimum(stop - begin, _LONGEST_STEM)

    def best_among(values: Array, shorter: bool) -> Array:
        """The highest value among the word's candidates with a shorter stem, or a longer one."""
        table = np.zeros((len(words.lengths), _LONGEST_STEM + 3), np.int8)
        places = length if shorter else _LONGEST_STEM - length
        np.maximum.at(
            table, (word, places + 1), (values * (inner == 0) * (length > 2)).astype(np.int8)
        )
        return np.maximum.accumulate(table, axis=1)[word, places]

    branching = np.minimum(facts.branching, 6)
    is_name = facts.flags & CAPITALISED_INSIDE
    doubtful = [
        joined(end_pos, tags.feats),
        joined(end, tags.xpos),
        joined(is_same, tags.pos, tags.feats),
        joined(start + 1000 * inner, tags.feats, tags.xpos),
        joined(cut - edits.ends.added[end], tags.pos, tags.feats),
    ]
    sound = [
        joined(end),
        end_pos,
        *(joined(end, letters) for letters in last[:2]),
        *(joined(end_pos, letters) for letters in last),
        added,
        *(joined(added, letters) for letters in last),
        joined(np.minimum(stop - begin, 8), is_same, tags.pos),
        joined(start, tags.pos),
        joined(start, words.between(begin, after_start, 0)),
        joined(inner, gap),
        joined(inner, end),
        joined(known, kind),
        joined(known, tags.pos, np.minimum(stop - begin, 5)),
        joined(flags, kind),
        joined(count, kind),
        joined(count > 0, added),
        joined(support, kind),
        joined(support, count > 0, tags.pos),
        joined(relative, tags.pos),
        joined(seen, known),
        joined(branching, seen > 0, is_same),
        joined(branching, tags.pos),
        joined(np.minimum(cut, 9), tags.pos),
        *(joined(letters, added) for letters in first_cut),
        joined(first_cut[0], last[0]),
        joined(best_among(known, True), known, is_same),
        joined(best_among(known, False), known),
        joined(best_among(support, True), support),
        joined(best_among(count, True), count, is_same),
        joined(is_name, is_same, tags.pos),
    ]
    return doubtful, sound


def case_features(forms: Sequence[str], tags: Tags, word: Facts, lemma: Facts) -> list[Array]:
    """A hash for each feature, word and case, in that order."""
    shapes = Spelling(forms).shapes
    in_gold = (lemma.flags & (LOWER_CASE_LEMMA | CAPITALISED_LEMMA)) * (lemma.forms > 0)
    in_text = (word.flags | lemma.flags) & (SEEN_IN_LOWER_CASE | CAPITALISED_INSIDE)
    contexts = [
        joined(shapes),
        joined(tags.pos),
        joined(shapes, tags.pos),
        joined(tags.xpos, tags.pos),
        joined(in_gold),
        joined(in_text),
        joined(in_text, tags.pos),
    ]
    cases = np.tile(CASES, len(forms))
    return [joined(np.repeat(context, len(CASES)), cases + 10) for context in contexts]


def in_case(case: int, form: str, as_written: str, lowered: str) -> str:
    """The lemma in one of the CASES, given its letters in the form's case and in lower case."""
    if case == LOWER:
        return lowered
    lemma = as_written if case == AS_WRITTEN else as_written[:1] + lowered[1:]
    return lemma[:1].upper() + lemma[1:] if form[:1].isupper() or case == CAPITALISED else lemma
