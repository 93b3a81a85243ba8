"""One tagger from annotation alone, or with vectors made elsewhere."""

from dataclasses import dataclass, replace

import numpy as np

from lrtag.data.choices import Architecture
from lrtag.data.corpus import Corpus, Labelled
from lrtag.data.fields import POS, Field
from lrtag.errors import DataError, UsageError, quoted
from lrtag.features.embedder import Embedder
from lrtag.features.extra_inputs import Hints, Lexicon
from lrtag.features.spelling import Spelling
from lrtag.formats import documents, vec
from lrtag.formats.npy import Vectors
from lrtag.formats.streams import Source
from lrtag.model.tagger import StorableTagger
from lrtag.papers.magistry2018.mimicking import load_mimick
from lrtag.runtime.progress import log
from lrtag.runtime.threads import serial_blas
from lrtag.segment.tokenizer import Tokenizer
from lrtag.tagging.loading import Pipeline
from lrtag.training.built import Built

_LOW_COVERAGE = 0.25


@dataclass(frozen=True)
class Training:
    field: Field
    arch: Architecture
    seed: int
    threads: int
    chars: bool = False
    tune: bool = False
    language: str | None = None  # of an RNN to fine-tune


@dataclass(frozen=True)
class Files:
    train: Source
    dev: Source | None = None
    vectors: Source | None = None
    mimick: Source | None = None
    lexicon: Source | None = None
    init: Source | None = None


def train_files(files: Files, how: Training) -> Built:
    inputs = list(filter(None, vars(files).values()))
    _check_usage(files, how)
    start = Pipeline.read(files.init, how.language) if files.init else None
    document = documents.load(files.train, [how.field, POS])
    gold, tokenizer = document.labelled(how.field), Tokenizer.learn([document])
    dev = documents.load(files.dev, [how.field, POS]) if files.dev else None
    with serial_blas():
        if start:
            from lrtag.workbench.fine_tuning import fine_tune

            pipeline = replace(fine_tune(start, document, dev, how), tokenizer=tokenizer)
        else:
            embedder = given_embedder(
                files.vectors, files.mimick, gold.corpus, how.arch, how.threads
            )

            embedder = replace(embedder, hints=Hints(Lexicon.read(files.lexicon)))
            tagger = train_tagger(gold, embedder, dev.labelled(how.field) if dev else None, how)
            pipeline = Pipeline(tagger, tokenizer)
    model = pipeline.stored().made_from(inputs, seed=how.seed)
    return Built(model, {"annotated": int(gold.annotation.known.sum())})


def _check_usage(files: Files, how: Training) -> None:
    if files.init and (files.vectors or files.lexicon or how.chars or how.arch != "bilstm"):
        raise UsageError("--init keeps the model's own kind, vectors and lexicon: name no others.")
    if how.arch == "tnt" and (files.vectors or files.dev):
        raise UsageError("--arch tnt only counts, so it takes no --vectors or --dev.")
    if how.chars and how.arch != "lample":
        raise UsageError("--chars is for --arch lample; the others have spelling features.")
    if how.tune and not (how.arch == "lample" and files.vectors):
        raise UsageError("--tune-vectors is for --arch lample with --vectors.")
    if files.mimick and not files.vectors:
        raise UsageError("--mimick needs the --vectors that it was trained on.")


def train_tagger(
    gold: Labelled, embedder: Embedder, dev: Labelled | None, how: Training
) -> StorableTagger:
    """Each kind is imported only when chosen: TnT needs no torch, and the BiLSTM no numba."""
    rng, field = np.random.default_rng(how.seed), how.field
    if how.arch == "tnt":
        from lrtag.papers.zennaki2016 import tnt

        return tnt.train(gold, field, embedder.hints.lexicon)
    if how.arch == "maxent":
        from lrtag.papers.magistry2018 import maxent_training

        return maxent_training.train(gold, field, embedder, dev=dev, rng=rng)
    if how.arch == "lample":
        from lrtag.papers.magistry2018 import lample_training

        return lample_training.train(
            gold, field, embedder, chars=how.chars, tune=how.tune, dev=dev, rng=rng
        )
    from lrtag.training.network import new_encoder
    from lrtag.training.supervised import train_on_gold

    encoder, labels = new_encoder(embedder, gold.corpus), gold.annotation.labels
    return train_on_gold(
        encoder, gold, rng, field=field, labels=labels, threads=how.threads, dev=dev
    )


def given_embedder(
    source: Source | None, mimick: Source | None, corpus: Corpus, arch: str, threads: int
) -> Embedder:
    if source is None:
        return Embedder.empty()
    vectors = vec.read_vectors(source)
    if mimick or arch == "lample":
        guesser = load_mimick(mimick, vectors, source.name) if mimick else None
        embedder = Embedder.of(vectors.words, vectors.matrix, guesser)
    else:
        from lrtag.features.affix_ridge import smoothed_embedder

        embedder = smoothed_embedder(vectors.words, vectors.matrix, None, threads)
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
