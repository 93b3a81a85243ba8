"""Fitting a ranker to words whose right candidates are known."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse

from lrtag.data.arrays import Bools, Floats, Ints, Sparse, offsets_of, run_numbers, spans
from lrtag.model.glosses.context import Text, choices_in, sentence_features
from lrtag.model.glosses.ranker import SLOTS, Ranker
from lrtag.model.glosses.translations import Dictionary, translation_features
from lrtag.model.hashing import slots
from lrtag.training.choosing import choice_loss, minimum

# The variance of the Gaussian prior on the weights of each kind of feature.
_VARIANCES = {
    "trait": 0.05,
    "neighbour": 0.08,
    "nearby": 0.02,
    "match": 1.0,
    "rendering": 0.05,
    "translation": 0.02,
}
_TRUST_IN_PRIOR = 0.7  # the slope on a candidate's log prior, before anything is learned
_ITERATIONS = 30
_LEAST_WEIGHT = 0.004


class Lesson(NamedTuple):
    """Sentences as they look to a model that was made without them."""

    text: Text
    is_right: Bools  # for each word's candidates, one word after another
    dictionary: Dictionary


class _Design(NamedTuple):
    traits: Sparse  # (candidates, slots)
    contexts: Sparse  # (parts, slots)
    members: Sparse  # (candidates, parts)
    measures: Floats  # (candidates, measures)
    is_right: Bools
    sizes: Ints  # how many candidates each word has


def _ones(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Sparse:
    """A cell that is named twice stays two entries, which saves sorting each row."""
    order = np.argsort(rows, kind="stable")
    starts = offsets_of(np.bincount(rows, minlength=shape[0])).astype(np.int32)
    cells = np.ones(len(rows), np.float32), columns[order].astype(np.int32), starts
    return sparse.csr_array(cells, shape)


def _design(lesson: Lesson, translated: bool, variances: Floats) -> _Design:
    """It notes in `variances` that of each slot that it uses."""
    text, table = lesson.text, lesson.text.table
    offsets = offsets_of(np.diff(table.offsets)[text.numbers])
    wanted = np.bincount(run_numbers(offsets), lesson.is_right) > 0
    if translated:
        wanted &= np.repeat(np.diff(text.translations.offsets) > 0, np.diff(text.offsets))
    choices = choices_in(text, wanted)
    count, parts, sizes = len(choices.candidates), len(choices.parts), np.diff(choices.offsets)
    rows, places = np.nonzero(choices.members < parts)
    members = _ones(rows, choices.members[rows, places], (count, parts))
    features, measures = sentence_features(text, choices), table.measures[choices.candidates]
    if translated:
        more, of_parts = translation_features(text, choices, lesson.dictionary)
        features, measures = features + more, np.hstack([measures, members @ of_parts])
    columns = [slots([feature.keys], SLOTS)[0] for feature in features]
    for feature, own in zip(features, columns, strict=True):
        variances[own] = _VARIANCES[feature.kind]
    traits = np.stack(slots(list(table.traits.T), SLOTS), axis=1)[choices.candidates]
    variances[traits] = _VARIANCES["trait"]
    return _Design(
        _ones(np.repeat(np.arange(count), traits.shape[1]), traits.ravel(), (count, SLOTS)),
        _ones(np.concatenate([f.parts for f in features]), np.concatenate(columns), (parts, SLOTS)),
        members,
        measures,
        lesson.is_right[spans(offsets[choices.words], sizes)],
        sizes,
    )


def fitted(lessons: Sequence[Lesson], dictionary: Dictionary | None) -> Ranker:
    """With a `dictionary`, it learns from the sentences that have a translation, and for such."""
    variances = np.ones(SLOTS, np.float32)
    columns = list(
        zip(*(_design(own, bool(dictionary), variances) for own in lessons), strict=True)
    )
    traits, contexts = (sparse.vstack(own, "csr") for own in columns[:2])
    # A feature that occurs once says little, and such features are the most by far.
    uses = sum(np.bincount(own.indices, minlength=SLOTS) for own in (traits, contexts))
    used = np.flatnonzero(uses > 1)
    members, rest = sparse.block_diag(columns[2], "csr"), list(map(np.concatenate, columns[3:]))
    design = _Design(traits[:, used], contexts[:, used], members, *rest)
    del columns, traits, contexts
    weights, slopes = _solved(design, variances[used])
    kept = np.abs(weights) >= _LEAST_WEIGHT
    return Ranker(used[kept].astype(np.int32), weights[kept].astype(np.float16), slopes, dictionary)


def _solved(design: _Design, variances: Floats) -> tuple[Floats, Floats]:
    """The weights of the slots, and the slopes of the measures."""
    traits, contexts, members, measures, is_right, sizes = design
    count, start = len(variances), np.zeros(measures.shape[1], np.float32)
    start[0] = _TRUST_IN_PRIOR
    if not len(sizes):
        return np.zeros(count), start
    offsets = offsets_of(sizes)
    firsts, owners = offsets[:-1], run_numbers(offsets)

    # Scaled by a guess at its curvature, each weight needs about as many steps as any other.
    priors = np.exp(measures[:, 0])
    priors /= np.add.reduceat(priors, firsts)[owners]
    of_parts = (priors @ members).clip(0, 1)
    spread = (measures - np.add.reduceat(measures * priors[:, None], firsts)[owners]) ** 2
    bends = (priors * (1 - priors)) @ traits + (of_parts * (1 - of_parts)) @ contexts
    penalties: Floats = np.append(1 / variances, np.ones_like(start))
    scales = (penalties + np.append(0.3 * bends, priors @ spread)) ** -0.5
    penalties *= scales**2

    def loss(point: Floats) -> tuple[float, Floats]:
        point = point.astype(np.float32)
        weights, slopes = np.split(point * scales, [count])
        scores = traits @ weights + members @ (contexts @ weights) + measures @ (start + slopes)
        value, errors = choice_loss(scores, firsts, owners, is_right)
        gradient = np.append(errors @ traits + (errors @ members) @ contexts, errors @ measures)
        return value + float((penalties * point) @ point) / 2, gradient * scales + penalties * point

    weights, slopes = np.split(minimum(loss, len(scales), _ITERATIONS) * scales, [count])
    return weights, start + slopes.astype(np.float32)
