"""The table of the CoNLL 2018 shared task, without its parsing scores (Zeman et al. 2018)."""

from dataclasses import dataclass

import numpy as np

from lrtag.data.arrays import Bools
from lrtag.data.corpus import Annotation
from lrtag.data.fields import (
    FEATS_FIELD,
    LEMMA_FIELD,
    NOTHING,
    POS,
    UNCHECKED_KEY,
    WORD_COLUMNS,
    XPOS_FIELD,
    Field,
    is_unchecked,
)
from lrtag.formats.documents import Document, load
from lrtag.formats.streams import Source
from lrtag.scoring.matching import Matching, Overlap, match, segmentation

# The features that UD called universal in 2018. The official scorer ignores all others.
_UNIVERSAL = frozenset(
    {"Abbr", "Animacy", "Aspect", "Case", "Definite", "Degree", "Evident", "Foreign", "Gender"}
    | {"Mood", "NumType", "Number", "Person", "Polarity", "Polite", "Poss", "PronType", "Reflex"}
    | {"Tense", "VerbForm", "Voice"}
)
_UNCHECKED = Field(UNCHECKED_KEY, reads_guesses=True)


@dataclass(frozen=True)
class Metric:
    precision: float
    recall: float
    f1: float
    aligned_accuracy: float | None  # over the words that both files have
    correct: int
    gold: int
    predicted: int

    @classmethod
    def of(cls, counts: Overlap, aligned: int = 0) -> "Metric":
        correct, gold, predicted = counts
        shares = (correct / max(total, 0.5) for total in (predicted, gold, (gold + predicted) / 2))
        precision, recall, f1 = shares
        return cls(precision, recall, f1, correct / aligned if aligned else None, *counts)


def universal_features(bundle: str) -> str:
    items = (item for item in bundle.split("|") if item.partition("=")[0] in _UNIVERSAL)
    return "|".join(sorted(items)) or NOTHING


def score_files(gold_file: Source, predicted_file: Source, threads: int = 1) -> dict[str, Metric]:
    """The metrics by their official names, in their official order."""
    fields = [field.with_guesses() for field in WORD_COLUMNS]
    gold = load(gold_file, [*fields, _UNCHECKED], threads=threads)
    predicted = load(predicted_file, fields, threads=threads)
    if predicted.from_text or gold.from_text:
        (gold if gold.from_text else predicted).labelled(POS)  # explains what is missing
    matching = match(gold, predicted)
    table = {k.title(): Metric.of(v) for k, v in segmentation(gold, predicted, matching).items()}
    right = {field: _right(gold, predicted, matching, field) for field in fields}
    scored = {field: _scored(gold, field) for field in fields}
    tags = [POS, XPOS_FIELD, FEATS_FIELD]
    rows = {"UPOS": tags[:1], "XPOS": tags[1:2], "UFeats": tags[2:], "AllTags": tags}
    is_matched = matching.partners >= 0
    for name, parts in (rows | {"Lemmas": [LEMMA_FIELD]}).items():
        counted = np.logical_and.reduce([scored[field] for field in parts])
        correct = np.logical_and.reduce([counted, is_matched, *(right[field] for field in parts)])
        theirs = predicted.corpus.size - int((is_matched & ~counted).sum())
        counts = Overlap(int(correct.sum()), int(counted.sum()), theirs)
        table[name] = Metric.of(counts, int((is_matched & counted).sum()))
    return table


def _right(gold: Document, predicted: Document, matching: Matching, field: Field) -> Bools:
    """Per gold word. `_` is a label like any other, but as a lemma it accepts anything."""
    truth, guess = gold.annotations[field], predicted.annotations[field]
    if field == FEATS_FIELD:
        truth, guess = truth.renamed(universal_features), guess.renamed(universal_features)
        truth, guess = (x.renamed(lambda y: None if y == NOTHING else y) for x in (truth, guess))
    labels = sorted({*truth.labels, *guess.labels})
    same = truth.tags_in(labels) == guess.tags_in(labels)[matching.partners]
    return same | ~truth.known if field == LEMMA_FIELD else same


def _scored(gold: Document, field: Field) -> Bools:
    """All words, except in a gold that is annotated in part, which no treebank is."""
    marks: Annotation = gold.annotations[_UNCHECKED]
    is_guess = [is_unchecked(f"{UNCHECKED_KEY}={mark}", field.name) for mark in marks.labels]
    scored = ~np.array([*is_guess, False])[marks.tags]
    if field == FEATS_FIELD or gold.has(POS):
        scored &= gold.annotations[FEATS_FIELD if field == FEATS_FIELD else POS].known
    return scored
