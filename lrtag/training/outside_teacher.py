"""A pretrained transformer as a teacher, trusted as far as cross-validation bears out."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import product

import numpy as np
from torch import Tensor, nn

from lrtag.data.arrays import Floats, Ints, run_numbers, softmax
from lrtag.data.corpus import Corpus
from lrtag.data.datasets import Dataset, SoftLabels
from lrtag.data.fields import Field
from lrtag.model.network import Network
from lrtag.neural.devices import tensor
from lrtag.neural.layers import dropout, linear, weights_of
from lrtag.neural.pretrained import Transformer
from lrtag.neural.training import Schedule, optimise
from lrtag.runtime.progress import log
from lrtag.runtime.run import Run
from lrtag.training.cross_validation import Fold, annotated_sentences, folds_of, held_out_rows
from lrtag.training.self_training import Gold, SelfTraining
from lrtag.training.supervision import Course

_MAX_GOLD = 12_000  # words
_TAUGHT_WORDS = 100_000
_FOLDS = 4
_LEAST_GAIN = 0.01  # a smaller one is within the noise, and what self-training finds anyway
_POWERS = np.linspace(0, 1.5, 16)

Powers = tuple[float, float]  # of our own teacher's probabilities, and of the transformer's


@dataclass(frozen=True)
class GoldWithOutsideTeacher(Gold):
    """Annotation, from which a transformer learns too. It then helps to label the raw text."""

    transformer: Transformer

    def teach(self, network: Network, course: Course) -> Network:
        if not course.ends_with_gold:
            return network
        training = SelfTraining(network, self.data, course)
        rng = np.random.default_rng([course.run.seed, 4])  # if it is left out, nothing changes
        if not training.has_enough_text:
            log.warning("the encoder is left out: it needs half as much raw text as annotation.")
        elif taught := _taught_together(self.transformer, training, rng):
            return training.fine_tuned(training.student(taught, rng, hiding=False), effort=0.25)
        return training.finished()


def _probe(
    vectors: Floats, tags: Ints, labels: int, rng: np.random.Generator, run: Run
) -> Callable[[Floats], Floats]:
    """A softmax over the standardised vectors, which gives (words, labels) log probabilities.

    Dropout of the inputs regularises it, which a library's logistic regression cannot do.
    """
    mean, spread = vectors.mean(axis=0, dtype="f"), vectors.std(axis=0, dtype="f") + 1e-3
    inputs, layer = ((vectors - mean) / spread)[tags >= 0], linear(vectors.shape[1], labels, rng)
    wanted = tags[tags >= 0].astype(np.int64)
    nn.init.zeros_(layer.weight)

    def loss(rng: np.random.Generator) -> Tensor:
        batch = rng.integers(len(wanted), size=256)
        scores = layer(dropout(tensor(inputs[batch]), 0.6, rng))
        return nn.functional.cross_entropy(scores, tensor(wanted[batch]))

    if len(wanted):
        schedule = Schedule(int(np.clip(len(wanted) ** 0.7, 100, 600)), 0.002, decay=1.0)
        optimise(layer, loss, schedule, name="Fitting the encoder", rng=rng, run=run)
    weights = weights_of(layer)
    matrix = weights["weight"].T / spread[:, None]
    bias = weights["bias"] - mean @ matrix

    def logs(vectors: Floats) -> Floats:
        scores = np.concatenate([part @ matrix for part in np.array_split(vectors, 20)])
        return np.log(softmax(scores + bias) + 1e-6)

    return logs


def _taught_together(
    transformer: Transformer, training: SelfTraining, rng: np.random.Generator
) -> Dataset | None:
    """Raw text labelled by our teacher and the transformer, or None if that is no help."""
    run, teacher, pool = training.course.run, training.teacher, training.sample
    main = training.course.fields[0]
    gold = training.gold.take(training.gold.corpus.sample_numbers(_MAX_GOLD, rng))
    if annotated_sentences(gold, main) < 2 * _FOLDS:
        log.warning("too few annotated sentences to judge the encoder by, so it is left out.")
        return None
    labels, vectors = teacher.labels, transformer.vectors(gold.corpus)
    tags = {field: gold.labels[field].best().tags_in(own) for field, own in labels.items()}

    def opinions(
        ours: dict[Field, Floats], theirs: Floats, seen: Ints, rng: np.random.Generator
    ) -> Floats:
        """(words, 2, the labels of all fields): both sides' log probabilities."""
        probes = [_probe(vectors[seen], tags[f][seen], len(labels[f]), rng, run) for f in labels]
        own = np.log(np.hstack(list(ours.values())) + 1e-6)
        return np.stack([own, np.hstack([probe(theirs) for probe in probes])], axis=1)

    def judge(fold: Fold) -> Floats:
        name, rest = "Cross-validating", np.flatnonzero(~fold.held_out)
        network = training.train(training.start, fold.train, fold.rng, shards=1, name=name)
        ours = training.teacher_of([network], fold.train, fold.rng).beliefs(fold.test.corpus)
        return opinions(ours, vectors[fold.held_out], rest, fold.rng)

    def by_field(logs: Floats) -> dict[Field, Floats]:
        bounds = np.cumsum(list(map(len, labels.values())))[:-1]
        return dict(zip(labels, np.split(logs, bounds, axis=2), strict=True))

    held_out = by_field(held_out_rows(judge, folds_of(gold, main, _FOLDS, rng), run.threads))
    powers = {field: _best_powers(field, held_out[field], tags[field]) for field in labels}
    if not any(powers.values()):
        return None
    first = next(field for field in labels if powers[field])
    doubts = 1.01 - teacher.label(pool, run.threads).labels[first].weights[:, 0]
    sample, everything = _doubtful_sample(pool, doubts, rng), np.arange(gold.corpus.size)
    ours = teacher.beliefs(sample, run.threads)
    logs = by_field(opinions(ours, transformer.vectors(sample), everything, rng))
    mixed = {field: _mixed(powers[field] or (1, 0), logs[field]) for field in labels}
    return Dataset(sample, {f: SoftLabels.of_probabilities(labels[f], mixed[f]) for f in labels})


def _mixed(powers: Powers, logs: Floats) -> Floats:
    return softmax(np.array(powers, np.float32) @ logs)


def _best_powers(field: Field, logs: Floats, tags: Ints) -> Powers | None:
    """The mixture that fits the held-out labels best, if it beats our own teacher."""
    logs, tags = logs[tags >= 0], tags[tags >= 0]
    if not len(tags):
        return None
    powers = max(
        product(_POWERS, repeat=2),
        key=lambda p: np.log(_mixed(p, logs)[np.arange(len(tags)), tags] + 1e-3).sum(),
    )
    opinions = logs[:, 0], logs[:, 1], _mixed(powers, logs)
    ours, theirs, both = (100 * (own.argmax(axis=1) == tags).mean() for own in opinions)
    helps = both >= ours + 100 * _LEAST_GAIN
    verdict = f"has {powers[1] / (sum(powers) or 1):.0%} of the say" if helps else "is left out"
    message = (
        "Cross-validation of %s: lrtag %.1f%%, the encoder %.1f%%, both %.1f%%. The encoder %s."
    )
    log.info(message, field.name, ours, theirs, both, verdict)
    return powers if helps else None


def _doubtful_sample(raw: Corpus, doubts: Floats, rng: np.random.Generator) -> Corpus:
    """Sentences drawn in proportion to the doubt about their words."""
    doubt = np.bincount(run_numbers(raw.offsets), doubts, len(raw))
    order = np.argsort(rng.exponential(size=len(raw)) * (raw.lengths + 3) / (doubt + 1e-9))
    return raw.take(order[: np.searchsorted(np.cumsum(raw.lengths[order]), _TAUGHT_WORDS) + 1])
