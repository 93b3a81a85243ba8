"""The text's sentences, with those of the gold laid over them."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from lrtag.data.arrays import Bools, Ints
from lrtag.data.fields import Field
from lrtag.workbench.annotation.passages import Passage
from lrtag.workbench.annotation.resegmenting import clipped
from lrtag.workbench.annotation.text import Text


class Layout:
    def __init__(self, text: Text, fields: Sequence[Field], gold: Iterable[Passage]) -> None:
        self.text, self.fields = text, fields
        self.passages = {passage.start: passage for passage in gold}  # in the file's order
        self._starts = sorted(self.passages)

    def as_it_stands(self, place: int) -> Passage | None:
        """The sentence at a place, from the gold or else from the text."""
        following = bisect_right(self._starts, place)
        previous = self.passages[self._starts[following - 1]] if following else None
        if previous and place < previous.end:
            return previous
        if not self.text.has(place):
            return None
        passage = self.text.passage(self.text.number_at(place))
        start = previous.end if previous else 0
        end = self._starts[following] if following < len(self._starts) else passage.end
        if start <= passage.start and passage.end <= end:
            return passage
        rest = clipped(passage, start, end)
        return replace(rest, sentence=replace(rest.sentence, from_text=passage.sentence.from_text))

    def at(self, place: int) -> Passage | None:
        """The same, ready for the gold: the text's own labels are nobody's decision yet."""
        passage = self.as_it_stands(place)
        if passage is None or passage.start in self.passages:
            return passage
        passage = passage.without_labels(self.fields)
        return replace(passage, sentence=replace(passage.sentence, from_text=False))

    def in_gold(self, places: Ints) -> Bools:
        ends = np.array([0, *(self.passages[start].end for start in self._starts)])
        return places < ends[np.searchsorted(self._starts, places, "right")]
