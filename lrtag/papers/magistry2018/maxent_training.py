"""Training the maximum-entropy tagger."""

import numpy as np
import torch
from torch import Tensor, nn

from lrtag.data.corpus import Labelled
from lrtag.data.fields import Field
from lrtag.features.embedder import Embedder
from lrtag.features.spelling import ABSENT
from lrtag.features.tables import feature_rows
from lrtag.model.tagger import accuracy
from lrtag.neural.devices import tensor
from lrtag.neural.layers import weights_of
from lrtag.neural.training import Schedule, Validation, optimise
from lrtag.papers.magistry2018.maxent import (
    VECTOR_WINDOW,
    MaxentTagger,
    neighbour_ids,
    window_hashes,
)
from lrtag.papers.trigram import Histories, history_rows
from lrtag.runtime.run import Run

_BATCH = 512
_DROPOUT = 0.4  # of features; with the weight decay, it stands in for a prior
_RATE, _DECAY = 0.05, 0.2
_VECTOR_SCALE = 0.2


def train(
    gold: Labelled,
    field: Field,
    embedder: Embedder,
    *,
    dev: Labelled | None = None,
    rng: np.random.Generator,
    run: Run,
) -> MaxentTagger:
    known, labels = gold.annotation.known, gold.annotation.labels
    corpus, spelling, vectors = embedder.read(gold.corpus)
    by_distance = window_hashes(spelling)
    around = {distance: neighbour_ids(corpus, distance)[known] for distance in by_distance}
    hashes = np.hstack([by_distance[distance][ids] for distance, ids in around.items()])
    features = np.unique(hashes[hashes != ABSENT])
    vectors = np.pad(vectors, ((0, 1), (0, 0))) * _VECTOR_SCALE
    neighbours = np.stack([around[distance] for distance in VECTOR_WINDOW], axis=1)

    # One table holds the features' rows, then a row for each history.
    first, second, rows = history_rows(gold.annotation.tags, corpus.offsets, len(labels))
    start, histories = len(features) + 1, int(rows.max()) + 1
    latest = np.where(second >= 0, start + second, 0)[known]
    both = np.where((first >= 0) & (second >= 0), start + rows[first, second], 0)[known]
    active = np.column_stack([feature_rows(features, hashes), latest, both]).astype(np.int64)
    tags = gold.annotation.tags[known].astype(np.int64)
    network = nn.Module()
    network.table = table = nn.Parameter(torch.zeros(start + histories, len(labels)))
    network.dense = dense = nn.Parameter(
        torch.zeros(len(VECTOR_WINDOW) * embedder.width, len(labels))
    )
    dense.data[embedder.dim : embedder.width] = (
        torch.tensor(embedder.extra.starting_weights(labels)) / _VECTOR_SCALE
    )

    def loss(rng: np.random.Generator) -> Tensor:
        batch = rng.integers(len(active), size=_BATCH)
        kept = active[batch] * (rng.random((_BATCH, active.shape[1]), np.float32) >= _DROPOUT)
        scores = nn.functional.embedding_bag(tensor(kept), table, mode="sum", padding_idx=0)
        inputs = tensor(vectors[neighbours[batch]]).flatten(1)
        scores = scores / (1 - _DROPOUT) + inputs @ dense
        return nn.functional.cross_entropy(scores, tensor(tags[batch]))

    def tagger() -> MaxentTagger:
        weights = weights_of(network)
        own, by_history = np.split(weights["table"], [start])
        whole = rows > len(labels)
        by_history[rows[whole]] += by_history[np.nonzero(whole)[1]]
        moves = Histories(rows, np.exp(np.pad(by_history, ((0, 0), (0, 1)))))
        shape = len(VECTOR_WINDOW), embedder.width, len(labels)
        by_vector = weights["dense"].reshape(shape) * np.float32(_VECTOR_SCALE)
        return MaxentTagger(field, labels, embedder, features, own, by_vector, moves)

    steps = int(np.clip(len(active) ** 0.6, 60, 3000))
    validation = Validation(lambda: accuracy(tagger(), dev), steps // 10, 10) if dev else None
    name, schedule = "Training the maximum-entropy tagger", Schedule(steps, _RATE, _DECAY)
    optimise(network, loss, schedule, name=name, rng=rng, run=run, validation=validation)
    return tagger()
