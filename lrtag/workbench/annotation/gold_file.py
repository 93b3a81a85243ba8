"""The file that holds a person's decisions. What is in memory is never ahead of it."""

import os
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from lrtag.data.fields import NOTHING, Field
from lrtag.errors import DataError
from lrtag.formats import conllu, streams
from lrtag.formats.streams import Source
from lrtag.workbench.annotation.layout import Layout
from lrtag.workbench.annotation.merging import Change, is_same, merged
from lrtag.workbench.annotation.passages import Passage, comment_value, with_comment
from lrtag.workbench.annotation.text import Text

Passages = Mapping[int, Passage | None]  # by their start; None removes one

_SETTLING = 0.2  # seconds in which another program must leave the file alone before it is read


class Held(Source):
    """A file as it was at one moment."""

    def __init__(self, name: str, content: bytes) -> None:
        super().__init__(name)
        self._content = content

    def _blocks(self) -> Iterator[bytes]:
        content, size = self._content, 1 << 18
        return (content[at : at + size] for at in range(0, len(content), size))


def write_durably(path: Path, content: bytes) -> None:
    """Whole or not at all, and on the disk itself when this returns."""
    with streams.output(path) as stream:
        stream.write(content)
        stream.flush()
        os.fsync(stream.fileno())
    with suppress(OSError):  # Windows cannot open a folder, and has no need to
        folder = os.open(path.resolve().parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


class GoldFile:
    """The annotated sentences, laid over the text.

    The file's first and last sentences record its revision. So when an editor saves a copy that it
    opened a while ago, the decisions that the copy lacks are known, and are put back.
    """

    def __init__(self, path: Path, text: Text, fields: Sequence[Field], backup: Path) -> None:
        self.path, self.text, self._fields, self._backup = path, text, fields, backup
        self._log: list[tuple[int, dict[int, Change]]] = []  # with the revision that each made
        self._on_disk = self._read()
        passages, self.revision = self._parsed(self._on_disk)
        starts = [passage.start for passage in passages]
        self._in_text_order = starts == sorted(starts)  # a file in another order is left so
        self.layout = Layout(self.text, self._fields, passages)

    @property
    def passages(self) -> Mapping[int, Passage]:
        """By their start."""
        return self.layout.passages

    def at(self, place: int) -> Passage | None:
        return self.layout.at(place)

    def since(self, revision: int) -> list[Passage]:
        """The sentences that have changed after a revision, the latest last."""
        changed = (passage for passage in self.passages.values() if passage.revision > revision)
        return sorted(changed, key=lambda passage: passage.revision)

    def change(self, passages: Passages) -> Passages:
        """Save these sentences, and return them as they were. An error changes nothing."""
        revision = self.revision + 1
        changes = {
            start: Change(self.passages.get(start), new and self._completed(new, revision))
            for start, new in passages.items()
        }
        whole = {**self.passages, **{start: change.after for start, change in changes.items()}}
        self._save(filter(None, whole.values()), revision)
        self._log.append((revision, changes))
        return {start: change.before for start, change in changes.items()}

    def _completed(self, passage: Passage, revision: int) -> Passage:
        comments = passage.comments
        if comment_value(comments, "sent_id") is None:
            comments = with_comment(comments, "sent_id", f"at-{passage.start}")
        if comment_value(comments, "text") is None:
            comments = with_comment(comments, "text", passage.surface)
        if self.text.has(passage.start):
            comments = with_comment(comments, "offset", passage.start)
        names = [
            *(comment_value(comments, "fields") or "").split(),
            *(f.name for f in self._fields),
        ]
        comments = with_comment(comments, "fields", " ".join(dict.fromkeys(names)))
        return Passage(passage.start, replace(passage.sentence, comments=[comments]), revision)

    def _save(self, passages: Iterable[Passage], revision: int) -> None:
        ordered = (
            sorted(passages, key=lambda own: own.start) if self._in_text_order else [*passages]
        )
        pieces = [passage.rendered for passage in ordered]
        for end in {0, len(ordered) - 1} if ordered else ():
            pieces[end] = ordered[end].with_comment("revision", revision).rendered
        content = b"".join(pieces)
        write_durably(self.path, content)
        self._on_disk, self.revision = content, revision
        self.layout = Layout(self.text, self._fields, ordered)

    def refresh(self) -> str | None:
        """Take in what another program did to the file, if anything, and say what that was."""
        content = self._read()
        if content == self._on_disk:
            return None
        previous = None
        while content != previous:
            time.sleep(_SETTLING)
            previous, content = content, self._read()
        name = self.path.name
        if not content.strip():
            self._save(self.passages.values(), self.revision + 1)
            return f"{name} was deleted or emptied from outside. It has been written again in full."
        theirs, seen = self._parsed(content)
        revision, missed = max(self.revision, seen) + 1, self._changes_after(seen)
        whole = list(self.text.placed(merged(missed, {own.start: own for own in theirs})))
        is_complete = [own.rendered for own in whole] == [own.rendered for own in theirs]
        for number, passage in enumerate(whole):
            known = self.passages.get(passage.start)
            is_known = known and is_same(known, passage)
            whole[number] = known if known and is_known else replace(passage, revision=revision)
        write_durably(self._backup, self._on_disk)
        message = f"{name} was edited from outside, and the edit has been taken in. "
        if is_complete:
            self._on_disk, self.revision = content, revision
            self.layout = Layout(self.text, self._fields, whole)
        else:
            self._save(whole, revision)
            message += "That copy lacked your latest decisions, so they have been put back. "
        return f"{message}The file as it was before is kept as {self._backup}."

    def _changes_after(self, revision: int) -> dict[int, Change]:
        net: dict[int, Change] = {}
        for changes in (changes for number, changes in self._log if number > revision):
            for start, change in changes.items():
                net[start] = Change(net.get(start, change).before, change.after)
        return net

    def _read(self) -> bytes:
        try:
            return self.path.read_bytes()
        except FileNotFoundError:
            return b""
        except OSError as error:
            raise DataError(f"cannot read it: {error.strerror}.", str(self.path)) from error

    def _parsed(self, content: bytes) -> tuple[list[Passage], int]:
        """The sentences, and the revision that the file records."""
        name, passages, revision = str(self.path), [], 0
        for chunk in conllu.whole_sentences(Held(name, content).chunks(), name):
            batch = conllu.parse(chunk, name)
            for number in range(len(batch)):
                passage = Passage(0, batch.take(np.array([number])))
                if (recorded := comment_value(passage.comments, "revision") or "").isdecimal():
                    revision = max(revision, int(recorded[:15]))
                    passage = passage.with_comment("revision", None)
                passages.append(passage)
        for field in (field for field in self._fields if field.has_catch_all):
            passages = _with_gaps_marked(passages, field)
        return list(self.text.placed(passages)), revision


def _with_gaps_marked(passages: list[Passage], field: Field) -> list[Passage]:
    """Where "nothing" is a label, an empty column is one only if the field was being annotated."""
    used = [not set(passage.labels[field]) <= {NOTHING, None} for passage in passages]
    marked, is_used = [], any(used)
    for passage, has_labels in zip(passages, used, strict=True):
        names = comment_value(passage.comments, "fields")
        was_asked = is_used if names is None else field.name in names.split()
        marked.append(passage if has_labels or was_asked else passage.without_labels([field]))
    return marked
