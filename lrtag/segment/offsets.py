"""Where each word stands in the string that it was cut from."""

from collections.abc import Iterable, Iterator
from functools import partial
from unicodedata import normalize

import numpy as np

from lrtag.data.arrays import Memo, offsets_of
from lrtag.data.sentences import FORM, Sentences

_decomposed = partial(normalize, "NFD")


def word_offsets(text: str, batches: Iterable[Sentences]) -> Iterator[tuple[int, int]]:
    """For each word, the start and end of its slice of `text`, which need not be in NFC.

    The words of a multiword token have their own slices if they spell it, and else all have its.
    """
    # Forms are in NFC. Fully decomposed, they and the text have the same characters.
    whole, place = _decomposed(text), 0
    bounds = offsets_of(Memo[str, int](lambda c: len(_decomposed(c))).ints(text))
    for sentences in batches:
        forms, found = list(map(_decomposed, sentences.forms)), list[tuple[int, int]]()
        ranges = {
            word: (size, _decomposed(cells[FORM])) for word, size, cells in sentences.ranges()
        }
        while len(found) < len(forms):
            size, token = ranges.get(len(found), (1, forms[len(found)]))
            start, words = whole.index(token, place), forms[len(found) : len(found) + size]
            place = start + len(token)
            if "".join(words) != token:
                found += [(start, place)] * size
                continue
            for word in words:
                found.append((start, start := start + len(word)))
        starts, stops = np.searchsorted(bounds, found).T.tolist()
        yield from zip(starts, stops, strict=True)
