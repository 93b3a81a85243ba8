"""Training the default tagger: first on raw text, then on labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from lrtag.arrays import Array, Bools, Floats, Ints, lookup, offsets_of
from lrtag.corpus import Corpus, Labelled
from lrtag.fields import Field
from lrtag.neural.batching import GAP, Batcher
from lrtag.neural.layers import BiLstmLayer, dropout, linear, load_weights, weights_of
from lrtag.neural.training import Schedule, Validation, optimise
from lrtag.taggers.base import accuracy
from lrtag.taggers.bilstm import BilstmTagger, Encoder
from lrtag.taggers.targets import Targets
from lrtag.text.features import count_features, feature_rows
from lrtag.text.spelling import Spelling
from lrtag.vectors.embedder import Embedder

HIDDEN, FEEDBACK = 96, 32
SPELLING_DIM = 64
WIDTH = 32  # words in a row of a batch
_SMOOTHING = 0.05
_RARITY = 0.7  # a feature seen n times is dropped with probability _RARITY / (n + _RARITY)
_MIN_RAW_COUNT = 30
_MAX_RAW_FEATURES = 20_000


class Noise(NamedTuple):
    """Dropout rates: of a whole vector, a whole spelling, and single inputs and states."""

    vector: float
    spelling: float
    inputs: float
    states: float


_PRETRAINING_NOISE = Noise(0.6, 0.1, 0, 0)
_TRAINING_NOISE = Noise(0.1, 0.2, 0.25, 0.3)


@dataclass(frozen=True)
class Lesson:
    """Targets, and how many rows of each batch they fill."""

    targets: Targets
    rows: int


class _Words(NamedTuple):
    """The network's inputs for the words of a batch, each (time, rows, ...)."""

    vectors: Floats
    features: Ints
    gaps: Bools


class _Text:
    """A corpus with its inputs worked out once per type."""

    def __init__(self, corpus: Corpus, encoder: Encoder) -> None:
        spelling = Spelling(corpus.types)
        # GAP indexes the last entry of each array.
        self.ids = np.append(corpus.ids, np.int32(GAP))
        self.vectors = np.pad(encoder.embedder.embed(spelling), ((0, 1), (0, 0)))
        self.features = np.pad(feature_rows(encoder.features, spelling.features), ((0, 1), (0, 0)))
        weights = np.repeat(corpus.counts(), self.features.shape[1])
        self.counts = np.bincount(self.features[:-1].ravel(), weights, len(encoder.features) + 1)

    def at(self, places: Ints) -> _Words:
        ids = self.ids[places]
        return _Words(self.vectors[ids], self.features[ids], places == GAP)


class _Network(nn.Module):
    def __init__(self, encoder: Encoder, seen: Array, rng: np.random.Generator) -> None:
        super().__init__()
        table = rng.normal(0, 0.02, (len(encoder.features) + 1, SPELLING_DIM)).astype(np.float32)
        table[0] = 0
        self.spelling = nn.Parameter(torch.from_numpy(table))
        self.inputs = encoder.embedder.dim + SPELLING_DIM
        self.lstm = BiLstmLayer(self.inputs, HIDDEN, rng, FEEDBACK)
        load_weights(self, encoder.weights)
        self.keep = (seen / (seen + _RARITY)).astype(np.float32)
        self.keep[0] = 0

    def forward(self, words: _Words, noise: Noise, rng: np.random.Generator) -> tuple[Tensor, ...]:
        kept = rng.random(words.features.shape, np.float32) < self.keep[words.features]
        rows = torch.from_numpy(words.features[kept].astype(np.int64))
        starts = torch.from_numpy(offsets_of(kept.sum(axis=-1).ravel())[:-1])
        spelt = nn.functional.embedding_bag(rows, self.spelling, starts, mode="sum")
        parts = [
            dropout(torch.from_numpy(words.vectors), noise.vector, rng, whole=True),
            dropout(spelt.view(*words.gaps.shape, -1), noise.spelling, rng, whole=True),
        ]
        inputs = dropout(torch.cat(parts, dim=-1), noise.inputs, rng)
        return dropout(self.lstm.states(inputs, words.gaps), noise.states, rng), inputs


def new_encoder(embedder: Embedder, annotated: Corpus, raw: Corpus | None = None) -> Encoder:
    """An untrained encoder, for all features of the annotated text and the raw text's commonest."""
    features, _ = count_features(Spelling(annotated.types).features, annotated.counts())
    if raw:
        hashes, counts = count_features(Spelling(raw.types).features, raw.counts())
        common = np.argsort(-counts, kind="stable")[:_MAX_RAW_FEATURES]
        features = np.union1d(features, hashes[common[counts[common] >= _MIN_RAW_COUNT]])
    return Encoder(embedder, features, {})


def extended(encoder: Encoder, annotated: Corpus) -> Encoder:
    """A trained encoder with room for the features of more annotated text."""
    features = np.union1d(encoder.features, new_encoder(encoder.embedder, annotated).features)
    table = encoder.weights["spelling"][np.append(0, lookup(encoder.features, features) + 1)]
    return Encoder(encoder.embedder, features, {**encoder.weights, "spelling": table})


def pretrain(
    encoder: Encoder, raw: Corpus, steps: int, rng: np.random.Generator, threads: int
) -> Encoder:
    """Teach each direction of the LSTM to predict the vector of the word that it will see next.

    The words' own vectors are mostly hidden, so the network learns which spelling features matter
    to syntax, and how context tells a word's class, before it sees any label.
    """
    text, batcher = _Text(raw, encoder), Batcher(raw.offsets)
    network = _Network(encoder, text.counts, rng)
    ahead, behind = (linear(HIDDEN, encoder.embedder.dim, rng) for _ in range(2))

    def loss(rng: np.random.Generator) -> Tensor:
        words = text.at(batcher.windows(rng, 16, WIDTH))
        states, _ = network(words, _PRETRAINING_NOISE, rng)
        vectors, error = torch.from_numpy(words.vectors), nn.functional.mse_loss
        forward = error(ahead(states[:-1, :, :HIDDEN]), vectors[1:])
        return forward + error(behind(states[1:, :, HIDDEN:]), vectors[:-1])

    model = nn.ModuleList([network, ahead, behind])
    schedule = Schedule(steps, rate=0.01, decay=0.05, shards=2)
    optimise(model, loss, schedule, name="Pretraining on raw text", rng=rng, threads=threads)
    return replace(encoder, weights=weights_of(network))


def gold_plan(gold: Targets, shards: int = 1) -> tuple[Lesson, Schedule]:
    """A batch size and schedule that suit this much annotation, so that no dev set is needed."""
    words = int(gold.known.sum())
    sparsity = min(3.0, gold.corpus.size / words) ** 0.5
    rows = int(np.clip(words**0.3 * sparsity, 8, 32))
    steps = int(np.clip(400 * words**0.7 * sparsity / (rows * WIDTH), 100, 6000))
    return Lesson(gold, rows // shards), Schedule(steps, rate=0.006, decay=0.05, shards=shards)


def train(
    encoder: Encoder,
    field: Field,
    labels: list[str],
    lessons: Sequence[Lesson],
    schedule: Schedule,
    *,
    rng: np.random.Generator,
    threads: int,
    name: str = "Training the tagger",
    dev: Labelled | None = None,
    start: BilstmTagger | None = None,
) -> BilstmTagger:
    """Train on batches drawn from all lessons, of which the first is the real annotation."""
    texts = [_Text(lesson.targets.corpus, encoder) for lesson in lessons]
    batchers = [Batcher(lesson.targets.corpus.offsets, lesson.targets.known) for lesson in lessons]
    network = _Network(encoder, texts[0].counts + 0.5 * bool(encoder.weights), rng)
    output = linear(2 * HIDDEN + network.inputs, len(labels), rng)
    if start:
        _inherit_labels(output, labels, start)

    def loss(rng: np.random.Generator) -> Tensor:
        places = [
            b.windows(rng, lesson.rows, WIDTH) for b, lesson in zip(batchers, lessons, strict=True)
        ]
        batches = [text.at(at) for text, at in zip(texts, places, strict=True)]
        words = _Words(*(np.concatenate(parts, axis=1) for parts in zip(*batches, strict=True)))
        wanted = [
            _dense(lesson.targets, at, len(labels))
            for lesson, at in zip(lessons, places, strict=True)
        ]
        targets = torch.from_numpy(np.concatenate(wanted, axis=1))
        scores = output(torch.cat(network(words, _TRAINING_NOISE, rng), dim=-1))
        return -(nn.functional.log_softmax(scores, dim=-1) * targets).sum() / words.gaps.size

    def tagger() -> BilstmTagger:
        trained, layer = replace(encoder, weights=weights_of(network)), weights_of(output)
        return BilstmTagger(field, labels, trained, layer["weight"].T, layer["bias"])

    validation = None
    if dev is not None:
        validation = Validation(lambda: accuracy(tagger(), dev), schedule.steps // 10, patience=10)
    model = nn.ModuleList([network, output])
    optimise(model, loss, schedule, name=name, rng=rng, threads=threads, validation=validation)
    return tagger()


def _dense(targets: Targets, places: Ints, labels: int) -> Floats:
    """(time, rows, labels) smoothed weights."""
    weights = targets.weights[places] * (places != GAP)[..., None]
    dense = np.zeros((*places.shape, labels), np.float32)
    np.put_along_axis(dense, targets.tags[places], weights * (1 - _SMOOTHING), axis=-1)
    dense += weights.sum(axis=-1, keepdims=True) * (_SMOOTHING / labels)
    return dense


@torch.no_grad()
def _inherit_labels(output: nn.Linear, labels: list[str], start: BilstmTagger) -> None:
    for old, label in enumerate(start.labels):
        if label in labels:
            output.weight[labels.index(label)] = torch.tensor(start.output_weights[:, old])
            output.bias[labels.index(label)] = float(start.output_bias[old])
