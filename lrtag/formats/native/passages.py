"""Words and passages as a linguist's document has them, before they become CoNLL-U columns.

A label's key is `pos` for the document's own part of speech, whatever its tagset; `upos`, `xpos`,
`feats` or `lemma` where the document says that it is one of these; or else a key of MISC.
"""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from lrtag.data.arrays import remembered
from lrtag.data.corpus import nfc
from lrtag.data.sentences import FORM
from lrtag.errors import DataError, quoted
from lrtag.formats import text
from lrtag.formats.native.rough import ROUGH, for_running_text
from lrtag.formats.streams import Chunk

OWN_POS, MORPHS, MORPH_GLOSSES, WORD_GLOSS = "pos", "MSeg", "MGloss", "Gloss"
MAKER = "lrtag"  # how our guesses are signed

_GUESS_SUFFIX = "-guess"
_BATCH_WORDS = 10_000
_LONGEST_SENTENCE = 1000  # words, in a document that does not mark sentences
_FINAL_MARKS = ".!?…।॥።؟。！？"


@dataclass(slots=True, eq=False)
class Word:
    form: str
    line: int
    place: Any = None  # where the format finds it again
    labels: dict[str, str] = field(default_factory=dict)  # what a person entered
    guesses: dict[str, str] = field(default_factory=dict)  # what is marked as a program's
    new: dict[str, str] = field(default_factory=dict)  # what is to be written
    is_joined: bool = False  # no space follows
    opens_sentence: bool = False  # inside a passage of several
    token: tuple[str, int] | None = None  # on the first word of a contraction: its form and size
    span: tuple[int, int] = (0, 0)  # of its token in the passage's text, if it was cut from that


@dataclass(slots=True, eq=False)
class Passage:
    """A sentence with its words; or text, which `in_batches` cuts into words."""

    line: int
    words: list[Word] = field(default_factory=list)
    text: str = ""
    notes: dict[str, str] = field(default_factory=dict)  # comments, by their keys
    place: Any = None
    is_prose: bool = False  # the text may be several sentences
    keeps_tokens: bool = False  # a contraction in the text stays one word
    implies_punctuation: bool = True  # its marks count as PUNCT if they have no label


def guess_name(key: str) -> str:
    """The name of a tier, line or column that holds our guesses."""
    return key + _GUESS_SUFFIX


def guessed_key(name: str) -> str | None:
    return name.removesuffix(_GUESS_SUFFIX) or None if name.endswith(_GUESS_SUFFIX) else None


@remembered
def is_punctuation(form: str) -> bool:
    return all(unicodedata.category(character)[0] == "P" for character in form)


def mark_sentences(words: Sequence[Word]) -> None:
    """For tokenised text without sentences: one ends at a final mark and any closing marks."""
    has_ended, length = False, 0
    for word in words:
        is_final = not word.form.strip(_FINAL_MARKS)
        closes = is_final or unicodedata.category(word.form[0]) in ("Pe", "Pf")
        if (has_ended and not closes) or length >= _LONGEST_SENTENCE:
            word.opens_sentence, has_ended, length = True, False, 0
        has_ended |= is_final
        length += 1


def spans_in(whole: str, forms: Iterable[str]) -> list[tuple[int, int]] | None:
    """Where the forms stand, if they make up the text apart from white space and Unicode form."""
    spans, at = [], 0
    for form in forms:
        while whole[at : at + 1].isspace():
            at += 1
        end = at + len(form)
        if not whole.startswith(form, at):
            wanted = "".join(nfc(form).split())
            ends = range(at + 1, min(at + 4 * len(form) + 8, len(whole)) + 1)
            end = next((n for n in ends if "".join(nfc(whole[at:n]).split()) == wanted), 0)
            if not end:
                return None
        spans.append((at, end))
        at = end
    return None if whole[at:].strip() else spans


def take_spacing(words: Sequence[Word], whole: str) -> bool:
    """Mark the words that touch the next one in the text. False if the text is another."""
    spans = spans_in(whole, (word.form for word in words))
    for word, this, following in zip(words, spans or (), (spans or [])[1:], strict=False):
        word.is_joined = this[1] == following[0]
    return spans is not None


def in_batches(
    passages: Iterable[Passage], reader: text.Reader, file: str
) -> Iterator[list[Passage]]:
    """The passages, with words in all those that had only text."""
    batch, size = [], 0
    for passage in passages:
        batch.append(passage)
        size += len(passage.words) or 1 + len(passage.text) // 6
        if size >= _BATCH_WORDS:
            yield _tokenised(batch, reader, file)
            batch, size = [], 0
    if batch:
        yield _tokenised(batch, reader, file)


def _tokenised(batch: list[Passage], reader: text.Reader, file: str) -> list[Passage]:
    bare = [passage for passage in batch if not passage.words and passage.text.strip()]
    if not bare:
        return batch
    # An empty line after each passage keeps sentences from running on into the next.
    lines = "".join(" ".join(passage.text.split()) + "\n\n" for passage in bare)
    reader = for_running_text(reader)
    sentences = reader.parse(text.Piece(Chunk(lines, 1), file, 0, True))
    tokens = {word: (cells[FORM], size) for word, size, cells in sentences.ranges()}
    starts, covered = set(sentences.offsets.tolist()), 0
    for number, (form, line) in enumerate(
        zip(sentences.forms, sentences.lines.tolist(), strict=True)
    ):
        passage, token = bare[(line - 1) // 2], tokens.get(number)
        if token and passage.keeps_tokens:
            form, covered, token = token[0], number + token[1], None
        elif number < covered:
            continue
        opens = passage.is_prose and number in starts
        passage.words.append(Word(form, passage.line, opens_sentence=opens, token=token))
    for passage in bare:
        _locate(passage, file)
        if reader is ROUGH and passage.is_prose:
            mark_sentences(passage.words)
    return batch


def surface_tokens(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    """The words of each token: one, or those of a contraction."""
    at = 0
    while at < len(words):
        token = words[at].token
        size = token[1] if token else 1
        yield words[at : at + size]
        at += size


def _locate(passage: Passage, file: str) -> None:
    tokens = list(surface_tokens(passage.words))
    spans = spans_in(passage.text, ((first.token or [first.form])[0] for first, *_ in tokens))
    if spans is None:
        message = f"{quoted(passage.text.strip())} has characters that cannot be cut into words."
        raise DataError(f"{message} Remove any control characters.", file, passage.line)
    for words, span, following in zip(tokens, spans, [*spans[1:], (-1, -1)], strict=False):
        for word in words:
            word.span, word.is_joined = span, span[1] == following[0]
