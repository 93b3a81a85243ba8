"""Weak labels for the words around scattered annotation, such as `select` and `annotate` leave.

With one label in each sentence, a network can tell its examples apart by their neighbours alone,
and learns little about the words. Labels on the neighbours take that way out from it.
"""

from dataclasses import replace

import numpy as np
from scipy import sparse

from lrtag.data.datasets import Dataset, SoftLabels
from lrtag.features.spelling import normalised

_WEIGHT = np.float32(0.15)  # of a guess, where a person's label has 1


def filled(gold: Dataset, guesses: Dataset) -> Dataset:
    """The gold, with the guesses about the same words wherever it has no label."""
    labels = dict(gold.labels)
    for field, own in gold.labels.items():
        if not own.known.all():
            guessed = guesses.labels[field]
            weak = replace(guessed, weights=guessed.weights * _WEIGHT)
            labels[field] = weak.overruled(own.best().tags_in(weak.labels))
    return replace(gold, labels=labels)


def by_form(gold: Dataset) -> Dataset:
    """Guesses that need no model: the labels that each word has elsewhere in the gold."""
    words, labels = normalised(gold.corpus), {}
    for field, own in gold.labels.items():
        forms, tags = words.ids[own.known], own.tags[own.known, 0]
        shares = 1 / np.bincount(forms)[forms]
        votes = sparse.csr_array((shares, (forms, tags)), (len(words.types), len(own.labels)))
        labels[field] = SoftLabels.of_votes(own.labels, votes).at(words.ids)
    return replace(gold, labels=labels)
