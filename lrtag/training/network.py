"""Training the default tagger: first on raw text, then on labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from lrtag.data.arrays import Array, Bools, Floats, Ints, lookup, offsets_of
from lrtag.data.corpus import Corpus, Labelled
from lrtag.data.fields import Field
from lrtag.features.embedder import Embedder
from lrtag.features.extra_inputs import Hints
from lrtag.features.spelling import WHOLE_WORD, Spelling, normalised
from lrtag.features.tables import count_features, feature_rows
from lrtag.model.network import SMOOTHING, BilstmTagger, Encoder
from lrtag.model.tagger import accuracy
from lrtag.neural.batching import GAP, WIDTH, Batcher
from lrtag.neural.devices import tensor
from lrtag.neural.layers import (
    BiLstmLayer,
    dropout,
    inherit_labels,
    linear,
    load_weights,
    weights_of,
)
from lrtag.neural.training import Schedule, Validation, optimise
from lrtag.training.targets import Targets

HIDDEN, FEEDBACK = 96, 32
SPELLING_DIM = 64
_RARITY = 0.7  # a feature seen n times is dropped with probability _RARITY / (n + _RARITY)
_MAX_FEATURES = 120_000  # every step updates the whole table
_MIN_RAW_COUNT = 30
_MAX_RAW_FEATURES = 20_000


class Noise(NamedTuple):
    """Dropout rates: of a whole vector, a whole spelling, and single inputs and states."""

    vector: float
    spelling: float
    inputs: float
    states: float


_PRETRAINING_NOISE = Noise(0.6, 0.1, 0, 0)
TRAINING_NOISE = Noise(0.1, 0.2, 0.25, 0.3)


@dataclass(frozen=True)
class Lesson:
    """Targets, and how many rows of each batch they fill."""

    targets: Targets
    rows: int
    # A word seen n times in the lesson passes for unknown with probability s / (n + s).
    strangeness: float = 0.0


class _Words(NamedTuple):
    """The network's inputs for the words of a batch, each (time, rows, ...)."""

    vectors: Floats
    features: Ints
    gaps: Bools


class _Text:
    """A corpus with its inputs worked out once per type."""

    def __init__(self, corpus: Corpus, encoder: Encoder, strangeness: float = 0.0) -> None:
        normal = normalised(corpus) if strangeness else corpus
        rates = strangeness / (normal.counts()[normal.ids] + strangeness)
        corpus, spelling, vectors = encoder.embedder.read(corpus)
        features = feature_rows(encoder.features, spelling.features)
        weights = np.repeat(corpus.counts(), features.shape[1])
        self.counts = np.bincount(features.ravel(), weights, len(encoder.features) + 1)
        if strangeness:  # a second row for each type, as it would be if it had never been seen
            vectors, features = np.tile(vectors, (2, 1)), np.tile(features, (2, 1))
            guessed = encoder.embedder.embed(spelling, as_unknown=True)
            vectors[len(guessed) :, : guessed.shape[1]] = guessed
            features[len(guessed) :, WHOLE_WORD] = 0
        # GAP indexes the last entry of each array.
        self.ids, self.rates = np.append(corpus.ids, np.int32(GAP)), np.append(rates, 0)
        self.vectors = np.pad(vectors, ((0, 1), (0, 0)))
        self.features = np.pad(features, ((0, 1), (0, 0)))

    def at(self, places: Ints, rng: np.random.Generator) -> _Words:
        strange = rng.random(places.shape) < self.rates[places]
        ids = self.ids[places] + strange * (len(self.vectors) // 2)
        return _Words(self.vectors[ids], self.features[ids], places == GAP)


class _Network(nn.Module):
    def __init__(self, encoder: Encoder, seen: Array, rng: np.random.Generator) -> None:
        super().__init__()
        table = rng.normal(0, 0.02, (len(encoder.features) + 1, SPELLING_DIM)).astype(np.float32)
        table[0] = 0
        self.spelling = nn.Parameter(tensor(table))
        self.inputs = encoder.embedder.width + SPELLING_DIM
        self.lstm = BiLstmLayer(self.inputs, HIDDEN, rng, FEEDBACK)
        load_weights(self, encoder.weights)
        self.keep = (seen / (seen + _RARITY)).astype(np.float32)
        self.keep[0] = 0
        self.listed = slice(
            encoder.embedder.dim, encoder.embedder.dim + len(encoder.embedder.hints.listed)
        )

    def forward(self, words: _Words, noise: Noise, rng: np.random.Generator) -> tuple[Tensor, ...]:
        kept = rng.random(words.features.shape, np.float32) < self.keep[words.features]
        rows = tensor(words.features[kept].astype(np.int64))
        starts = tensor(offsets_of(kept.sum(axis=-1).ravel())[:-1])
        spelt = nn.functional.embedding_bag(rows, self.spelling, starts, mode="sum")
        parts = [
            dropout(tensor(words.vectors), noise.vector, rng, whole=True),
            dropout(spelt.view(*words.gaps.shape, -1), noise.spelling, rng, whole=True),
        ]
        inputs = dropout(torch.cat(parts, dim=-1), noise.inputs, rng)
        if self.listed.stop > self.listed.start:  # dropout would teach it to distrust the lexicon
            inputs[..., self.listed] = tensor(words.vectors[..., self.listed])
        return dropout(self.lstm.states(inputs, words.gaps), noise.states, rng), inputs


def _commonest_features(text: Corpus, most: int, min_count: int = 0) -> Array:
    hashes, counts = count_features(Spelling(text.types).features, text.counts())
    common = np.argsort(-counts, kind="stable")[:most]
    return np.sort(hashes[common[counts[common] >= min_count]])


def new_encoder(embedder: Embedder, annotated: Corpus, raw: Corpus | None = None) -> Encoder:
    """An untrained encoder, for the features of the annotated text and the raw text's commonest."""
    features = _commonest_features(annotated, _MAX_FEATURES)
    if raw:
        features = np.union1d(features, _commonest_features(raw, _MAX_RAW_FEATURES, _MIN_RAW_COUNT))
    return Encoder(embedder, features, {})


def extended(start: Encoder | BilstmTagger, annotated: Corpus) -> Encoder | BilstmTagger:
    """The same, with room for the features of more annotated text."""
    if isinstance(start, BilstmTagger):
        return replace(start, encoder=_extended(start.encoder, annotated))
    return _extended(start, annotated)


def _extended(encoder: Encoder, annotated: Corpus) -> Encoder:
    features = np.union1d(encoder.features, new_encoder(encoder.embedder, annotated).features)
    if not encoder.weights:
        return replace(encoder, features=features)
    table = encoder.weights["spelling"][np.append(0, lookup(encoder.features, features) + 1)]
    return Encoder(encoder.embedder, features, {**encoder.weights, "spelling": table})


def hinted(encoder: Encoder, hints: Hints) -> Encoder:
    """An encoder that had no hints, with inputs for these that do nothing yet."""
    places, weights = [encoder.embedder.dim] * hints.width, dict(encoder.weights)
    for name in weights.keys() & {"lstm.weight_ih_l0", "lstm.weight_ih_l0_reverse"}:
        weights[name] = np.insert(weights[name], places, 0, axis=1)
    return Encoder(replace(encoder.embedder, hints=hints), encoder.features, weights)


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
        words = text.at(batcher.windows(rng, 16, WIDTH), rng)
        states, _ = network(words, _PRETRAINING_NOISE, rng)
        vectors, error = tensor(words.vectors), nn.functional.mse_loss
        forward = error(ahead(states[:-1, :, :HIDDEN]), vectors[1:])
        return forward + error(behind(states[1:, :, HIDDEN:]), vectors[:-1])

    model = nn.ModuleList([network, ahead, behind])
    schedule = Schedule(steps, rate=0.01, decay=0.05, shards=2)
    optimise(model, loss, schedule, name="Pretraining on raw text", rng=rng, threads=threads)
    return replace(encoder, weights=weights_of(network))


def train(
    start: Encoder | BilstmTagger,
    lessons: Sequence[Lesson],
    schedule: Schedule,
    *,
    field: Field,
    labels: list[str],
    rng: np.random.Generator,
    threads: int,
    name: str = "Training the tagger",
    dev: Labelled | None = None,
    noise: Noise = TRAINING_NOISE,
) -> BilstmTagger:
    """Train on batches drawn from all lessons, of which the first is the real annotation."""
    encoder = start.encoder if isinstance(start, BilstmTagger) else start
    texts = [_Text(lesson.targets.corpus, encoder, lesson.strangeness) for lesson in lessons]
    batchers = [Batcher(lesson.targets.corpus.offsets, lesson.targets.known) for lesson in lessons]
    network = _Network(encoder, texts[0].counts + 0.5 * bool(encoder.weights), rng)
    output = linear(2 * HIDDEN + network.inputs, len(labels), rng)
    hinted_columns = slice(2 * HIDDEN + encoder.embedder.dim, 2 * HIDDEN + encoder.embedder.width)
    output.weight.data[:, hinted_columns] += torch.tensor(encoder.embedder.hints.trust(labels).T)
    if isinstance(start, BilstmTagger):
        inherit_labels(output, labels, start.labels, start.output_weights.T, start.output_bias)

    def loss(rng: np.random.Generator) -> Tensor:
        places = [
            b.windows(rng, lesson.rows, WIDTH) for b, lesson in zip(batchers, lessons, strict=True)
        ]
        batches = [text.at(at, rng) for text, at in zip(texts, places, strict=True)]
        words = _Words(*(np.concatenate(parts, axis=1) for parts in zip(*batches, strict=True)))
        wanted = [
            lesson.targets.dense(at, len(labels), SMOOTHING)
            for lesson, at in zip(lessons, places, strict=True)
        ]
        targets = tensor(np.concatenate(wanted, axis=1))
        scores = output(torch.cat(network(words, noise, rng), dim=-1))
        return -(nn.functional.log_softmax(scores, dim=-1) * targets).sum() / words.gaps.size

    # The less annotation, the more overconfident; this curve was fitted on six languages' dev data.
    temperature = round(1 + 0.38 * (1000 / max(200, int(lessons[0].targets.known.sum()))) ** 0.3, 3)

    def tagger() -> BilstmTagger:
        trained, layer = replace(encoder, weights=weights_of(network)), weights_of(output)
        return BilstmTagger(field, labels, trained, layer["weight"].T, layer["bias"], temperature)

    validation = None
    if dev is not None:
        validation = Validation(lambda: accuracy(tagger(), dev), schedule.steps // 10, patience=10)
    model = nn.ModuleList([network, output])
    optimise(model, loss, schedule, name=name, rng=rng, threads=threads, validation=validation)
    return tagger()


def averaged(taggers: Sequence[BilstmTagger]) -> BilstmTagger:
    """The mean of taggers that were fine-tuned from one start: much of an ensemble's gain, free."""
    first, networks = taggers[0], [tagger.encoder.weights for tagger in taggers]
    weights = {name: np.mean([n[name] for n in networks], axis=0) for name in networks[0]}
    return replace(
        first,
        encoder=replace(first.encoder, weights=weights),
        output_weights=np.mean([tagger.output_weights for tagger in taggers], axis=0),
        output_bias=np.mean([tagger.output_bias for tagger in taggers], axis=0),
    )
