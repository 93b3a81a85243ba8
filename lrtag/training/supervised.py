"""The default network, trained on annotation by a schedule that needs no dev set."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from lrtag.data.corpus import Labelled
from lrtag.data.datasets import Dataset
from lrtag.data.fields import FEATS_FIELD, POS, XPOS_FIELD, Field
from lrtag.data.sentences import MISC
from lrtag.model.label_codecs import LabelCodec
from lrtag.model.network import Network
from lrtag.neural.batching import WIDTH
from lrtag.neural.training import Schedule
from lrtag.runtime.run import Run
from lrtag.training import gaps
from lrtag.training.network import Codecs, Lesson, train, with_features_of
from lrtag.training.respelling import respelt
from lrtag.training.teachers import Teacher

CONTEXT = 4  # words kept on each side of a label where few words have one
_SPARSITY = 0.7


def labels_after(old: Sequence[str], new: Sequence[str]) -> list[str]:
    """For fine-tuning: if the two tagsets are one, the labels that the gold lacks are kept."""
    ours, theirs = set(new), set(old)
    return sorted(ours | theirs if len(ours & theirs) >= 0.8 * len(ours) else ours)


def codecs_for(gold: Dataset, fields: Sequence[Field], start: Network) -> Codecs:
    """How each field's labels become classes. The gold's UPOS, if any, says which go together."""
    codecs = {}
    for field in fields:
        own, old = gold.labelled(field).annotation, start.outputs.get(field)
        bundles = field == FEATS_FIELD
        labels = labels_after(old.codec.labels, own.labels) if old and not bundles else own.labels
        codecs[field] = LabelCodec(labels, bundles)
        if field in (XPOS_FIELD, FEATS_FIELD) and POS in gold.labels:
            codecs[field] = codecs[field].agreeing(own, gold.labels[POS].best())
    return codecs


def respelt_lessons(
    lesson: Lesson, rng: np.random.Generator, grafting: bool = False
) -> list[Lesson]:
    """The lesson respelt, except in MISC, where a changed letter may well change the label."""
    data = lesson.data.only([field for field in lesson.data.labels if field.column != MISC])
    return [replace(lesson, data=respelt(data, rng, grafting))] if data.labels else []


def with_weak_labels(data: Dataset, start: Network, teacher: Teacher | None = None) -> Dataset:
    """Where most words have no label. Word vectors do more for a network than `by_form` can."""
    if 2 * data.known.sum() > data.corpus.size:
        return data
    if teacher:
        return gaps.filled(data, teacher.label(data.corpus))
    return data if start.backbone.embedder.dim else gaps.filled(data, gaps.by_form(data))


def train_on_gold(
    start: Network,
    gold: Dataset,
    rng: np.random.Generator,
    *,
    codecs: Codecs,
    run: Run,
    shards: int = 2,
    name: str = "Training the tagger",
    effort: float = 1.0,
    dev: Mapping[Field, Labelled] | None = None,
    teacher: Teacher | None = None,
) -> Network:
    """Networks that train side by side take one shard each. `effort` scales the schedule.

    A `teacher` labels the words around scattered annotation.
    """
    data = gold.only(codecs).near_labels(CONTEXT)
    words = int(data.known.sum())
    sparsity = (data.corpus.size / words) ** _SPARSITY
    rows = int(np.clip(words**0.3 * sparsity**0.6, 8, 32))
    steps = np.clip(400 * words**0.7 * sparsity / (rows * WIDTH), 100, 6000)
    own, changed = rows // shards, rows // shards // 3
    # Features show in endings, which the network learns to rely on if some stems are swapped.
    grafting = FEATS_FIELD in codecs
    moved = own // 4 * grafting
    return train(
        with_features_of(start, gold.corpus),
        [
            Lesson(with_weak_labels(data, start, teacher), own - moved),
            *respelt_lessons(Lesson(data, changed + moved), rng, grafting),
        ],
        Schedule(int(steps * effort), rate=0.006 * effort**0.6, decay=0.05, shards=shards),
        codecs=codecs,
        rng=rng,
        run=run if shards > 1 else run.on_one_thread(),
        name=name,
        dev=dev,
    )
