"""The one way to read a corpus, whatever its format."""

import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from sys import intern
from typing import Any, NamedTuple, TypeVar

import numpy as np

from lrtag.data.arrays import Bools, Ints, Memo, offsets_of, spans
from lrtag.data.corpus import UNKNOWN, Annotation, Corpus, Labelled, Vocabulary, positions
from lrtag.data.fields import NOTHING, POS, SUPERSENSE, Field, misc_value
from lrtag.data.sentences import FORM, MISC, Sentences
from lrtag.errors import DataError
from lrtag.formats import registry, text
from lrtag.formats.registry import Pieces, Reading
from lrtag.formats.streams import Source
from lrtag.runtime.threads import forked_map

Result = TypeVar("Result")

MAX_LABELS = 5000
_SPACED = text.Reader()
_TEXT = re.compile(r"^#\s*text\s*= ?(.*)", re.MULTILINE)
_PARAGRAPH = re.compile(r"^#\s*new(?:par|doc)\b", re.MULTILINE)


def reading(
    source: Source,
    reader: text.Reader = _SPACED,
    field: Field = POS,
    layout: str | None = None,
    columns: Collection[int] = range(10),
) -> Pieces:
    """`field` takes the labels of a format that does not name it. `layout` is a format's name."""
    format = registry.formats()[layout] if layout else registry.format_of(source)
    if format.pieces:
        pieces, parse = format.pieces(source, Reading(field, reader, columns))
    elif format.read:
        pieces, parse = format.read(source, Reading(field, reader, columns)), _parsed
    else:
        remedy = " Give it as --lexicon." * bool(format.lexicon)
        raise DataError(f"this is {format.title}, and not a corpus.{remedy}", source.name)
    return Pieces(_at_least_one(pieces, source), parse)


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
    layout: str | None = None,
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
    columns: Collection[int] = range(10),
) -> Iterator[Result]:
    """What `work` makes of each batch of `stream` and its number, parsed side by side."""
    pieces, parse = reading(source, reader, field, columns=columns)
    return forked_map(lambda item: work(item[0], parse(item[1])), enumerate(pieces), threads)


def lacks_pos(file: str) -> DataError:
    return DataError(
        "the model takes UPOS tags as an input, and these words have none. Add them first with "
        "`lrtag tag -m POS_MODEL` or `lrtag project`.",
        file,
    )


def no_words(source: Source) -> DataError:
    return DataError("it holds no words. Check the step that made it.", source.name)


class Spacing(NamedTuple):
    """What an annotated file records of the text that its tokens were cut from."""

    is_joined: Bools  # per surface token, as in `Document.tokens`: it has `SpaceAfter=No`
    texts: list[str]  # per sentence, its `# text`, or ""
    opens_paragraph: Bools  # per sentence: it has `# newpar` or `# newdoc`

    @classmethod
    def of(cls, sentences: Sentences) -> "Spacing":
        misc, is_token = list(sentences.columns[MISC]), np.ones(len(sentences.forms), bool)
        for word, size, cells in sentences.ranges():
            misc[word], is_token[word + 1 : word + size] = cells[MISC], False
        joined = Memo[str, bool](lambda cell: misc_value(cell, "SpaceAfter") == "No").ints(misc)
        texts = [found[1] if found else "" for found in map(_TEXT.search, sentences.comments)]
        opens = [bool(_PARAGRAPH.search(comments)) for comments in sentences.comments]
        return cls(joined[is_token] > 0, texts, np.array(opens, bool))

    @classmethod
    def join(cls, parts: Sequence["Spacing"]) -> "Spacing":
        joined, texts, opens = zip(*parts, strict=True)
        return cls(
            np.concatenate(joined), [t for part in texts for t in part], np.concatenate(opens)
        )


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
    spacing: Spacing | None = None  # if `load` was asked for it
    meant_labels: Sequence[str] = ()  # from `--read label=`: they may look like slips, but are none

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
        if len(annotation.labels) > MAX_LABELS and not field.is_open:
            raise DataError(
                f"{field.name} has {len(annotation.labels):,} different labels, and the limit is "
                f"{MAX_LABELS:,}. Is --field right?",
                self.file,
            )
        if field == SUPERSENSE:  # of several accepted answers, the first
            annotation = annotation.renamed(lambda label: label.partition(",")[0].strip())
        return Labelled(self.corpus, annotation)


def _of_batch(fields: Sequence[Field], spacing: bool, _: int, sentences: Sentences) -> Document:
    return Document(
        sentences.file,
        Corpus.of_forms(sentences.forms, sentences.offsets),
        {field: Annotation.of_values(field.read(sentences)) for field in fields},
        sentences.lines.astype(np.int32),
        [(word, size, cells[FORM]) for word, size, cells in sentences.ranges()],
        sentences.from_text,
        np.array(sentences.text_lines()),
        sentences.text_line_count(),
        np.array([0]),
        Spacing.of(sentences) if spacing else None,
    )


def load(
    source: Source,
    fields: Sequence[Field] = (),
    reader: text.Reader = _SPACED,
    threads: int = 1,
    spacing: bool = False,
) -> Document:
    """The whole file, with the labels of these fields and, if asked, its spacing."""
    columns = {FORM, *(field.column for field in fields), *[MISC] * bool(fields or spacing)}
    work = partial(_of_batch, fields, spacing)
    # The arrays grow in place, as joining the batches at the end would take twice the memory.
    words, lines, lengths, text_lines = _Numbered(), array("i"), array("i"), array("q")
    tags = {field: _Numbered() for field in fields}
    starts, ranges, spacings = [], [], []
    for part in mapped(work, source, threads, reader, [*fields, POS][0], columns):
        starts.append(len(lines))
        ranges += [(starts[-1] + word, size, intern(form)) for word, size, form in part.ranges]
        words.extend(part.corpus.types, part.corpus.ids)
        for field, annotation in part.annotations.items():
            tags[field].extend(annotation.labels, annotation.tags)
        lines.frombytes(part.lines.tobytes())
        lengths.extend(part.corpus.lengths.tolist())
        text_lines.extend(part.text_lines.tolist())
        spacings += [part.spacing] if part.spacing else []
    return replace(
        part,
        corpus=Corpus(list(words.strings), np.asarray(words.numbers), offsets_of(lengths)),
        annotations={field: tags.pop(field).annotation() for field in list(tags)},
        lines=np.asarray(lines),
        ranges=ranges,
        text_lines=np.asarray(text_lines),
        batches=np.array(starts),
        meant_labels=source.listed(registry.LABEL_CHOICE),
        spacing=Spacing.join(spacings) if spacing else None,
    )


class _Numbered:
    """Strings as numbers, from batches that each number them in their own way."""

    def __init__(self) -> None:
        self.strings: dict[str, int] = defaultdict(count().__next__)
        self.numbers = array("i")

    def extend(self, strings: Sequence[str], places: Ints) -> None:
        """A place of -1 stands for no string, and stays."""
        numbers = np.array([*map(self.strings.__getitem__, strings), UNKNOWN], np.int32)
        self.numbers.frombytes(numbers[places].tobytes())

    def annotation(self) -> Annotation:
        labels, tags = sorted(self.strings), np.asarray(self.numbers)
        ranks = np.append(positions(labels, self.strings), np.int32(UNKNOWN))
        for part in np.array_split(tags, len(tags) // 100_000 + 1):
            part[:] = ranks[part]
        return Annotation(labels, tags)
