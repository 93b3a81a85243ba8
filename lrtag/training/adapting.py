"""A second's training on the latest annotation, for a person who is waiting for better guesses."""

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from lrtag.data.corpus import Corpus
from lrtag.data.datasets import Dataset
from lrtag.data.fields import GLOSS, LEMMA_FIELD, POS, WORD_COLUMNS, Field
from lrtag.model.backbone import Backbone
from lrtag.model.label_codecs import LabelCodec
from lrtag.model.network import Network
from lrtag.model.pipeline import Pipeline
from lrtag.model.tagger import Component, with_tags
from lrtag.neural.training import Schedule
from lrtag.runtime.run import Run
from lrtag.training.build import Materials, build
from lrtag.training.lemmas import train_lemmatizer
from lrtag.training.network import Lesson, train, with_features_of
from lrtag.training.self_training import Gold
from lrtag.training.supervised import codecs_for, with_weak_labels

STEPS, _ROWS = 50, 4  # however large the gold is; the rows are each lesson's
_RATE, _FIRST_RATE = 0.006, 0.012  # for a trained network, and for a new one
_CONTEXT, _DECAY = 3, 0.05


def open_fields_model(
    gold: Dataset, text: Corpus, fields: Sequence[Field], old: Pipeline | None, run: Run
) -> Pipeline | None:
    """A model for lemmas and glosses alone. They need no network, and so are quick to learn."""
    parts = []
    if LEMMA_FIELD in fields and LEMMA_FIELD in gold.labels:
        earlier = old.head(LEMMA_FIELD) if old and LEMMA_FIELD in old.fields else None
        parts.append(Pipeline.of(train_lemmatizer(gold, text, (), earlier)))
    if GLOSS in fields and GLOSS in gold.labels:
        parts.append(build(Materials(text, Gold(gold)), [GLOSS], run, None, old))
    return reduce(Pipeline.over, parts) if parts else None


def adapted(
    base: Pipeline | None,
    backbone: Backbone | None,
    gold: Dataset,
    recent: Dataset,
    fields: Sequence[Field],
    run: Run,
    steps: int = STEPS,
) -> Pipeline | None:
    """The base model after a few steps on the gold, half of them on its `recent` part.

    A field that the base lacks gets a new network, on the `backbone` if that is ready. Open fields,
    such as lemmas, stay as they are. The result is None if there is nothing to make a model of.
    """
    wanted = [f for f in dict.fromkeys([*WORD_COLUMNS, *fields]) if f in fields and not f.is_open]
    wanted = left = [field for field in wanted if field in gold.labels]
    networks: list[Component] = []
    for start in base.components if base else ():
        if isinstance(start, Network) and (own := [f for f in left if f in start.outputs]):
            pos = [base.head(POS)] if base and start.backbone.embedder.extra.pos else []
            parts = [
                replace(d, corpus=with_tags(pos, d.corpus)) for d in (gold, recent) if d.labels
            ]
            networks.append(_trained(start, parts, own, Schedule(steps, _RATE, _DECAY), run))
            left = [field for field in left if field not in own]
    if left:
        start = Network(backbone or Backbone.untrained())
        networks.append(
            _trained(start, [gold, recent], left, Schedule(steps, _FIRST_RATE, _DECAY), run)
        )
    if not networks:
        return base
    model = Pipeline(networks, tuple(wanted))
    return replace(model.over(base), pretrained=None) if base else model


def _trained(
    start: Network, parts: Sequence[Dataset], fields: Sequence[Field], schedule: Schedule, run: Run
) -> Network:
    gold, codecs = parts[0], dict(codecs_for(parts[0], fields, start))
    for field in codecs.keys() & start.outputs.keys():
        codecs[field] = _widened(start.outputs[field].codec, codecs[field])
    own = [data for part in parts if (data := part.only(fields)).known.any()]
    rows = 2 * _ROWS // len(own)
    return train(
        with_features_of(start, gold.corpus),
        [Lesson(with_weak_labels(data.near_labels(_CONTEXT), start), rows) for data in own],
        schedule,
        codecs=codecs,
        rng=np.random.default_rng(run.seed),
        run=run.on_one_thread(),
    )


def _widened(old: LabelCodec, new: LabelCodec) -> LabelCodec:
    """All that either allows: a few new words are no reason to forget a label."""
    parts = {
        tag: sorted({*old.parts_by_pos.get(tag, ()), *new.parts_by_pos.get(tag, ())})
        for tag in sorted({*old.parts_by_pos, *new.parts_by_pos})
    }
    return LabelCodec(sorted({*old.labels, *new.labels}), new.bundles, parts)
