"""The default network, trained on annotation by a schedule that needs no dev set."""

from dataclasses import replace

import numpy as np

from lrtag.data.corpus import Labelled
from lrtag.data.fields import Field
from lrtag.data.sentences import MISC
from lrtag.model.network import BilstmTagger, Encoder
from lrtag.neural.batching import WIDTH
from lrtag.neural.training import Schedule
from lrtag.training import network as bilstm
from lrtag.training.respelling import respelt
from lrtag.training.targets import Targets

_CONTEXT = 4  # words kept on each side of a label where few words have one
_SPARSITY = 0.7


def gold_targets(gold: Labelled, labels: list[str]) -> Targets:
    return Targets.of_gold(gold, labels).near_labels(_CONTEXT)


def variants(lesson: bilstm.Lesson, field: Field, rng: np.random.Generator) -> list[bilstm.Lesson]:
    """The lesson respelt, except in MISC, where a changed letter may well change the label."""
    return [] if field.column == MISC else [replace(lesson, targets=respelt(lesson.targets, rng))]


def train_on_gold(
    start: Encoder | BilstmTagger,
    gold: Labelled,
    rng: np.random.Generator,
    *,
    field: Field,
    labels: list[str],
    threads: int | None = None,
    name: str = "Training the tagger",
    effort: float = 1.0,
    dev: Labelled | None = None,
) -> BilstmTagger:
    """Without `threads` the batches are not sharded, for networks that train side by side."""
    targets, shards = gold_targets(gold, labels), 2 if threads else 1
    words = int(targets.known.sum())
    sparsity = (targets.corpus.size / words) ** _SPARSITY
    rows = int(np.clip(words**0.3 * sparsity**0.6, 8, 32))
    steps = np.clip(400 * words**0.7 * sparsity / (rows * WIDTH), 100, 6000)
    lesson = bilstm.Lesson(targets, rows // shards)
    return bilstm.train(
        bilstm.extended(start, gold.corpus),
        [lesson, *variants(replace(lesson, rows=lesson.rows // 3), field, rng)],
        Schedule(int(steps * effort), rate=0.006 * effort**0.6, decay=0.05, shards=shards),
        field=field,
        labels=labels,
        rng=rng,
        threads=threads or 1,
        name=name,
        dev=dev,
    )
