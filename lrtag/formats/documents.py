"""The one way to read a corpus, whatever its format."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, TypeVar

import numpy as np

from lrtag.data.arrays import Ints, offsets_of, spans
from lrtag.data.choices import CorpusFormat
from lrtag.data.corpus import Annotation, Corpus, Labelled, Vocabulary
from lrtag.data.fields import NOTHING, POS, SUPERSENSE, Field
from lrtag.data.sentences import FORM, Sentences
from lrtag.errors import DataError
from lrtag.formats import conllu, semcor, slashes, table, text
from lrtag.formats.streams import Source
from lrtag.runtime.threads import forked_map

Result = TypeVar("Result")

MAX_LABELS = 5000
_SPACED = text.Reader()


class Reading(NamedTuple):
    """A file in pieces that are cheap to send to other processes, and how to parse one."""

    pieces: Iterator[Any]
    parse: Callable[[Any], Sentences]


def refuse_office_files(source: Source) -> None:
    if source.starts_with(b"PK\x03\x04") or source.starts_with(b"\xd0\xcf\x11\xe0"):
        message = "this is an office document or an archive. Save it as CSV or text, in UTF-8."
        raise DataError(message, source.name)


def format_of(source: Source) -> CorpusFormat:
    refuse_office_files(source)
    start = source.peek()
    if table.has_header(start):
        return "table"
    if conllu.looks_like_conllu(start):
        return "conllu"
    if semcor.looks_like_semcor(start):
        return "semcor"
    if slashes.looks_slashed(start):
        return "slashes"
    return "table" if table.looks_like_columns(start) else "text"


def reading(
    source: Source,
    reader: text.Reader = _SPACED,
    field: Field = POS,
    layout: CorpusFormat | None = None,
) -> Reading:
    """The format is told by content. `field` takes the labels of a format that does not name it."""
    layout, parse = layout or format_of(source), _parsed
    pieces: Iterator[Any]
    if layout == "conllu":
        pieces = conllu.whole_sentences(source.chunks(), source.name)
        parse = partial(conllu.parse, file=source.name)
    elif layout == "text":
        pieces, parse = reader.pieces(source.chunks(), source.name), reader.parse
    elif layout == "semcor":
        pieces = semcor.read(source)
    else:
        pieces = (table if layout == "table" else slashes).read(source, field)
    return Reading(_at_least_one(pieces, source), parse)


def _parsed(piece: Any, /) -> Sentences:
    return piece


def _at_least_one(pieces: Iterator[Any], source: Source) -> Iterator[Any]:
    piece = None
    for piece in pieces:
        yield piece
    if piece is None:
        raise no_words(source)


def stream(
    source: Source,
    reader: text.Reader = _SPACED,
    field: Field = POS,
    layout: CorpusFormat | None = None,
) -> Iterator[Sentences]:
    """The file's sentences, a batch at a time."""
    pieces, parse = reading(source, reader, field, layout)
    yield from map(parse, pieces)


def mapped(
    work: Callable[[int, Sentences], Result],
    source: Source,
    threads: int,
    reader: text.Reader = _SPACED,
    field: Field = POS,
) -> Iterator[Result]:
    """What `work` makes of each batch of `stream` and its number, parsed side by side."""
    pieces, parse = reading(source, reader, field)
    return forked_map(lambda item: work(item[0], parse(item[1])), enumerate(pieces), threads)


def lacks_pos(file: str) -> DataError:
    return DataError(
        "the model takes UPOS tags as an input, and these words have none. Add them first with "
        "`lrtag tag -m POS_MODEL` or `lrtag project`.",
        file,
    )


def no_words(source: Source) -> DataError:
    return DataError("it holds no words. Check the step that made it.", source.name)


@dataclass(frozen=True)
class Document:
    """A whole file in memory."""

    file: str
    corpus: Corpus
    annotations: dict[Field, Annotation]
    lines: Ints  # per word, its line in the file
    ranges: list[tuple[int, int, str]]  # per multiword token: first word, words, form
    from_text: bool
    text_lines: Ints  # per sentence, as in Sentences
    text_line_count: int
    batches: Ints  # the first word of each batch of `stream`

    def tokens(self) -> tuple[Corpus, Ints]:
        """The surface tokens, and the number of words in each."""
        words = self.corpus
        if not self.ranges:
            return words, np.ones(words.size, int)
        starts, lengths, forms = zip(*self.ranges, strict=True)
        vocabulary, sizes = Vocabulary(), np.ones(words.size, int)
        ids = vocabulary.encode(words.types)[words.ids]
        sizes[spans(np.array(starts), np.array(lengths))] = 0
        ids[list(starts)], sizes[list(starts)] = vocabulary.encode(forms), lengths
        offsets = offsets_of(sizes > 0)[words.offsets]
        return Corpus(vocabulary.strings, ids[sizes > 0], offsets), sizes[sizes > 0]

    def has(self, field: Field) -> bool:
        return field in self.annotations and not set(self.annotations[field].labels) <= {NOTHING}

    def pos_input(self) -> Annotation:
        if not self.has(POS):
            raise lacks_pos(self.file)
        return self.annotations[POS]

    def labelled(self, field: Field) -> Labelled:
        """The corpus with a field's labels, of which there must be some."""
        annotation = self.annotations[field]
        if not self.has(field):
            remedy = (
                "It was read as plain text; annotation must be in CoNLL-U, or in a table "
                "whose header names the columns, such as `form` and `upos`."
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
        if field == SUPERSENSE:  # of several accepted answers, the first
            annotation = annotation.renamed(lambda label: label.partition(",")[0].strip())
        return Labelled(self.corpus, annotation)


def _of_batch(fields: Sequence[Field], _: int, sentences: Sentences) -> Document:
    return Document(
        sentences.file,
        Corpus.of_forms(sentences.forms, sentences.offsets),
        {field: Annotation.of_values(field.read(sentences)) for field in fields},
        sentences.lines.astype(np.int32),
        [(word, count, cells[FORM]) for word, count, cells in sentences.ranges()],
        sentences.from_text,
        np.array(sentences.text_lines()),
        sentences.text_line_count(),
        np.array([0]),
    )


def load(
    source: Source, fields: Sequence[Field] = (), reader: text.Reader = _SPACED, threads: int = 1
) -> Document:
    vocabulary, parts = Vocabulary(str), []
    for part in mapped(partial(_of_batch, fields), source, threads, reader, *fields[:1]):
        ids = vocabulary.encode(part.corpus.types)[part.corpus.ids]
        parts.append(replace(part, corpus=Corpus([], ids, part.corpus.offsets)))
    starts = offsets_of([part.corpus.size for part in parts])[:-1]
    ids = np.concatenate([part.corpus.ids for part in parts])
    offsets = offsets_of(np.concatenate([part.corpus.lengths for part in parts]))
    return replace(
        parts[-1],
        corpus=Corpus(vocabulary.strings, ids, offsets),
        annotations={f: Annotation.join([part.annotations[f] for part in parts]) for f in fields},
        lines=np.concatenate([part.lines for part in parts]),
        ranges=[
            (start + word, count, form)
            for start, part in zip(starts.tolist(), parts, strict=True)
            for word, count, form in part.ranges
        ],
        text_lines=np.concatenate([part.text_lines for part in parts]),
        batches=starts,
    )
