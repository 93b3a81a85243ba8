"""The one cross-validation loop."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from lrtag.data.arrays import Bools, Floats, run_numbers
from lrtag.data.datasets import Dataset
from lrtag.data.fields import Field
from lrtag.data.folds import dealt
from lrtag.runtime.threads import together

Result = TypeVar("Result")


class Fold(NamedTuple):
    number: int
    train: Dataset
    test: Dataset
    held_out: Bools  # per word of the whole gold, whether it is in `test`
    rng: np.random.Generator


def annotated_sentences(gold: Dataset, field: Field) -> int:
    return len(np.unique(run_numbers(gold.corpus.offsets)[gold.labels[field].known]))


def folds_of(gold: Dataset, field: Field, count: int, rng: np.random.Generator) -> list[Fold]:
    """The sentences that have labels in the field are spread evenly over the folds."""
    owners, numbers = run_numbers(gold.corpus.offsets), np.zeros(len(gold.corpus), int)
    labelled = np.unique(owners[gold.labels[field].known])
    numbers[labelled] = dealt(len(labelled), [1] * count, rng)
    parts = [(np.flatnonzero(numbers != n), np.flatnonzero(numbers == n)) for n in range(count)]
    return [
        Fold(n, gold.take(train), gold.take(test), numbers[owners] == n, own)
        for n, ((train, test), own) in enumerate(zip(parts, rng.spawn(count), strict=True))
    ]


def cross_validate(
    judge: Callable[[Fold], Result], folds: list[Fold], threads: int = 1
) -> list[Result]:
    """What `judge` makes of each fold, with so many folds at a time."""
    return together([partial(judge, fold) for fold in folds], threads)


def held_out_rows(judge: Callable[[Fold], Floats], folds: list[Fold], threads: int) -> Floats:
    """A row for each word of the gold. `judge` gives those of its fold's test words."""
    rows = np.concatenate(cross_validate(judge, folds, threads))
    return rows[np.argsort(np.concatenate([np.flatnonzero(fold.held_out) for fold in folds]))]
