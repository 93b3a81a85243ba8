"""Accuracy of a tagged file, with its uncertainty and its breakdown."""

from dataclasses import dataclass

import numpy as np

from lrtag.arrays import Bools, Ints, run_numbers
from lrtag.corpus import Corpus, positions
from lrtag.errors import DataError, quoted
from lrtag.fields import Field
from lrtag.formats.documents import Document, load
from lrtag.formats.streams import Source
from lrtag.formats.text import as_token

_RESAMPLES = 1000
_CONFUSIONS = 10
UNTAGGED = "(none)"


@dataclass(frozen=True)
class Share:
    words: int
    accuracy: float | None  # None where there are no words


@dataclass(frozen=True)
class LabelScore:
    gold: int
    predicted: int
    precision: float
    recall: float
    f1: float

    @classmethod
    def of(cls, correct: int, gold: int, predicted: int) -> "LabelScore":
        precision, recall = correct / max(predicted, 1), correct / max(gold, 1)
        return cls(gold, predicted, precision, recall, 2 * correct / max(gold + predicted, 1))


@dataclass(frozen=True)
class Confusion:
    gold: str
    predicted: str
    count: int


@dataclass(frozen=True)
class Score:
    field: str
    accuracy: float
    interval: tuple[float, float]  # 95%, from resampling sentences
    words: int  # those that the gold annotates
    correct: int
    labels: dict[str, LabelScore]
    confusions: list[Confusion]
    known: Share | None = None
    unknown: Share | None = None


def score_files(
    gold: Source, predicted: Source, field: Field, train: Source | None, seed: int
) -> Score:
    truth, guess = load(gold, [field]), load(predicted, [field])
    return score(truth, guess, field, load(train).corpus if train else None, seed)


def score(
    gold: Document, predicted: Document, field: Field, train: Corpus | None = None, seed: int = 0
) -> Score:
    require_same_words(gold, predicted)
    truth, guess = gold.labelled(field).annotation, predicted.annotations[field]
    if not guess.labels:
        message = f"no word has a label in {field.name}. Was it tagged for another --field?"
        raise DataError(message, predicted.file)
    scored = truth.known
    labels = [*sorted({*truth.labels, *guess.labels}), UNTAGGED]
    wanted, given = truth.tags_in(labels)[scored], guess.tags_in(labels)[scored] % len(labels)
    right = wanted == given
    counts = [
        np.bincount(t, minlength=len(labels)).tolist() for t in (wanted[right], wanted, given)
    ]
    by_label = {
        label: LabelScore.of(*row)
        for label, *row in zip(labels[:-1], *counts, strict=False)
        if any(row)
    }
    known = unknown = None
    if train is not None:
        seen = (positions(train.types, gold.corpus.types) >= 0)[gold.corpus.ids[scored]]
        known, unknown = _share(right[seen]), _share(right[~seen])
    interval = bootstrap_interval(right, run_numbers(gold.corpus.offsets)[scored], seed)
    confusions = _confusions(labels, wanted[~right], given[~right])
    totals = float(right.mean()), interval, len(right), int(right.sum())
    return Score(field.name, *totals, by_label, confusions, known, unknown)


def require_same_words(gold: Document, predicted: Document) -> None:
    ours, theirs = gold.corpus.mapped(as_token), predicted.corpus.mapped(as_token)
    shared = min(ours.size, theirs.size)
    ids = positions(ours.types, theirs.types)[theirs.ids[:shared]]
    first = int(np.append(ids != ours.ids[:shared], True).argmax())
    if first == ours.size == theirs.size:
        return

    def word(document: Document) -> tuple[str, int]:
        if first == document.corpus.size:
            return "no more words", int(document.lines[-1])
        return quoted(document.corpus.types[document.corpus.ids[first]]), int(document.lines[first])

    (expected, gold_line), (found, line) = word(gold), word(predicted)
    raise DataError(
        f"it has {found} where {gold.file}, line {gold_line}, has {expected} "
        f"({theirs.size:,} words against {ours.size:,}). Tag the gold file itself, and score that.",
        predicted.file,
        line,
    )


def bootstrap_interval(right: Bools, sentences: Ints, seed: int) -> tuple[float, float]:
    """Sentences with the same two counts are interchangeable, so only the kinds are resampled."""
    words, correct = np.bincount(sentences), np.bincount(sentences, right)
    kinds, sizes = np.unique((words + 1j * correct)[words > 0], return_counts=True)
    draws = np.random.default_rng(seed).multinomial(sizes.sum(), sizes / sizes.sum(), _RESAMPLES)
    low, high = np.percentile((draws @ kinds.imag) / (draws @ kinds.real), [2.5, 97.5])
    return float(low), float(high)


def _share(right: Bools) -> Share:
    return Share(len(right), float(right.mean()) if len(right) else None)


def _confusions(labels: list[str], wanted: Ints, given: Ints) -> list[Confusion]:
    pairs, counts = np.unique(wanted.astype(np.int64) * len(labels) + given, return_counts=True)
    return [
        Confusion(labels[pairs[i] // len(labels)], labels[pairs[i] % len(labels)], int(counts[i]))
        for i in np.argsort(-counts, kind="stable")[:_CONFUSIONS]
    ]
