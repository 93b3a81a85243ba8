"""One tagger from annotation alone, or with vectors made elsewhere."""

import numpy as np

from lrtag.fields import Field
from lrtag.formats import documents
from lrtag.formats.streams import Source
from lrtag.recipes.build import Built
from lrtag.taggers.targets import Targets
from lrtag.threads import serial_blas
from lrtag.vectors.embedder import Embedder


def train_tagger(train: Source, field: Field, dev: Source | None, seed: int, threads: int) -> Built:
    gold = documents.load(train, [field]).labelled(field)
    held_out = documents.load(dev, [field]).labelled(field) if dev else None
    from lrtag.taggers import bilstm_training as bilstm

    encoder = bilstm.new_encoder(Embedder.empty(), gold.corpus)
    lesson, schedule = bilstm.gold_plan(Targets.of_gold(gold), shards=2)
    rng, labels = np.random.default_rng(seed), gold.annotation.labels
    with serial_blas():
        tagger = bilstm.train(
            encoder, field, labels, [lesson], schedule, rng=rng, threads=threads, dev=held_out
        )
    model = tagger.stored().made_from([train, *([dev] if dev else [])], seed=seed)
    return Built(model, int(gold.annotation.known.sum()), 0)
