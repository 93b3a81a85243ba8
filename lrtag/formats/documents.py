"""The one way to read a corpus, whether it is CoNLL-U or tokenised text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from lrtag.arrays import Ints, offsets_of
from lrtag.corpus import Annotation, Corpus, Labelled, Vocabulary, nfc
from lrtag.errors import DataError
from lrtag.fields import NOTHING, Field
from lrtag.formats import conllu, text
from lrtag.formats.streams import Source
from lrtag.sentences import Job, Sentences

MAX_LABELS = 5000


def jobs(source: Source) -> Iterator[Job]:
    """CoNLL-U and text are told apart by content. A file without a word is an error."""
    reader = conllu if conllu.looks_like_conllu(source.peek()) else text
    job = None
    for job in reader.jobs(source.chunks(), source.name):
        yield job
    if job is None:
        raise no_words(source)


def stream(source: Source) -> Iterator[Sentences]:
    """The file's sentences, a batch at a time."""
    return (job() for job in jobs(source))


def no_words(source: Source) -> DataError:
    return DataError("it holds no words. Check the step that made it.", source.name)


@dataclass(frozen=True)
class Document:
    """A whole file in memory."""

    file: str
    corpus: Corpus
    annotations: dict[Field, Annotation]
    lines: Ints  # per word, its line in the file
    contractions: Counter[tuple[str, ...]]  # of (surface form, word, word, ...)
    from_text: bool
    text_lines: Ints  # per sentence, as in Sentences
    text_line_count: int

    def labelled(self, field: Field) -> Labelled:
        """The corpus with a field's labels, of which there must be some."""
        annotation = self.annotations[field]
        if set(annotation.labels) <= {NOTHING}:
            remedy = (
                "It was read as plain text; annotation must be in CoNLL-U."
                if self.from_text
                else "Name the annotated field with --field."
            )
            raise DataError(f"no word has a label in {field.name}. {remedy}", self.file)
        if len(annotation.labels) > MAX_LABELS:
            raise DataError(
                f"{field.name} has {len(annotation.labels):,} different labels, and the limit is "
                f"{MAX_LABELS:,}. Is --field right?",
                self.file,
            )
        return Labelled(self.corpus, annotation)


def load(source: Source, fields: Sequence[Field] = ()) -> Document:
    vocabulary = Vocabulary()
    ids, lengths, lines, text_lines = [], [], [], []
    annotations: dict[Field, list[Annotation]] = {field: [] for field in fields}
    contractions = Counter[tuple[str, ...]]()
    for sentences in stream(source):
        ids.append(vocabulary.encode(sentences.forms))
        lengths.append(np.diff(sentences.offsets))
        lines.append(sentences.lines.astype(np.int32))
        text_lines.append(np.array(sentences.text_lines()))
        for field, parts in annotations.items():
            parts.append(Annotation.of_values(field.read(sentences)))
        for surface, words in conllu.contractions(sentences):
            contractions[tuple(map(nfc, [surface, *words]))] += 1
    return Document(
        source.name,
        Corpus(vocabulary.strings, np.concatenate(ids), offsets_of(np.concatenate(lengths))),
        {field: Annotation.join(parts) for field, parts in annotations.items()},
        np.concatenate(lines),
        contractions,
        sentences.from_text,
        np.concatenate(text_lines),
        sentences.text_line_count(),
    )


def join_labelled(documents: Sequence[Document], field: Field) -> Labelled:
    parts = [document.labelled(field) for document in documents]
    corpus = Corpus.join(part.corpus for part in parts)
    return Labelled(corpus, Annotation.join([part.annotation for part in parts]))
