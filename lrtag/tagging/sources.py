"""The source side of a parallel text, tagged on the way in if it has no labels of its own."""

from collections.abc import Sequence
from dataclasses import replace

from lrtag.data.fields import POS, Field
from lrtag.errors import DataError, UsageError
from lrtag.formats import documents
from lrtag.formats.documents import Document
from lrtag.formats.streams import Source
from lrtag.model.pipeline import Pipeline
from lrtag.model.tagger import run_heads
from lrtag.runtime.progress import log
from lrtag.runtime.threads import serial_blas
from lrtag.tagging.loading import read_model
from lrtag.tagging.steps import steps_for


def load_sources(
    sources: Sequence[Source], models: Sequence[Source], fields: Sequence[Field], threads: int
) -> list[Document]:
    """The sources with their labels in these fields.

    The models are taken in order: one for each source or, if there are fewer, one for each source
    that has no labels. Labels that a source has stay.
    """
    if len(models) > len(sources):
        raise UsageError("Give at most one --source-model for each source, in the same order.")
    waiting, loaded = [(file.name, read_model(file)) for file in models], []
    for source in sources:
        if not waiting:
            loaded.append(documents.load(source, fields, threads=threads))
            continue
        name, model = waiting[0]
        read = list(dict.fromkeys([*fields, POS]))
        document = documents.load(source, read, model.tokenizer.reader(), threads)
        if len(models) == len(sources) or not any(map(document.has, fields)):
            document = _tagged(document, model, name, fields, threads)
            del waiting[0]
        loaded.append(document)
    if waiting:
        raise UsageError(
            f"No untagged source is left for {waiting[0][0]}. Leave it out, or give one "
            "--source-model for each source."
        )
    return loaded


def load_source(source: Source, fields: Sequence[Field], model: Source, threads: int) -> Document:
    return load_sources([source], [model], fields, threads)[0]


def _tagged(
    document: Document, model: Pipeline, name: str, fields: Sequence[Field], threads: int
) -> Document:
    heads = [step.head for step in steps_for([model]) if not step.head.field.is_open]
    if not (given := [head.field.name for head in heads if head.field in fields]):
        tagged = ", ".join(field.name for field in model.fields)
        raise DataError(f"this model tags {tagged}. Name one of those with --field.", name)
    corpus = document.corpus
    for field in filter(document.has, document.annotations):
        corpus = corpus.with_tags(field.name, document.labelled(field).annotation)
    if heads[0].needs:
        document.pos_input()
    with serial_blas():
        guesses = run_heads(heads, corpus, threads)
    log.info("%s gave %s its %s.", name, document.file, ", ".join(given))
    found = {f: own.annotation.renamed(str) for f, own in guesses.items() if f in fields}
    return replace(document, annotations=document.annotations | found)
