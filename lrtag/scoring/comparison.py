"""A tagged file laid beside the gold, word for word."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from lrtag.data.arrays import Bools, Floats, Ints, run_sums
from lrtag.data.corpus import Annotation, Corpus, positions
from lrtag.data.fields import (
    GLOSS,
    NOTHING,
    SUPERSENSE,
    UNKNOWN_GLOSS,
    Field,
    sorted_features,
    tidy_label,
)
from lrtag.data.sentences import FEATS, UPOS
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
        offsets = np.searchsorted(self.places, self.corpus.offsets.astype(np.int32))
        return run_sums(self.right, offsets).astype(float)

    def commonest_labels(self, count: int) -> Ints:
        """In their own order."""
        totals = sum(np.bincount(x, minlength=len(self.labels)) for x in (self.wanted, self.given))
        commonest = np.argsort(-totals, kind="stable")[:count]
        return np.sort(commonest[np.asarray(totals)[commonest] > 0])

    def confusions(self, labels: Ints) -> Ints:
        """(gold label, predicted label) counts, among these labels."""
        size = len(labels) + 1
        places = np.full(len(self.labels), len(labels))
        places[labels] = np.arange(len(labels))
        cells = places[self.wanted] * size + places[self.given]
        return np.bincount(cells, minlength=size**2).reshape(size, size)[:-1, :-1]

    @classmethod
    def of(cls, gold: Document, predicted: Document, field: Field, labelled_only: bool) -> Self:
        matching = match(gold, predicted)
        truth, guess = gold.labelled(field).annotation, predicted.annotations[field]
        if not guess.labels:
            message = f"no word has a label in {field.name}. Was it tagged for another --field?"
            raise DataError(message, predicted.file)
        if predicted.has(field):
            guess = predicted.labelled(field).annotation
        if field.column == FEATS:
            truth, guess = (side.renamed(sorted_features) for side in (truth, guess))
        if field.column == UPOS:  # one file may have had its case mended, and the other not
            spellings = {tidy_label(label): label for label in truth.labels}
            guess = guess.renamed(
                lambda x: x if x in truth.labels else spellings.get(tidy_label(x), x)
            )
        if field == GLOSS:  # a gloss with a gap is no answer to compare with
            truth = truth.renamed(lambda gloss: None if UNKNOWN_GLOSS in gloss else gloss)
        labels = [*sorted({*truth.labels, *guess.labels}), UNTAGGED]
        wanted, theirs = _numbers(truth, labels)[:-1], _numbers(guess, labels)
        given = theirs[matching.partners]
        if field == SUPERSENSE:  # any of a word's answers is right
            answers = gold.annotations[field]
            accepted = [[x in map(str.strip, y.split(",")) for x in labels] for y in answers.labels]
            wanted = np.where(np.array(accepted)[answers.tags, given], given, wanted)

        scored, matched = truth.known, matching.partners >= 0
        is_stray = np.ones(predicted.corpus.size + 1, bool)
        is_stray[matching.partners] = is_stray[-1] = False
        if labelled_only:  # a multiword expression counts once
            scored = scored & (truth.tags != positions(truth.labels, [NOTHING])[0])
            scored &= gold.annotations[_MULTIWORD].tags_in(["I"]) != 0
            is_stray[:], matched = False, scored
        sizes = sum(run_sums(words, gold.corpus.offsets) for words in (scored, scored & matched))
        nearest = np.searchsorted(
            np.maximum.accumulate(matching.partners), np.flatnonzero(is_stray).astype(np.int32)
        )
        owners = np.searchsorted(gold.corpus.offsets[1:-1], nearest, "right")
        sizes += np.bincount(owners, minlength=len(gold.corpus))
        if not scored.any():
            raise DataError("no word is left to score.", gold.file)
        places = np.arange(len(scored), dtype=np.int32)
        places = places if scored.all() else places[scored]
        parts = places, wanted[scored], given[scored], theirs[is_stray]
        return cls(field, gold.corpus, matching, labels, *parts, sizes / 2)


def _numbers(annotation: Annotation, labels: list[str]) -> Ints:
    """Each word's place in `labels`, in as few bytes as will do, and then that of UNTAGGED."""
    places = np.append(positions(labels, annotation.labels), len(labels) - 1)
    small = places.astype(np.min_scalar_type(-len(labels)))
    return np.append(small[annotation.tags], small[-1])


def compare_files(
    gold: Source,
    predictions: list[Source],
    field: Field,
    labelled_only: bool = False,
    threads: int = 1,
) -> list[Comparison]:
    truth = load(gold, [field, *[_MULTIWORD] * labelled_only], threads=threads)
    guesses = (load(file, [field.with_guesses()], threads=threads) for file in predictions)
    return [Comparison.of(truth, guess, field, labelled_only) for guess in guesses]
