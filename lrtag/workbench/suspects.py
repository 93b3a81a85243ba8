"""Likely mistakes in annotation: labels that taggers trained on the rest cannot believe."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from lrtag.data.arrays import Floats, run_numbers
from lrtag.data.corpus import UNKNOWN, Annotation, Corpus, Labelled, positions
from lrtag.data.fields import Field
from lrtag.data.folds import fold_numbers
from lrtag.errors import DataError
from lrtag.formats import documents
from lrtag.formats.streams import Source
from lrtag.model.tagger import Tagger, probabilities
from lrtag.papers.magistry2018 import maxent_training
from lrtag.runtime.threads import serial_blas, together
from lrtag.segment.tokenizer import Tokenizer
from lrtag.training.build import read_raw
from lrtag.training.gold import misspelt
from lrtag.training.self_training import pretrained_encoder
from lrtag.training.supervised import train_on_gold

_FOLDS = 4
_UNBELIEVABLE = 0.02  # the first round keeps labels less probable than this from the second
_DOUBTFUL = 0.1
_CONTEXT = 4


class Suspect(NamedTuple):
    line: int
    word: str
    label: str
    suggestion: str
    probability: float  # of the label that the word has
    reason: str
    context: str


def _held_out_beliefs(gold: Labelled, raw: Corpus, field: Field, seed: int, threads: int) -> Floats:
    rng, corpus, labels = np.random.default_rng(seed), gold.corpus, gold.annotation.labels
    encoder = pretrained_encoder(corpus, Corpus.join([corpus, raw]), field, seed, threads)
    owners = run_numbers(corpus.offsets)

    def beliefs(trusted: Labelled, neural: bool) -> Floats:
        folds = fold_numbers(trusted, _FOLDS, rng)
        result = np.zeros((corpus.size, len(labels)), np.float32)

        def judge(fold: int, rng: np.random.Generator) -> None:
            rest, unseen = (
                trusted.take(np.flatnonzero(folds != fold)),
                np.flatnonzero(folds == fold),
            )
            tagger: Tagger
            if neural:
                tagger = train_on_gold(encoder, rest, rng, field=field, labels=labels)
            else:
                tagger = maxent_training.train(rest, field, encoder.embedder, rng=rng)
            cells = np.ix_(folds[owners] == fold, positions(labels, tagger.labels))
            result[cells] = probabilities(tagger, corpus.take(unseen))

        together([partial(judge, *job) for job in enumerate(rng.spawn(_FOLDS))], threads)
        return result

    tags, first = gold.annotation.tags, beliefs(gold, neural=False)
    believable = first[np.arange(len(tags)), tags] >= _UNBELIEVABLE
    if len(np.unique(owners[believable & (tags >= 0)])) >= _FOLDS:
        gold = Labelled(corpus, Annotation(labels, np.where(believable, tags, UNKNOWN)))
    return (first + 2 * beliefs(gold, neural=True)) / 3


def find(
    source: Source, raw: Sequence[Source], field: Field, top: int | None, seed: int, threads: int
) -> list[Suspect]:
    """Typing errors, then the least probable labels: `top` in all, or those that are doubtful."""
    document = documents.load(source, [field])
    gold = document.labelled(field)
    corpus, labels, tags = gold.corpus, gold.annotation.labels, gold.annotation.tags
    owners = run_numbers(corpus.offsets)
    if len(np.unique(owners[tags >= 0])) < _FOLDS:
        raise DataError(
            f"it takes {_FOLDS} annotated sentences to judge one by another.", source.name
        )
    text, typos = (
        read_raw(raw, Tokenizer.learn([document]), "default"),
        misspelt(gold.annotation, field),
    )
    with serial_blas():
        beliefs = _held_out_beliefs(gold, text, field, seed, threads)
    own = beliefs[np.arange(len(tags)), tags]
    is_typo = np.isin(tags, positions(labels, typos))
    odds = np.where(is_typo, -1, own / beliefs.max(axis=1) ** 2)
    candidates = np.flatnonzero((tags >= 0) & (is_typo | (beliefs.argmax(axis=1) != tags)))
    ranked = candidates[np.argsort(odds[candidates], kind="stable")]
    forms, suspects = corpus.forms(), []
    for word in ranked[:top] if top else ranked[odds[ranked] < _DOUBTFUL]:
        first, stop = corpus.offsets[owners[word] : owners[word] + 2]
        before, after = (
            forms[max(first, word - _CONTEXT) : word],
            forms[word + 1 : min(stop, word + 1 + _CONTEXT)],
        )
        label = labels[tags[word]]
        suspects.append(
            Suspect(
                int(document.lines[word]),
                forms[word],
                label,
                typos.get(label, labels[beliefs[word].argmax()]),
                round(float(own[word]), 4),
                "typing error" if label in typos else "improbable",
                " ".join([*before, f"[{forms[word]}]", *after]),
            )
        )
    return suspects
