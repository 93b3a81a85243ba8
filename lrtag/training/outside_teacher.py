"""A pretrained encoder as a teacher, trusted as far as cross-validation on the gold bears out."""

from collections.abc import Callable
from functools import partial
from itertools import product

import numpy as np
import torch
from torch import Tensor, nn

from lrtag.data.arrays import Floats, Ints, run_numbers, softmax
from lrtag.data.corpus import Corpus, Labelled
from lrtag.data.folds import fold_numbers
from lrtag.model.tagger import Tagger, decode, probabilities
from lrtag.neural.devices import tensor
from lrtag.neural.layers import dropout, linear, weights_of
from lrtag.neural.pretrained import PretrainedEncoder
from lrtag.neural.training import Schedule, optimise
from lrtag.runtime.progress import log
from lrtag.runtime.threads import together
from lrtag.training.targets import Targets

_MAX_GOLD = 12_000  # words
_TAUGHT_WORDS = 100_000
_FOLDS = 4
_LEAST_GAIN = 0.01  # a smaller one is within the noise, and what self-training finds anyway
_POWERS = np.linspace(0, 1.5, 16)


def _probe(
    vectors: Floats, tags: Ints, labels: int, rng: np.random.Generator
) -> Callable[[Floats], Floats]:
    """A softmax over the standardised vectors, which gives log probabilities."""
    mean, spread = vectors.mean(axis=0, dtype="f"), vectors.std(axis=0, dtype="f") + 1e-3
    inputs, layer = ((vectors - mean) / spread)[tags >= 0], linear(vectors.shape[1], labels, rng)
    wanted = tags[tags >= 0].astype(np.int64)
    nn.init.zeros_(layer.weight)

    def loss(rng: np.random.Generator) -> Tensor:
        batch = rng.integers(len(wanted), size=256)
        scores = layer(dropout(tensor(inputs[batch]), 0.6, rng))
        return torch.nn.functional.cross_entropy(scores, tensor(wanted[batch]))

    schedule = Schedule(int(np.clip(len(wanted) ** 0.7, 100, 600)), 0.002, decay=1.0)
    optimise(layer, loss, schedule, name="Fitting the encoder", rng=rng, threads=1)
    weights = weights_of(layer)
    matrix = weights["weight"].T / spread[:, None]
    bias = weights["bias"] - mean @ matrix

    def logs(vectors: Floats) -> Floats:
        scores = np.concatenate([part @ matrix for part in np.array_split(vectors, 20)])
        return np.log(softmax(scores + bias) + 1e-6)

    return logs


def lesson_from(
    encoder: PretrainedEncoder,
    gold: Labelled,
    raw: Corpus,
    own: Tagger,
    train: Callable[[Labelled, np.random.Generator], Tagger],
    rng: np.random.Generator,
    threads: int,
) -> Targets | None:
    """Raw text labelled by `own` and the encoder together, or None if the encoder is no help.

    `train` makes a tagger like `own` from a part of the gold.
    """
    gold = gold.take(gold.corpus.sample_numbers(_MAX_GOLD, rng))
    tags, count = gold.annotation.tags_in(own.labels), len(own.labels)
    owners = run_numbers(gold.corpus.offsets)
    if len(np.unique(owners[tags >= 0])) < 2 * _FOLDS:
        log.warning("too few annotated sentences to judge the encoder by, so it is left out.")
        return None
    vectors, folds = encoder.vectors(gold.corpus), fold_numbers(gold, _FOLDS, rng)
    opinions = np.zeros((2, gold.corpus.size, count), np.float32)

    def held_out(fold: int, rng: np.random.Generator) -> None:
        inside, unseen = folds[owners] != fold, gold.corpus.take(np.flatnonzero(folds == fold))
        tagger = train(gold.take(np.flatnonzero(folds != fold)), rng)
        opinions[0, ~inside] = np.log(probabilities(tagger, unseen) + 1e-6)
        opinions[1, ~inside] = _probe(vectors[inside], tags[inside], count, rng)(vectors[~inside])

    together([partial(held_out, *job) for job in enumerate(rng.spawn(_FOLDS))], threads)
    opinions, wanted = opinions[:, tags >= 0], tags[tags >= 0]

    def mixed(powers: tuple[float, float], logs: Floats) -> Floats:
        return softmax(np.tensordot(np.array(powers, np.float32), logs, 1))

    powers = max(
        product(_POWERS, repeat=2),
        key=lambda p: np.log(mixed(p, opinions)[np.arange(len(wanted)), wanted] + 1e-3).sum(),
    )
    alone, theirs, both = (
        (x.argmax(axis=1) == wanted).mean() for x in (*opinions, mixed(powers, opinions))
    )
    helps = both >= alone + _LEAST_GAIN
    verdict = f"has {powers[1] / (sum(powers) or 1):.0%} of the say" if helps else "is left out"
    message = "Cross-validation: lrtag %.1f%%, the encoder %.1f%%, both %.1f%%. The encoder %s."
    log.info(message, 100 * alone, 100 * theirs, 100 * both, verdict)
    if not helps:
        return None
    sample = _doubtful_sample(raw, own, rng, threads)
    probe = _probe(vectors, tags, count, rng)
    logs = np.stack([np.log(probabilities(own, sample) + 1e-6), probe(encoder.vectors(sample))])
    return Targets.of_probabilities(sample, mixed(powers, logs))


def _doubtful_sample(raw: Corpus, own: Tagger, rng: np.random.Generator, threads: int) -> Corpus:
    """Sentences drawn in proportion to how unsure the tagger is of them."""
    doubt = np.bincount(run_numbers(raw.offsets), 1.01 - decode(own, raw, threads)[1], len(raw))
    order = np.argsort(rng.exponential(size=len(raw)) * (raw.lengths + 3) / (doubt + 1e-9))
    return raw.take(order[: np.searchsorted(np.cumsum(raw.lengths[order]), _TAUGHT_WORDS) + 1])
