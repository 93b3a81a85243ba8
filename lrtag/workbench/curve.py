"""Cross-validation, over a grid of annotated size against raw size."""

import hashlib
import json
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np

from lrtag.data.arrays import run_numbers
from lrtag.data.choices import CLOSED_CLASSES, CurveRecipe
from lrtag.data.corpus import Corpus, Labelled
from lrtag.data.fields import Field
from lrtag.data.folds import fold_numbers, nested
from lrtag.errors import DataError, UsageError
from lrtag.features.embedder import Embedder
from lrtag.formats import documents, streams
from lrtag.formats.grid import Cell
from lrtag.formats.streams import Source
from lrtag.model.tagger import Tagger, accuracy
from lrtag.runtime.progress import log
from lrtag.runtime.threads import serial_blas
from lrtag.segment.tokenizer import Tokenizer
from lrtag.training.build import read_raw
from lrtag.training.gold import merged
from lrtag.version import VERSION
from lrtag.workbench.train_tagger import Training, given_embedder, train_tagger

Trainer = Callable[[Labelled], Tagger]


@dataclass(frozen=True)
class Experiment:
    gold: Sequence[Source]
    raw: Sequence[Source]
    test: Source | None  # in place of folds
    vectors: Source | None
    recipe: CurveRecipe
    field: Field
    gold_sizes: Sequence[int]  # none: all that there is
    raw_sizes: Sequence[int]
    folds: int
    runs: int | None  # how many of the folds to use
    seed: int
    threads: int


class _Finished:
    """The accuracies so far, by all that they depend on, kept in a file if one is named."""

    def __init__(self, path: str | None, setting: object) -> None:
        self._path, self._scores = path, dict[str, float]()
        self._prefix = hashlib.sha256(json.dumps(setting).encode()).hexdigest()[:16]
        if path and os.path.exists(path):
            try:
                self._scores = {k: float(v) for k, v in json.loads(Source(path).read()).items()}
            except (ValueError, TypeError, AttributeError) as error:
                raise DataError("this is not a file of finished cells. Remove it.", path) from error

    def get(self, name: str, measure: Callable[[], float]) -> float:
        key = f"{self._prefix} {name}"
        reused = key in self._scores
        if not reused:
            self._scores[key] = measure()
            if self._path:
                streams.write_text(self._path, [json.dumps(self._scores, indent=0), "\n"])
        log.info("%s: %.2f%%%s", name, 100 * self._scores[key], " (reused)" * reused)
        return self._scores[key]


def run(experiment: Experiment, finished_file: str | None) -> Iterator[Cell]:
    e = experiment
    if e.recipe in ("default", "mse", "tnt") and e.vectors:
        raise UsageError(f"--recipe {e.recipe} takes no --vectors.")
    if (e.recipe not in ("default", "mse") and e.raw) or (e.recipe == "mse" and not e.raw):
        raise UsageError("--raw is needed by --recipe mse, and otherwise only used by the default.")
    annotated = [documents.load(source, [e.field]) for source in e.gold]
    gold, raw = merged(annotated, e.field), read_raw(e.raw, Tokenizer.learn(annotated), e.recipe)
    splits = _splits(gold, e)
    available = min(int(train.annotation.known.sum()) for train, _ in splits)
    for option, sizes, limit in (("gold", e.gold_sizes, available), ("raw", e.raw_sizes, raw.size)):
        if max(sizes, default=0) > limit:
            raise UsageError(f"--{option}-sizes: there are only {limit:,} words to train on.")
    embedder = given_embedder(e.vectors, None, gold.corpus, e.recipe, e.threads)
    files = [file.checksum for file in (*e.gold, *e.raw, e.test, e.vectors) if file]
    setting = [VERSION, files, len(e.gold), e.recipe, e.field.name, e.folds, e.seed]
    finished = _Finished(finished_file, setting)

    for raw_size in e.raw_sizes or [raw.size]:
        (sample,) = nested(raw.lengths, [raw_size], np.random.default_rng(e.seed))
        trainer = cache(partial(_trainer, raw.take(sample), embedder, e))
        for size in e.gold_sizes or [0]:
            scores = [
                finished.get(
                    f"{size or 'all'} annotated, {raw_size} raw, run {number}",
                    partial(_measure, trainer, train, test, size, e.seed),
                )
                for number, (train, test) in enumerate(splits, 1)
            ]
            yield Cell.of(e.recipe, size or available, raw_size, scores)


def _splits(gold: Labelled, e: Experiment) -> list[tuple[Labelled, Labelled]]:
    if e.test:
        return [(gold, documents.load(e.test, [e.field]).labelled(e.field))]
    folds = fold_numbers(gold, e.folds, np.random.default_rng(e.seed))
    if len(np.unique(folds)) < e.folds:
        raise DataError(f"too few annotated sentences for {e.folds} folds.", e.gold[0].name)
    return [
        (gold.take(np.flatnonzero(folds != fold)), gold.take(np.flatnonzero(folds == fold)))
        for fold in range(min(e.runs or e.folds, e.folds))
    ]


def _measure(
    trainer: Callable[[], Trainer], train: Labelled, test: Labelled, size: int, seed: int
) -> float:
    if size:
        known = np.bincount(run_numbers(train.corpus.offsets), train.annotation.known).astype(int)
        train = train.take(*nested(known, [size], np.random.default_rng(seed)))
    with serial_blas():
        return accuracy(trainer()(train), test)


def _trainer(raw: Corpus, embedder: Embedder, e: Experiment) -> Trainer:
    """What needs only the raw text is done here, once for all cells that share it."""
    if e.recipe == "mse":
        from lrtag.papers.magistry2018.two_pass import TwoPasses

        return partial(TwoPasses(raw, CLOSED_CLASSES, e.seed, e.threads).train, field=e.field)
    if e.recipe != "default":
        how = Training(e.field, e.recipe, e.seed, e.threads)
        return lambda gold: train_tagger(gold, embedder, None, how)
    from lrtag.training.self_training import pretrained_encoder, self_train

    encoder = pretrained_encoder(Corpus.join([]), raw, e.field, e.seed, e.threads)
    return lambda gold: self_train(
        encoder, gold, Corpus.join([gold.corpus, raw]), e.field, e.seed, e.threads
    )
