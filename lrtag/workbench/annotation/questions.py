"""Which word to ask about next."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from lrtag.data.arrays import Ints
from lrtag.data.fields import Field
from lrtag.features.spelling import normal_form
from lrtag.workbench.annotation.gold_file import GoldFile
from lrtag.workbench.annotation.learner import Learner
from lrtag.workbench.annotation.passages import Passage
from lrtag.workbench.selection import doubts_about, worth


def is_open(passage: Passage, word: int, fields: Sequence[Field]) -> bool:
    """Whether a word still needs a decision."""
    return not passage.is_skipped(word) and any(passage.labels[f][word] is None for f in fields)


class Questions:
    """The learner's choice, and where that has run out, an order that needs no model."""

    def __init__(self, gold: GoldFile, learner: Learner) -> None:
        self._gold, self._learner, self._fields = gold, learner, gold.layout.fields
        self._passed = 0  # words at the head of `_reserve` that are known to be settled

    def reconsider(self) -> None:
        """After a change that may have opened words again."""
        self._passed = 0

    def next(self) -> tuple[Passage, int] | None:
        return next(self._chosen(), None) or next(self._remaining(), None)

    def _chosen(self) -> Iterator[tuple[Passage, int]]:
        # The round did not know of the latest answers, which settle much about their forms.
        changed = self._gold.since(self._learner.chosen_at)
        settled = {form for passage in changed for form, _ in passage.decisions[self._fields[0]]}
        settled |= {p.normal_forms[word] for p in changed for word in p.flagged}
        text = self._gold.text
        for word in self._learner.questions.tolist():
            if normal_form(text.spot(word).form) not in settled:
                yield from self._if_open(word)

    def _remaining(self) -> Iterator[tuple[Passage, int]]:
        for self._passed in range(self._passed, len(self._reserve)):  # noqa: B020
            yield from self._if_open(int(self._reserve[self._passed]))
        for passage in self._gold.passages.values():  # words that a split has made
            if self._gold.text.has(passage.start):
                words = range(len(passage.forms))
                yield from ((passage, n) for n in words if is_open(passage, n, self._fields))

    @cached_property
    def _reserve(self) -> Ints:
        corpus, rng = self._gold.text.corpus, np.random.default_rng(self._learner.setting.run.seed)
        doubts = doubts_about(corpus, [], self._fields, 1)[0]
        return np.argsort(-worth(corpus, doubts, np.zeros(corpus.size, bool), rng), kind="stable")

    def _if_open(self, word: int) -> Iterator[tuple[Passage, int]]:
        spot = self._gold.text.spot(word)
        passage = self._gold.at(spot.start)
        if passage and spot in passage.spots:
            number = passage.spots.index(spot)
            if is_open(passage, number, self._fields):
                yield passage, number
