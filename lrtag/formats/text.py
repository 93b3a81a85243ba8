"""Tokenised text: a sentence per line, with ASCII spaces or tabs between the words."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from lrtag.data.arrays import Ints, offsets_of, pick, spans
from lrtag.data.corpus import nfc
from lrtag.data.sentences import Sentences
from lrtag.formats.streams import Chunk
from lrtag.runtime.progress import log

# What str.split would split on besides; the last is U+3000.
_OTHER_SPACES = [c for c in map(chr, range(0x3001)) if c.isspace() and c not in " \t\n"]
_NO_BREAK_SPACE = "\u00a0"

_MARKS = ",;!?،؛؟।॥።፣、，。！？"
# An abbreviation may end in a full stop, so one counts only at the end of a line.
_ATTACHED = re.compile(
    rf"""(?<!\S)\S{{0,40}}?[^\s\d.@&{_MARKS}-](?:[{_MARKS}]|\.(?=["”’»)]? *$))(?=["”’»)]?(?!\S))""",
    re.MULTILINE,
)
_DETACHED = re.compile(rf"(?<!\S)[.{_MARKS}](?!\S)")
_SAMPLE = 20_000  # characters
_CLEAR = 20  # evidence that a file has changed between running and tokenised text
_MAX_HELD = 2_000_000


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


class Piece(NamedTuple):
    """A stretch of a text file."""

    chunk: Chunk
    file: str
    line_count: int  # of the whole file in its last piece, and 0 in the others
    running: bool  # whether it looks untokenised


def parse(piece: Piece) -> Sentences:
    lines = split_lines(in_nfc(piece.chunk.text))
    lengths = np.fromiter(map(len, lines), int, len(lines))
    numbers, lengths = np.flatnonzero(lengths) + piece.chunk.line, lengths[lengths > 0]
    notes = comments(numbers.tolist(), map(" ".join, filter(None, lines)), piece.line_count)
    forms, word_lines = list(chain.from_iterable(lines)), np.repeat(numbers, lengths)
    return blank_sentences(piece.file, forms, offsets_of(lengths), notes, word_lines)


def _warn_of_running_text(file: str) -> None:
    log.warning(
        "%s has punctuation attached to its words. Prepare it with `lrtag tokenize --keep-lines`.",
        file,
    )


class Reader(NamedTuple):
    """A way of reading plain text. The default takes the words as they are spaced."""

    parse: Callable[[Piece], Sentences] = parse
    on_running_text: Callable[[str], None] = _warn_of_running_text
    is_word: Callable[[str], bool] = frozenset[str]().__contains__  # in spite of its punctuation

    def pieces(self, chunks: Iterable[Chunk], file: str) -> Iterator[Piece]:
        running, reported = None, False
        for chunk, line_count in _paragraphs(chunks):
            sample = chunk.text.lstrip()[:_SAMPLE]
            attached = sum(not self.is_word(token) for token in _ATTACHED.findall(sample))
            evidence = attached - len(_DETACHED.findall(sample))
            if running is None or abs(evidence) > _CLEAR:
                running = evidence > 0
            if running and not reported:
                self.on_running_text(file)
                reported = True
            yield Piece(chunk, file, line_count, running)


def _paragraphs(chunks: Iterable[Chunk]) -> Iterator[tuple[Chunk, int]]:
    """Chunks with words in them, cut after an empty line where there is one near the end."""
    held, line_count = Chunk("", 1), 0
    for chunk in chunks:
        line_count += chunk.text.count("\n")
        has_words = bool(chunk.text.strip())
        if len(chunk.text) > _SAMPLE and has_words and held.text.strip():
            end = held.text.rfind("\n\n", -_SAMPLE) + 2
            end = end if end > 1 and held.text[:end].strip() else len(held.text)
            yield Chunk(held.text[:end], held.line), 0
            rest = held.text[end:]
            held = Chunk(rest + chunk.text, chunk.line - rest.count("\n"))
        elif len(held.text) < _MAX_HELD:
            held = Chunk(held.text + chunk.text, held.line)
        elif has_words or not held.text.strip():
            yield from [(held, 0)] if held.text.strip() else []
            held = chunk
    if held.text.strip():
        yield held, line_count


def in_nfc(text: str) -> str:
    # Most lines are NFC already, and the quick check that shows it works a line at a time.
    return "\n".join(map(nfc, text.split("\n")))


def comments(lines: list[int], texts: Iterable[str], line_count: int) -> list[str]:
    """Each sentence records its line; the file's last also records how many lines there were."""
    names, place = list(map(str, lines)), 1
    for number in range(1, len(lines)):
        place = place + 1 if lines[number] == lines[number - 1] else 1
        if place > 1:
            names[number] += f".{place}"
    notes = [
        f"# sent_id = {name}\n# line = {line}\n# text = {text}\n"
        for name, line, text in zip(names, lines, texts, strict=True)
    ]
    if line_count:
        notes[-1] = notes[-1].replace("# text =", f"# line_count = {line_count}\n# text =", 1)
    return notes


def blank_sentences(
    file: str, forms: list[str], offsets: Ints, notes: list[str], word_lines: Ints
) -> Sentences:
    lengths = np.diff(offsets)
    ids = pick(list(map(str, range(lengths.max() + 1))), spans(np.ones_like(lengths), lengths))
    columns = [ids, forms, *repeat(["_"] * len(forms), 8)]
    return Sentences(file, columns, offsets, notes, word_lines, from_text=True)


def as_token(form: str) -> str:
    """A form that stays one word in plain text."""
    return form.replace(" ", _NO_BREAK_SPACE)


def render(batches: Iterable[Sentences], keep_lines: bool = True) -> Iterator[str]:
    """A sentence per line, or on the lines of the text that the sentences came from."""
    previous = line_count = 0  # the lines that the latest sentence came from, and its file had
    started = False
    for sentences in batches:
        forms = as_token("\t".join(sentences.forms)).split("\t")
        offsets = sentences.offsets.tolist()
        pieces, lines = [], sentences.text_lines() if keep_lines else [0] * len(sentences)
        for line, start, stop in zip(lines, offsets, offsets[1:], strict=False):
            breaks = max(line - previous, 1) - (not started)
            pieces += [" " if line == previous > 0 else "\n" * breaks, " ".join(forms[start:stop])]
            previous, started = line or previous + 1, True
        line_count = sentences.text_line_count() * keep_lines
        yield "".join(pieces)
    if started:
        yield "\n" * (1 + max(line_count - previous, 0))
