"""All that is wrong with a CoNLL-U file: what stops the reader, and what it forgives."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lrtag.data.corpus import nfc
from lrtag.data.fields import sorted_features
from lrtag.data.sentences import COLUMN_NAMES, DEPS, FEATS, FORM, HEAD, LEMMA, MISC, UPOS
from lrtag.data.tagsets import UD_TAGS
from lrtag.errors import quoted
from lrtag.formats import documents, registry
from lrtag.formats.conllu import whole_sentences
from lrtag.formats.conllu_parser import Parse
from lrtag.formats.conllu_rows import ALL_COLUMNS, Problem
from lrtag.formats.streams import LONG_LINE, Source

_FEATURES = re.compile(r"_|[^=|]+=[^=|]+(\|[^=|]+=[^=|]+)*")
_SENT_ID = re.compile(r"#\s*sent_id\s*=\s*(.*)")


@dataclass
class Check:
    source: Source
    sentences: int = 0
    words: int = 0

    def problems(self) -> Iterator[Problem]:
        """The problems in order of line; the counts are complete once these are exhausted."""
        start = registry.Start(self.source)
        if any(f.signature(start) for f in registry.formats().values() if f.name != "conllu"):
            # The reader of another format refuses what is wrong, and warns of what is unusual.
            for sentences in documents.stream(self.source):
                self.sentences += len(sentences)
                self.words += len(sentences.forms)
            return
        identifiers: dict[str, int] = {}
        parse = None
        for chunk in whole_sentences(self.source.chunks(LONG_LINE), self.source.name):
            parse = Parse(chunk, self.source.name)
            self.sentences += len(parse.offsets) - 1
            self.words += int(parse.offsets[-1])
            broken = {problem.line for problem in parse.problems if problem.severity == "fatal"}
            others = [*_cells(parse), *_heads(parse), *_layout(parse), *_ids(parse, identifiers)]
            yield from sorted([*parse.problems, *(p for p in others if p.line not in broken)])
        if parse is None or not self.words:
            yield Problem(1, "the file holds no words.")
        elif not parse.is_blank[-1] and not parse.is_comment[-1]:
            last = parse.first_line + len(parse.texts) - 1
            yield _warning(last, "no blank line after the last sentence. Is the file cut short?")


def _error(line: int | np.integer, message: str) -> Problem:
    return Problem(int(line), message, "error")


def _warning(line: int | np.integer, message: str) -> Problem:
    return Problem(int(line), message, "warning")


def _cell_fault(column: int, cell: str) -> str | None:
    if not cell:
        return "is empty. Write _ for no value."
    if re.search(r"^\s|\s$|\s\s|\r", cell):
        return f"{quoted(cell)} has stray white space. Remove it."
    if " " in cell and column not in (FORM, LEMMA, MISC):
        return f"{quoted(cell)} contains a space. Remove it."
    if column == UPOS and cell != "_" and cell not in UD_TAGS:
        return f"{quoted(cell)} is not one of the 17 universal tags. Other tags go in XPOS."
    if column == FEATS and not _FEATURES.fullmatch(cell):
        return f"{quoted(cell)} is not of the form Name=Value|Name=Value."
    if column == FEATS and cell != sorted_features(cell):
        return f"{quoted(cell)} is not in alphabetical order. Write {sorted_features(cell)}."
    if column == HEAD and not re.fullmatch(r"_|[0-9]{1,9}", cell):
        return f"{quoted(cell)} is not a word's number."
    return None


def _cells(parse: Parse) -> Iterator[Problem]:
    lines, columns = parse.lines, [parse.cells(column) for column in ALL_COLUMNS]
    for column, cells in enumerate(columns):
        faults = {cell: fault for cell in set(cells) if (fault := _cell_fault(column, cell))}
        if faults:
            for number, cell in zip(lines, cells, strict=True):
                if cell in faults:
                    yield _error(number, f"{COLUMN_NAMES[column]} {faults[cell]}")
    for index, line in enumerate(parse.texts):
        if line != nfc(line):
            yield _warning(index + parse.first_line, "not in Unicode NFC, which UD requires.")
    for row in np.flatnonzero(~parse.is_word):
        cells = [column[row] for column in columns]
        if "-" in cells[0] and set(cells[LEMMA : DEPS + 1]) - {"_", "", "Typo=Yes"}:
            yield _error(lines[row], "a range has only FORM and MISC. Annotate its words instead.")


def _heads(parse: Parse) -> Iterator[Problem]:
    cells = parse.cells(HEAD)
    numbers = {cell: int(cell) if re.fullmatch(r"[0-9]{1,9}", cell) else 0 for cell in set(cells)}
    heads = np.fromiter(map(numbers.__getitem__, cells), int, len(cells))
    for row in np.flatnonzero(heads > np.diff(parse.offsets)[parse.sentence_of]):
        yield _error(parse.lines[row], f"HEAD {heads[row]} is past the last word.")


def _layout(parse: Parse) -> Iterator[Problem]:
    for index in np.flatnonzero(parse.is_blank & np.append(True, parse.is_blank[:-1])):
        yield _warning(index + parse.first_line, "an extra blank line. Remove it.")
    for index in np.flatnonzero(parse.is_comment & np.append(parse.is_blank[1:], False)):
        yield _error(index + parse.first_line, "no sentence follows this comment directly.")


def _ids(parse: Parse, seen: dict[str, int]) -> Iterator[Problem]:
    for index in np.flatnonzero(parse.is_comment).tolist():
        if found := _SENT_ID.match(parse.texts[index]):
            line = index + parse.first_line
            if (first := seen.setdefault(found[1], line)) != line:
                yield _warning(line, f"sent_id {quoted(found[1])} is already used on line {first}.")
