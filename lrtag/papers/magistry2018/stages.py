"""The stages of morphosyntactic embeddings, on files: morphs, cues and vectors."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager

from lrtag.data.corpus import Annotation, Corpus
from lrtag.data.fields import Field, set_misc
from lrtag.data.sentences import Sentences
from lrtag.features import cues
from lrtag.features.morphs import MORPH_KEY
from lrtag.formats import conllu, documents
from lrtag.formats.streams import Source, rereadable
from lrtag.papers.magistry2018.morph_splitter import Segmenter
from lrtag.runtime.progress import log
from lrtag.runtime.run import Run


@contextmanager
def segmenting(
    source: Source, model: Source | None, max_types: int, run: Run
) -> Iterator[tuple[Segmenter, Iterator[str]]]:
    """The segmenter, trained on the input unless one is given, and the input with its morphs."""
    if model:
        segmenter = Segmenter.loads(model.read(), model.name)
        yield segmenter, _segmented(source, segmenter)
        return
    with rereadable(source) as again:
        counts = Counter[str]()
        for sentences in documents.stream(again):
            counts.update(sentences.forms)
        segmenter = Segmenter.train(counts, max_types, run)
        yield segmenter, _segmented(again, segmenter)


def _segmented(source: Source, segmenter: Segmenter) -> Iterator[str]:
    for sentences in documents.stream(source):
        yield conllu.render(set_misc(sentences, MORPH_KEY, segmenter.segment(sentences.forms)))


def extract_cues(
    source: Source,
    kinds: Sequence[str],
    field: Field,
    closed_classes: Collection[str],
    threads: int,
) -> Iterator[str]:
    labels, fields = set[str](), (Field(MORPH_KEY), field)

    def extracted(_: int, sentences: Sentences) -> tuple[str, list[str]]:
        morphs, tags = (Annotation.of_values(f.read(sentences)) for f in fields)
        corpus = Corpus.of_forms(sentences.forms, sentences.offsets)
        return cues.render(cues.CueText(corpus, morphs, tags, closed_classes), kinds), tags.labels

    for lines, found in documents.mapped(extracted, source, threads):
        labels.update(found)
        yield lines
    if any(cues.KINDS[kind][0] == "function word" for kind in kinds):
        check_closed_classes(labels, closed_classes)


def check_closed_classes(labels: Collection[str], closed_classes: Collection[str]) -> None:
    if labels and not set(labels) & set(closed_classes):
        log.warning("no tag marks a function word. Name this tagset's with --closed-classes.")
