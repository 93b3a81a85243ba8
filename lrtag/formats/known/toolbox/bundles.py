"""One line of text with the lines beneath it: reading its words, and adding lines of labels."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from lrtag.formats.known.toolbox.alignment import (
    INNER_SPACE,
    Item,
    Measure,
    by_column,
    by_hyphens,
    items_of,
    padded,
)
from lrtag.formats.known.toolbox.fields import Field
from lrtag.formats.native.morphs import Morph, analysis, known
from lrtag.formats.native.passages import (
    MORPH_GLOSSES,
    MORPHS,
    OWN_POS,
    WORD_GLOSS,
    Word,
    guess_name,
    guessed_key,
    is_punctuation,
)

_OPENERS, _CLOSERS = '"«»“„([¿¡', '.,;:!?…"«»“”)]।።،؟。，'


class Markers(NamedTuple):
    """The marker with each role, or ""."""

    ref: str
    text: str
    morphs: str
    gloss: str
    pos: str
    translation: str


class Row:
    """A line of words, with the line of the same number in each field beneath."""

    def __init__(
        self, fields: Sequence[Field], number: int, markers: Markers, measure: Measure
    ) -> None:
        self.number, self.measure, self._markers = number, measure, markers
        self._line = fields[0].line + number
        self.lines: dict[str, str] = {}
        for field in fields:
            if number < field.row_count:
                self.lines.setdefault(field.marker, field.lines[number])
        self.items = items_of(self.lines[markers.text], measure)
        self._is_unpadded = not any("  " in line.strip() for line in self.lines.values())
        self.misfits = self.counted = 0  # lines that cannot be placed, or only by counting
        self.words: list[Word] = []  # one for each item
        self._read()

    def _beneath(self, above: Sequence[Item], marker: str, are_words: bool) -> list[list[Item]]:
        below = items_of(self.lines.get(marker, ""), self.measure)
        groups, fits = by_column(above, below, marker == self._markers.morphs)
        if not below or (fits and (all(groups) or not self._is_unpadded)):
            return groups
        singly = [[item] for item in below]
        for counted in [by_hyphens(below), singly][:: 1 if are_words else -1]:
            if len(counted) == len(above):
                self.counted += 1
                return counted
        self.misfits += not fits
        return groups if fits or not self._is_unpadded else [[] for _ in above]

    def _cells(self, above: Sequence[Item], marker: str, are_words: bool = False) -> list[str]:
        groups = self._beneath(above, marker, are_words)
        return [" ".join(item.text for item in group) for group in groups]

    def _read(self) -> None:
        self.words = [Word(item.text, self._line) for item in self.items]
        if self._markers.morphs in self.lines:
            groups = self._beneath(self.items, self._markers.morphs, True)
            placed = [item for group in groups for item in group]
            morphs = items_of(self.lines[self._markers.morphs], self.measure)
            cells = (self._cells(morphs, m) for m in (self._markers.gloss, self._markers.pos))
            analysed = iter(map(Morph, (item.text for item in placed), *cells))
            for word, group in zip(self.words, groups, strict=True):
                word.labels = analysis([next(analysed) for _ in group])
        else:
            self._read_without_morphs()
        for marker in self.lines:
            own_key = marker if marker in ("upos", "xpos", "feats", "lemma") else None
            if key := guessed_key(marker) or own_key:
                for word, cell in zip(self.words, self._cells(self.items, marker), strict=True):
                    if label := known(cell):
                        (word.labels if own_key else word.guesses)[key] = label

    def _read_without_morphs(self) -> None:
        glosses = self._cells(self.items, self._markers.gloss, True)
        categories = self._cells(self.items, self._markers.pos, True)
        for word, gloss, category in zip(self.words, glosses, categories, strict=True):
            found = {WORD_GLOSS: gloss, MORPH_GLOSSES: ".".join(gloss.split()), OWN_POS: category}
            if word.form.count("-") == gloss.count("-") > 0:  # the words are cut where they stand
                found[MORPHS] = word.form.strip(_OPENERS + _CLOSERS)
            word.labels = {key: label for key, label in found.items() if known(label)}

    def with_punctuation(self) -> list[Word]:
        """The words, with the punctuation at their edges as words of its own."""
        result = []
        for word in self.words:
            # A mark that is in the morphs is a letter, as `:` often is for length.
            letters = word.labels.get(MORPHS, ":")
            opened = word.form.lstrip("".join(c for c in _OPENERS if c not in letters))
            core = opened.rstrip("".join(c for c in _CLOSERS if c not in letters))
            if core == word.form or is_punctuation(word.form) or _splits_brackets(core):
                result.append(word)
                continue
            before, after = word.form.removesuffix(opened), opened.removeprefix(core)
            word.form = core
            parts = [*self._marks(before), word, *self._marks(after)]
            for part in parts[:-1]:
                part.is_joined = True
            result += parts
        return result

    def _marks(self, text: str) -> list[Word]:
        return [Word(mark, self._line) for mark in ([text] if set(text) == {"."} else text)]

    def guess_lines(self, keys: Sequence[str], others: Sequence[Field]) -> dict[str, str]:
        """By marker, the line of each key. The other fields' columns are widened to fit."""
        table = {
            guess_name(key): [word.new.get(key, word.guesses.get(key, "")) for word in self.words]
            for key in keys
        }
        if self.counted and self._is_unpadded:
            return {
                marker: " ".join(label.replace(" ", INNER_SPACE) or "_" for label in labels)
                for marker, labels in table.items()
            }
        starts, widenings, shift = [item.start for item in self.items], [], 0
        for number in range(1, len(starts)):
            room = self.items[number].start - self.items[number - 1].start
            needed = max(self.measure(labels[number - 1]) for labels in table.values()) + 1
            if needed > room:
                widenings.append((self.items[number].start, needed - room))
                shift += needed - room
            starts[number] += shift
        for field in others:
            if self.number < field.row_count and self._is_aligned(field):
                field.lines[self.number] = padded(field.lines[self.number], widenings, self.measure)
        return {marker: self._laid_out(labels, starts) for marker, labels in table.items()}

    def _is_aligned(self, field: Field) -> bool:
        """Whether a line follows the columns, as a second spelling would and a note would not."""
        if field.marker in self._markers:
            return field.marker != self._markers.translation
        starts = {item.start for item in items_of(field.lines[self.number], self.measure)}
        return sum(item.start in starts for item in self.items) >= 0.8 * len(self.items)

    def _laid_out(self, labels: Sequence[str], starts: Sequence[int]) -> str:
        pieces, column = [], 0
        for label, start in zip(labels, starts, strict=True):
            if label:
                pieces.append(" " * (start - column) + label)
                column = start + self.measure(label)
        return "".join(pieces)


def _splits_brackets(core: str) -> bool:
    return core.count("(") != core.count(")") or core.count("[") != core.count("]")


def best_row(
    fields: Sequence[Field], number: int, markers: Markers, measures: list[Measure]
) -> Row:
    """Read with the first measure that fits. That one moves to the front for the next row."""
    rows = []
    for measure in measures:
        rows.append(Row(fields, number, markers, measure))
        if not (rows[-1].misfits or rows[-1].counted):
            measures.insert(0, measures.pop(measures.index(measure)))
            break
        if all(line.isascii() for line in rows[-1].lines.values()):
            break
    return min(rows, key=lambda row: (row.misfits, row.counted))


def add_guess_fields(
    fields: list[Field], rows: Sequence[Row], markers: Markers, line_end: str
) -> None:
    """Put the rows' new labels into the bundle, as fields after its last interlinear one."""
    keys = [key for row in rows for word in row.words for key in word.new]
    if not keys:
        return
    keys += filter(None, (guessed_key(field.marker) for field in fields))
    keys = list(dict.fromkeys(keys))
    lines = {row.number: row.guess_lines(keys, fields) for row in rows}
    aligned = {markers.text, markers.morphs, markers.gloss, markers.pos, *map(guess_name, keys)}
    last = [field for field in fields if field.marker in aligned][-1]
    for marker in map(guess_name, keys):
        cells: Mapping[str, str] = {marker: ""}
        texts = [lines.get(n, cells)[marker] + line_end for n in range(fields[0].row_count)]
        field = next((field for field in fields if field.marker == marker), None)
        if field is None:
            field = Field(marker, f"\\{marker} ", [], 0)
            fields.insert(fields.index(last) + 1, field)
            # Empty lines that closed the bundle still do.
            kept = max(last.row_count, 1)
            field.lines, last.lines = ["", *last.lines[kept:]], last.lines[:kept]
            last.lines[-1] += line_end * (not last.lines[-1].endswith(("\n", "\r")))
            last = field
        field.head = f"\\{marker} "
        closing = field.lines[1:] if not field.lines[0] else field.lines[max(field.row_count, 1) :]
        field.lines = texts + closing
