"""Torch layers that the networks share. Randomness comes from numpy generators that are passed
in, because torch's global one is neither fast on a CPU nor repeatable across threads."""

import math
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from lrtag.data.arrays import Bools, Floats, Ints
from lrtag.neural.batching import GAP
from lrtag.neural.devices import tensor

Weights = dict[str, Floats]


class BiLstmLayer(nn.LSTM):
    """A bidirectional LSTM that forgets everything at a gap, so that sentences can share a row.

    An extra input, one at gaps, shuts the input and forget gates. This keeps torch on its fast
    path, which packed sequences leave.
    """

    def __init__(
        self, inputs: int, hidden: int, rng: np.random.Generator, feedback: int | None = None
    ) -> None:
        """With `feedback`, only so many of the states are fed back, which makes tagging faster."""
        super().__init__(inputs + 1, hidden, bidirectional=True)
        initialise(self, hidden**-0.5, rng)
        unfed = 0, hidden - (feedback or hidden)
        with torch.no_grad():
            for name in ("weight_ih_l0", "weight_ih_l0_reverse"):
                self.get_parameter(name)[: 2 * hidden, -1] = -1e4
            for name in ("weight_hh_l0", "weight_hh_l0_reverse") if feedback else ():
                weights: Any = self.get_parameter(name)
                weights[:, feedback:] = 0
                weights.register_hook(lambda g: nn.functional.pad(g[:, :feedback], unfed))

    def states(self, inputs: Tensor, gaps: Bools) -> Tensor:
        """(time, rows, inputs) to (time, rows, 2 * hidden)."""
        marks = tensor(gaps[..., None].astype(np.float32))
        states: Tensor = self(torch.cat([inputs, marks], dim=-1))[0]
        return states


class CharacterReader(nn.Module):
    """Reads each word's characters both ways, and joins the two final states."""

    def __init__(self, characters: int, dim: int, hidden: int, rng: np.random.Generator) -> None:
        super().__init__()
        self.table = nn.Parameter(tensor(rng.standard_normal((characters, dim), np.float32)))
        self.lstm = BiLstmLayer(dim, hidden, rng)

    def forward(self, ids: Ints, places: Ints) -> Tensor:
        """`places` are padded positions in `ids`; the result is (words, 2 * hidden)."""
        inputs = nn.functional.embedding(tensor(ids[places]), self.table)
        forward, backward = self.lstm.states(inputs, places == GAP).chunk(2, dim=-1)
        last = tensor((places != GAP).sum(axis=0) - 1)
        return torch.cat([forward[last, torch.arange(len(last))], backward[0]], dim=-1)


def initialise(module: nn.Module, bound: float, rng: np.random.Generator) -> None:
    with torch.no_grad():
        for parameter in module.parameters():
            parameter.copy_(tensor(rng.uniform(-bound, bound, tuple(parameter.shape))))


def linear(inputs: int, outputs: int, rng: np.random.Generator) -> nn.Linear:
    layer = nn.Linear(inputs, outputs)
    initialise(layer, inputs**-0.5, rng)
    return layer


def dropout(values: Tensor, rate: float, rng: np.random.Generator, whole: bool = False) -> Tensor:
    """Drop single entries or, with `whole`, entire vectors."""
    if not rate:
        return values
    shape = (*values.shape[:-1], 1 if whole else values.shape[-1])
    size = math.prod(shape)
    lots = rng.bit_generator.random_raw(size // 8 + 1).view(np.uint8)[:size].reshape(shape)
    return values * tensor((lots >= round(rate * 256)) * np.float32(1 / (1 - rate)))


@torch.no_grad()
def inherit_labels(
    output: nn.Linear, labels: list[str], old_labels: list[str], weight: Floats, bias: Floats
) -> None:
    """Start an output layer from an earlier one, for the labels that they share."""
    for old, label in enumerate(old_labels):
        if label in labels:
            output.weight[labels.index(label)] = torch.tensor(weight[old])
            output.bias[labels.index(label)] = float(bias[old])


def soft_cross_entropy(scores: Tensor, tags: Ints, weights: Floats, smoothing: float) -> Tensor:
    """The summed loss of (words, labels) scores against (words, k) labels with weights."""
    logs = nn.functional.log_softmax(scores, dim=-1)
    own = (logs.gather(-1, tensor(tags.astype(np.int64))) * tensor(weights)).sum()
    if not smoothing:
        return -own
    spread = logs.mean(dim=-1) @ tensor(weights.sum(axis=-1))
    return -((1 - smoothing) * own + smoothing * spread)


def weights_of(network: nn.Module) -> Weights:
    return {name: value.numpy(force=True).copy() for name, value in network.state_dict().items()}


def load_weights(network: nn.Module, weights: Weights) -> None:
    """Set the parameters that `weights` has; the others keep their initial values."""
    tensors = {name: tensor(array.copy()) for name, array in weights.items()}
    network.load_state_dict(tensors, strict=False)
