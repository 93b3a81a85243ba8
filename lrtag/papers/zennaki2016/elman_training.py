"""Training the Elman network on the source side, and fine-tuning it on a target language."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from lrtag.data.arrays import Floats, Sparse, offsets_of
from lrtag.data.choices import PosPlace, RnnInputs
from lrtag.data.corpus import Corpus, Labelled, positions
from lrtag.data.datasets import Dataset, SoftLabels
from lrtag.data.fields import Field
from lrtag.features.affix_ridge import smoothed_embedder
from lrtag.features.embedder import Embedder, standardised
from lrtag.features.extra_inputs import ExtraInputs
from lrtag.features.spelling import Spelling
from lrtag.formats.cooc import Code
from lrtag.model.tagger import accuracy
from lrtag.neural.batching import GAP, WIDTH, Batcher
from lrtag.neural.devices import tensor
from lrtag.neural.layers import (
    dropout,
    inherit_labels,
    linear,
    load_weights,
    soft_cross_entropy,
    weights_of,
)
from lrtag.neural.training import Schedule, Validation, optimise
from lrtag.papers.zennaki2016 import cooccurrence
from lrtag.papers.zennaki2016.elman import SHAPES, ElmanTagger, shapes_of
from lrtag.runtime.run import Run
from lrtag.runtime.threads import ordered_map
from lrtag.training import stand_ins

HIDDEN, DIM = 80, 48
_EPOCHS = 10
_SGD_RATE = 2.0
_SPELLING_WORTH = 3.0
_NOISE = 0.15, 0.3  # dropout of whole vectors, and of their entries
_MIXING = 0.5  # how much of another word's vector is added, as a translation's code would
_STEPS = 1.5
_TUNING_GAIN = 8.0  # words learn this much faster than the network


@dataclass(frozen=True)
class Variant:
    inputs: RnnInputs
    bidirectional: bool
    spelling: bool
    sgd: bool
    pos: PosPlace | None
    pos_tags: Sequence[str]


class _Network(nn.Module):
    def __init__(self, weights: dict[str, Floats], labels: int, rng: np.random.Generator) -> None:
        """Weights that start as zero stay so: they are the connections that the variant lacks."""
        super().__init__()
        self.output = linear(HIDDEN, labels, rng)
        self.used = {name: (array != 0).astype(np.float32) for name, array in weights.items()}
        for name, array in weights.items():
            self.register_parameter(name, nn.Parameter(torch.tensor(array, dtype=torch.float32)))

    def forward(self, inputs: Tensor, gaps: np.ndarray) -> Tensor:
        w = {name: self.get_parameter(name) * tensor(used) for name, used in self.used.items()}
        ways = len(w["recurrent"])
        driven = inputs[:, None] @ w["to_h1"] + w["h1_bias"][:, None]
        driven = driven - 1e4 * tensor(gaps[:, None, :, None].astype(np.float32))
        driven = torch.cat([driven[:, :1], driven[:, 1:].flip(0)], dim=1)
        states = [torch.zeros_like(driven[0])]
        for step in driven.unbind():
            states.append(torch.sigmoid(torch.baddbmm(step, states[-1], w["recurrent"])))
        first = torch.stack(states[1:])
        first = torch.cat([first[:, 0], *[first[:, -1].flip(0)] * (ways - 1)], dim=-1)
        second = torch.sigmoid(first @ w["h1_to_h2"] + inputs @ w["to_h2"] + w["h2_bias"])
        return self.output(second) + inputs @ w["to_y"]


def _initial_weights(variant: Variant, labels: int, rng: np.random.Generator) -> dict[str, Floats]:
    ways = 1 + variant.bidirectional
    dim = ways * HIDDEN if variant.inputs == "binary" else DIM

    def drawn(*shape: int) -> Floats:
        return rng.uniform(-1, 1, shape).astype(np.float32) * (6 / shape[-2]) ** 0.5

    def fed(place: PosPlace, *shape: int) -> Floats:
        first = place == "in"
        parts = [first] * dim + [variant.pos == place] * len(variant.pos_tags)
        used = np.array(parts + [first and variant.spelling] * len(SHAPES))
        return drawn(*shape[:-1], len(used), shape[-1]) * used[:, None] / 2

    weights = {
        "to_h1": fed("in", ways, HIDDEN),
        "h1_bias": drawn(ways, HIDDEN) / 100,
        "recurrent": drawn(ways, HIDDEN, HIDDEN) / 4,
        "h1_to_h2": drawn(ways * HIDDEN, HIDDEN) * 2,
        "to_h2": fed("h1", HIDDEN),
        "to_y": fed("h2", labels),
    }
    weights["h2_bias"] = -weights["h1_to_h2"].sum(axis=0) / 2
    if variant.inputs == "binary":  # U feeds h1 directly
        weights["to_h1"][:, :dim] = np.eye(dim).reshape(dim, ways, HIDDEN).transpose(1, 0, 2)
    return weights


def _loss(
    network: _Network,
    corpus: Corpus,
    targets: SoftLabels,
    embedder: Embedder,
    units: Sparse,
    vectors: Callable[[Tensor, np.random.Generator], Tensor],
    rows: int,
) -> Callable[[np.random.Generator], Tensor]:
    """`units` has a row for each type of the corpus, by which it weighs the rows of `table`."""
    refined, extra = embedder.extra.read(corpus)
    fixed = np.hstack([extra, shapes_of(Spelling(refined.types))])
    batcher = Batcher(corpus.offsets, targets.known)

    def loss(rng: np.random.Generator) -> Tensor:
        places = batcher.windows(rng, rows, WIDTH)
        types, which = np.unique(corpus.ids[places], return_inverse=True)
        bags = units[types]
        sums = nn.functional.embedding_bag(
            tensor(bags.indices.astype(np.int64)),
            network.get_parameter("table"),
            tensor(offsets_of(np.diff(bags.indptr))[:-1]),
            mode="sum",
            per_sample_weights=tensor(bags.data),
        )
        words = vectors(nn.functional.embedding(tensor(which), sums), rng)
        scores = network(torch.cat([words, tensor(fixed[refined.ids[places]])], -1), places == GAP)
        at = places.ravel()
        weights = targets.weights[at] * (at != GAP)[:, None]
        return soft_cross_entropy(scores.flatten(0, 1), targets.tags[at], weights, 0) / len(at)

    return loss


def _noisy(words: Tensor, rng: np.random.Generator) -> Tensor:
    def unit(values: Tensor) -> Tensor:
        return nn.functional.normalize(values, dim=-1, eps=1e-4) * DIM**0.5

    words = unit(words)
    shares = tensor(rng.exponential(_MIXING, (*words.shape[:2], 1)).astype(np.float32))
    words = unit(words + shares * words.roll(1, 1))
    return dropout(dropout(words, _NOISE[0], rng, whole=True), _NOISE[1], rng)


def train(
    source: Labelled,
    dev: Labelled,
    field: Field,
    code: Code,
    language: str,
    variant: Variant,
    rng: np.random.Generator,
    run: Run,
) -> ElmanTagger:
    corpus, targets = source.corpus, SoftLabels.of_annotation(source.annotation)
    if variant.spelling:
        usual = stand_ins.labels_by_kind(source, field)
        targets = targets.among(sorted({*targets.labels, *usual.values()}))
        reversed_words = [word[::-1] for word in corpus.types]
        more = stand_ins.stand_ins(Dataset(corpus, {field: targets}), usual, reversed_words, rng)
        corpus = Corpus.join([corpus, more.corpus])
        targets = SoftLabels.join([targets, more.labels[field]])
    labels = targets.labels
    own = cooccurrence.inputs(code, language, language, variant.inputs)
    known = positions(code.vocabularies[language], map(str.lower, corpus.types))
    units = sparse.vstack([own, sparse.csr_array((1, own.shape[1]), dtype="f")], "csr")[known]

    is_binary, extra = variant.inputs == "binary", ExtraInputs(pos=variant.pos_tags)
    weights = _initial_weights(variant, len(labels), rng)
    network = _Network(weights, len(labels), rng)
    dim = weights["to_h1"].shape[1] - extra.width - len(SHAPES)
    start = rng.normal(0, 0.002 if is_binary else 0.02, (own.shape[1], dim))
    network.table = nn.Parameter(torch.tensor(start, dtype=torch.float32))
    if is_binary:
        fixed = np.arange(weights["to_h1"].shape[1])[:, None] >= dim
        network.get_parameter("to_h1").register_hook(lambda g: g * g.new_tensor(fixed))  # type: ignore[no-untyped-call]

    def tagger(names: Sequence[str], spelling: bool) -> ElmanTagger:
        trained = weights_of(network)
        table = trained.pop("table")

        def embedder(name: str) -> Embedder:
            rows = (
                own
                if name == language
                else cooccurrence.inputs(code, name, language, variant.inputs)
            )
            words, vectors = code.vocabularies[name], rows @ table
            if spelling:
                counts = np.diff(code.rows_of(name)[0]) / _SPELLING_WORTH
                found = smoothed_embedder(words, vectors, counts, 1, centre=False)
            else:
                vectors = vectors if is_binary else standardised(vectors, 0 * vectors[0])
                found = Embedder.empty().updated(words, vectors)
            return replace(found, extra=extra)

        languages = dict(zip(names, ordered_map(embedder, names, run.threads), strict=True))
        return ElmanTagger(field, labels, languages, trained)

    size = source.corpus.size
    if variant.sgd:
        rows = int(np.clip(size // (400 * WIDTH), 2, 64))
        epoch = max(100, size // (rows * WIDTH))
        schedule = Schedule(_EPOCHS * epoch, _SGD_RATE, one_cycle=False, clip=1.0, sgd=True)
        patience = 2
    else:
        rows, epoch, patience = 24, max(20, int(_STEPS * size**0.5 / _EPOCHS)), 4
        schedule = Schedule(_EPOCHS * epoch, 0.01, 0.01, shards=2)
    vectors = (lambda words, _: words) if is_binary else _noisy
    loss = _loss(
        network, corpus, targets, replace(Embedder.empty(), extra=extra), units, vectors, rows
    )
    validation = Validation(lambda: accuracy(tagger([language], False), dev), epoch, patience)
    name = "Training the RNN"
    optimise(network, loss, schedule, name=name, rng=rng, run=run, validation=validation)
    return tagger(list(code.vocabularies), variant.spelling)


def fine_tune(
    start: ElmanTagger,
    gold: Labelled,
    field: Field,
    labels: list[str],
    *,
    dev: Labelled | None,
    rng: np.random.Generator,
    run: Run,
) -> ElmanTagger:
    """The network and the vectors of the gold's words learn; the result is for one language."""
    words: Corpus = gold.corpus.mapped(str.lower)
    (language,), embedder = start.languages, start.embedder
    weights = {name: w for name, w in start.weights.items() if not name.startswith("output.")}
    columns = positions(start.labels, labels)
    weights["to_y"] = weights["to_y"][:, columns] * (columns >= 0)
    network = _Network(weights, len(labels), rng)
    output = start.weights["output.weight"], start.weights["output.bias"]
    inherit_labels(network.output, labels, start.labels, *output)
    given = embedder.embed(Spelling(words.types))
    network.table = nn.Parameter(torch.zeros(given.shape))
    load_weights(network, {"table": given / _TUNING_GAIN})
    types = positions(words.types, map(str.lower, gold.corpus.types))
    units = sparse.eye_array(len(given), dtype=np.float32, format="csr")[types] * _TUNING_GAIN

    def tagger() -> ElmanTagger:
        trained = weights_of(network)
        tuned = embedder.updated(words.types, trained.pop("table") * _TUNING_GAIN)
        return ElmanTagger(field, labels, {language: tuned}, trained)

    def noisy(values: Tensor, rng: np.random.Generator) -> Tensor:
        return dropout(dropout(values, _NOISE[0], rng, whole=True), _NOISE[1], rng)

    targets = SoftLabels.of_annotation(gold.annotation).among(labels)
    loss = _loss(network, gold.corpus, targets, embedder, units, noisy, 16)
    steps = int(np.clip(gold.corpus.size**0.7, 50, 3000))
    validation = Validation(lambda: accuracy(tagger(), dev), steps // 10, 10) if dev else None
    name, schedule = "Fine-tuning the RNN", Schedule(steps, 0.006)
    optimise(network, loss, schedule, name=name, rng=rng, run=run, validation=validation)
    return tagger()
