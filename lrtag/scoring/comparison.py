"""A tagged file laid beside the gold, word for word."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lrtag.data.arrays import Bools, Floats, Ints, run_numbers
from lrtag.data.corpus import Corpus, positions
from lrtag.data.fields import NOTHING, SUPERSENSE, Field
from lrtag.errors import DataError
from lrtag.formats.documents import Document, load
from lrtag.formats.streams import Source
from lrtag.scoring.matching import Matching, match

UNTAGGED = "(none)"
_MULTIWORD = Field("Mwe")


@dataclass(frozen=True)
class Comparison:
    field: Field
    corpus: Corpus  # the gold's
    matching: Matching
    labels: list[str]  # the last is UNTAGGED
    places: Ints  # the gold words that are scored
    wanted: Ints  # for each of those
    given: Ints
    strays: Ints  # the tags of predicted words that are none of the gold's
    sizes: Floats  # per gold sentence, the mean of its scored gold and predicted words

    @property
    def right(self) -> Bools:
        return np.asarray(self.wanted == self.given)

    def correct_by_sentence(self) -> Floats:
        sentences = run_numbers(self.corpus.offsets)[self.places]
        return np.bincount(sentences, self.right, len(self.corpus)).astype(float)

    def confusions(self) -> Ints:
        """(gold label, predicted label) counts."""
        cells = self.wanted.astype(np.int64) * len(self.labels) + self.given
        return np.bincount(cells, minlength=len(self.labels) ** 2).reshape(len(self.labels), -1)

    @classmethod
    def of(cls, gold: Document, predicted: Document, field: Field, labelled_only: bool) -> Self:
        matching = match(gold, predicted)
        truth, guess = gold.labelled(field).annotation, predicted.annotations[field]
        if not guess.labels:
            message = f"no word has a label in {field.name}. Was it tagged for another --field?"
            raise DataError(message, predicted.file)
        if predicted.has(field):
            guess = predicted.labelled(field).annotation
        labels = [*sorted({*truth.labels, *guess.labels}), UNTAGGED]
        theirs = np.append(guess.tags_in(labels), -1) % len(labels)
        wanted, given = truth.tags_in(labels), theirs[matching.partners]
        if field == SUPERSENSE:  # any of a word's answers is right
            answers = gold.annotations[field]
            accepted = [[x in map(str.strip, y.split(",")) for x in labels] for y in answers.labels]
            wanted = np.where(np.array(accepted)[answers.tags, given], given, wanted)

        scored, matched = truth.known, matching.partners >= 0
        is_stray = np.ones(predicted.corpus.size, bool)
        is_stray[matching.partners[matched]] = False
        if labelled_only:  # a multiword expression counts once
            scored = scored & (truth.tags != positions(truth.labels, [NOTHING])[0])
            scored &= gold.annotations[_MULTIWORD].tags_in(["I"]) != 0
            is_stray[:], matched = False, scored
        sentence_of = run_numbers(gold.corpus.offsets)
        sizes = np.bincount(sentence_of, scored * (1.0 + matched), len(gold.corpus))
        nearest = np.searchsorted(
            np.maximum.accumulate(matching.partners), np.flatnonzero(is_stray)
        )
        sizes += np.bincount(sentence_of.take(nearest, mode="clip"), minlength=len(sizes))
        if not scored.any():
            raise DataError("no word is left to score.", gold.file)
        parts = np.flatnonzero(scored), wanted[scored], given[scored], theirs[:-1][is_stray]
        return cls(field, gold.corpus, matching, labels, *parts, sizes / 2)


def compare_files(
    gold: Source, predictions: list[Source], field: Field, labelled_only: bool = False
) -> list[Comparison]:
    truth = load(gold, [field, *[_MULTIWORD] * labelled_only])
    return [Comparison.of(truth, load(file, [field]), field, labelled_only) for file in predictions]
