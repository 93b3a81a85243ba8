"""Tokens that stand for several words, such as French `du` for `de le`."""

from collections import Counter

import numpy as np

from lrtag.arrays import offsets_of, spans
from lrtag.corpus import Corpus, Vocabulary

Contractions = dict[str, list[str]]


def learn(seen: Counter[tuple[str, ...]], gold: Corpus) -> Contractions:
    """The lower-cased tokens that the gold splits more often than it leaves them whole."""
    lowered = gold.mapped(str.lower)
    best = Counter(dict(zip(lowered.types, lowered.counts().tolist(), strict=True)))
    splits = Counter[tuple[str, ...]]()
    for forms, count in seen.items():
        splits[tuple(map(str.lower, forms))] += count
    learned = {}
    for (token, *words), count in sorted(splits.items()):
        if count > best[token]:
            learned[token], best[token] = words, count
    return learned


def split(token: str, contractions: Contractions) -> list[str]:
    first, *rest = contractions.get(token.lower(), [token])
    return [first.capitalize() if rest and token[0].isupper() else first, *rest]


def expand(corpus: Corpus, contractions: Contractions) -> Corpus:
    if not contractions:
        return corpus
    parts = [split(token, contractions) for token in corpus.types]
    vocabulary = Vocabulary(str)
    part_ids = vocabulary.encode([word for words in parts for word in words])
    counts = np.array(list(map(len, parts)))
    ids = part_ids[spans(offsets_of(counts)[corpus.ids], counts[corpus.ids])]
    return Corpus(vocabulary.strings, ids, offsets_of(counts[corpus.ids])[corpus.offsets])
