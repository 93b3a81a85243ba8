"""Tokenised text: a sentence per line, with ASCII spaces or tabs between the words."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, repeat

import numpy as np

from lrtag.arrays import offsets_of, pick, spans
from lrtag.corpus import nfc
from lrtag.formats.streams import Chunk
from lrtag.sentences import Sentences

_OTHER_SPACE = re.compile(r"[^\S \n]")
_NO_BREAK_SPACE = "\u00a0"


def split_lines(text: str) -> list[list[str]]:
    """The words of each line of a chunk."""
    text = text.replace("\t", " ")
    lines = text[:-1].split("\n")
    if not _OTHER_SPACE.search(text):
        return list(map(str.split, lines))
    return [
        [word.strip() or "_" for word in line.rstrip("\r").split(" ") if word]
        if _OTHER_SPACE.search(line)
        else line.split()
        for line in lines
    ]


def read(chunks: Iterable[Chunk], file: str) -> Iterator[Sentences]:
    """Sentences that record their line; the last also records how many lines there were."""
    held, line_count = None, 0
    for chunk in chunks:
        # Most lines are NFC already, and the quick check that shows it works a line at a time.
        lines = split_lines("\n".join(map(nfc, chunk.text.split("\n"))))
        line_count += len(lines)
        if any(lines):
            if held:
                yield held
            held = of_lines(lines, file, chunk.line)
    if held:
        last = held.comments[-1].replace("# text =", f"# line_count = {line_count}\n# text =", 1)
        yield replace(held, comments=[*held.comments[:-1], last])


def of_lines(lines: list[list[str]], file: str, first_line: int) -> Sentences:
    lengths = np.fromiter(map(len, lines), int, len(lines))
    numbers = np.flatnonzero(lengths) + first_line
    lengths = lengths[lengths > 0]
    forms = list(chain.from_iterable(lines))
    ids = pick(list(map(str, range(lengths.max() + 1))), spans(np.ones_like(lengths), lengths))
    comments = [
        f"# sent_id = {number}\n# line = {number}\n# text = {' '.join(words)}\n"
        for number, words in zip(numbers.tolist(), filter(None, lines), strict=True)
    ]
    columns = [ids, forms, *repeat(["_"] * len(forms), 8)]
    word_lines = np.repeat(numbers, lengths)
    return Sentences(file, columns, offsets_of(lengths), comments, word_lines, from_text=True)


def as_token(form: str) -> str:
    """A form that stays one word in plain text."""
    return form.replace(" ", _NO_BREAK_SPACE)


def render(batches: Iterable[Sentences]) -> Iterator[str]:
    """A sentence per line, with the empty lines of the text that the sentences came from."""
    previous = line_count = 0  # the lines that the latest sentence came from, and its file had
    started = False
    for sentences in batches:
        forms = as_token("\t".join(sentences.forms)).split("\t")
        offsets = sentences.offsets.tolist()
        pieces = []
        for line, start, stop in zip(sentences.text_lines(), offsets, offsets[1:], strict=False):
            breaks = max(line - previous, 1) - (not started)
            pieces += [" " if line == previous > 0 else "\n" * breaks, " ".join(forms[start:stop])]
            previous, started = line or previous + 1, True
        line_count = sentences.text_line_count()
        yield "".join(pieces)
    if started:
        yield "\n" * (1 + max(line_count - previous, 0))
