"""Word vectors as text, as fastText and word2vec write them; and vectors in either format."""

import re
from collections.abc import Iterator
from functools import partial

import numpy as np

from lrtag.data.arrays import Floats
from lrtag.data.corpus import Vocabulary
from lrtag.errors import DataError, quoted
from lrtag.formats import npy
from lrtag.formats.npy import Vectors
from lrtag.formats.streams import Source, suffix_of
from lrtag.formats.text import as_token

_HEADER = re.compile(r"\s*([0-9]{1,12})[ \t]+([0-9]{1,6})[ \t]*\n")
_SEPARATOR = re.compile("[ \t]")
_ROWS_AT_ONCE = 5000


def looks_like_vec(start: str) -> bool:
    header = _HEADER.match(start)
    row = start[header.end() :].partition("\n")[0] if header else ""
    return bool(
        re.fullmatch(r"[^ \t]+(?: [^ \t]+){0,3}?([ \t]+-?[0-9]*\.[0-9e+-]+)[-+0-9.einfa \t]*", row)
    )


def read_vectors(source: Source) -> Vectors:
    """From .npy or text. Words are put into NFC, and of duplicates the first is kept."""
    if source.starts_with(npy.MAGIC):
        vectors = npy.vectors_from_array(npy.loads(source.read(), source.name), source.name)
    else:
        vectors = _read_text(source)
    vocabulary = Vocabulary()
    firsts = np.unique(vocabulary.encode(vectors.words), return_index=True)[1]
    whole = len(firsts) == len(vectors.words)
    return Vectors(vocabulary.strings, vectors.matrix if whole else vectors.matrix[firsts])


def _read_text(source: Source) -> Vectors:
    header = _HEADER.match(source.peek())  # GloVe's files have none
    dim, skip = int(header[2]) if header else 0, bool(header)
    words: list[str] = []
    parts = []
    for chunk in source.chunks():
        lines = enumerate(chunk.text.split("\n"), chunk.line)
        rows = [(n, *_SEPARATOR.split(line + " ", 1)) for n, line in lines if line.strip(" \t")]
        if skip and rows:
            rows, skip = rows[1:], False
        if rows:
            numbers, found, values = zip(*rows, strict=True)
            dim = dim or max(1, min(len(row.split()) for row in values[:10]))
            if any(row.rstrip().count(" ") >= dim for row in values):
                found, values = zip(
                    *map(partial(_phrase_and_numbers, dim), found, values), strict=True
                )
            parts.append(_numbers(numbers, values, dim, source.name))
            words += found
    if not words or (header and int(header[1]) != len(words)):
        promised = f", but its first line promises {header[1]}" if header else ""
        raise DataError(f"it has {len(words)} vectors{promised}. Is it cut short?", source.name)
    return Vectors(words, np.concatenate(parts))


def _phrase_and_numbers(dim: int, word: str, rest: str) -> tuple[str, str]:
    """A word may hold spaces, as `. . .` does in GloVe. A stray fraction is not taken for one."""
    more, *numbers = rest.rsplit(None, dim) or [""]
    if len(numbers) < dim or re.fullmatch(r"-?[0-9]*\.[0-9]+(e[-+]?[0-9]+)?", more.split()[-1]):
        return word, rest
    return f"{word} {more}", " ".join(numbers)


def _numbers(lines: tuple[int, ...], rows: tuple[str, ...], dim: int, file: str) -> Floats:
    """All rows at once; if that fails, each alone, to find the one at fault."""
    try:
        matrix = np.loadtxt([f"0 {row}" for row in rows], np.float32, comments=None, ndmin=2)[:, 1:]
        if matrix.shape[1] != dim:
            fault = (
                f"the vector has {matrix.shape[1]} numbers, not {dim}. Use one width throughout."
            )
        elif np.isfinite(matrix).all():
            return matrix
        else:
            fault = "the vector holds NaN or infinity. Train it again."
    except ValueError:
        fault = f"{quoted(rows[0])} is not a vector. A line is a word and its numbers, like 0.25."
    if len(rows) > 1:
        for line, row in zip(lines, rows, strict=True):
            _numbers((line,), (row,), dim, file)
    raise DataError(fault, file, lines[0])


def is_named_vec(path: str) -> bool:
    return suffix_of(path) == ".vec"


def dumps(vectors: Vectors, as_text: bool) -> Iterator[bytes]:
    if as_text:
        return map(str.encode, _render(vectors))
    return iter([npy.dumps(npy.vectors_to_array(vectors))])


def _render(vectors: Vectors) -> Iterator[str]:
    yield f"{len(vectors.words)} {vectors.dim}\n"
    layout = "%s" + " %.9g" * vectors.dim + "\n"  # nine digits give any float32 back
    for first in range(0, len(vectors.words), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        pairs = zip(vectors.words[rows], vectors.matrix[rows].tolist(), strict=True)
        yield "".join(layout % (as_token(word), *numbers) for word, numbers in pairs)
