"""Training sentences with the numbers, signs and names that a translation may lack.

Scripture has no digits, few signs and only its own names. A copy of the text gets such words put
in, with the labels that the source language gives to words of their kind.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from lrtag.data.arrays import Ints, pick
from lrtag.data.corpus import Corpus, Labelled, positions
from lrtag.data.datasets import Dataset, SoftLabels
from lrtag.data.fields import Field
from lrtag.features.spelling import Spelling

# By the class of a word's characters, as in Spelling.kinds.
_EXAMPLES = {
    "N": ["0", "00", "000", "0000", "0000", "00", "0,0", "0.0", "0,000", "00.000", "00,00"],
    "P": [*".,;:!?()[]\"'«»“”„‘’-–—/…", "..."],
    "S": [*"$€£+=<>°"],
}
_UD_LABELS = {"N": "NUM", "P": "PUNCT", "S": "SYM"}  # by UD's own definitions
_INSERTED = {"N": 0.01, "P": 0.01, "S": 0.001, "A": 0.01}  # for each word of the text
_REPLACED = 0.5  # of the words that have the kind's label
_EVIDENCE = 10
_RARE = 3
_WORDS = 50_000


def labels_by_kind(source: Labelled, field: Field) -> dict[str, str]:
    """The source's usual label for each kind; A is for rare words capitalised mid-sentence."""
    corpus, annotation = source.corpus, source.annotation
    kinds = Spelling(corpus.types).kinds[corpus.ids]
    lowered = corpus.mapped(str.lower)
    is_name = ~corpus.is_first() & (lowered.counts()[lowered.ids] <= _RARE)
    found = dict(_UD_LABELS) if field.name == "upos" and "NOUN" in annotation.labels else {}
    if not set(annotation.labels).isdisjoint({".", "CONJ", "PRT"}):  # not UD's tags after all
        found = {}
    for kind in _INSERTED:
        chosen = (kinds == ord(kind)) & annotation.known & (is_name | (kind != "A"))
        counts = np.bincount(annotation.tags[chosen], minlength=1)
        if counts.max() >= max(_EVIDENCE, counts.sum() / 2):
            found[kind] = annotation.labels[int(counts.argmax())]
    return found


def with_signs_labelled(corpus: Corpus, soft: SoftLabels, usual: Mapping[str, str]) -> SoftLabels:
    """Numbers and punctuation take their usual label, whatever they were linked to."""
    kinds, tags = Spelling(corpus.types).kinds[corpus.ids], np.full(corpus.size, -1)
    for kind in usual.keys() & {"N", "P"}:
        tags[kinds == ord(kind)] = soft.labels.index(usual[kind])
    return soft.overruled(tags)


def stand_ins(
    data: Dataset, usual: Mapping[str, str], foreign_words: list[str], rng: np.random.Generator
) -> Dataset:
    """A sample of a text with one field, with words of each kind swapped in and inserted."""
    sample = data.take(data.corpus.sample_numbers(_WORDS, rng))
    ((field, soft),) = sample.labels.items()
    corpus = sample.corpus
    names = [word.capitalize() for word in foreign_words if word.isalpha() and len(word) > 3]
    examples = {**_EXAMPLES, "A": names + [name[:3].upper() for name in names[::10]]}
    kinds = [kind for kind in _INSERTED if kind in usual and examples[kind]]
    shares = [_INSERTED[kind] for kind in kinds]

    # Each inserted word starts as a copy of the word that it will precede.
    inserted = rng.choice(len(kinds) + 1, corpus.size, p=[*shares, 1 - sum(shares)])
    copies = 1 + (inserted < len(kinds))
    words: Ints = np.repeat(np.arange(corpus.size), copies)
    starts = np.append(0, np.cumsum(copies))
    kind_of = np.full(len(words), len(kinds))
    kind_of[starts[:-1]] = inserted
    is_copy = kind_of < len(kinds)

    forms = np.array(corpus.types, object)[corpus.ids[words]]
    own_kinds = Spelling(corpus.types).kinds[corpus.ids[words]]
    best = soft.best().tags[words]
    tags = np.full(len(words), -1)
    for number, kind in enumerate(kinds):
        (tag,) = positions(soft.labels, [usual[kind]])
        alike = (best == tag) & ((own_kinds == ord(kind)) | (usual[kind] == "NUM"))
        rate = _REPLACED if kind != "P" else _REPLACED / 4
        chosen = (kind_of == number) | (alike & ~is_copy & (rng.random(len(words)) < rate))
        forms[chosen] = pick(examples[kind], rng.integers(len(examples[kind]), size=chosen.sum()))
        tags[chosen] = tag
    changed = Corpus.of_forms(forms.tolist(), starts[corpus.offsets])
    changed = replace(changed, tags=corpus.tags_at(words))
    return Dataset(changed, {field: soft.at(words).overruled(tags)})
