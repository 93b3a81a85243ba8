"""Normal forms, and spelling features as 64-bit hashes, computed for many words at once.

Model files hold these hashes, so neither they nor the normal forms may change within a format
version.
"""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from lrtag.data.arrays import Array, Bools, Memo, offsets_of
from lrtag.data.corpus import Corpus, Vocabulary

WHOLE_WORD = [9, 11]  # the columns of Spelling.features that name the word itself
ABSENT = 0  # the hash of an affix that is longer than its word

_BASE = 0x9E3779B97F4A7C15
_DIGIT = re.compile(r"\d")
_APOSTROPHE = re.compile("[’‘´`ʼ]")
# Marks that writers often leave out: accents and tones, and Hebrew and Arabic vowel points.
_OPTIONAL_MARKS = re.compile("[\u0300-\u036f\u05b0-\u05bd\u064b-\u0652]+")


def _joined(words: Sequence[str]) -> str:
    """A line per word. A form's spaces become no-break spaces in plain text, so those are alike."""
    text = "\n".join([*words, ""])
    if text.count("\n") != len(words):
        text = "\n".join([*(word.replace("\n", " ") for word in words), ""])
    return text.replace("\u00a0", " ")


def normal_form(text: str) -> str:
    return _DIGIT.sub("0", _APOSTROPHE.sub("'", text.lower()))


def _bare(text: str) -> str:
    return _OPTIONAL_MARKS.sub("", unicodedata.normalize("NFD", text))


def normalised(corpus: Corpus) -> Corpus:
    """The text in lower case, with one digit and one apostrophe."""
    vocabulary = Vocabulary(str)
    ids = vocabulary.encode(normal_form(_joined(corpus.types)).split("\n")[:-1])
    return Corpus(vocabulary.strings, ids[corpus.ids], corpus.offsets)


def bare_forms(words: Sequence[str]) -> list[str]:
    """Normal forms without accents and tone marks."""
    return _bare(normal_form(_joined(words))).split("\n")[:-1]


def code_points(text: str) -> Array:
    return np.frombuffer(text.encode("utf-32-le", "replace"), np.uint32)


def _powers(base: int, count: int) -> Array:
    return np.full(count + 1, base, np.uint64).cumprod()


def shifted(hashes: Array, places: Array) -> Array:
    """What unsalted hashes add to the hash of a string in which so many letters precede them."""
    powers = np.append(np.uint64(1), _powers(_BASE, int(places.max(initial=0))))
    moved: Array = hashes * powers[places]
    return moved


class Hasher:
    """Polynomial hashes of any affix of words that each end in LF, by prefix sums."""

    def __init__(self, codes: Array) -> None:
        self.ends = np.flatnonzero(codes == ord("\n"))
        self.starts = np.append(0, self.ends + 1)[:-1]
        self.lengths = self.ends - self.starts
        self._sums = np.append(np.uint64(0), (codes * _powers(_BASE, len(codes))[:-1]).cumsum())
        self._inverses = _powers(pow(_BASE, -1, 2**64), len(codes))

    def between(self, starts: Array, ends: Array, salt: int) -> Array:
        polynomial = (self._sums[ends] - self._sums[starts]) * self._inverses[starts]
        hashes: Array = polynomial * np.uint64(_BASE) + np.uint64(salt)
        return hashes

    def whole(self, salt: int, longest: int = 1 << 30) -> Array:
        return self.between(self.starts, np.minimum(self.ends, self.starts + longest), salt)

    def prefix(self, length: int, salt: int) -> Array:
        return self.whole(salt, length) * (self.lengths >= length)

    def suffix(self, length: int, salt: int) -> Array:
        starts = np.maximum(self.ends - length, self.starts)
        return self.between(starts, self.ends, salt) * (self.lengths >= length)


def stem_hashes(words: Sequence[str], cuts: Sequence[int]) -> Array:
    """(cuts + 1, words): each word's first letters without marks, then the word, in lower case."""
    text = _joined(words).lower()
    bare = Hasher(code_points(unicodedata.normalize("NFC", _bare(text))))
    return np.stack([*(bare.whole(cut, cut) for cut in cuts), Hasher(code_points(text)).whole(1)])


def _character_class(code: int) -> int:
    category = unicodedata.category(chr(code))
    if code == ord("\n"):
        return code
    if category in ("Lu", "Lt"):
        return ord("A")
    return ord("a" if category[0] in "LM" else category[0])


class Spelling:
    """The features of a list of words."""

    def __init__(self, words: Sequence[str]) -> None:
        self.words = words
        self._text = _joined(words)
        self._normal_text = normal_form(self._text)
        self._codes = code_points(self._text)
        self._normal = Hasher(code_points(self._normal_text))

    def lookup_keys(self) -> list[Array]:
        """Hashes of each word as written, in lower case and in normal form."""
        lowered = Hasher(code_points(self._text.lower()))
        return [hasher.whole(1) for hasher in (self.written, lowered, self._normal)]

    @cached_property
    def written(self) -> Hasher:
        return Hasher(self._codes)

    @cached_property
    def affixes(self) -> Array:
        """(words, 11): bare prefixes and suffixes, the bare word, and the ending with its marks."""
        bare = Hasher(code_points(_bare(self._normal_text)))
        prefixes = [bare.prefix(length, 10 + length) for length in range(1, 5)]
        suffixes = [bare.suffix(length, 20 + length) for length in range(1, 6)]
        return np.stack([*prefixes, *suffixes, bare.whole(2), self._normal.suffix(2, 3)], axis=1)

    @cached_property
    def _classes(self) -> Array:
        distinct = np.flatnonzero(np.bincount(self._codes))
        table = np.zeros(distinct.max(initial=0) + 1, np.uint32)
        table[distinct] = Memo(_character_class).ints(distinct.tolist())
        return table[self._codes]

    @cached_property
    def shapes(self) -> Array:
        """Runs of capitals, letters, digits and so on: `Aa` for Paris, `AA` for UNESCO."""
        classes = self._classes
        changes = np.diff(classes, prepend=0) != 0
        second_capital = np.roll(changes, 1) & (classes == ord("A"))
        return Hasher(classes[changes | second_capital | (classes == ord("\n"))]).whole(4, 4)

    @cached_property
    def capitalised(self) -> Bools:
        capitalised: Bools = self._classes[self.written.starts] == ord("A")
        return capitalised

    @cached_property
    def kinds(self) -> Array:
        """The code of A if capitalised, else of the first of a, N, S and P that the word holds."""
        kinds = np.full(len(self.words), ord("P"))
        for kind in map(ord, "SNa"):
            totals = offsets_of((self._classes == kind) | (self._classes == ord(chr(kind).upper())))
            kinds[totals[self.written.ends] > totals[self.written.starts]] = kind
        return np.where(self.capitalised, ord("A"), kinds)

    @cached_property
    def features(self) -> Array:
        """(words, 13): the affixes, the normal form and the shape."""
        return np.column_stack([self.affixes, self._normal.whole(1), self.shapes])
