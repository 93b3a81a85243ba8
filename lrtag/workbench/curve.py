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
from lrtag.data.corpus import Corpus
from lrtag.data.datasets import Dataset
from lrtag.data.fields import Field
from lrtag.data.folds import nested
from lrtag.errors import DataError, UsageError
from lrtag.features.embedder import Embedder
from lrtag.formats import documents, streams
from lrtag.formats.grid import Cell
from lrtag.formats.streams import Source
from lrtag.model.pipeline import Pipeline
from lrtag.model.tagger import run_heads
from lrtag.runtime.progress import log
from lrtag.runtime.run import Run
from lrtag.runtime.threads import serial_blas
from lrtag.segment.tokenizer import Tokenizer
from lrtag.training.cross_validation import Fold, annotated_sentences, cross_validate, folds_of
from lrtag.training.gold import fields_to_read, merged, with_helpers
from lrtag.training.raw_text import read_raw
from lrtag.version import VERSION
from lrtag.workbench.train_tagger import Training, given_embedder, train_tagger

Trainer = Callable[[Dataset], Pipeline]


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


def measure(experiment: Experiment, finished_file: str | None, run: Run) -> Iterator[Cell]:
    """A cell for each amount of raw text and of annotation."""
    _check_usage(experiment)
    field, recipe = experiment.field, experiment.recipe
    read = fields_to_read([field])
    annotated = [documents.load(source, read, spacing=True) for source in experiment.gold]
    for document in annotated:
        document.labelled(field)
    gold = merged(annotated, with_helpers([field], annotated))
    raw = read_raw(experiment.raw, Tokenizer.learn(annotated, experiment.raw), recipe)
    folds = _folds(gold, experiment, run.seed)
    available = min(int(fold.train.labels[field].known.sum()) for fold in folds)
    limits = ("gold", experiment.gold_sizes, available), ("raw", experiment.raw_sizes, raw.size)
    for option, sizes, limit in limits:
        if max(sizes, default=0) > limit:
            raise UsageError(f"--{option}-sizes: there are only {limit:,} words to train on.")
    embedder = given_embedder(experiment.vectors, None, gold.corpus, recipe, run.threads)
    inputs = (*experiment.gold, *experiment.raw, experiment.test, experiment.vectors)
    files = [file.checksum for file in inputs if file]
    setting = [VERSION, files, len(experiment.gold), recipe, field.name, experiment.folds, run.seed]
    finished = _Finished(finished_file, setting)

    def score(trainer: Callable[[], Trainer], size: int, raw_size: int, fold: Fold) -> float:
        name = f"{size or 'all'} annotated, {raw_size} raw, run {fold.number + 1}"
        return finished.get(name, partial(_accuracy, trainer, fold, field, size, run.seed))

    for raw_size in experiment.raw_sizes or [raw.size]:
        (sample,) = nested(raw.lengths, [raw_size], np.random.default_rng(run.seed))
        trainer = cache(partial(_trainer, raw.take(sample), embedder, experiment, run))
        for size in experiment.gold_sizes or [0]:
            scores = cross_validate(partial(score, trainer, size, raw_size), folds)
            yield Cell.of(recipe, size or available, raw_size, scores)


def _check_usage(experiment: Experiment) -> None:
    recipe, has_raw = experiment.recipe, bool(experiment.raw)
    if recipe in ("default", "mse", "tnt") and experiment.vectors:
        raise UsageError(f"--recipe {recipe} takes no --vectors.")
    if recipe != "default" and has_raw != (recipe == "mse"):
        raise UsageError("--raw is needed by --recipe mse, and otherwise only used by the default.")
    if recipe != "default" and experiment.field.is_open:
        raise UsageError(f"Only the default recipe learns {experiment.field.name}.")


def _folds(gold: Dataset, experiment: Experiment, seed: int) -> list[Fold]:
    field, count, rng = experiment.field, experiment.folds, np.random.default_rng(seed)
    if experiment.test:
        test = documents.load(experiment.test, [field]).labelled(field)
        return [Fold(0, gold, Dataset.of_labelled(test, field), np.zeros(0, bool), rng)]
    if annotated_sentences(gold, field) < count:
        raise DataError(f"too few annotated sentences for {count} folds.", experiment.gold[0].name)
    return folds_of(gold, field, count, rng)[: experiment.runs]


def _accuracy(
    trainer: Callable[[], Trainer], fold: Fold, field: Field, size: int, seed: int
) -> float:
    train, test = fold.train, fold.test.labelled(field)
    if size:
        known = np.bincount(run_numbers(train.corpus.offsets), train.labels[field].known)
        train = train.take(*nested(known.astype(int), [size], np.random.default_rng(seed)))
    with serial_blas():
        model = trainer()(train.only([f for f, own in train.labels.items() if own.known.any()]))
        found = run_heads(model.heads, test.corpus)[field].annotation
    return float(
        (found.tags == test.annotation.tags_in(found.labels))[test.annotation.known].mean()
    )


def _trainer(raw: Corpus, embedder: Embedder, experiment: Experiment, run: Run) -> Trainer:
    """What needs only the raw text is done here, once for all cells that share it."""
    field = experiment.field
    if experiment.recipe == "mse":
        from lrtag.papers.magistry2018.two_pass import TwoPasses

        passes = TwoPasses(raw, CLOSED_CLASSES, run)
        return lambda gold: Pipeline.of(passes.train(gold.labelled(field), field))
    if experiment.recipe != "default":
        options = Training(field, experiment.recipe)
        return lambda gold: Pipeline.of(train_tagger(gold, embedder, None, options, run))
    from lrtag.training.build import Materials, build
    from lrtag.training.pretraining import pretrained
    from lrtag.training.self_training import Gold

    backbone = pretrained(Corpus.join([]), raw, [field], run)
    return lambda gold: build(Materials(raw, Gold(gold)), [field], run, backbone)
