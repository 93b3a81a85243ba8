"""Glosses scored morpheme by morpheme, as in the SIGMORPHON 2023 shared task.

The task lays out each sentence's glosses in a row and compares the rows place by place. One gloss
too many or too few therefore shifts all that follow it in the sentence.
"""

import re
from typing import NamedTuple

import numpy as np

from lrtag.data.arrays import Ints, offsets_of, run_numbers, spans
from lrtag.data.corpus import Vocabulary
from lrtag.scoring.comparison import Comparison


class MorphemeCounts(NamedTuple):
    right: Ints  # per sentence
    sizes: Ints  # per sentence, the gold's morphemes
    # For stems and for grams, which are in capitals: the right, gold and predicted morphemes.
    classes: dict[str, tuple[int, int, int]]


def count_morphemes(comparison: Comparison) -> MorphemeCounts:
    parts = [re.split(r"\s|-", label) for label in comparison.labels]
    vocabulary = Vocabulary(str)
    numbers = vocabulary.encode([gloss for own in parts for gloss in own])
    starts = offsets_of(list(map(len, parts)))
    words = np.searchsorted(comparison.places, comparison.corpus.offsets)

    def rows(tags: Ints) -> tuple[Ints, Ints]:
        sizes = np.diff(starts)[tags]
        return numbers[spans(starts[tags], sizes)], offsets_of(sizes)[words]

    (gold, offsets), (given, theirs) = rows(comparison.wanted), rows(comparison.given)
    owners = run_numbers(offsets)
    places = np.arange(len(gold)) - offsets[owners] + theirs[owners]
    beside = np.where(places < theirs[owners + 1], given[np.minimum(places, len(given) - 1)], -1)
    is_gram = np.array(list(map(str.isupper, vocabulary.strings)))
    groups = gold[gold == beside], gold, beside[beside >= 0]
    classes = {}
    for name, kind in (("stems", False), ("grams", True)):
        right, wanted, predicted = (int(np.sum(is_gram[group] == kind)) for group in groups)
        classes[name] = right, wanted, predicted
    right_by_sentence = np.bincount(owners[gold == beside], minlength=len(offsets) - 1)
    return MorphemeCounts(right_by_sentence, np.diff(offsets), classes)
