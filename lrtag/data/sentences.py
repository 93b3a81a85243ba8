"""A run of CoNLL-U sentences, stored by column and without loss."""

import re
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from lrtag.data.arrays import Bools, Ints, offsets_of, pick, spans

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(10)
COLUMN_NAMES = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")

_LINE = re.compile(r"^# line = ([0-9]{1,15})$", re.MULTILINE)
_LINE_COUNT = re.compile(r"^# line_count = ([0-9]{1,15})$", re.MULTILINE)


@dataclass(frozen=True)
class Sentences:
    """Only words are parsed; comments, ranges and empty nodes stay the text that they were."""

    file: str
    columns: list[list[str]]  # ten lists with an item per word
    offsets: Ints  # the words of sentence s are offsets[s]:offsets[s + 1]
    comments: list[str]  # per sentence, each line with its line end
    lines: Ints  # per word, its line in the file
    before: dict[int, str] = field(default_factory=dict)  # range and empty-node lines, by word
    after: dict[int, str] = field(default_factory=dict)  # empty nodes that end a sentence
    from_text: bool = False

    def __len__(self) -> int:
        return len(self.comments)

    @property
    def forms(self) -> list[str]:
        return self.columns[FORM]

    def with_column(self, column: int, values: list[str]) -> Self:
        return replace(self, columns=[*self.columns[:column], values, *self.columns[column + 1 :]])

    def where(self, chosen: Bools, other: Self) -> Self:
        """With the chosen words taken from another version of the same sentences."""
        columns = [
            mine
            if mine is theirs
            else np.where(chosen, np.array(theirs, object), np.array(mine, object)).tolist()
            for mine, theirs in zip(self.columns, other.columns, strict=True)
        ]
        return replace(self, columns=columns)

    def take(self, numbers: Ints) -> Self:
        """These sentences, in this order."""
        lengths = np.diff(self.offsets)[numbers]
        words = spans(self.offsets[numbers], lengths)

        def moved(rows: dict[int, str]) -> dict[int, str]:
            places = np.flatnonzero(np.isin(words, list(rows))).tolist()
            return {place: rows[int(words[place])] for place in places}

        return replace(
            self,
            columns=[pick(column, words) for column in self.columns],
            offsets=offsets_of(lengths),
            comments=pick(self.comments, numbers),
            lines=self.lines[words],
            before=moved(self.before),
            after=moved(self.after),
        )

    def ranges(self) -> list[tuple[int, int, list[str]]]:
        """For each multiword token: its first word, its number of words, and its ten cells."""
        found = []
        for word, text in self.before.items():
            cells = text.rpartition("\n")[2].split("\t")
            first, dash, last = cells[ID].partition("-")
            if dash:
                found.append((word, int(last) - int(first) + 1, cells))
        return found

    def text_lines(self) -> list[int]:
        """The line of plain text that each sentence came from, or 0 where none is recorded."""
        if self.from_text:
            return self.lines[self.offsets[:-1]].tolist()
        return [int(found[1]) if found else 0 for found in map(_LINE.search, self.comments)]

    def text_line_count(self) -> int:
        """The length of that text, if the last sentence here records it; else 0."""
        found = _LINE_COUNT.search(self.comments[-1])
        return int(found[1]) if found else 0
