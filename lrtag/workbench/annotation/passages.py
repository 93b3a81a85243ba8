"""A sentence as a session handles it: with its place in the text, and a person's decisions.

A place is counted in the text's characters, without white space. So it stays the same however the
text is cut into words and sentences.
"""

import re
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self
from urllib.parse import quote, unquote

from lrtag.data.arrays import Memo
from lrtag.data.corpus import nfc
from lrtag.data.fields import (
    GLOSS,
    NOTHING,
    UNCHECKED_KEY,
    WORD_COLUMNS,
    Field,
    is_unchecked,
    misc_value,
    with_misc_value,
)
from lrtag.data.sentences import FORM, MISC, Sentences
from lrtag.features.spelling import normal_form
from lrtag.formats import conllu
from lrtag.formats.completing import surface_texts

NOTE_KEY, SKIPPED_KEY = "Note", "Skipped"
_RESERVED = re.compile(r"[%|=\x00-\x1f\x7f-\x9f\u2028\u2029]|(?<= ) ")  # in a value of MISC


class Spot(NamedTuple):
    """Where a word is."""

    start: int  # of its token
    part: int  # which word of a multiword token
    form: str


def letters_of(form: str) -> str:
    return "".join(nfc(form).split()) or "_"


def token_letters(sentences: Sentences) -> list[str]:
    """Per word, the characters of the token that it opens; "" for the rest of a contraction."""
    letters = list(map(Memo(letters_of).__getitem__, sentences.forms))
    for word, size, cells in sentences.ranges():
        letters[word : word + size] = [letters_of(cells[FORM]), *[""] * (size - 1)]
    return letters


def spots_of(sentences: Sentences, start: int) -> Iterator[Spot]:
    token, part = start, 0
    for letters, form in zip(token_letters(sentences), sentences.forms, strict=True):
        token, part = (start, 0) if letters else (token, part + 1)
        start += len(letters)
        yield Spot(token, part, nfc(form))


def comment_value(comments: str, key: str) -> str | None:
    found = re.search(rf"^#\s*{key}\s*= ?(.*)", comments, re.MULTILINE)
    return found[1].strip() if found else None


def with_comment(comments: str, key: str, value: object) -> str:
    """With the key's line changed or added, or removed if the value is None."""
    line = "" if value is None else f"# {key} = {value}\n"
    changed, count = re.subn(rf"(?m)^#\s*{key}\s*=.*\n", lambda _: line, comments)
    return changed if count else comments + line


def decided(sentences: Sentences, field: Field, labels: dict[int, str | None]) -> Sentences:
    """With a person's labels on some words, which are then no longer marked as guesses."""
    words = range(len(sentences.forms))
    written = field.write(sentences, [labels.get(word) for word in words])
    columns = [list(column) for column in sentences.columns]
    for word in labels:
        for column in (field.column, MISC):
            columns[column][word] = written.columns[column][word]
        misc = with_misc_value(columns[MISC][word], field.confidence_key, None)
        if is_unchecked(misc, field.name):
            marks = (misc_value(misc, UNCHECKED_KEY) or "").split(",")
            if "yes" in (mark.strip().lower() for mark in marks):
                marks = [own.name for own in WORD_COLUMNS if columns[own.column][word] != NOTHING]
                marks += _other_fields(misc)
            marks = [
                mark for mark in marks if not is_unchecked(f"{UNCHECKED_KEY}={mark}", field.name)
            ]
            misc = with_misc_value(misc, UNCHECKED_KEY, ",".join(marks) or None)
        columns[MISC][word] = misc
    return replace(sentences, columns=columns)


def _other_fields(misc: str) -> list[str]:
    """The names of the fields that the keys of a word's MISC could belong to."""
    own = ("Space", "Unknown=", UNCHECKED_KEY, f"{NOTE_KEY}=", f"{SKIPPED_KEY}=")
    keys = [item.partition("=")[0] for item in misc.split("|") if not item.startswith(own)]
    return [GLOSS.name if key == GLOSS.key else key for key in keys]


@dataclass(frozen=True, eq=False)
class Passage:
    start: int
    sentence: Sentences  # just one
    revision: int = 0  # of the gold, when this session last changed the sentence

    @property
    def forms(self) -> list[str]:
        return self.sentence.forms

    @property
    def comments(self) -> str:
        return self.sentence.comments[0]

    @cached_property
    def letters(self) -> str:
        return "".join(token_letters(self.sentence))

    @property
    def end(self) -> int:
        return self.start + len(self.letters)

    @property
    def surface(self) -> str:
        return surface_texts(self.sentence)[0]

    @cached_property
    def spots(self) -> list[Spot]:
        return list(spots_of(self.sentence, self.start))

    @cached_property
    def normal_forms(self) -> list[str]:
        return [normal_form(nfc(form)) for form in self.forms]

    @cached_property
    def rendered(self) -> bytes:
        return conllu.render(self.sentence).encode()

    @cached_property
    def labels(self) -> Memo[Field, list[str | None]]:
        """For any field, each word's label, or None where nobody has decided."""
        sentence = self.sentence

        def read(field: Field) -> list[str | None]:
            labels = field.read(sentence)
            if field.has_catch_all or field.is_open:
                return labels
            # One sentence is too little to tell `adv` from a slip for `ADV`.
            cells = zip(labels, sentence.columns[field.column], strict=True)
            return [label and nfc(cell.strip()) for label, cell in cells]

        return Memo(read)

    @cached_property
    def decisions(self) -> Memo[Field, list[tuple[str, str]]]:
        """For any field, the normal form and the label of each word that has a label."""
        forms, labels = self.normal_forms, self.labels
        return Memo(lambda f: [(a, b) for a, b in zip(forms, labels[f], strict=True) if b])

    def stamp(self, word: int) -> int:
        """A checksum of the word's line, which shows whether a page has seen it as it is now."""
        return zlib.crc32("\t".join(column[word] for column in self.sentence.columns).encode())

    def note(self, word: int) -> str:
        return unquote(misc_value(self.sentence.columns[MISC][word], NOTE_KEY) or "")

    def is_skipped(self, word: int) -> bool:
        return misc_value(self.sentence.columns[MISC][word], SKIPPED_KEY) is not None

    @cached_property
    def flagged(self) -> list[int]:
        """The words that were skipped or have a note."""
        cells = enumerate(self.sentence.columns[MISC])
        return [n for n, misc in cells if misc != "_" and (self.is_skipped(n) or self.note(n))]

    def with_labels(self, field: Field, labels: dict[int, str | None]) -> Self:
        changed = replace(self, sentence=decided(self.sentence, field, labels))
        for word in filter(self.is_skipped, labels):
            changed = changed.with_misc(word, SKIPPED_KEY, None)
        return changed

    def without_labels(self, fields: Sequence[Field], words: Sequence[int] | None = None) -> Self:
        """With these words, or else all, marked as not annotated."""
        sentence = self.sentence
        blank: dict[int, str | None] = dict.fromkeys(words or range(len(self.forms)))
        for field in fields:
            sentence = decided(sentence, field, blank)
        return replace(self, sentence=sentence)

    def with_note(self, word: int, note: str) -> Self:
        value = _RESERVED.sub(lambda found: quote(found[0]), nfc(note).strip())
        return self.with_misc(word, NOTE_KEY, value or None)

    def with_misc(self, word: int, key: str, value: str | None) -> Self:
        misc = list(self.sentence.columns[MISC])
        misc[word] = with_misc_value(misc[word], key, value)
        return replace(self, sentence=self.sentence.with_column(MISC, misc))

    def with_comment(self, key: str, value: object) -> Self:
        comments = with_comment(self.comments, key, value)
        return replace(self, sentence=replace(self.sentence, comments=[comments]))
