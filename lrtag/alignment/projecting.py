"""Projecting annotation from one file to another."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from lrtag.alignment.projection import Projected, project_simple, project_weighted
from lrtag.data.arrays import Ints
from lrtag.data.choices import Symmetrization
from lrtag.data.fields import POS, SUPERSENSE, Field
from lrtag.data.links import Bitext, Links
from lrtag.data.sentences import Sentences
from lrtag.errors import DataError
from lrtag.formats import conllu, documents, link_files, parallel, text, verses
from lrtag.formats.documents import Document
from lrtag.formats.link_files import Fitted
from lrtag.formats.streams import Source, rereadable
from lrtag.runtime.progress import log
from lrtag.runtime.run import Run
from lrtag.segment.tokenizer import Tokenizer

DEFAULT_FIELDS = (POS, SUPERSENSE)
VOTING_THRESHOLD = 0.1  # weak links count too, for little, when links are weighted


@dataclass(frozen=True)
class Projecting:
    fields: Sequence[Field]  # none: those of DEFAULT_FIELDS that the source has
    method: Literal["simple", "weighted"]
    symmetrization: Symmetrization
    skip_long: bool
    run: Run
    tokenizer: Tokenizer | None = None  # for the target
    # Reads the source with its labels in some fields, in place of `documents.load`.
    load: Callable[[Source, Sequence[Field]], Document] | None = None


def project_files(
    source: Source, target: Source, alignments: Sequence[Source], settings: Projecting
) -> Iterator[str]:
    """The target as CoNLL-U. Nothing comes until all inputs are known to fit together."""
    verses.pair([source], target)
    load = settings.load or partial(documents.load, threads=settings.run.threads)
    annotated = load(source, settings.fields or DEFAULT_FIELDS)
    labels = {f: annotated.labelled(f).annotation for f in settings.fields or _present(annotated)}
    annotated = replace(annotated, annotations={}, ranges=[])  # to free their memory
    # Links from a file count the words as they are spaced, unless a model was named for them.
    tokenizer = settings.tokenizer or (None if alignments else Tokenizer())
    reader = tokenizer.reader() if tokenizer else text.Reader()
    with rereadable(target) as again:
        translation = documents.load(again, reader=reader, threads=settings.run.threads)
        bitext, starts = parallel.bitext_of(annotated, translation), translation.batches
        del annotated, translation
        if alignments:
            fitted = [link_files.fit(link_files.read_any(f), bitext, f.name) for f in alignments]
            links = _combined(_parts_merged(fitted), bitext, settings.symmetrization)
        else:
            bitext, links = _aligned(bitext, [source.name, target.name], settings)
        project = project_simple if settings.method == "simple" else project_weighted
        results = {field: project(bitext, labels[field], links) for field in labels}
        written = partial(_written, results, starts)
        yield from documents.mapped(written, again, settings.run.threads, reader.silent)
    if empty := int((bitext.target.lengths == 0).sum()):
        log.info("Empty lines of %s, which give no sentence: %d.", target.name, empty)
    for field, (annotation, linked, _) in results.items():
        unknown = ~annotation.known
        shares = (100 * words.mean() for words in (linked, ~linked & ~unknown, unknown))
        log.info(
            "%s: of %s words, %.1f%% linked, %.1f%% filled by their most frequent tag, "
            "%.1f%% left unknown.",
            *(field.name, f"{len(linked):,}", *shares),
        )


def _present(source: Document) -> list[Field]:
    present = list(filter(source.has, source.annotations))
    if not present:
        raise DataError(
            "no word has a UPOS or a Supersense. The annotated CoNLL-U comes first and the "
            "translation second; name other fields with --field, or a tagger for an untagged "
            "source with --source-model.",
            source.file,
        )
    return present


def _aligned(bitext: Bitext, names: list[str], settings: Projecting) -> tuple[Bitext, Links]:
    from lrtag.alignment.aligning import Aligning  # numba is loaded only when it is needed

    aligning = Aligning(names, settings.run, settings.symmetrization, settings.skip_long)
    if settings.method == "weighted":
        aligning = replace(aligning, threshold=VOTING_THRESHOLD)
    return aligning.from_scratch(bitext)


def _parts_merged(files: Sequence[Fitted]) -> list[Fitted]:
    """A3 files that run the same way and share no pair are the parts of one MGIZA run."""
    runs: list[Fitted] = []
    for file in files:
        for number, run in enumerate(runs):
            if run.reversed == file.reversed and not (run.covered & file.covered).any():
                links = Links.join([replace(run.links, pair_count=0), file.links]).ordered()
                totals = run.covered | file.covered, run.cut + file.cut, run.reversed
                runs[number] = Fitted(f"{run.file} + {file.file}", links, *totals)
                break
        else:
            runs.append(file)
    return runs


def _combined(runs: Sequence[Fitted], bitext: Bitext, method: Symmetrization) -> Links:
    if len(runs) > 2:
        raise DataError(
            "this is a third alignment. Give at most one for each direction.", runs[2].file
        )
    complete = (bitext.source.lengths > 0) & (bitext.target.lengths > 0)
    for run in runs:
        link_files.require_most(complete & ~run.covered, int(complete.sum()), run.file)
        if len(lost := np.flatnonzero(complete & ~run.covered)):
            message = "%s lacks %d of the %d pairs, pair %d first; they count as unaligned."
            log.warning(message, run.file, len(lost), len(bitext), lost[0] + 1)
        if run.cut:
            message = "%s: GIZA shortened %d of the pairs; their last words count as unaligned."
            log.warning(message, run.file, run.cut)
    if len(runs) == 1:
        return runs[0].links
    from lrtag.alignment.symmetrize import symmetrize

    forward, reverse = sorted(runs, key=lambda run: bool(run.reversed))
    method = "grow-diag-final-and" if method == "posterior" else method
    return symmetrize(forward.links, reverse.links, method)


def _written(
    results: dict[Field, Projected], starts: Ints, batch: int, sentences: Sentences
) -> str:
    words = slice(starts[batch], starts[batch] + len(sentences.forms))
    for field, (annotation, _, confidences) in results.items():
        sentences = field.write(sentences, annotation.at(words).values())
        if confidences is not None:
            sentences = field.write_confidence(sentences, confidences[words])
    return conllu.render(sentences)
