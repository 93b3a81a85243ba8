"""The co-occurrence code as a .npy file: a single record whose fields are arrays."""

from dataclasses import dataclass

import numpy as np

from lrtag.data.arrays import Array, Ints, offsets_of
from lrtag.errors import DataError, UsageError, quoted
from lrtag.formats import npy
from lrtag.formats.streams import Source

_FIELDS = ("languages", "starts", "words", "tuples", "indptr", "indices")
_MAX_BYTES = 2**31 - 2**20  # numpy's limit for one record


@dataclass(frozen=True)
class Code:
    """A sparse binary matrix with a row for each word of each language, and a column per tuple."""

    vocabularies: dict[str, list[str]]
    tuples: int
    indptr: Ints
    indices: Ints

    def rows_of(self, language: str) -> tuple[Ints, Ints]:
        """The `indptr` and `indices` of one language."""
        check_language(language, list(self.vocabularies))
        number = list(self.vocabularies).index(language)
        first, stop = self._starts()[number : number + 2]
        indptr = self.indptr[first : stop + 1]
        return indptr - indptr[0], self.indices[indptr[0] : indptr[-1]]

    def _starts(self) -> Ints:
        return offsets_of([len(words) for words in self.vocabularies.values()])

    def to_array(self) -> Array:
        words = np.array([word for words in self.vocabularies.values() for word in words], str)
        languages, tuples = np.array(list(self.vocabularies)), np.array(self.tuples)
        parts = languages, self._starts(), words, tuples, self.indptr, self.indices
        if sum(part.nbytes for part in parts) > _MAX_BYTES:
            raise DataError("the code would be over 2 GB. Encode fewer languages or lines.")
        layout = [(name, part.dtype, part.shape) for name, part in zip(_FIELDS, parts, strict=True)]
        record = np.empty((), layout)
        for name, part in zip(_FIELDS, parts, strict=True):
            record[name] = part
        return record


def check_language(language: str, known: list[str]) -> None:
    if language not in known:
        raise UsageError(f"--lang: {quoted(language)} is none of {', '.join(known)}.")


def is_code(array: Array) -> bool:
    return array.dtype.names == _FIELDS and array.shape == ()


def from_array(array: Array, file: str) -> Code:
    if not is_code(array):
        raise DataError("this is not a co-occurrence code. Make one with `encode-cooc`.", file)
    languages, starts, words, tuples, indptr, indices = (array[name] for name in _FIELDS)
    # scipy does not check the indices of a sparse matrix.
    if not (
        [
            (part.dtype.kind, part.ndim)
            for part in (languages, words, tuples, starts, indptr, indices)
        ]
        == [("U", 1), ("U", 1), ("i", 0), ("i", 1), ("i", 1), ("i", 1)]
        and npy.is_text(words)
        and npy.is_text(languages)
        and _cuts(starts, len(languages), len(words))
        and _cuts(indptr, len(words), len(indices))
        and 0 <= indices.min() <= indices.max() < tuples <= 2**31 - 1
    ):
        raise DataError("this co-occurrence code is damaged. Make it again.", file)
    vocabularies = zip(languages.tolist(), np.split(words, starts[1:-1]), strict=True)
    return Code({name: part.tolist() for name, part in vocabularies}, int(tuples), indptr, indices)


def _cuts(offsets: Ints, runs: int, items: int) -> bool:
    fits = len(offsets) == runs + 1 > 1 and offsets[0] == 0 and offsets[-1] == items
    return bool(fits and (np.diff(offsets) > 0).all())


def read(source: Source) -> Code:
    return from_array(npy.loads(source.read(), source.name), source.name)
