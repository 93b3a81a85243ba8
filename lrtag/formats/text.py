"""Tokenised text: a sentence per line, with ASCII spaces or tabs between the words."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, repeat

import numpy as np

from lrtag.arrays import offsets_of, pick, spans
from lrtag.corpus import nfc
from lrtag.formats.streams import Chunk
from lrtag.sentences import Job, Sentences

# What str.split would split on besides; the last is U+3000.
_OTHER_SPACES = [c for c in map(chr, range(0x3001)) if c.isspace() and c not in " \t\n"]
_NO_BREAK_SPACE = "\u00a0"


def split_lines(text: str) -> list[list[str]]:
    """The words of each line of a chunk."""
    text = text.replace("\t", " ")
    lines = text[:-1].split("\n")
    present = [space for space in _OTHER_SPACES if space in text]
    if not present:
        return list(map(str.split, lines))
    return [
        [word.strip() or "_" for word in line.split(" ") if word.strip("\r")]
        if any(map(line.__contains__, present))
        else line.split()
        for line in lines
    ]


def jobs(chunks: Iterable[Chunk], file: str) -> Iterator[Job]:
    """The sentences record their line; the last also records how many lines there were."""
    held, line_count = None, 0
    for chunk in chunks:
        line_count += chunk.text.count("\n")
        if chunk.text.strip(" \t\r\n"):
            if held:
                yield partial(_sentences, held, file)
            held = chunk
    if held:
        yield partial(_sentences, held, file, line_count)


def _sentences(chunk: Chunk, file: str, line_count: int = 0) -> Sentences:
    # Most lines are NFC already, and the quick check that shows it works a line at a time.
    lines = split_lines("\n".join(map(nfc, chunk.text.split("\n"))))
    lengths = np.fromiter(map(len, lines), int, len(lines))
    numbers = np.flatnonzero(lengths) + chunk.line
    lengths = lengths[lengths > 0]
    forms = list(chain.from_iterable(lines))
    ids = pick(list(map(str, range(lengths.max() + 1))), spans(np.ones_like(lengths), lengths))
    comments = [
        f"# sent_id = {number}\n# line = {number}\n# text = {' '.join(words)}\n"
        for number, words in zip(numbers.tolist(), filter(None, lines), strict=True)
    ]
    if line_count:
        comments[-1] = comments[-1].replace("# text =", f"# line_count = {line_count}\n# text =", 1)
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
