"""Tokenised text: a sentence per line, with ASCII spaces or tabs between the words."""

import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, repeat
from typing import NamedTuple

import numpy as np

from lrtag.data.arrays import Ints, offsets_of, pick, spans
from lrtag.data.corpus import nfc
from lrtag.data.sentences import Sentences
from lrtag.errors import DataError, UsageError
from lrtag.formats import running
from lrtag.formats.streams import MAX_LINE, Chunk, Source, within
from lrtag.runtime.progress import log

# What str.split would split on besides; the last is U+3000.
_OTHER_SPACES = [c for c in map(chr, range(0x3001)) if c.isspace() and c not in " \t\n"]
_NO_BREAK_SPACE = "\u00a0"

_SOLID = re.compile(r"[^\s\0-\x1f\xad\u061c\u200b-\u200f\u202a-\u202e\u2060-\u206f\ufeff]")
_PIECE = 100_000  # the fewest characters in a piece that is not the last
_MOST_HELD = 4_000_000  # characters in which to look for a sign of running text

CHOICE = "text"  # the key of `--read`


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
    running: bool  # whether the file is untokenised
    opens_paragraph: bool = False
    column: int = 0  # the characters of its first line that the pieces before it hold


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


def _no(text: str) -> bool:
    return False


def is_said_to_run(source: Source) -> bool | None:
    """What `--read text=` says, if anything."""
    choice = (source.choice(CHOICE) or "").lower().replace("z", "s")
    if choice not in ("", "running", "tokenised"):
        raise UsageError(f"--read {CHOICE}: choose running or tokenised.")
    return choice == "running" if choice else None


class Reader(NamedTuple):
    """A way of reading plain text. The default takes the words as they are spaced."""

    parse: Callable[[Piece], Sentences] = parse
    on_running_text: Callable[[str], None] = _warn_of_running_text
    is_running: Callable[[str], bool] = _no  # whatever the punctuation shows
    are_words: running.AreWords | None = None  # None if running text is not tokenised at all
    # Where a sentence starts near the end of some running text; None if it is cut only at lines.
    last_end: Callable[[str], int] | None = None

    @property
    def silent(self) -> "Reader":
        """The same, with no word about running text."""
        return self._replace(on_running_text=lambda file: None)

    def pieces_of(self, source: Source) -> Iterator[Piece]:
        """A file in pieces, with `--read text=` heeded."""
        chunks = source.chunks(None if self.last_end else MAX_LINE)
        return self.pieces(chunks, source.name, is_said_to_run(source))

    def pieces(
        self, chunks: Iterable[Chunk], file: str, is_running: bool | None = None
    ) -> Iterator[Piece]:
        """Pieces of whole sentences. Unless told, it decides once what kind of text it is."""
        is_guess, is_first = is_running is None, True
        held, total = Piece(Chunk("", 1), file, 0, False, opens_paragraph=True), 0
        for chunk in chain(chunks, [None]):
            string = held.chunk.text
            is_due = chunk is None or (len(string) > _PIECE and _SOLID.search(chunk.text))
            if is_due and _SOLID.search(string):
                if is_running is None:
                    is_running = self._decide(string, chunk is None or len(string) > _MOST_HELD)
                elif is_guess and not is_running and self.are_words:
                    self._refuse_change(held)
                if is_running is not None:
                    if is_running and is_first:
                        self.on_running_text(file)
                    held, is_first = held._replace(running=is_running), False
                    if not (is_running and self.last_end):
                        within(held.chunk, file)
                    if chunk is None:
                        yield held._replace(line_count=total)
                    elif end := self._end_of(held):
                        yield held._replace(chunk=Chunk(string[:end], held.chunk.line))
                        held = _rest(held, end)
            if chunk:
                held = held._replace(chunk=Chunk(held.chunk.text + chunk.text, held.chunk.line))
                total += chunk.text.count("\n")

    def _decide(self, text: str, is_final: bool) -> bool | None:
        """Whether this is running text; None if more of it should be seen first."""
        if self.is_running(text):
            return True
        signs = running.signs(text, self.are_words)
        is_clear = signs.attached + signs.detached >= running.ENOUGH
        return signs.show_running_text if is_clear or is_final else None

    def _refuse_change(self, piece: Piece) -> None:
        signs = running.signs(piece.chunk.text, self.are_words)
        if signs.attached > running.ENOUGH + 3 * signs.detached:
            raise DataError(
                "the file starts as tokenised text, but from about here it is running text. Say "
                f"how to read it, with --read {CHOICE}=running or --read {CHOICE}=tokenised.",
                piece.file,
                piece.chunk.line + piece.chunk.text.count("\n", 0, signs.first),
            )

    def _end_of(self, piece: Piece) -> int:
        """How much of a text that goes on can be parsed now."""
        text = piece.chunk.text
        end = self.last_end(text) if piece.running and self.last_end else 0
        if not end:  # the last line with words waits for the empty lines that follow it
            end = text.rfind("\n", 0, len(text.rstrip())) + 1
            end *= bool(_SOLID.search(text, 0, end))
        if not end:
            within(piece.chunk, piece.file)
        return end


def _rest(piece: Piece, start: int) -> Piece:
    text = piece.chunk.text
    done, breaks = text[:start], text.count("\n", 0, start)
    column = len(done[done.rfind("\n") + 1 :].lstrip())
    return piece._replace(
        chunk=Chunk(text[start:], piece.chunk.line + breaks),
        opens_paragraph=done.count("\n", len(done.rstrip())) > 1,
        column=column if breaks else piece.column + column,
    )


def in_nfc(text: str) -> str:
    # Most lines are NFC already, and the quick check that shows it works a line at a time.
    return "\n".join(map(nfc, text.split("\n")))


def comments(lines: list[int], texts: Iterable[str], line_count: int, column: int = 0) -> list[str]:
    """Each sentence records its line; the file's last also records how many lines there were."""
    names, place = list(map(str, lines)), 1
    for number in range(1, len(lines)):
        place = place + 1 if lines[number] == lines[number - 1] else 1
        if place > 1:
            names[number] += f".{place}"
    if column:  # the line's earlier sentences have these names already
        count = lines.count(lines[0])
        names[:count] = (f"{lines[0]}-{column}.{place + 1}" for place in range(count))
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
