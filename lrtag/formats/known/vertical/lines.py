"""Reading a vertical file line by line, since it need not be XML, and adding columns to it."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import chain
from typing import Any
from xml.sax.saxutils import escape, unescape

from lrtag.errors import DataError, UsageError, quoted
from lrtag.formats.known.vertical import TAG
from lrtag.formats.known.vertical.naming import EMPTY, FEATURES, inferred_names, key_of
from lrtag.formats.native.filling import Filling
from lrtag.formats.native.original import Original
from lrtag.formats.native.passages import (
    Passage,
    Word,
    guess_name,
    guessed_key,
    mark_sentences,
)
from lrtag.formats.streams import Source

# The Language Bank of Finland's way of naming the columns. `cwb-encode -x` passes over it.
_NAMES = re.compile(r"\s*<!--\s*#vrt positional-attributes:(.*?)-->")
_UNNAMED = re.compile(r"column\d+|-")
_ATTRIBUTE = re.compile(r"""([\w:.-]+)=(?:"([^"]*)"|'([^']*)')""")
_SENTENCES = ("s", "sentence", "sent")
_PARAGRAPHS = ("p", "paragraph", "u", "head", "l", "item")
_DOCUMENTS = ("doc", "text", "session")
_TURNS = ("speaker", "speech", "sp", "u")
_SAMPLE = 20_000  # lines
_LONGEST_PASSAGE = 20_000  # lines


def _text(cell: str) -> str:
    cell = cell.strip()
    return unescape(cell, {"&quot;": '"', "&apos;": "'"}) if "&" in cell else cell


class VerticalFile:
    def __init__(self, source: Source) -> None:
        self.source, self.original = source, Original(source)
        self._rows: list[list[str]] = []
        self._declared: list[str] = []
        self._has_sentences = False
        for number, line in self.original.lines():
            if named := _NAMES.match(line):
                self._declared = named[1].split()
            elif tag := TAG.fullmatch(line):
                self._has_sentences |= tag[2] in _SENTENCES
            elif line.strip():
                self._rows.append(list(map(_text, line.rstrip("\r\n").split("\t"))))
            if number > _SAMPLE:
                break
        self._width = max(map(len, self._rows), default=1)
        self._rows = [[*row, *[""] * (self._width - len(row))] for row in self._rows]

    def facts(self) -> dict[str, Any]:
        columns = zip(*self._rows[:5], strict=True)
        return {"column": {str(n): " ".join(cells) for n, cells in enumerate(columns, 1)}}

    @cached_property
    def _names(self) -> list[str]:
        """Of each column; "" for one that is not read."""
        declared = ["" if _UNNAMED.fullmatch(name) else name for name in self._declared]
        if not (choice := self.source.choice("columns")):
            return inferred_names(self._rows or [[""]], declared, self.source)
        names = ["" if name.strip() == "-" else name.strip() for name in choice.split(",")]
        unknown = [name for name in names[1:] if name and not key_of(name)]
        if unknown or len(names) > self._width or names[0] != "word":
            raise UsageError(
                f"--read columns: {self.source.name} has {self._width} columns, of which the first "
                "is `word`. Call each other one pos, upos, xpos, feats, lemma, lempos or -."
            )
        rest = [name * bool(guessed_key(name)) for name in declared[len(names) :]]
        return [*names, *rest, *[""] * self._width][: self._width]

    def passages(self) -> Iterator[Passage]:
        """Each has its lines as its place: text, or a word whose own place is its text."""
        keys = [(n, key_of(name), bool(guessed_key(name))) for n, name in enumerate(self._names)]
        keys = [entry for entry in keys[1:] if entry[1]]
        passage, speaker, in_sentence = Passage(1, place=[]), "", False
        for number, line in self.original.lines():
            tag = TAG.fullmatch(line) if "<" in line else None
            if not tag and line.strip():
                passage.notes.setdefault("speaker", speaker)
                passage.words.append(self._word(line, number, keys))
                passage.place.append(passage.words[-1])
                if len(passage.place) < _LONGEST_PASSAGE:
                    continue
                line = ""
            name, is_opening = (tag[2], not (tag[1] or tag[4])) if tag else ("", False)
            is_edge = name in (*_SENTENCES, *_PARAGRAPHS, *_DOCUMENTS, *_TURNS)
            if not line or (passage.words and (is_edge or not (tag or in_sentence))):
                if not in_sentence and not (self._has_sentences and name in _SENTENCES):
                    mark_sentences(passage.words)
                yield passage
                passage = Passage(number, place=[])
            passage.place.append(line)
            values = {m[1]: _text(m[2] or m[3] or "") for m in _ATTRIBUTE.finditer(line)}
            if name == "g" and passage.words:
                passage.words[-1].is_joined = True
            if name in _SENTENCES:
                in_sentence, passage.notes["sent_id"] = is_opening, values.get("id", "")
            if name in _TURNS:
                speaker = values.get("who") or values.get("name") or values.get("speaker", "")
            if is_opening and name in (*_DOCUMENTS, *_PARAGRAPHS):
                key = "newdoc id" if name in _DOCUMENTS else "newpar id"
                others = {k: passage.notes.pop(k) for k in list(passage.notes) if k[:3] != "new"}
                passage.notes |= {key: values.get("id", ""), **others}
        if not in_sentence:
            mark_sentences(passage.words)
        yield passage

    def _word(self, line: str, number: int, keys: list[tuple[int, str, bool]]) -> Word:
        cells = line.rstrip("\r\n").split("\t")
        if "".join(cells[self._width :]).strip() or not cells[0].strip():
            fault = f"over {self._width} columns" if cells[0].strip() else "no word"
            message = f"{quoted(line.strip())} has {fault}, unlike the lines before it. Correct it."
            raise DataError(message, self.source.name, number)
        word = Word(_text(cells[0]), number, line)
        for place, key, is_guess in keys:
            label = _text(cells[place]) if place < len(cells) else ""
            if label in EMPTY and not (label == word.form and key == "lemma"):
                continue
            if key == "lempos":
                key, label = "lemma", label[:-2] if label[-2:-1] == "-" else label
            elif key == "feats" and FEATURES.fullmatch(label.strip("|")):
                label = label.strip("|").replace(" ", "|")
            (word.guesses if is_guess else word.labels)[key] = label
        return word

    def with_labels(self, filling: Filling) -> Iterator[bytes]:
        """Guesses get columns of their own, after all others, and a comment names them."""
        batches, first = filling.labelled(self.passages()), []
        for batch in batches if filling.open_keys else ():
            first.append(batch)
            if any(word.new for passage in batch for word in passage.words):
                break
        else:
            yield from self.source.blocks()
            return
        added = [guess_name(k) for k in filling.open_keys if guess_name(k) not in self._names]
        names = [*self._names, *added]
        places = {key: n for n, key in enumerate(map(guessed_key, names)) if key}
        declared = [*self._declared, *[""] * len(names)]
        shown = " ".join(
            name if guessed_key(name) or not declared[n] else declared[n]
            for n, name in enumerate(name or f"column{n}" for n, name in enumerate(names, 1))
        )
        comment = f"<!-- #vrt positional-attributes: {shown} -->{self.original.line_end}"
        is_due = bool(added) and not self._declared
        yield self.original.mark
        for batch in chain(first, batches):
            lines = []
            for line in (line for passage in batch for line in passage.place):
                if isinstance(line, Word):
                    line = _extended(line, places, len(names)) if added or line.new else line.place
                elif added and _NAMES.match(line):
                    line = comment
                if is_due and not line.startswith("<?xml"):
                    line, is_due = comment + line, False
                lines.append(line)
            yield self.original.encode("".join(lines))


def _extended(word: Word, places: dict[str, int], width: int) -> str:
    line = word.place.rstrip("\r\n")
    cells = line.split("\t")
    cells += ["_"] * (width - len(cells))
    for key, place in places.items():
        if key in word.new:
            cells[place] = escape(word.new[key]) or "_"
        cells[place] = cells[place] or "_"
    return "\t".join(cells) + word.place[len(line) :]
