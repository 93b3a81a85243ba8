"""Trained networks run in numpy, so that tagging starts fast and never loads torch.

BLAS adds in an order that depends on the shape of the batch. Here inputs and weights are rounded so
that every partial sum is exact in float32, which makes a sentence's result independent of the rest
of its batch, to the last bit. With the LSTM's quick exponential, that moves a probability by
about 0.001 on average.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping

import numpy as np

from lrtag.data.arrays import Floats, Ints

_LEVELS = 1024  # inputs are integers of at most this size
_GROUP = 128  # sequences that advance together; their state fits in a core's cache
_EXPONENT_SCALE = np.float32(-(2**23) / np.log(2))
_EXPONENT_BIAS = np.float32((127 - 0.043) * 2**23)
_EXPONENT_RANGE = np.float32(100 * 2**23), np.float32(154 * 2**23)


def _one_plus_exp(scaled: Floats) -> Floats:
    """1 + exp(-x), from x * _EXPONENT_SCALE + _EXPONENT_BIAS, which is overwritten.

    The integer is read as a float's bits (Schraudolph 1999). That is within 3% of the exponential,
    which a network trained with dropout does not notice, and four times as fast as numpy's tanh.
    """
    result = scaled.clip(*_EXPONENT_RANGE, out=scaled).astype(np.int32).view(np.float32)
    result += 1
    return result


def _exact(weights: Floats) -> Floats:
    """(..., inputs, outputs) weights divided by _LEVELS, on a grid that keeps sums within 2**24."""
    mass = np.abs(weights).sum(axis=-2, keepdims=True, dtype=np.float64) + 1e-12
    step = 2.0 ** np.ceil(np.log2(mass / (2**24 / _LEVELS - weights.shape[-2])))
    return np.ascontiguousarray(np.rint(weights / step) * step / _LEVELS, np.float32)


class Linear:
    """`inputs @ weights + bias`, with the result shaped (..., rows, outputs)."""

    def __init__(self, weights: Floats, bias: Floats) -> None:
        self._weights, self._bias = _exact(weights), bias[..., None, :]

    def __call__(self, inputs: Floats) -> Floats:
        scale = np.abs(inputs).max(axis=1, keepdims=True, initial=1e-12)
        result: Floats = np.rint(inputs * (_LEVELS / scale)) @ self._weights
        result *= scale
        result += self._bias
        return result


def logistic(values: Floats) -> Floats:
    return (1 + np.tanh(values / 2)) / 2


class _Recurrent(ABC):
    """A recurrent layer in one direction or both, followed by a linear layer without bias."""

    _project: Linear  # to (..., directions, rows, hidden)
    _readout: Floats  # (directions, hidden, outputs)

    def each_item(
        self, inputs: Floats, ids: Ints, offsets: Ints, added: Floats | None = None
    ) -> Floats:
        """(items, outputs): the readout along the sequences `inputs[ids]`, plus `added[ids]`."""
        shape = len(ids), self._readout.shape[-1]
        result = np.zeros(shape, np.float32) if added is None else added.take(ids, axis=0)
        for _, places, states in self._run(inputs, ids, offsets):
            for where, values in zip(places, states @ self._readout, strict=True):
                result[where] += values
        return result

    def each_sequence(self, inputs: Floats, ids: Ints, offsets: Ints) -> Floats:
        """The readout of the two directions' final states."""
        result = np.zeros((len(offsets) - 1, self._readout.shape[-1]), np.float32)
        for sequences, places, states in self._run(inputs, ids, offsets):
            last = places[0] == offsets[sequences + 1] - 1
            result[sequences[last]] = (states[:, last] @ self._readout).sum(axis=0)
        return result

    def _run(self, inputs: Floats, ids: Ints, offsets: Ints) -> Iterator[tuple[Ints, Ints, Floats]]:
        """For each group of sequences: every state's sequence, its item, and the states."""
        ways, hidden, _ = self._readout.shape
        projected = self._project(inputs).reshape(-1, ways * len(inputs), hidden)
        lengths = np.diff(offsets)
        order = np.argsort(-lengths, kind="stable")[: np.count_nonzero(lengths)]
        for first in range(0, len(order), _GROUP):
            group = order[first : first + _GROUP]
            times, members = np.nonzero(np.arange(lengths[group[0]])[:, None] < lengths[group])
            sequences = group[members]
            places = np.stack([offsets[sequences] + times, offsets[sequences + 1] - 1 - times])
            rows = ids[places[:ways]]
            rows[1:] += len(inputs)
            yield sequences, places[:ways], self._states(projected, rows, np.bincount(times))

    @abstractmethod
    def _states(self, projected: Floats, rows: Ints, active: Ints) -> Floats:
        """States times _LEVELS, by time step; `active` counts the sequences alive at each."""


class Elman(_Recurrent):
    def __init__(self, project: Linear, recurrent: Floats, readout: Floats) -> None:
        self._project, self._recurrent = project, _exact(recurrent)
        self._readout = _exact(readout.reshape(*recurrent.shape[:2], -1))

    def _states(self, projected: Floats, rows: Ints, active: Ints) -> Floats:
        states, start = projected[0].take(rows, axis=0), 0
        state = np.zeros_like(states[:, : active[0]])
        for count in active.tolist():
            now = states[:, start : start + count]
            state = np.rint(_LEVELS * logistic(now + state[:, :count] @ self._recurrent), out=now)
            start += count
        return states


class BiLstm(_Recurrent):
    """A bidirectional LSTM, from torch's parameters."""

    def __init__(self, parameters: Mapping[str, Floats], prefix: str, readout: Floats) -> None:
        def by_gate(name: str) -> Floats:
            """(gate, direction, inputs, hidden), with the candidate last."""
            both = np.stack([parameters[f"{prefix}.{name}_l0{way}"] for way in ("", "_reverse")])
            gates = both.reshape(2, 4, both.shape[1] // 4, -1).transpose(1, 0, 3, 2)[[0, 1, 3, 2]]
            gates[3] *= 2  # tanh(x) = 2 * logistic(2 * x) - 1, so one function serves all gates
            return gates * _EXPONENT_SCALE

        bias = (by_gate("bias_ih") + by_gate("bias_hh"))[:, :, 0] + _EXPONENT_BIAS
        # The last input marks boundaries in training, and is zero for words.
        self._project = Linear(by_gate("weight_ih")[:, :, :-1], bias)
        recurrent = by_gate("weight_hh")
        self._feedback = 1 + np.flatnonzero(recurrent.any(axis=(0, 1, 3))).max(initial=0)
        self._recurrent = _exact(recurrent[:, :, : self._feedback])
        self._hidden = bias.shape[-1]
        self._readout = _exact(readout.reshape(2, self._hidden, -1))

    def _states(self, projected: Floats, rows: Ints, active: Ints) -> Floats:
        states = np.empty((2, rows.shape[1], self._hidden), np.float32)
        cell = np.zeros((2, active[0], self._hidden), np.float32)
        start, state = 0, None
        for count in active.tolist():
            gates = projected.take(rows[:, start : start + count], axis=1)
            if state is not None:
                gates += state[:, :count, : self._feedback] @ self._recurrent
            admit, forget, show, candidate = _one_plus_exp(gates)
            cell = cell[:, :count] / forget + (2 / candidate - 1) / admit
            squashed = _one_plus_exp(cell * (2 * _EXPONENT_SCALE) + _EXPONENT_BIAS)
            shown = (2 * _LEVELS / squashed - _LEVELS) / show
            state = np.rint(shown, out=states[:, start : start + count])
            start += count
        return states
