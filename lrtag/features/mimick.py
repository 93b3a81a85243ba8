"""Mimick (Pinter et al. 2017): a character BiLSTM that makes a word's vector from its spelling."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from lrtag.data.arrays import Floats, Ints, pick
from lrtag.features.characters import spell
from lrtag.features.spelling import Spelling
from lrtag.formats.model_file import Stored
from lrtag.neural.inference import BiLstm, Linear

_WORDS_AT_ONCE = 20_000


@dataclass(frozen=True)
class Mimick:
    alphabet: str
    weights: dict[str, Floats]

    @property
    def dim(self) -> int:
        return len(self.weights["output.bias"])

    @cached_property
    def _layers(self) -> tuple[BiLstm, Linear]:
        lstm = BiLstm(self.weights, "reader.lstm", self.weights["hidden.weight"].T)
        return lstm, Linear(self.weights["output.weight"].T, self.weights["output.bias"])

    def vectors(self, words: Sequence[str]) -> Floats:
        lstm, output = self._layers
        parts: list[Floats] = [np.empty((0, self.dim), np.float32)]
        for first in range(0, len(words), _WORDS_AT_ONCE):
            spelt = spell(words[first : first + _WORDS_AT_ONCE], self.alphabet)
            hidden = lstm.each_sequence(self.weights["reader.table"], *spelt)
            parts.append(output(np.tanh(hidden + self.weights["hidden.bias"])))
        return np.concatenate(parts)

    def guess(self, spelling: Spelling, words: Ints) -> Floats:
        return self.vectors(pick(spelling.words, words))

    def stored(self) -> Stored:
        return Stored("mimick", {"alphabet": self.alphabet, "dim": self.dim}, self.weights)

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        mimick = cls(stored.header["alphabet"], stored.arrays)
        mimick.vectors([mimick.alphabet[-1:] + "a"])  # fails if the arrays do not fit together
        return mimick
