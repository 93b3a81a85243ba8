"""Likely mistakes in annotation: labels that taggers trained on the rest cannot believe."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from lrtag.data.arrays import Floats, run_numbers
from lrtag.data.corpus import UNKNOWN, Annotation, Corpus, Labelled, positions
from lrtag.data.datasets import Dataset
from lrtag.data.fields import Field
from lrtag.errors import DataError, UsageError
from lrtag.formats import documents
from lrtag.formats.documents import Document
from lrtag.formats.streams import Source
from lrtag.model.backbone import Backbone
from lrtag.model.tagger import Head, Tagger, probabilities
from lrtag.papers.magistry2018 import maxent_training
from lrtag.runtime.run import Run
from lrtag.runtime.threads import serial_blas
from lrtag.segment.tokenizer import Tokenizer
from lrtag.training.build import Materials, build
from lrtag.training.cross_validation import Fold, folds_of, held_out_rows
from lrtag.training.label_slips import misspelt
from lrtag.training.pretraining import pretrained
from lrtag.training.raw_text import read_raw
from lrtag.training.self_training import Gold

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


def _held_out_beliefs(gold: Labelled, backbone: Backbone, field: Field, run: Run) -> Floats:
    """(words, labels): each word's probabilities, from taggers that never saw its sentence."""
    rng, corpus, labels = np.random.default_rng(run.seed), gold.corpus, gold.annotation.labels
    owners, alone = run_numbers(corpus.offsets), run.on_one_thread()

    def maxent(fold: Fold) -> Head:
        rest = fold.train.labelled(field)
        return maxent_training.train(rest, field, backbone.embedder, rng=fold.rng, run=alone)

    def network(fold: Fold) -> Head:
        materials = Materials(Corpus.join([]), Gold(fold.train))
        return build(materials, [field], alone, backbone).head(field)

    def beliefs(trusted: Labelled, train: Callable[[Fold], Head]) -> Floats:
        def judge(fold: Fold) -> Floats:
            tagger = train(fold)
            assert isinstance(tagger, Tagger)
            own = np.pad(probabilities(tagger, fold.test.corpus), ((0, 0), (0, 1)))
            return own[:, positions(tagger.labels, labels)]

        folds = folds_of(Dataset.of_labelled(trusted, field), field, _FOLDS, rng)
        return held_out_rows(judge, folds, run.threads)

    tags, first = gold.annotation.tags, beliefs(gold, maxent)
    believable = first[np.arange(len(tags)), tags] >= _UNBELIEVABLE
    if len(np.unique(owners[believable & (tags >= 0)])) >= _FOLDS:
        gold = Labelled(corpus, Annotation(labels, np.where(believable, tags, UNKNOWN)))
    return (first + 2 * beliefs(gold, network)) / 3


def find(
    source: Source, raw: Sequence[Source], field: Field, top: int | None, run: Run
) -> list[Suspect]:
    """Typing errors, then the least probable labels: `top` in all, or those that are doubtful."""
    document = documents.load(source, [field], spacing=True)
    text = read_raw(raw, Tokenizer.learn([document] if raw else [], raw), "default")
    return suspects_in(document, text, field, top, run)


def suspects_in(
    document: Document,
    raw: Corpus,
    field: Field,
    top: int | None,
    run: Run,
    backbone: Backbone | None = None,
) -> list[Suspect]:
    """The same for a file that is loaded. A `backbone` saves the pretraining."""
    if field.is_open:
        raise UsageError(f"--suspects judges labels from a tagset, and {field.name} has none.")
    gold = document.labelled(field)
    corpus, labels, tags = gold.corpus, gold.annotation.labels, gold.annotation.tags
    owners = run_numbers(corpus.offsets)
    if len(np.unique(owners[tags >= 0])) < _FOLDS:
        raise DataError(
            f"it takes {_FOLDS} annotated sentences to judge one by another.", document.file
        )
    typos = misspelt(gold.annotation, field)
    with serial_blas():
        backbone = backbone or pretrained(corpus, Corpus.join([corpus, raw]), [field], run)
        beliefs = _held_out_beliefs(gold, backbone, field, run)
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
