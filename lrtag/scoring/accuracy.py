"""Accuracy of a tagged file, with its uncertainty and its breakdown."""

from dataclasses import dataclass, replace

import numpy as np

from lrtag.data.arrays import Bools, Floats, Ints
from lrtag.data.corpus import Corpus, Vocabulary, positions
from lrtag.data.fields import FEATS_FIELD, GLOSS, NOTHING
from lrtag.scoring.comparison import Comparison
from lrtag.scoring.conll2018 import universal_features
from lrtag.scoring.morphemes import count_morphemes

_RESAMPLES = 1000
_SHUFFLES = 10_000
_CONFUSIONS = 10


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
    accuracy: float  # where the tokenisations differ, the F1 of the tagged words
    interval: tuple[float, float]  # 95%, from resampling sentences
    words: int  # those that the gold annotates
    correct: int
    labels: dict[str, LabelScore]
    confusions: list[Confusion]
    known: Share | None = None
    unknown: Share | None = None
    segmentation: dict[str, LabelScore] | None = None
    # For a field with a catch-all, over all the other labels:
    precision: float | None = None
    recall: float | None = None
    f1: float | None = None
    catch_all: Share | None = None
    ufeats: float | None = None  # as `accuracy`, but by the universal features alone
    # For glosses, where `accuracy` is that of whole words:
    morpheme_accuracy: float | None = None
    morphemes: int | None = None
    sentence_means: dict[str, float] | None = None  # of the two accuracies
    classes: dict[str, LabelScore] | None = None  # stems and grams


@dataclass(frozen=True)
class Difference:
    difference: float  # the second's accuracy less the first's
    p_value: float


def score(comparison: Comparison, train: Corpus | None = None, seed: int = 0) -> Score:
    labels, wanted, right = comparison.labels, comparison.wanted, comparison.right
    tags = wanted[right], wanted, np.append(comparison.given, comparison.strays)
    counts = np.array([_counts(t, len(labels))[:-1] for t in tags]).T
    by_label = {
        label: LabelScore.of(*row)
        for label, row in zip(labels, counts.tolist(), strict=False)
        if any(row) and not comparison.field.is_open
    }
    result = Score(
        comparison.field.name,
        float(right.sum() / comparison.sizes.sum()),
        _bootstrap(comparison.correct_by_sentence(), comparison.sizes, seed),
        len(right),
        int(right.sum()),
        by_label,
        _confusions(comparison),
    )
    if train is not None:
        corpus = comparison.corpus
        seen = (positions(train.types, corpus.types) >= 0)[corpus.ids[comparison.places]]
        result = replace(result, known=_share(right[seen]), unknown=_share(right[~seen]))
    if overlaps := comparison.matching.segmentation:
        result = replace(result, segmentation={k: LabelScore.of(*v) for k, v in overlaps.items()})
    if comparison.field.has_catch_all:
        is_class = np.array(labels) != NOTHING
        classes = LabelScore.of(*counts[is_class[:-1]].sum(axis=0).tolist())
        result = replace(result, precision=classes.precision, recall=classes.recall, f1=classes.f1)
        result = replace(result, catch_all=_share(right[~is_class[wanted]]))
    if comparison.field == FEATS_FIELD:
        result = replace(result, ufeats=_ufeats(comparison))
    return _with_morphemes(result, comparison) if comparison.field == GLOSS else result


def _with_morphemes(result: Score, comparison: Comparison) -> Score:
    right, sizes, classes = count_morphemes(comparison)
    scored = sizes > 0
    means = {
        "accuracy": comparison.correct_by_sentence()[scored] / comparison.sizes[scored],
        "morpheme_accuracy": right[scored] / sizes[scored],
    }
    return replace(
        result,
        morpheme_accuracy=float(right.sum() / sizes.sum()),
        morphemes=int(sizes.sum()),
        sentence_means={name: float(shares.mean()) for name, shares in means.items()},
        classes={name: LabelScore.of(*counts) for name, counts in classes.items()},
    )


def _counts(tags: Ints, size: int) -> Ints:
    """In parts, because `bincount` first widens each tag to eight bytes."""
    parts = np.array_split(tags, len(tags) // 500_000 + 1)
    return np.sum([np.bincount(part, minlength=size) for part in parts], axis=0)


def _bootstrap(correct: Floats, words: Floats, seed: int) -> tuple[float, float]:
    """Sentences with the same two counts are interchangeable, so only the kinds are resampled."""
    kinds, sizes = np.unique((words + 1j * correct)[words > 0], return_counts=True)
    draws = np.random.default_rng(seed).multinomial(sizes.sum(), sizes / sizes.sum(), _RESAMPLES)
    low, high = np.percentile((draws @ kinds.imag) / (draws @ kinds.real), [2.5, 97.5])
    return float(low), float(high)


def paired_test(first: Comparison, second: Comparison, seed: int) -> Difference:
    """Approximate randomisation, two-sided: each sentence's two results are swapped by lot."""
    shares = [c.correct_by_sentence() / c.sizes.sum() for c in (first, second)]
    differences = shares[1] - shares[0]
    kinds, sizes = np.unique(np.abs(differences).round(14), return_counts=True)
    swaps = np.random.default_rng(seed).binomial(sizes, 0.5, (_SHUFFLES, len(sizes)))
    extreme = np.abs((sizes - 2 * swaps) @ kinds) >= abs(differences.sum()) - 1e-10
    return Difference(float(differences.sum()), float((extreme.sum() + 1) / (_SHUFFLES + 1)))


def _share(right: Bools) -> Share:
    return Share(len(right), float(right.mean()) if len(right) else None)


def _confusions(comparison: Comparison) -> list[Confusion]:
    wrong, labels = ~comparison.right, comparison.labels
    cells = comparison.wanted[wrong].astype(np.int64) * len(labels) + comparison.given[wrong]
    kinds, counts = np.unique(cells, return_counts=True)
    worst = np.argsort(-counts, kind="stable")[:_CONFUSIONS]
    return [
        Confusion(labels[kind // len(labels)], labels[kind % len(labels)], count)
        for kind, count in zip(kinds[worst].tolist(), counts[worst].tolist(), strict=True)
    ]


def _ufeats(comparison: Comparison) -> float:
    kinds = Vocabulary(universal_features).encode(comparison.labels)
    kinds[-1] = -1  # a word that was not tagged, or not found
    same = kinds[comparison.wanted] == kinds[comparison.given]
    return float(same.sum() / comparison.sizes.sum())
