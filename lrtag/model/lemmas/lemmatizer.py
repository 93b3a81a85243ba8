"""The lemmatiser, ready to tag."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from lrtag.data.arrays import Array, Floats, pick
from lrtag.data.corpus import Annotation, Corpus
from lrtag.data.fields import FEATS_FIELD, LEMMA_FIELD, POS, XPOS_FIELD, Field
from lrtag.formats.model_file import Stored
from lrtag.model.hashing import slots
from lrtag.model.lemmas import ranking
from lrtag.model.lemmas.edits import Edits, folded, hasher_of
from lrtag.model.lemmas.evidence import Evidence, Facts
from lrtag.model.lemmas.ranking import Reading, Tags
from lrtag.model.tagger import Guesses, Head

COLUMNS = (POS, XPOS_FIELD, FEATS_FIELD)
CASE_SLOTS = 1 << 13
_REMEMBERED = 300_000  # readings
_AT_ONCE = 1500  # words, so that their candidates stay in the processor's cache
_LONGEST_WORD = 100

Guess = tuple[str, float]  # a lemma and its probability


def readings_of(corpus: Corpus, columns: Sequence[Field]) -> tuple[list[Reading], Array]:
    """The distinct readings of the words, and for each word the number of its reading."""
    known = [corpus.tags.get(field.name) if field in columns else None for field in COLUMNS]
    keys = corpus.ids.astype(np.int64)
    for annotation in filter(None, known):
        keys = keys * (len(annotation.labels) + 1) + annotation.tags + 1
    distinct, numbers = np.unique(keys, return_inverse=True)
    words = np.empty(len(distinct), np.int64)
    words[numbers] = np.arange(len(numbers))
    labels = [pick([*a.labels, ""], a.tags[words]) if a else [""] * len(words) for a in known]
    return list(zip(pick(corpus.types, corpus.ids[words]), *labels, strict=True)), numbers


def packed(lines: Sequence[str]) -> Array:
    return np.frombuffer("".join(f"{line}\n" for line in lines).encode(), np.uint8)


def unpacked(text: Array) -> list[str]:
    return text.tobytes().decode().split("\n")[:-1]


@dataclass(frozen=True, eq=False)
class Lemmatizer(Head):
    columns: tuple[Field, ...]  # those of COLUMNS that it has learned to take into account
    gold: Mapping[tuple[str, ...], int]  # how often each reading, followed by a lemma, occurs
    edits: Edits
    evidence: Evidence
    weights: Floats  # of the features of edits, and in the last CASE_SLOTS of those of cases
    vocabulary: Array  # packed: the words of the raw text, which a rebuild needs
    field = LEMMA_FIELD

    @property
    def heeds(self) -> tuple[Field, ...]:
        return self.columns

    def guess(self, corpus: Corpus, confidence: bool = False) -> Guesses:
        readings, numbers = readings_of(corpus, self.columns)
        guesses = list(map(self._done.get, readings))
        new = [number for number, guess in enumerate(guesses) if guess is None]
        if len(self._done) > _REMEMBERED:
            self._done.clear()
        for number, guess in zip(new, self._lemmas([readings[n] for n in new]), strict=True):
            guesses[number] = self._done[readings[number]] = guess
        lemmas, chances = zip(*filter(None, guesses), strict=True) if guesses else ((), ())
        distinct = Corpus.of_forms(lemmas, np.array([0, len(lemmas)]))
        annotation = Annotation(distinct.types, distinct.ids[numbers])
        return Guesses(annotation, np.array(chances, np.float32)[numbers] if confidence else None)

    @cached_property
    def _done(self) -> dict[Reading, Guess]:
        return {}

    @cached_property
    def _by_form(self) -> dict[str, list[tuple[str, ...]]]:
        entries: dict[str, list[tuple[str, ...]]] = {}
        for entry in self.gold:
            entries.setdefault(folded(entry[0]), []).append(entry)
        return entries

    def _lemmas(self, readings: list[Reading]) -> list[Guess]:
        recalled = list(map(self._recalled, readings))
        new = [reading for reading, guess in zip(readings, recalled, strict=True) if not guess]
        runs = (new[first : first + _AT_ONCE] for first in range(0, len(new), _AT_ONCE))
        made = (guess for run in runs for guess in self._made(run))
        return [guess or next(made) for guess in recalled]

    def _recalled(self, reading: Reading) -> Guess | None:
        """The commonest lemma among the words of the gold that are most like this one."""
        form, pos, xpos, feats = reading
        if len(form) > _LONGEST_WORD:
            return form, 1.0
        if not (entries := self._by_form.get(folded(form))):
            return None
        likeness = [
            8 * (own[1] == pos) + 2 * (own[2] == xpos) + 2 * (own[3] == feats) + (own[0] == form)
            for own in entries
        ]
        best, counts = max(likeness), Counter[str]()
        if best < 8 and all(own[0] != form for own in entries):
            return None
        for entry, score in zip(entries, likeness, strict=True):
            counts[entry[4]] += self.gold[entry] * (score == best)
        ((lemma, count),) = counts.most_common(1)
        return lemma, count / (counts.total() + 0.05)

    def _made(self, readings: list[Reading]) -> list[Guess]:
        forms, tags = [reading[0] for reading in readings], Tags.of(readings)
        lowered = list(map(folded, forms))
        words = hasher_of(lowered)
        candidates, facts = ranking.attested_candidates(words, self.edits, self.evidence)
        seen = self.edits.ends.counts[candidates.end]
        doubtful, sound = ranking.edit_features(words, tags, self.edits, candidates, facts, seen)
        scores = self._scores(0, doubtful + sound)
        tops = np.maximum.reduceat(scores, candidates.firsts)[candidates.word]
        best = np.flatnonzero(scores == tops)
        best = best[np.diff(candidates.word[best], prepend=-1) > 0]
        chosen = candidates.at(best)
        same = candidates.hashes == chosen.hashes[candidates.word]
        chances = np.bincount(candidates.word, candidates.shares(np.exp(scores - tops)) * same)

        parts = [column.tolist() for column in chosen[1:-1]]
        lemmas = list(map(self.edits.spelt, lowered, *parts))
        cased = np.flatnonzero(list(map(str.__ne__, forms, lowered)))
        if len(cased):
            of_word, of_lemma = (
                self.evidence.about(h[cased]) for h in (words.whole(0), chosen.hashes)
            )
            features = ranking.case_features(pick(forms, cased), tags.at(cased), of_word, of_lemma)
            cases = self._scores(1, features).reshape(len(cased), -1).argmax(axis=1)
            for n, case in zip(cased.tolist(), cases.tolist(), strict=True):
                written = self.edits.spelt(forms[n], *(part[n] for part in parts))
                lemmas[n] = ranking.in_case(case, forms[n], written, lemmas[n])
        return [
            (lemma.strip() or form, chance)
            for lemma, form, chance in zip(lemmas, forms, chances.tolist(), strict=True)
        ]

    def _scores(self, row: int, features: list[Array]) -> Floats:
        table, scores = self._tables[row], np.zeros(len(features[0]), np.float32)
        for places in slots(features, len(table)):
            scores += table.take(places)
        return scores

    @cached_property
    def _tables(self) -> list[Floats]:
        return np.split(self.weights.astype(np.float32), [len(self.weights) - CASE_SLOTS])

    def stored(self) -> Stored:
        header: dict[str, Any] = {"columns": [field.name for field in self.columns]}
        header |= {"field": self.field.name, "words": len(self.gold)}
        arrays = {
            "gold": packed(["\t".join(entry) for entry in self.gold]),
            "gold_counts": np.array(list(self.gold.values()), np.int32),
            "weights": self.weights,
            "vocabulary": self.vocabulary,
            "keys": self.evidence.keys,
            **self.evidence.facts._asdict(),
        }
        return Stored("lemmatizer", header, arrays).including("edits", self.edits.stored())

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        header, arrays = stored.header, stored.arrays
        entries = [tuple(line.split("\t")) for line in unpacked(arrays["gold"])]
        gold = dict(zip(entries, arrays["gold_counts"].tolist(), strict=True))
        evidence = Evidence(arrays["keys"], Facts._make(arrays[name] for name in Facts._fields))
        columns, edits = tuple(map(Field, header["columns"])), Edits.restore(stored.part("edits"))
        return cls(columns, gold, edits, evidence, arrays["weights"], arrays["vocabulary"])
