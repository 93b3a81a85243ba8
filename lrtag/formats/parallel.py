"""Parallel text: pairing the sentences of two files, or the two halves of each line of one."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from lrtag.data.arrays import Ints
from lrtag.data.corpus import Corpus
from lrtag.data.links import MAX_PAIRS, Bitext
from lrtag.errors import DataError
from lrtag.formats import documents, text, verses
from lrtag.formats.documents import Document
from lrtag.formats.streams import Source

Readers = tuple[text.Reader, text.Reader]  # for plain text on each side

_AS_SPACED = text.Reader(), text.Reader()
_BARS = re.compile(r"(?<![^ \t])\|\|\|(?![^ \t])")


class _Numbering:
    """Gives each sentence its pair: its recorded `# line`, or else its place in the file."""

    def __init__(self, file: str) -> None:
        self.file, self.last = file, 0
        self.recorded: bool | None = None

    def pairs(self, text_lines: Ints, file_lines: Ints) -> Ints:
        """Numbered from 1."""
        if self.recorded is None:
            self.recorded = bool(text_lines[0])
        faults = {
            "only some sentences have a `# line` comment": (text_lines > 0) != self.recorded,
            "`# line` is lower than in the sentence before": self.recorded
            & (np.diff(text_lines, prepend=self.last) < 0),
            f"`# line` is past the limit of {MAX_PAIRS:,} pairs": text_lines > MAX_PAIRS,
        }
        for fault, found in faults.items():
            if found.any():
                remedy = "Restore the numbers, or remove them all to pair the sentences in order."
                raise DataError(f"{fault}. {remedy}", self.file, int(file_lines[found.argmax()]))
        numbers = text_lines if self.recorded else self.last + 1 + np.arange(len(text_lines))
        self.last = int(numbers[-1])
        return numbers

    def count(self, line_count: int) -> int:
        return max(self.last, min(line_count, MAX_PAIRS) if self.recorded else 0)


def _regrouped(corpus: Corpus, pairs: Ints, count: int) -> Corpus:
    """The same words, with a sentence for each of `count` pairs; `pairs` count from 0."""
    return Corpus(
        corpus.types, corpus.ids, corpus.offsets[np.searchsorted(pairs, range(count + 1))]
    )


def side_of(document: Document) -> Corpus:
    """The document's words with a sentence per pair, empty ones included."""
    numbering = _Numbering(document.file)
    pairs = numbering.pairs(document.text_lines, document.lines[document.corpus.offsets[:-1]])
    return _regrouped(document.corpus, pairs - 1, numbering.count(document.text_line_count))


def bitext_of(source: Document, target: Document) -> Bitext:
    sides = side_of(source), side_of(target)
    count = require_same_length(source.file, sides[0].lengths, target.file, sides[1].lengths)
    return Bitext(*(with_pairs(side, count) for side in sides))


def with_pairs(side: Corpus, count: int) -> Corpus:
    """With empty lines added at its end, or taken from there."""
    return replace(side, offsets=side.offsets.take(np.arange(count + 1), mode="clip"))


def require_same_length(file: str, lengths: Ints, other_file: str, other_lengths: Ints) -> int:
    """The number of pairs. Empty lines at the end of the longer file are none."""
    count = min(len(lengths), len(other_lengths))
    if lengths[count:].any() or other_lengths[count:].any():
        raise _unequal([file, other_file], [len(lengths), len(other_lengths)])
    return count


def _unequal(files: list[str], counts: list[int]) -> DataError:
    return DataError(
        f"{files[0]} has {counts[0]} lines or sentences, but {files[1]} has {counts[1]}. "
        "Each line must translate its partner; keep missing ones as empty lines."
    )


def _stream_side(source: Source, reader: text.Reader) -> Iterator[Corpus]:
    numbering, done = _Numbering(source.name), 0
    held, held_pairs = Corpus.join([]), np.empty(0, int)  # the last pair may yet continue
    for sentences in documents.stream(source, reader):
        starts = sentences.lines[sentences.offsets[:-1]]
        pairs = np.append(held_pairs, numbering.pairs(np.array(sentences.text_lines()), starts) - 1)
        corpus = Corpus.join([held, Corpus.of_forms(sentences.forms, sentences.offsets)])
        finished = _regrouped(corpus, pairs - done, int(pairs[-1]) - done)
        yield Corpus(corpus.types, corpus.ids[: finished.offsets[-1]], finished.offsets)
        last = np.flatnonzero(pairs == pairs[-1])
        held, held_pairs, done = corpus.take(last), pairs[last], int(pairs[-1])
    yield _regrouped(held, held_pairs - done, numbering.count(sentences.text_line_count()) - done)


def _stream_two_files(source: Source, target: Source, readers: Readers) -> Iterator[Bitext]:
    streams = [filter(len, side) for side in map(_stream_side, (source, target), readers)]
    waiting, done = [next(stream, None) for stream in streams], 0
    while waiting[0] and waiting[1]:
        parts = waiting[0], waiting[1]
        count = min(map(len, parts))
        yield Bitext(*parts).take(np.arange(count))
        done += count
        waiting = [
            part.take(np.arange(count, len(part))) if len(part) > count else next(stream, None)
            for part, stream in zip(parts, streams, strict=True)
        ]
    counts, extra_words = [done, done], 0
    for which, first in enumerate(waiting):
        for part in [first, *streams[which]] if first else []:
            counts[which] += len(part)
            extra_words += part.size
    if extra_words:
        raise _unequal([source.name, target.name], counts)


def _stream_one_file(source: Source) -> Iterator[Bitext]:
    words = 0
    for chunk in source.chunks():
        halves = []
        for number, line in enumerate(chunk.text[:-1].split("\n"), chunk.line):
            parts = line.split(" ||| ") if line.count("|||") == 1 else []
            if len(parts) != 2:
                parts = _BARS.split(line) if _BARS.search(line) else line.split("\t")
            if len(parts) != 2 and line.strip():
                raise DataError(
                    f"a pair is `source ||| target`; this line has {len(parts) - 1} separators. "
                    "Correct it, or give the two sides as two files.",
                    source.name,
                    number,
                )
            halves.append(parts if len(parts) == 2 else ["", ""])
        sides = (text.split_lines("\n".join(side) + "\n") for side in zip(*halves, strict=True))
        bitext = Bitext(*map(Corpus.of_sentences, sides))
        words += bitext.source.size + bitext.target.size
        yield bitext
    if not words:
        raise documents.no_words(source)


def stream(
    source: Source, target: Source | None, readers: Readers = _AS_SPACED
) -> Iterator[Bitext]:
    """Consecutive stretches of pairs. That the files end together is known only at the end."""
    if target is None:
        return _stream_one_file(source)
    verses.pair([source], target)
    return _stream_two_files(source, target, readers)
