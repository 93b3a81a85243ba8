"""Self-contained .npy files: one structured array that carries its own words."""

import io
import math
import tokenize
from dataclasses import dataclass

import numpy as np
from numpy.lib import format as npy_format

from lrtag.data.arrays import Array, Floats
from lrtag.errors import DataError, quoted

MAGIC = b"\x93NUMPY"
LONGEST_WORD = 64


@dataclass(frozen=True)
class Vectors:
    words: list[str]
    matrix: Floats  # a row per word

    @property
    def dim(self) -> int:
        return int(self.matrix.shape[1])


def dumps(array: Array) -> bytes:
    stream = io.BytesIO()
    np.save(stream, array, allow_pickle=False)
    return stream.getvalue()


def loads(data: bytes, file: str) -> Array:
    """The array, as a view of the bytes: a false header cannot make this allocate anything."""
    stream = io.BytesIO(data)
    try:
        old = npy_format.read_magic(stream) == (1, 0)
        read_header = npy_format.read_array_header_1_0 if old else npy_format.read_array_header_2_0
        shape, fortran, dtype = read_header(stream)
        if dtype.hasobject:
            raise DataError(
                "it holds Python objects, which are pickles and can run code when opened. "
                "Save it as a structured array with the fields `word` and `vector`.",
                file,
            )
        flat = np.frombuffer(data, dtype, math.prod(shape), stream.tell())
        return flat.reshape(shape, order="F" if fortran else "C")
    except (ValueError, TypeError, OverflowError, SyntaxError, tokenize.TokenError) as error:
        raise DataError("this .npy file is cut short or damaged. Make it again.", file) from error


def is_text(strings: Array) -> bool:
    codes = np.frombuffer(strings.tobytes(), f"{strings.dtype.byteorder}u4")
    return not ((codes > 0x10FFFF).any() or (codes >> 11 == 0xD800 >> 11).any())


def vectors_to_array(vectors: Vectors) -> Array:
    rows = [row for row, word in enumerate(vectors.words) if len(word) <= LONGEST_WORD]
    words = np.array([vectors.words[row] for row in rows], str)
    array = np.empty(len(rows), [("word", words.dtype), ("vector", np.float32, (vectors.dim,))])
    array["word"], array["vector"] = words, vectors.matrix[rows]
    return array


def vectors_from_array(array: Array, file: str) -> Vectors:
    fields = array.dtype.names or ()
    if not (
        {"word", "vector"} <= set(fields)
        and array["word"].dtype.kind == "U"
        and array["vector"].dtype.kind in "fi"
        and (array["word"].ndim, array["vector"].ndim) == (1, 2)
        and array["vector"].size
    ):
        raise DataError(
            "it holds no word vectors. They are a row per word, with the fields `word` and "
            "`vector`, as `lrtag train-mse` writes them.",
            file,
        )
    if not is_text(array["word"]):
        raise DataError("its words are damaged. Make it again.", file)
    with np.errstate(over="ignore", invalid="ignore"):
        vectors = Vectors(array["word"].tolist(), array["vector"].astype(np.float32))
    if len(broken := np.flatnonzero(~np.isfinite(vectors.matrix).all(axis=1))):
        word = quoted(vectors.words[broken[0]])
        raise DataError(f"the vector of {word} holds NaN or infinity. Train it again.", file)
    return vectors
