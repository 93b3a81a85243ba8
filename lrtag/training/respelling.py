"""Training sentences with words changed, so that a tagger learns to cope with new ones."""

import unicodedata

import numpy as np

from lrtag.data.arrays import pick
from lrtag.data.corpus import nfc
from lrtag.data.datasets import Dataset

_CHANGED = 0.5  # of the words that could be
_COMMON, _ENDING = 30, 3
_SHORTEST = 3
_COPIES, _WORDS = 10, 50_000


def _variant(word: str, place: int, letter: str, change: int) -> str:
    """Without accents, or with a letter dropped, doubled or replaced."""
    if change == 3:
        return nfc(
            "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))
        )
    return word[:place] + ("", 2 * word[place], letter)[change] + word[place + 1 :]


def respelt(data: Dataset, rng: np.random.Generator) -> Dataset:
    """Copies of the text, as writers without a standard spelling might have typed it."""
    repeats = int(np.clip(_WORDS // data.corpus.size, 1, _COPIES))
    copies = data.take(np.tile(data.corpus.sample_numbers(_WORDS, rng), repeats))
    corpus = copies.corpus
    lengths = np.array([len(word) * word[0].isalpha() for word in corpus.types])[corpus.ids]
    chosen = np.flatnonzero((lengths >= _SHORTEST) & (rng.random(corpus.size) < _CHANGED))
    letters = list(filter(str.isalpha, "".join(corpus.types).lower()))
    forms = np.array(corpus.forms(), object)
    places, changes = rng.integers(1, lengths[chosen]), rng.integers(4, size=len(chosen))
    others = pick(letters, rng.integers(len(letters), size=len(chosen)))
    forms[chosen] = list(map(_variant, forms[chosen], places, others, changes))
    return copies.with_forms(forms.tolist())


def grafted(data: Dataset, rng: np.random.Generator) -> Dataset:
    """Many of the less common words keep only their ending, their case and their label, and take
    another word's stem. A tagger must then go by ending and context, as it must for a new word."""
    corpus = data.corpus
    usable = np.array([len(word) > _ENDING and word[0].isalpha() for word in corpus.types])
    uncommon = usable & (corpus.counts() <= _COMMON)
    chosen = uncommon[corpus.ids] & (rng.random(corpus.size) < _CHANGED)
    forms = np.array(corpus.types, object)[corpus.ids]
    donors = pick(corpus.types, rng.choice(np.flatnonzero(usable), chosen.sum()))
    forms[chosen] = [
        (str.capitalize if word[0].isupper() else str.lower)(donor[:-2] + word[-_ENDING:])
        for donor, word in zip(donors, forms[chosen], strict=True)
    ]
    return data.with_forms(forms.tolist())
