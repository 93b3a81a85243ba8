"""The co-occurrence code and the network that learns from it, on files."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from lrtag.data.choices import PosPlace, RnnInputs
from lrtag.data.corpus import Corpus, Labelled, positions
from lrtag.data.fields import POS, Field
from lrtag.data.tagsets import UD_TAGS, UD_TO_PETROV
from lrtag.errors import DataError, UsageError
from lrtag.formats import cooc, documents, parallel, verses
from lrtag.formats.documents import Document
from lrtag.formats.streams import Source
from lrtag.model.pipeline import Pipeline
from lrtag.papers.zennaki2016 import cooccurrence
from lrtag.runtime.run import Run
from lrtag.runtime.threads import serial_blas
from lrtag.training.built import Built
from lrtag.training.label_slips import mended

_HELD_OUT = 20  # one sentence in so many, when no dev file is given
_MAX_HELD_OUT = 1000


def encode_files(files: Mapping[str, Source]) -> cooc.Code:
    def sides() -> Iterator[tuple[str, Corpus]]:
        first = None
        for language, source in files.items():
            side = parallel.side_of(documents.load(source))
            first = first or (source.name, side.lengths)
            parallel.require_same_length(*first, source.name, side.lengths)
            yield language, parallel.with_pairs(side, len(first[1]))

    *others, last = files.values()
    verses.pair(others, last)
    code = cooccurrence.encode(sides())
    for language, words in code.vocabularies.items():
        if not words:
            raise documents.no_words(files[language])
    return code


@dataclass(frozen=True)
class RnnTraining:
    """None takes the published setting or the default one."""

    field: Field
    language: str | None
    published: bool
    inputs: RnnInputs | None
    bidirectional: bool | None
    spelling: bool | None
    pos: PosPlace | None
    petrov: bool | None


def train_files(
    source: Source, dev: Source | None, code_file: Source, options: RnnTraining, run: Run
) -> Built:
    inputs = options.inputs or ("binary" if options.published else "similar")
    if options.spelling and inputs == "binary":
        raise UsageError("--spelling needs --inputs scaled or similar.")
    if options.pos and options.field == POS:
        raise UsageError("--pos makes UPOS an input, so name another --field, such as Supersense.")
    code = cooc.read(code_file)
    language = options.language or next(iter(code.vocabularies))
    cooc.check_language(language, list(code.vocabularies))
    annotated = _labelled(documents.load(source, [options.field, POS]), options)
    _check_language(annotated.corpus, code, language, source.name)
    rng = np.random.default_rng(run.seed)
    if dev:
        training, held_out = (
            annotated,
            _labelled(documents.load(dev, [options.field, POS]), options),
        )
    else:
        training, held_out = _parted(annotated, rng)

    from lrtag.papers.zennaki2016 import elman_training

    def chosen(option: bool | None, published: bool) -> bool:
        return (published == options.published) if option is None else option

    tags = sorted(set(UD_TO_PETROV.values()) if chosen(options.petrov, True) else UD_TAGS)
    spelling = chosen(options.spelling, False) and inputs != "binary"
    variant = elman_training.Variant(
        inputs,
        chosen(options.bidirectional, False),
        spelling,
        options.published,
        options.pos,
        tags * bool(options.pos),
    )
    with serial_blas():
        tagger = elman_training.train(
            training, held_out, options.field, code, language, variant, rng, run
        )
    files = [source, code_file, *filter(None, [dev])]
    model = Pipeline.of(tagger)
    stored = model.stored().made_from(files, seed=run.seed, variant=vars(variant))
    return Built(model, stored, {"annotated": int(annotated.annotation.known.sum())})


def _labelled(document: Document, options: RnnTraining) -> Labelled:
    labelled = mended([document], options.field)[0].labelled(options.field)
    if not options.pos:
        return labelled
    return replace(labelled, corpus=labelled.corpus.with_tags(POS.name, document.pos_input()))


def _parted(annotated: Labelled, rng: np.random.Generator) -> tuple[Labelled, Labelled]:
    """Training and validation sentences. The latter leave each label an example."""
    corpus, tags = annotated.corpus, annotated.annotation.tags
    owners = np.repeat(np.arange(len(corpus)), corpus.lengths)
    needed = owners[np.unique(tags, return_index=True)[1]]
    spare = rng.permutation(np.setdiff1d(owners[tags >= 0], needed))
    held = spare[: min(len(corpus) // _HELD_OUT, _MAX_HELD_OUT)]
    if not len(held):
        return annotated, annotated
    return annotated.take(np.setdiff1d(np.arange(len(corpus)), held)), annotated.take(held)


def _check_language(corpus: Corpus, code: cooc.Code, language: str, file: str) -> None:
    counts = corpus.counts() * [any(map(str.isalpha, word)) for word in corpus.types]
    covered = {
        name: counts[positions(words, map(str.lower, corpus.types)) >= 0].sum()
        for name, words in code.vocabularies.items()
    }
    best = max(covered, key=covered.__getitem__)
    if covered[best] > 2 * covered[language]:
        raise DataError(f"its words are those of {best}, not {language}. Add --lang {best}.", file)
    if counts.any() and covered[language] < 0.2 * counts.sum():
        raise DataError("few of its words are in the code. Encode this text as well.", file)
