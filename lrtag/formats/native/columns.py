"""From passages to sentences in CoNLL-U's columns."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import repeat

import numpy as np

from lrtag.data.arrays import remembered
from lrtag.data.corpus import nfc
from lrtag.data.fields import FEATS_FIELD, GLOSS, NOTHING, UNCHECKED_KEY, XPOS_FIELD, Field
from lrtag.data.sentences import FEATS, FORM, ID, LEMMA, MISC, UPOS, XPOS, Sentences
from lrtag.errors import UsageError
from lrtag.formats.native.passages import (
    OWN_POS,
    Passage,
    Word,
    in_batches,
    is_punctuation,
)
from lrtag.formats.registry import Reading
from lrtag.formats.streams import Source
from lrtag.runtime.progress import log

_COLUMNS = {"upos": UPOS, "xpos": XPOS, "feats": FEATS, "lemma": LEMMA}
_UNFIT = re.compile("[\0-\x08\x0e-\x1b\ud800-\udfff]")


@remembered
def tidy(text: str) -> str:
    """Any text, made fit for a cell or a comment."""
    return nfc(_UNFIT.sub("\ufffd", " ".join(text.split())))


def field_name(key: str) -> str:
    """Of the field whose labels have this key."""
    return GLOSS.name if key == GLOSS.key else key


def imply_punctuation(passage: Passage) -> None:
    """Linguists leave punctuation unlabelled. Among labelled words, it counts as PUNCT."""
    words = passage.words if passage.implies_punctuation else []
    marks = [word for word in words if is_punctuation(word.form)]
    for key in (OWN_POS, "upos") if marks else ():
        is_gold = any(key in word.labels for word in words)
        if is_gold or any(key in word.guesses for word in words):
            for mark in marks:
                if key not in mark.labels and key not in mark.guesses:
                    (mark.labels if is_gold else mark.guesses)[key] = "PUNCT"


class Columns:
    """Lays out the consecutive batches of one file."""

    def __init__(self, file: str, pos_column: str, takes_guesses: bool = False) -> None:
        self.file, self.pos_column, self.takes_guesses = file, pos_column, takes_guesses
        self.guessed_words = 0
        self._names = Counter[str]()

    def sentences(self, passages: Sequence[Passage]) -> Sentences:
        words = [word for passage in passages for word in passage.words]
        columns = [["_"] * len(words) for _ in range(10)]
        starts, comments, ranges, at, covered = [], [], {}, 0, 0
        for passage in passages:
            notes = passage.notes
            for word in passage.words:
                if word is passage.words[0] or word.opens_sentence:
                    starts.append(at)
                    comments.append(self._comments(notes))
                    notes = {key: notes[key] for key in notes if not key.startswith("new")}
                number = at - starts[-1] + 1
                columns[ID][at], columns[FORM][at] = str(number), tidy(word.form) or "_"
                misc = self._place_labels(word, columns, at) if word.labels or word.guesses else []
                spacing = ["SpaceAfter=No"] * word.is_joined
                if word.token:
                    form, size = word.token
                    cells = [f"{number}-{number + size - 1}", tidy(form), *"_" * 7]
                    ranges[at], covered = "\t".join(cells + (spacing or ["_"])), at + size
                columns[MISC][at] = "|".join(misc + spacing * (at >= covered)) or "_"
                at += 1
        lines = np.array([word.line for word in words])
        return Sentences(self.file, columns, np.array([*starts, at]), comments, lines, ranges)

    def _comments(self, notes: dict[str, str]) -> str:
        lines = []
        for key, note in notes.items():
            note = tidy.__wrapped__(note)
            if key == "sent_id" and note:
                note = note.replace(" ", "_").replace("/", "-")
                self._names[note] = copy = self._names[note] + 1
                note += f"~{copy}" * (copy > 1)
            if note or key.startswith("new"):
                lines.append(f"# {key} = {note}\n" if note else f"# {key.split()[0]}\n")
        return "".join(lines)

    def _place_labels(self, word: Word, columns: list[list[str]], at: int) -> list[str]:
        """Fill the word's cells, and give its items of MISC."""
        misc, unchecked, filled = [], [], set()
        for labels in (word.labels, word.guesses):
            for key, label in labels.items():
                name = self.pos_column if key == OWN_POS else key
                if name in filled:
                    continue
                filled.add(name)
                if name in _COLUMNS:
                    columns[_COLUMNS[name]][at] = tidy(label) or "_"
                else:
                    misc.append(f"{name}={tidy(label).replace('|', '/')}")
                if labels is word.guesses and not self.takes_guesses:
                    unchecked.append(field_name(name))
        if unchecked:
            self.guessed_words += 1
            misc.append(f"{UNCHECKED_KEY}={','.join(unchecked)}")
        return misc


def has_category(word: Word) -> bool:
    """In a document with features, such a word has none if none are given."""
    return OWN_POS in word.labels or "upos" in word.labels


def mark_unknown(sentences: Sentences, field: Field, checked: Iterable[bool]) -> Sentences:
    """Where "nothing" is a label, words without one are not annotated unless they were checked."""
    if not field.has_catch_all:
        return sentences
    labels = zip(field.with_guesses().read(sentences), checked, strict=False)
    return field.write(
        sentences,
        [label if is_checked or label != NOTHING else None for label, is_checked in labels],
    )


def read_passages(
    passages: Iterable[Passage], source: Source, reading: Reading
) -> Iterator[Sentences]:
    """The document's own part of speech is UPOS, unless XPOS is wanted or it has UPOS as well."""
    choice = source.choice("guesses")
    if choice not in (None, "checked"):
        raise UsageError("--read guesses takes one value: guesses=checked.")
    columns = Columns(source.name, "xpos" if reading.field == XPOS_FIELD else "upos", bool(choice))
    has_features = False
    for batch in in_batches(passages, reading.reader, source.name):
        words = [word for passage in batch for word in passage.words]
        if not words:
            continue
        for passage in batch:
            imply_punctuation(passage)
        keys = set().union(*(word.labels for word in words), *(word.guesses for word in words))
        if "upos" in keys:
            columns.pos_column = "xpos"
        has_features |= reading.field == FEATS_FIELD and any("feats" in w.labels for w in words)
        checked = map(has_category, words) if has_features else repeat(False)
        yield mark_unknown(columns.sentences(batch), reading.field, checked)
    if columns.guessed_words:
        log.info(
            "%s: %s words have labels that are marked as guesses, and these are not gold. "
            "If you have checked them, add %s.",
            source.name,
            f"{columns.guessed_words:,}",
            source.option("guesses", "checked"),
        )
