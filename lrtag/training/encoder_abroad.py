"""A multilingual encoder that learns from other languages' annotation, and teaches ours."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from torch import Tensor, nn

from lrtag.data.arrays import Floats, softmax
from lrtag.data.corpus import Corpus, Labelled
from lrtag.data.datasets import Dataset
from lrtag.data.fields import Field
from lrtag.model.network import Network
from lrtag.model.tagger import Prediction, Tagger, annotate
from lrtag.neural.devices import tensor
from lrtag.neural.layers import dropout, linear, weights_of
from lrtag.neural.pretrained import Transformer
from lrtag.neural.training import Schedule, optimise
from lrtag.runtime.progress import log
from lrtag.runtime.run import Run
from lrtag.training.network import with_features_of
from lrtag.training.panel import agreed_labels
from lrtag.training.self_training import train_student
from lrtag.training.supervision import Course

_LEARNED_WORDS, _TAUGHT_WORDS, _TRIAL_WORDS = 150_000, 200_000, 5000
_HIDDEN, _BATCH = 256, 256
_LEAST_AGREEMENT = 0.5  # beyond chance, with what other sources have taught


@dataclass
class EncoderTagger(Tagger):
    """Two layers over the frozen states of an encoder. It teaches, and is never stored."""

    field: Field
    labels: list[str]
    transformer: Transformer
    weights: dict[str, Floats]
    mean: Floats
    spread: Floats

    @classmethod
    def trained(
        cls,
        transformer: Transformer,
        field: Field,
        data: Labelled,
        rng: np.random.Generator,
        run: Run,
    ) -> Self:
        known, labels = data.annotation.known, data.annotation.labels
        vectors, tags = transformer.vectors(data.corpus)[known], data.annotation.tags[known]
        some = vectors[:: 1 + len(vectors) // 20_000].astype(np.float32)
        mean, spread = some.mean(axis=0), some.std(axis=0) + 1e-3
        layers = nn.ModuleList([linear(len(mean), _HIDDEN, rng), linear(_HIDDEN, len(labels), rng)])

        def loss(rng: np.random.Generator) -> Tensor:
            batch = rng.integers(len(tags), size=_BATCH)
            inputs = dropout(tensor((vectors[batch] - mean) / spread), 0.3, rng)
            scores = layers[1](dropout(layers[0](inputs).relu(), 0.2, rng))
            return nn.functional.cross_entropy(scores, tensor(tags[batch].astype(np.int64)))

        schedule = Schedule(max(100, 4 * len(tags) // _BATCH), 0.002, decay=0.1)
        optimise(layers, loss, schedule, name="Fitting the encoder", rng=rng, run=run)
        return cls(field, labels, transformer, weights_of(layers), mean, spread)

    @property
    def width(self) -> int:
        return max(len(self.labels), _HIDDEN)

    def predict(self, corpus: Corpus) -> Prediction:
        inputs, w = (self.transformer.vectors(corpus) - self.mean) / self.spread, self.weights
        scores = (
            np.maximum(inputs @ w["0.weight"].T + w["0.bias"], 0) @ w["1.weight"].T + w["1.bias"]
        )
        return Prediction(scores, scores.argmax(axis=1), softmax)


@dataclass(frozen=True)
class EncoderAbroad:
    """It labels our text together with the network so far, for a student."""

    transformer: Transformer
    # Annotation in other languages. For each field, the first group that has it is used.
    groups: Sequence[Sequence[Dataset]]

    def has(self, field: Field) -> bool:
        return any(field in data.labels for group in self.groups for data in group)

    def teach(self, network: Network, course: Course) -> Network:
        field, run = course.fields[0], course.run
        if course.ends_with_gold or not self.has(field):  # the gold is the better lesson
            return network
        rng = np.random.default_rng([run.seed, 7])
        groups = ([d.labelled(field) for d in group if field in d.labels] for group in self.groups)
        whole = Labelled.join(next(filter(None, groups)))
        data = whole.take(whole.corpus.sample_numbers(_LEARNED_WORDS, rng))
        encoder = EncoderTagger.trained(self.transformer, field, data, rng, run)
        text = course.prepared(course.practice.sample(_TAUGHT_WORDS, rng))
        ours = network.head(field)
        agreement = _kappa(ours, encoder, text.sample(_TRIAL_WORDS, rng))
        helps = agreement >= _LEAST_AGREEMENT
        message = (
            "The encoder's %s agrees with that of the other sources by %.0f%% beyond chance. %s"
        )
        log.info(
            message, field.name, 100 * agreement, "It is used." if helps else "It is left out."
        )
        if not helps:
            return network
        labels = agreed_labels([ours, encoder], text)
        start = with_features_of(network, text.sample(50_000, rng))
        codecs = {field: network.outputs[field].codec}
        return train_student(
            start, codecs, Dataset(text, {field: labels}), (), rng, run, hiding=False
        )


def _kappa(first: Tagger, second: Tagger, text: Corpus) -> float:
    """Cohen's measure of the agreement of two taggers."""
    a, b = (annotate(tagger, text).tags_in(first.labels) + 1 for tagger in (first, second))
    shares = (np.bincount(tags, minlength=len(first.labels) + 1) / text.size for tags in (a, b))
    chance = np.dot(*shares)
    return float((np.mean(a == b) - chance) / max(1 - chance, 1e-9))
