"""Training the default network on labels."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import torch
from torch import Tensor, nn

from lrtag.data.arrays import Floats, Ints
from lrtag.data.corpus import Corpus, Labelled, positions
from lrtag.data.datasets import Dataset
from lrtag.data.fields import Field
from lrtag.model.label_codecs import LabelCodec
from lrtag.model.network import SMOOTHING, Network, Output
from lrtag.model.tagger import accuracy
from lrtag.neural.batching import WIDTH, Batcher
from lrtag.neural.devices import tensor
from lrtag.neural.layers import linear, soft_cross_entropy, weights_of
from lrtag.neural.training import Schedule, Validation, optimise
from lrtag.runtime.run import Run
from lrtag.training.pretraining import commonest_features
from lrtag.training.torch_backbone import HIDDEN, EncodedText, Noise, TorchBackbone, Words

Codecs = Mapping[Field, LabelCodec]

TRAINING_NOISE = Noise(vector=0.1, spelling=0.2, inputs=0.25, states=0.3)
_FREE_UNITS = 12  # for what a bundle is beyond the sum of its parts


@dataclass(frozen=True)
class Lesson:
    """Labelled sentences, and how many rows of each batch they fill."""

    data: Dataset
    rows: int
    disguise: float = 0.0  # the more, the more often a rare word passes for an unknown one


class _TorchOutput(nn.Module):
    def __init__(self, codec: LabelCodec, start: Network, rng: np.random.Generator) -> None:
        super().__init__()
        embedder, free = start.backbone.embedder, _FREE_UNITS * codec.bundles
        self.codec = codec
        self.units = linear(start.backbone.output_width, len(codec.parts) + free, rng)
        listed = embedder.extra.starting_weights(codec.parts).T
        columns = slice(2 * HIDDEN + embedder.dim, 2 * HIDDEN + embedder.width)
        self.units.weight.data[: len(listed), columns] += torch.tensor(listed)
        self.bias = self.units.bias
        self.units.register_parameter("bias", None)
        if codec.bundles:
            self.bias = nn.Parameter(torch.zeros(len(codec.labels)))
            self.register_buffer("membership", tensor(codec.membership()))
            self.free = nn.Parameter(tensor(rng.normal(0, 0.1, (free, len(codec.labels)))).float())

    @torch.no_grad()
    def inherit(self, old: Output) -> None:
        """Start from an earlier layer, for the labels and the parts that the two share."""
        if old.codec.bundles != self.codec.bundles:
            return
        free = np.arange(len(old.codec.parts), old.weights.shape[1])
        units = np.append(positions(old.codec.parts, self.codec.parts), free)
        labels = positions(old.codec.labels, self.codec.labels)
        self.units.weight[tensor(units >= 0)] = tensor(old.weights.T[units[units >= 0]])
        self.bias[tensor(labels >= 0)] = tensor(old.bias[labels[labels >= 0]])
        if old.mixing is not None:
            self.free[:, tensor(labels >= 0)] = tensor(
                old.mixing[np.ix_(free, labels[labels >= 0])]
            )

    def mixing(self) -> Tensor | None:
        return torch.cat([self.get_buffer("membership"), self.free]) if self.codec.bundles else None

    def forward(self, states: Tensor) -> Tensor:
        """(words, output_width) to (words, labels)."""
        mixing = self.mixing()
        if mixing is None:
            return nn.functional.linear(states, self.units.weight, self.bias)
        return torch.addmm(self.bias, self.units(states), mixing)

    def output(self, annotated_words: int) -> Output:
        weights, mixing = weights_of(self), self.mixing()
        # The less annotation, the more overconfident; the curve was fitted on six languages.
        temperature = round(1 + 0.38 * (1000 / max(200, annotated_words)) ** 0.3, 3)
        table = None if mixing is None else mixing.numpy(force=True)
        return Output(self.codec, weights["units.weight"].T, weights["bias"], table, temperature)


def _targets(lessons: Sequence[Lesson], field: Field, labels: list[str]) -> tuple[Ints, Floats]:
    """The lessons' labels as (words, k) tags and weights. An empty row for GAP precedes each."""
    known = [x.data.labels[field].among(labels) for x in lessons if field in x.data.labels]
    rows, kept = sum(x.data.corpus.size + 1 for x in lessons), max(k.tags.shape[1] for k in known)
    tags, weights, start = np.zeros((rows, kept), np.int32), np.zeros((rows, kept), np.float32), 1
    for lesson in lessons:
        if field in lesson.data.labels:
            own = known.pop(0)
            cells = np.s_[start : start + len(own.tags), : own.tags.shape[1]]
            tags[cells], weights[cells] = own.tags, own.weights
        start += lesson.data.corpus.size + 1
    return tags, weights


def train(
    start: Network,
    lessons: Sequence[Lesson],
    schedule: Schedule,
    *,
    codecs: Codecs,
    rng: np.random.Generator,
    run: Run,
    name: str = "Training the tagger",
    dev: Mapping[Field, Labelled] | None = None,
    noise: Noise = TRAINING_NOISE,
) -> Network:
    """A network with an output for each codec, trained on batches drawn from all the lessons.

    The first lesson is the real annotation. With `dev`, the weights that do best on it are kept.
    """
    texts = [EncodedText(x.data.corpus, start.backbone, x.disguise) for x in lessons]
    batchers = [Batcher(x.data.corpus.offsets, x.data.known) for x in lessons]
    firsts = np.cumsum([1] + [x.data.corpus.size + 1 for x in lessons[:-1]])
    targets = [_targets(lessons, field, codec.labels) for field, codec in codecs.items()]
    counts = texts[0].feature_counts + 0.5 * bool(start.backbone.weights)
    backbone = TorchBackbone(start.backbone, counts, rng)
    sized = Network(replace(start.backbone, weights=weights_of(backbone)))
    outputs = {field: _TorchOutput(codec, sized, rng) for field, codec in codecs.items()}
    for field in outputs.keys() & start.outputs.keys():
        outputs[field].inherit(start.outputs[field])

    def loss(rng: np.random.Generator) -> Tensor:
        places = [b.windows(rng, x.rows, WIDTH) for b, x in zip(batchers, lessons, strict=True)]
        batches = [text.at(at, rng) for text, at in zip(texts, places, strict=True)]
        words = Words(*(np.concatenate(parts, axis=1) for parts in zip(*batches, strict=True)))
        rows = np.hstack([at + first for at, first in zip(places, firsts, strict=True)]).ravel()
        states = torch.cat(backbone(words, noise, rng), dim=-1).flatten(0, 1)
        losses = [
            soft_cross_entropy(output(states), tags[rows], weights[rows], SMOOTHING)
            for output, (tags, weights) in zip(outputs.values(), targets, strict=True)
        ]
        return torch.stack(losses).sum() / len(rows)

    def network() -> Network:
        annotated = {field: int(own.known.sum()) for field, own in lessons[0].data.labels.items()}
        layers = {field: own.output(annotated.get(field, 0)) for field, own in outputs.items()}
        return Network(replace(start.backbone, weights=weights_of(backbone)), layers)

    def score() -> float:
        trained = network()
        return sum(accuracy(trained.head(field), gold) for field, gold in (dev or {}).items())

    validation = Validation(score, schedule.steps // 10, patience=10) if dev else None
    model = nn.ModuleList([backbone, *outputs.values()])
    optimise(model, loss, schedule, name=name, rng=rng, run=run, validation=validation)
    return network()


def with_features_of(network: Network, annotated: Corpus) -> Network:
    """The same network, with room for the spelling features of more annotated text."""
    return replace(network, backbone=network.backbone.with_features(commonest_features(annotated)))


def averaged(networks: Sequence[Network]) -> Network:
    """The mean of networks that were fine-tuned from one start: much of an ensemble's gain."""

    def output(own: Sequence[Output]) -> Output:
        names = ["weights", "bias"] + ["mixing"] * (own[0].mixing is not None)
        means = {name: np.mean([getattr(o, name) for o in own], axis=0) for name in names}
        return replace(own[0], **means)

    first, tables = networks[0], [network.backbone.weights for network in networks]
    weights = {name: np.mean([table[name] for table in tables], axis=0) for name in tables[0]}
    outputs = {field: output([n.outputs[field] for n in networks]) for field in first.outputs}
    return Network(replace(first.backbone, weights=weights), outputs)
