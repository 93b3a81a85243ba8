"""One tagger from annotation alone, or with vectors made elsewhere."""

from dataclasses import dataclass, replace

import numpy as np

from lrtag.data.choices import Architecture
from lrtag.data.corpus import Corpus, Labelled
from lrtag.data.datasets import Dataset
from lrtag.data.fields import POS, Field
from lrtag.errors import DataError, UsageError, quoted
from lrtag.features.embedder import Embedder
from lrtag.features.extra_inputs import ExtraInputs, Lexicon
from lrtag.features.spelling import Spelling
from lrtag.formats import documents, vec
from lrtag.formats.npy import Vectors
from lrtag.formats.streams import Source
from lrtag.model.backbone import Backbone
from lrtag.model.network import Network
from lrtag.model.pipeline import Pipeline
from lrtag.model.tagger import Component
from lrtag.papers.magistry2018.mimicking import load_mimick
from lrtag.runtime.progress import log
from lrtag.runtime.run import Run
from lrtag.runtime.threads import serial_blas
from lrtag.segment.tokenizer import Tokenizer
from lrtag.tagging.loading import read_model
from lrtag.training.built import Built
from lrtag.training.gold import merged

_LOW_COVERAGE = 0.25


@dataclass(frozen=True)
class Training:
    field: Field
    arch: Architecture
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


def train_files(files: Files, options: Training, run: Run) -> Built:
    inputs = list(filter(None, vars(files).values()))
    _check_usage(files, options)
    start = read_model(files.init, options.language) if files.init else None
    document = documents.load(files.train, [options.field, POS], spacing=True)
    document.labelled(options.field)
    gold = merged([document], [field for field in document.annotations if document.has(field)])
    dev = documents.load(files.dev, [options.field, POS]) if files.dev else None
    with serial_blas():
        if start:
            from lrtag.workbench.fine_tuning import fine_tune

            model = fine_tune(start, gold, document.file, dev, options.field, run)
        else:
            embedder = given_embedder(
                files.vectors, files.mimick, gold.corpus, options.arch, run.threads
            )
            embedder = replace(embedder, extra=ExtraInputs(Lexicon.read(files.lexicon)))
            tagger = train_tagger(
                gold, embedder, dev.labelled(options.field) if dev else None, options, run
            )
            model = Pipeline.of(tagger, Tokenizer.learn([document]))
    stored = model.stored().made_from(inputs, seed=run.seed)
    return Built(model, stored, {"annotated": int(gold.labels[options.field].known.sum())})


def _check_usage(files: Files, options: Training) -> None:
    if options.field.is_open:
        raise UsageError(f"Use `lrtag build --field {options.field.name}`: it has no fixed labels.")
    if files.init and (files.vectors or files.lexicon or options.chars or options.arch != "bilstm"):
        raise UsageError("--init keeps the model's own kind, vectors and lexicon: name no others.")
    if options.arch == "tnt" and (files.vectors or files.dev):
        raise UsageError("--arch tnt only counts, so it takes no --vectors or --dev.")
    if options.chars and options.arch != "lample":
        raise UsageError("--chars is for --arch lample; the others have spelling features.")
    if options.tune and not (options.arch == "lample" and files.vectors):
        raise UsageError("--tune-vectors is for --arch lample with --vectors.")
    if files.mimick and not files.vectors:
        raise UsageError("--mimick needs the --vectors that it was trained on.")


def train_tagger(
    data: Dataset, embedder: Embedder, dev: Labelled | None, options: Training, run: Run
) -> Component:
    """Each kind is imported only when chosen: TnT needs no torch, and the BiLSTM no numba."""
    rng, field = np.random.default_rng(run.seed), options.field
    gold = data.labelled(field)
    if options.arch == "tnt":
        from lrtag.papers.zennaki2016 import tnt

        return tnt.train(gold, field, embedder.extra.lexicon)
    if options.arch == "maxent":
        from lrtag.papers.magistry2018 import maxent_training

        return maxent_training.train(gold, field, embedder, dev=dev, rng=rng, run=run)
    if options.arch == "lample":
        from lrtag.papers.magistry2018 import lample_training

        return lample_training.train(
            gold, field, embedder, chars=options.chars, tune=options.tune, dev=dev, rng=rng, run=run
        )
    from lrtag.training.pretraining import commonest_features
    from lrtag.training.supervised import codecs_for, train_on_gold

    start = Network(Backbone(embedder, commonest_features(gold.corpus), {}))
    codecs, held_out = codecs_for(data, [field], start), {field: dev} if dev else None
    return train_on_gold(start, data, rng, codecs=codecs, run=run, dev=held_out).with_new_bundles()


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
