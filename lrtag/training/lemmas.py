"""Training the lemmatiser."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lrtag.data.arrays import Array, Bools, Floats, Ints, lookup, pick, run_numbers, spans
from lrtag.data.corpus import Corpus
from lrtag.data.datasets import Dataset
from lrtag.data.fields import LEMMA_FIELD, Field
from lrtag.model.hashing import slots
from lrtag.model.lemmas import evidence as known
from lrtag.model.lemmas import ranking
from lrtag.model.lemmas.edits import Edits, folded, hasher_of
from lrtag.model.lemmas.evidence import Evidence, Facts
from lrtag.model.lemmas.lemmatizer import (
    CASE_SLOTS,
    COLUMNS,
    Lemmatizer,
    packed,
    readings_of,
)
from lrtag.model.lemmas.ranking import Tags
from lrtag.model.tagger import Head
from lrtag.training.choosing import choice_loss, minimum

Entries = Mapping[tuple[str, ...], int]  # a form, its UPOS, XPOS and FEATS, and its lemma

_MAX_EXAMPLES = 20_000
_MAX_VOCABULARY = 100_000
_NAMED = 3  # times: a word of the gold proves nothing by its own occurrence, or a copy of that
_LEAST_SUPPORT, _KEPT_SUPPORT = 0.03, 0.15  # of one vote, and of their sum
_AT_ONCE = 2000
_PENALTY = 0.7
_DOUBTFUL_SCALE = 0.6  # training sees the gold's XPOS and FEATS, and would trust them too much
_ITERATIONS = 30


class Words(NamedTuple):
    """The words of the language."""

    counts: Mapping[str, int]  # as they are written in the text
    names: Sequence[str]  # those that are capitalised inside a sentence
    listed: Sequence[str]  # those of a lexicon

    def packed(self) -> Array:
        return packed([json.dumps(self, ensure_ascii=False)])

    @classmethod
    def of(cls, text: Corpus, listed: Sequence[str], old: Head | None) -> "Words":
        """With the words that an earlier model was made from."""
        counts = Counter(dict(zip(text.types, text.counts().tolist(), strict=True)))
        inside = pick(text.types, np.flatnonzero(np.bincount(text.ids[~text.is_first()]) >= _NAMED))
        names = {word for word in inside if word[:1].isupper()}
        if isinstance(old, Lemmatizer):
            earlier = cls(*json.loads(old.vocabulary.tobytes()))
            counts, listed = counts | Counter(earlier.counts), listed or earlier.listed
            names.update(earlier.names)
        common = dict(counts.most_common(_MAX_VOCABULARY))
        return cls(common, sorted(common.keys() & names), listed)


def train_lemmatizer(
    gold: Dataset, text: Corpus, listed: Sequence[str] = (), old: Head | None = None
) -> Lemmatizer:
    """`text` is all that there is in the language, and `listed` the words of a lexicon."""
    columns = tuple(field for field in COLUMNS if field in gold.labels)
    entries, words = _entries(gold, columns), Words.of(text, listed, old)
    if isinstance(old, Lemmatizer):  # it may have been taught words that this gold lacks
        forms = {folded(entry[0]) for entry in entries}
        kept = {entry: count for entry, count in old.gold.items() if folded(entry[0]) not in forms}
        entries, columns = (
            {**kept, **entries},
            tuple(f for f in COLUMNS if f in columns + old.columns),
        )
    pairs = list(dict.fromkeys((folded(entry[0]), folded(entry[4])) for entry in entries))
    edits = Edits.learn(pairs)
    evidence = _evidence(entries, words, edits)
    # Each word counts once, and rare ones are preferred, as they are most like new words.
    examples = sorted(entries, key=entries.__getitem__)[:_MAX_EXAMPLES]
    weights = _weights(examples, set(pairs), edits, evidence).astype(np.float16)
    return Lemmatizer(columns, entries, edits, evidence, weights, words.packed())


def _entries(gold: Dataset, columns: Sequence[Field]) -> Entries:
    corpus = replace(gold.corpus, tags={field.name: gold.labels[field].best() for field in columns})
    readings, numbers = readings_of(corpus, columns)
    lemmas = gold.labels[LEMMA_FIELD].best()
    counts = Counter(zip(numbers.tolist(), lemmas.values(), strict=True))
    return {(*readings[n], lemma): count for (n, lemma), count in counts.items() if lemma}


def _hashes(words: Sequence[str]) -> Array:
    return hasher_of(map(folded, words)).whole(0)


def _branching(words: Sequence[str]) -> tuple[Array, Ints]:
    """The hashes of the beginnings that go on in several ways, and the number of those ways."""
    text = hasher_of(words)
    starts = np.repeat(text.starts, text.lengths)
    stops = spans(text.starts + 1, text.lengths)
    _, distinct = np.unique(text.between(starts, stops + 1, 0), return_index=True)
    stems, counts = np.unique(
        text.between(starts[distinct], stops[distinct], 0), return_counts=True
    )
    return stems[counts > 1], counts[counts > 1]


def _evidence(entries: Entries, words: Words, edits: Edits) -> Evidence:
    voters = list(dict.fromkeys(map(folded, words.counts)))
    ballots, votes = [np.empty(0, np.uint64)], list[Floats]([np.empty(0)])
    for first in range(0, len(voters), _AT_ONCE):
        candidates = edits.candidates(hasher_of(voters[first : first + _AT_ONCE]))
        shares = known.votes(candidates, edits)
        ballots.append(candidates.hashes[shares >= _LEAST_SUPPORT])
        votes.append(shares[shares >= _LEAST_SUPPORT])
    forms, lemmas = ([entry[column] for entry in entries] for column in (0, 4))
    groups = [
        np.concatenate(ballots),
        *map(_hashes, (list(words.counts), words.listed, forms, lemmas)),
    ]
    stems, branching = _branching(voters)
    keys = np.unique(np.concatenate([*groups, stems]))
    voted, in_text, listed, as_form, as_lemma = (lookup(keys, group) for group in groups)
    size = len(keys) + 1

    counts = np.bincount(in_text, list(words.counts.values()), size)
    distinct = np.unique(np.stack([as_lemma, as_form]), axis=1)[0]
    pos, flags = np.zeros(size, np.int64), np.zeros(size, np.uint8)
    np.bitwise_or.at(pos, as_lemma, Tags.of([entry[:4] for entry in entries]).pos_bits)  # type: ignore[misc]
    is_lower = np.array([lemma == folded(lemma) for lemma in lemmas])
    flags[lookup(keys, _hashes(words.names))] |= known.CAPITALISED_INSIDE
    flags[listed] |= known.LISTED
    flags[in_text[np.fromiter(map(str.islower, words.counts), bool)]] |= known.SEEN_IN_LOWER_CASE
    flags[np.setdiff1d(as_form, as_lemma)] |= known.INFLECTED
    flags[as_lemma[is_lower]] |= known.LOWER_CASE_LEMMA
    flags[as_lemma[~is_lower]] |= known.CAPITALISED_LEMMA
    facts = Facts(
        np.frexp(counts)[1].astype(np.uint8),
        np.bincount(voted, np.concatenate(votes), size).astype(np.float32),
        np.bincount(lookup(keys, stems), branching, size).clip(0, 255).astype(np.uint8),
        np.bincount(distinct, minlength=size).clip(0, 255).astype(np.uint8),
        pos,
        flags,
    )
    is_known = (facts.support >= _KEPT_SUPPORT) | (flags > 0) | (counts > 0) | (facts.branching > 0)
    is_known[-1] = True
    return Evidence(keys[is_known[:-1]], facts.at(np.flatnonzero(is_known)))


def _weights(
    examples: Sequence[tuple[str, ...]],
    pairs: set[tuple[str, str]],
    edits: Edits,
    evidence: Evidence,
) -> Floats:
    forms, lemmas = ([entry[column] for entry in examples] for column in (0, 4))
    words, tags = hasher_of(map(folded, forms)), Tags.of([e[:4] for e in examples])  # type: ignore[misc]
    candidates, facts = ranking.attested_candidates(words, edits, evidence)
    # A new word will not be among the forms of its own lemma, so neither may an example be.
    own = np.sort(_hashes([f for f, _ in pairs]) * np.uint64(31) + _hashes([x for _, x in pairs]))
    is_own = lookup(own, words.whole(0)[candidates.word] * np.uint64(31) + candidates.hashes) >= 0
    facts = facts._replace(forms=facts.forms - is_own)
    is_right = candidates.hashes == _hashes(lemmas)[candidates.word]
    seen = edits.ends.counts[candidates.end] - is_own
    doubtful, sound = ranking.edit_features(words, tags, edits, candidates, facts, seen.clip(0))
    scales = [_DOUBTFUL_SCALE] * len(doubtful) + [1] * len(sound)
    size = 1 << int(np.clip(np.log2(len(is_right)) + 4, 14, 21))
    for_edits = _fitted(doubtful + sound, scales, candidates.word, is_right, size)

    right = np.flatnonzero(is_right)
    right = right[np.unique(candidates.word[right], return_index=True)[1]]
    right = right[[forms[n] != folded(forms[n]) for n in candidates.word[right]]]
    if not len(right):
        return np.append(for_edits, np.zeros(CASE_SLOTS))
    chosen, has_case = candidates.at(right), []
    for n, *edit in zip(*chosen[:-1], strict=True):
        spelt = edits.spelt(forms[n], *edit), folded(lemmas[n])
        has_case += [ranking.in_case(case, forms[n], *spelt) == lemmas[n] for case in ranking.CASES]
    of_word, of_lemma = (
        evidence.about(words.whole(0)[chosen.word]),
        facts.at(right),
    )
    cased = [forms[n] for n in chosen.word]
    features = ranking.case_features(cased, tags.at(chosen.word), of_word, of_lemma)
    groups = np.repeat(np.arange(len(right)), len(ranking.CASES))
    for_cases = _fitted(features, [1] * len(features), groups, np.array(has_case), CASE_SLOTS)
    return np.append(for_edits, for_cases)


def _fitted(
    features: Sequence[Array], scales: Sequence[float], groups: Ints, is_right: Bools, size: int
) -> Floats:
    """A table of weights under which, in each group of options, the right ones are likeliest."""
    table, useful = np.zeros(size), np.flatnonzero(np.bincount(groups, is_right)[groups] > 0)
    if not len(useful):
        return table
    places = np.stack([column[useful] for column in slots(features, size)], axis=1)
    is_used = np.bincount(places.ravel(), minlength=size) > 0
    columns = (np.cumsum(is_used, dtype=np.int32) - 1)[places].ravel()
    starts = np.arange(0, places.size + 1, len(features), dtype=np.int32)
    matrix = sparse.csr_array((np.ones(places.size, np.float32), columns, starts))
    scale = np.ones(matrix.shape[1], np.float32)
    scale[columns] = np.tile(scales, len(useful))
    firsts, is_right = np.flatnonzero(np.diff(groups[useful], prepend=-1)), is_right[useful]
    owners = run_numbers(np.append(firsts, len(useful)))

    def loss(weights: Floats) -> tuple[float, Floats]:
        scores = matrix @ (weights.astype(np.float32) * scale)
        value, slopes = choice_loss(scores, firsts, owners, is_right)
        value += _PENALTY / 2 * float(weights @ weights)
        return value, (slopes @ matrix) * scale + _PENALTY * weights

    table[is_used] = minimum(loss, matrix.shape[1], _ITERATIONS) * scale
    return table
