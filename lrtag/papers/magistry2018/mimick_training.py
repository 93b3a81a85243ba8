"""Training Mimick."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from lrtag.data.arrays import pick, unit_rows
from lrtag.features.characters import alphabet_of, spell
from lrtag.features.mimick import Mimick
from lrtag.formats.npy import Vectors
from lrtag.neural.batching import Batcher
from lrtag.neural.devices import tensor
from lrtag.neural.layers import CharacterReader, linear, weights_of
from lrtag.neural.training import Schedule, optimise
from lrtag.runtime.run import Run

_CHARACTER_DIM, _HIDDEN, _DENSE = 20, 50, 100
_BATCH = 512  # characters
_MAX_STEPS = 1500
_MAX_WORDS = 100_000


class Closeness(NamedTuple):
    """Mean cosines with the true vectors of held-out words."""

    words: int
    mimick: float
    mean_vector: float  # what guessing the average vector would score


def train_mimick(vectors: Vectors, run: Run) -> tuple[Mimick, Closeness | None]:
    rng = np.random.default_rng(run.seed)
    order = rng.permutation([n for n, word in enumerate(vectors.words[:_MAX_WORDS]) if word] or [0])
    held_out, used = np.split(order, [min(500, max(len(order) // 20, len(order) > 2))])
    words, targets = [word or "_" for word in pick(vectors.words, used)], vectors.matrix[used]
    mean, spread = targets.mean(axis=0), np.float32(targets.std(axis=0).mean() + 1e-12)
    scaled = (targets - mean) / spread
    alphabet = alphabet_of(words)
    ids, offsets = spell(words, alphabet)
    batcher = Batcher(offsets)
    reader = CharacterReader(len(alphabet) + 1, _CHARACTER_DIM, _HIDDEN, rng)
    hidden, output = linear(2 * _HIDDEN, _DENSE, rng), linear(_DENSE, vectors.dim, rng)

    def loss(rng: np.random.Generator) -> Tensor:
        chosen = batcher.alike(rng, _BATCH)
        guesses = output(torch.tanh(hidden(reader(ids, batcher.padded(chosen)))))
        return nn.functional.mse_loss(guesses, tensor(scaled[chosen]))

    network = nn.ModuleDict({"reader": reader, "hidden": hidden, "output": output})
    schedule = Schedule(
        int(np.clip(20 * len(ids) // _BATCH, 100, _MAX_STEPS)), 0.01, 0.01, shards=2
    )
    optimise(network, loss, schedule, name="Training Mimick", rng=rng, run=run)
    weights = weights_of(network)
    weights["output.weight"] *= spread
    weights["output.bias"] = weights["output.bias"] * spread + mean
    mimick = Mimick(alphabet, weights)
    if not len(held_out):
        return mimick, None
    truth = unit_rows(vectors.matrix[held_out])
    guesses = mimick.vectors(pick(vectors.words, held_out)), mean[None]
    cosines = (float((unit_rows(guess) * truth).sum(axis=1).mean()) for guess in guesses)
    return mimick, Closeness(len(held_out), *cosines)
