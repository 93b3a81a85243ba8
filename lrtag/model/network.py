"""The default tagger, ready to tag: one backbone, with an output layer for each field."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache, partial
from itertools import accumulate, pairwise
from typing import Any, Self

import numpy as np

from lrtag.data.arrays import Floats, Ints, softmax
from lrtag.data.corpus import Corpus
from lrtag.data.fields import POS, Field
from lrtag.features.embedder import Embedder
from lrtag.formats.model_file import Stored, cells
from lrtag.model.backbone import Backbone
from lrtag.model.label_codecs import LabelCodec
from lrtag.model.tagger import Prediction, Tagger
from lrtag.neural.inference import BiLstm, Linear

SMOOTHING = 0.05  # the share of each word's target that training spreads over all labels
_NOVELTY = np.float32(0.5)  # what a bundle loses for not being in the gold
_CLASH = np.float32(-1000)  # the score of a label that contradicts another column


@dataclass(frozen=True)
class Output:
    """One field's layer. It sees the LSTM's states and the word's own input, and scores units.

    A unit is a label, or for bundles a part of one, which `mixing` then sums into labels.
    """

    codec: LabelCodec
    weights: Floats  # (states + inputs, units)
    bias: Floats  # (labels,)
    mixing: Floats | None = None  # (units, labels)
    temperature: float = 1.0

    def reweighted(self, weights: Floats) -> Self:
        """With each label's probability multiplied by its weight."""
        return replace(self, bias=(self.bias + np.log(weights)).astype(np.float32))

    def with_new_bundles(self) -> Self:
        """Able to choose bundles that the gold lacks. Each is scored by its own parts, and
        otherwise like its neighbours."""
        new = self.codec.new_bundles()
        if self.mixing is None or not new:
            return self
        codec = replace(self.codec, labels=[*self.codec.labels, *new])
        free = self.mixing[len(codec.parts) :]
        more = np.stack([free[:, near].mean(axis=1) for near in new.values()], axis=1)
        mixing = np.vstack([codec.membership(), np.hstack([free, more])])
        biases = [self.bias[near].mean() - _NOVELTY for near in new.values()]
        return replace(self, codec=codec, mixing=mixing, bias=np.append(self.bias, biases))

    def calibrated(self, scores: Floats) -> Floats:
        """Probabilities without the share that smoothing added, and at the temperature."""
        smoothed = softmax(scores)
        own = np.maximum(smoothed - SMOOTHING / len(self.bias), 1e-3 * smoothed + 1e-30)
        return softmax(np.log(own) / self.temperature)

    def stored(self) -> Stored:
        arrays = {"weights": self.weights, "bias": self.bias}
        arrays |= {} if self.mixing is None else {"mixing": self.mixing}
        return Stored("output", {**self.codec.settings(), "temperature": self.temperature}, arrays)

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        temperature = float(stored.header["temperature"])
        return cls(LabelCodec.restore(stored.header), **stored.arrays, temperature=temperature)


@dataclass(frozen=True, eq=False)
class Network:
    backbone: Backbone
    outputs: Mapping[Field, Output] = field(default_factory=dict)  # UPOS, if there, comes first

    @cached_property
    def heads(self) -> list["NetworkHead"]:
        return [NetworkHead(self, own) for own in self.outputs]

    def head(self, field: Field) -> "NetworkHead":
        return self.heads[list(self.outputs).index(field)]

    def for_language(self, language: str | None) -> Self:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """For worker processes, without the layers that are made on first use."""
        return Network, (self.backbone, self.outputs)

    def with_new_bundles(self) -> Self:
        return replace(self, outputs={f: own.with_new_bundles() for f, own in self.outputs.items()})

    def reweighted(self, field: Field, weights: Floats) -> Self:
        changed = self.outputs[field].reweighted(weights)
        return replace(self, outputs={**self.outputs, field: changed})

    @cached_property
    def _layers(self) -> tuple[BiLstm, Linear]:
        outputs = self.outputs.values()
        weights = np.hstack([output.weights for output in outputs])
        biases = [o.bias if o.mixing is None else 0 * o.weights[0] for o in outputs]
        states = 2 * self.backbone.weights["lstm.weight_hh_l0"].shape[1]
        lstm = BiLstm(self.backbone.weights, "lstm", weights[:states])
        return lstm, Linear(weights[states:], np.concatenate(biases))

    def unit_scores(self, corpus: Corpus) -> dict[Field, Floats]:
        """For each field (words, units), from one pass that all the heads share."""
        if self not in corpus.computed:
            lstm, direct = self._layers
            refined, spelling, vectors = self.backbone.embedder.read(corpus)
            inputs = np.hstack([vectors, self.backbone.spelt(spelling)])
            scores = lstm.each_item(inputs, refined.ids, refined.offsets, direct(inputs))
            bounds = pairwise(
                accumulate((o.weights.shape[1] for o in self.outputs.values()), initial=0)
            )
            blocks = [scores[:, start:stop] for start, stop in bounds]
            corpus.computed[self] = dict(zip(self.outputs, blocks, strict=True))
        return corpus.computed[self]

    def stored(self) -> Stored:
        stored = Stored("bilstm", {"fields": [own.name for own in self.outputs]})
        for number, output in enumerate(self.outputs.values()):
            stored = stored.including(f"output{number}", output.stored())
        stored = stored.including("vectors", self.backbone.embedder.stored())
        return stored.including("backbone", self.backbone.stored())

    @classmethod
    def restore(cls, stored: Stored) -> Self:
        embedder = Embedder.restore(stored.part("vectors"))
        outputs = {
            Field(name): Output.restore(stored.part(f"output{number}"))
            for number, name in enumerate(cells(stored.header["fields"]))
        }
        return cls(Backbone.restore(stored.part("backbone"), embedder), outputs)


class NetworkHead(Tagger):
    """A network's tagger for one field, whose labels agree with the columns already known."""

    def __init__(self, network: Network, field: Field) -> None:
        self.network, self.field = network, field
        self._output = network.outputs[field]
        self.labels = self._output.codec.labels
        self._penalties = lru_cache(8)(self._penalty_table)
        self._choices = lru_cache(256)(self._choices_under)

    def __reduce__(self) -> tuple[Any, ...]:
        return NetworkHead, (self.network, self.field)

    @property
    def needs(self) -> tuple[Field, ...]:
        return (POS,) if self.network.backbone.embedder.extra.pos else ()

    @property
    def heeds(self) -> tuple[Field, ...]:
        return tuple(dict.fromkeys([*self.needs, *self._agrees_with]))

    @property
    def _agrees_with(self) -> list[Field]:
        if self.field != POS:
            return [POS] if self._output.codec.parts_by_pos else []
        return [own for own, output in self.network.outputs.items() if output.codec.parts_by_pos]

    @property
    def width(self) -> int:
        return sum(output.weights.shape[1] for output in self.network.outputs.values())

    def predict(self, corpus: Corpus) -> Prediction:
        units = self.network.unit_scores(corpus)[self.field]
        given = {own: corpus.tags[own.name] for own in self._agrees_with if own.name in corpus.tags}

        def label_scores(units: Floats) -> Floats:
            scores = units if self._output.mixing is None else self._choices(None)[1](units)
            for other, known in given.items():
                scores = scores + self._penalties(other, tuple(known.labels))[known.tags]
            return scores

        if POS in given:
            best = self._best_by_pos(units, given[POS].labels, given[POS].tags)
        else:
            best = label_scores(units).argmax(axis=1)
        return Prediction(units, best, lambda units: self._output.calibrated(label_scores(units)))

    def _penalty_table(self, other: Field, theirs: tuple[str, ...]) -> Floats:
        """(their labels + 1, our labels). The last row is for words without a label of theirs."""
        if other == POS:
            clashes = self._output.codec.clashes(theirs, self.labels)
        else:
            clashes = self.network.outputs[other].codec.clashes(self.labels, theirs).T
        clashes -= clashes.min(axis=1, keepdims=True)
        return np.pad(clashes, ((0, 1), (0, 0))) * _CLASH

    def _choices_under(self, pos_tag: str | None) -> tuple[Ints, "partial[Floats] | Linear"]:
        """The labels that go with a UPOS tag, and a function from units to their scores."""
        output = self._output
        allowed = np.flatnonzero(self._penalties(POS, (pos_tag or "",))[0] == 0)
        if output.mixing is None:
            return allowed, partial(np.take, indices=allowed, axis=1)
        return allowed, Linear(output.mixing[:, allowed], output.bias[allowed])

    def _best_by_pos(self, units: Floats, pos_labels: list[str], pos: Ints) -> Ints:
        """Scores only the labels that each word's UPOS allows, which are few of a large tagset."""
        best = np.empty(len(units), np.int64)
        for tag in np.flatnonzero(np.bincount(pos + 1)) - 1:
            words = np.flatnonzero(pos == tag)
            allowed, score = self._choices(pos_labels[tag] if tag >= 0 else None)
            best[words] = allowed[score(units[words]).argmax(axis=1) if len(allowed) > 1 else 0]
        return best
