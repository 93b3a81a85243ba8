"""The log-linear model that chooses among a word's candidates."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from lrtag.data.arrays import Array, Floats, run_numbers
from lrtag.formats.model_file import Stored
from lrtag.model.glosses.context import Choices, Text, sentence_features
from lrtag.model.glosses.translations import Dictionary, translation_features
from lrtag.model.hashing import slots

SLOTS = 1 << 22


@dataclass(frozen=True, eq=False)
class Ranker:
    places: Array  # the slots whose weight is not zero
    weights: Floats
    slopes: Floats  # for the measures of a candidate, followed by those of its parts
    dictionary: Dictionary | None = None  # if it is for sentences that have a translation

    @cached_property
    def _table(self) -> Floats:
        table = np.zeros(SLOTS, np.float32)
        table[self.places] = self.weights
        return table

    def probabilities(self, text: Text, choices: Choices) -> Floats:
        """For each candidate of `choices`."""
        table, weights, count = text.table, self._table, text.table.measures.shape[1]
        features, of_parts = sentence_features(text, choices), np.zeros(len(choices.parts) + 1)
        if self.dictionary:
            more, measures = translation_features(text, choices, self.dictionary)
            features += more
            of_parts[:-1] = (measures * self.slopes[count:]).sum(axis=1)
        for feature in features:
            found = weights.take(slots([feature.keys], SLOTS)[0])
            of_parts += np.bincount(feature.parts, found, len(of_parts))
        alone = (table.measures * self.slopes[:count]).sum(axis=1)
        alone += sum(map(weights.take, slots(list(table.traits.T), SLOTS)))
        scores = alone[choices.candidates] + of_parts[choices.members].sum(axis=1)
        firsts, owners = choices.offsets[:-1], run_numbers(choices.offsets)
        odds = np.exp(scores - np.maximum.reduceat(scores, firsts)[owners])
        return odds / np.add.reduceat(odds, firsts)[owners]

    def stored(self) -> Stored:
        arrays = {"places": self.places, "weights": self.weights, "slopes": self.slopes}
        return Stored("ranker", {}, arrays | (self.dictionary._asdict() if self.dictionary else {}))

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        arrays = stored.arrays
        dictionary = Dictionary(arrays["pairs"], arrays["chances"]) if "pairs" in arrays else None
        return cls(arrays["places"], arrays["weights"], arrays["slopes"], dictionary)
