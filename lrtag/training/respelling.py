"""Training sentences with words changed, so that a tagger learns to cope with new ones."""

import unicodedata
from collections import Counter

import numpy as np

from lrtag.data.arrays import pick
from lrtag.data.corpus import nfc
from lrtag.data.datasets import Dataset
from lrtag.data.fields import FEATS_FIELD

_CHANGED = 0.5  # of the words that could be
_COMMON, _RARE, _ENDING = 30, 5, 3
_PREFIX_GAIN, _PREFIX_SHARE = 0.1, 0.3  # over chance, and of what endings gain
_SHORTEST = 3
_COPIES, _WORDS = 10, 50_000


def _variant(word: str, place: int, letter: str, change: int) -> str:
    """Without accents, or with a letter dropped, doubled or replaced."""
    if change == 3:
        return nfc(
            "".join(c for c in unicodedata.normalize("NFD", word) if not unicodedata.combining(c))
        )
    return word[:place] + ("", 2 * word[place], letter)[change] + word[place + 1 :]


def respelt(data: Dataset, rng: np.random.Generator, grafting: bool = False) -> Dataset:
    """Copies of the text, as writers without a standard spelling might have typed it."""
    repeats = int(np.clip(_WORDS // data.corpus.size, 1, _COPIES))
    copies = data.take(np.tile(data.corpus.sample_numbers(_WORDS, rng), repeats))
    copies = grafted(copies, rng, _RARE * repeats, _has_prefixes(data)) if grafting else copies
    corpus = copies.corpus
    lengths = np.array([len(word) * word[0].isalpha() for word in corpus.types])[corpus.ids]
    chosen = np.flatnonzero((lengths >= _SHORTEST) & (rng.random(corpus.size) < _CHANGED))
    letters = list(filter(str.isalpha, "".join(corpus.types).lower()))
    forms = np.array(corpus.forms(), object)
    places, changes = rng.integers(1, lengths[chosen]), rng.integers(4, size=len(chosen))
    others = pick(letters, rng.integers(len(letters), size=len(chosen)))
    forms[chosen] = list(map(_variant, forms[chosen], places, others, changes))
    return copies.with_forms(forms.tolist())


def _has_prefixes(data: Dataset) -> bool:
    """Whether the words' first letters say much about their features, beside their last letters."""
    corpus, tags = data.corpus, data.labels[FEATS_FIELD].best().tags
    pairs = set(zip(map(str.lower, corpus.forms()), tags.tolist(), strict=True))
    words = [(word, tag) for word, tag in pairs if len(word) > _ENDING + 1 and tag >= 0]

    def agreement(letters: slice) -> float:
        """The chance that two words with these letters in common have the same label."""
        alike = Counter(word[letters] for word, _ in words).values()
        agreeing = Counter((word[letters], tag) for word, tag in words).values()
        return sum(n * (n - 1) for n in agreeing) / (1 + sum(n * (n - 1) for n in alike))

    chance, start, end = map(agreement, (slice(0), slice(2), slice(-2, None)))
    return start - chance > max(_PREFIX_GAIN, _PREFIX_SHARE * (end - chance))


def grafted(
    data: Dataset, rng: np.random.Generator, common: int = _COMMON, keeps_start: bool = False
) -> Dataset:
    """Many of the less common words keep only their ending, their case, their label and perhaps
    their start, and take another word's stem. A tagger must then go by affixes and context, as it
    must for a new word."""
    corpus = data.corpus
    usable = np.array([len(word) > _ENDING and word[0].isalpha() for word in corpus.types])
    uncommon = usable & (corpus.counts() <= common)
    chosen = uncommon[corpus.ids] & (rng.random(corpus.size) < _CHANGED)
    forms = np.array(corpus.types, object)[corpus.ids]
    donors = pick(corpus.types, rng.choice(np.flatnonzero(usable), chosen.sum()))
    start = _ENDING * keeps_start
    forms[chosen] = [
        (str.capitalize if word[0].isupper() else str.lower)(
            word[:start] + donor[start:-2] + word[max(start, len(word) - _ENDING) :]
        )
        for donor, word in zip(donors, forms[chosen], strict=True)
    ]
    return data.with_forms(forms.tolist())
