"""One tagger from annotation alone, or with vectors made elsewhere."""

from dataclasses import dataclass

import numpy as np

from lrtag.choices import Architecture
from lrtag.corpus import Corpus, Labelled
from lrtag.errors import DataError, UsageError, quoted
from lrtag.fields import Field
from lrtag.formats import documents, vec
from lrtag.formats.npy import Vectors
from lrtag.formats.streams import Source
from lrtag.progress import log
from lrtag.recipes.build import Built
from lrtag.recipes.mimicking import load_mimick
from lrtag.taggers.base import StorableTagger
from lrtag.taggers.targets import Targets
from lrtag.text.spelling import Spelling
from lrtag.threads import serial_blas
from lrtag.vectors.embedder import Embedder

_LOW_COVERAGE = 0.25


@dataclass(frozen=True)
class Training:
    field: Field
    arch: Architecture
    seed: int
    threads: int
    chars: bool = False


def train_files(
    train: Source, dev: Source | None, vectors: Source | None, mimick: Source | None, how: Training
) -> Built:
    if how.arch == "tnt" and (vectors or dev):
        raise UsageError("--arch tnt only counts, so it takes no --vectors or --dev.")
    if how.chars and how.arch != "lample":
        raise UsageError("--chars is for --arch lample; the others have spelling features.")
    if mimick and not vectors:
        raise UsageError("--mimick needs the --vectors that it was trained on.")
    gold = documents.load(train, [how.field]).labelled(how.field)
    held_out = documents.load(dev, [how.field]).labelled(how.field) if dev else None
    with serial_blas():
        embedder = _embedder(vectors, mimick, gold.corpus, how) if vectors else Embedder.empty()
        tagger = train_tagger(gold, embedder, held_out, how)
    inputs = [source for source in (train, dev, vectors, mimick) if source]
    return Built(
        tagger.stored().made_from(inputs, seed=how.seed), int(gold.annotation.known.sum()), 0
    )


def train_tagger(
    gold: Labelled, embedder: Embedder, dev: Labelled | None, how: Training
) -> StorableTagger:
    """Each kind is imported only when chosen: TnT needs no torch, and the BiLSTM no numba."""
    rng, field = np.random.default_rng(how.seed), how.field
    if how.arch == "tnt":
        from lrtag.taggers import tnt

        return tnt.train(gold, field)
    if how.arch == "maxent":
        from lrtag.taggers import maxent_training

        return maxent_training.train(gold, field, embedder, dev=dev, rng=rng)
    if how.arch == "lample":
        from lrtag.taggers import lample_training

        return lample_training.train(gold, field, embedder, chars=how.chars, dev=dev, rng=rng)
    from lrtag.taggers import bilstm_training as bilstm

    encoder, labels = bilstm.new_encoder(embedder, gold.corpus), gold.annotation.labels
    lesson, schedule = bilstm.gold_plan(Targets.of_gold(gold), shards=2)
    return bilstm.train(
        encoder, field, labels, [lesson], schedule, rng=rng, threads=how.threads, dev=dev
    )


def _embedder(source: Source, mimick: Source | None, corpus: Corpus, how: Training) -> Embedder:
    vectors = vec.read_vectors(source)
    if mimick or how.arch == "lample":
        guesser = load_mimick(mimick, vectors, source.name) if mimick else None
        embedder = Embedder.of(vectors.words, vectors.matrix, guesser)
    else:
        from lrtag.vectors.affix_ridge import smoothed_embedder

        embedder = smoothed_embedder(vectors.words, vectors.matrix, None, how.threads)
    _check_overlap(embedder, vectors, corpus, source.name)
    return embedder


def _check_overlap(embedder: Embedder, vectors: Vectors, corpus: Corpus, file: str) -> None:
    """Punctuation and numbers do not count, because all languages share them."""
    counts = corpus.counts() * [any(map(str.isalpha, word)) for word in corpus.types]
    covered = counts[embedder.rows(Spelling(corpus.types)) >= 0].sum()
    if counts.any() and not covered:
        raise DataError(
            f"its vocabulary ({', '.join(map(quoted, vectors.words[:3]))}, ...) does not overlap "
            "the training corpus. Use vectors for the same language and script.",
            file,
        )
    if covered < _LOW_COVERAGE * counts.sum():
        log.warning(
            "%s covers only %.0f%% of the training words.", file, 100 * covered / counts.sum()
        )
