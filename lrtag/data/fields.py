"""What is tagged: how a field's labels are read from CoNLL-U columns and written back.

A label is a string, and None means "not annotated". In FEATS and in MISC fields "nothing" is a real
label, NOTHING, so there a word without annotation carries `Unknown=<field>` in MISC.

A program's guess that no person has confirmed stands in the real column, with `Unchecked=Yes` in
MISC, or `Unchecked=<field>,<field>` if only some fields are guesses. It reads as not annotated.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from itertools import repeat
from typing import Self

import numpy as np

from lrtag.data.arrays import Floats, Memo, pick, remembered, run_numbers
from lrtag.data.corpus import nfc
from lrtag.data.sentences import COLUMN_NAMES, FEATS, LEMMA, MISC, UPOS, XPOS, Sentences
from lrtag.data.tagsets import LEXICOGRAPHER_FILES, UD_TAGS
from lrtag.errors import UsageError, quoted

NOTHING = "_"
UNKNOWN_GLOSS = "***"  # what Toolbox and FLEx show where an analysis is missing
_COLUMNS = {"upos": UPOS, "xpos": XPOS, "feats": FEATS, "lemma": LEMMA}
_PROPER_CASE = {label.lower(): label for label in (*UD_TAGS, *LEXICOGRAPHER_FILES)}
_UNKNOWN_KEY = "Unknown"
UNCHECKED_KEY = "Unchecked"
_TRANSLATION = re.compile(
    r"^#\s*(?:translation[\w-]*|text[_\[][a-z]{2,3}\]?)\s*=(.*)", re.MULTILINE | re.IGNORECASE
)
_PROBABILITIES = [*(f"{thousandths / 1000:.3f}" for thousandths in range(1001)), None]


def in_ud_case(tags: list[str]) -> list[str]:
    """`Noun` as `NOUN` if the tagset is UD's. A project's own `n`, `v` and `adv` stay so."""
    proper = {tag: tidy_label(tag.strip()) for tag in set(tags)}
    if all(tag.strip() == mended for tag, mended in proper.items()):
        return tags
    counts = Counter(map(proper.__getitem__, tags))
    foreign = sum(count for tag, count in counts.items() if tag not in {*UD_TAGS, "", "_"})
    is_ud = sum(counts[tag] for tag in UD_TAGS) >= 3 * foreign
    return list(map(proper.__getitem__, tags)) if is_ud else tags


def tidy_label(label: str) -> str:
    """UD's tags and the supersenses in their proper case; any other label as it is."""
    return _PROPER_CASE.get(label.lower(), label)


def sorted_features(bundle: str) -> str:
    """FEATS in UD's order: by name, without regard to case, and each feature's values too."""
    pairs = [item.strip().partition("=") for item in bundle.split("|") if item.strip()]
    items = {
        name.strip() + sign + ",".join(sorted(map(str.strip, values.split(",")), key=str.lower))
        for name, sign, values in pairs
    }
    return "|".join(sorted(items, key=lambda item: (item.lower(), item))) or NOTHING


def _has_key(item: str, key: str) -> bool:
    return item.partition("=")[0].strip().lower() == key.lower()


def misc_value(misc: str, key: str) -> str | None:
    for item in misc.split("|"):
        if _has_key(item, key):
            return item.partition("=")[2].strip()
    return None


@remembered
def with_misc_value(misc: str, key: str, value: str | None) -> str:
    """MISC with the key set in place or appended, or removed if the value is None."""
    items = [] if misc in ("_", "") else misc.split("|")
    place = next((i for i, item in enumerate(items) if _has_key(item, key)), len(items))
    items = [item for item in items if not _has_key(item, key)]
    if value is not None:
        items.insert(place, f"{key}={value}")
    return "|".join(items) or "_"


def set_misc(sentences: Sentences, key: str, values: Sequence[str | None]) -> Sentences:
    cells = map(with_misc_value, sentences.columns[MISC], repeat(key), values)
    return sentences.with_column(MISC, list(cells))


def _marked_unknown(misc: str) -> list[str]:
    return [name for name in (misc_value(misc, _UNKNOWN_KEY) or "").split(",") if name]


@remembered
def is_unchecked(misc: str, name: str) -> bool:
    """Whether a word's MISC says that its label in the named field is a guess."""
    marks = {_folded(mark.strip()) for mark in (misc_value(misc, UNCHECKED_KEY) or "").split(",")}
    return "yes" in marks or _folded(name) in marks


def _folded(name: str) -> str:
    """Capitals do not count in the name of a field, except that `Gloss` is not `gloss`."""
    return name if name == "Gloss" else name.lower()


@remembered
def with_unchecked(misc: str, name: str) -> str:
    """A word's MISC once its label in the named field is a guess."""
    if is_unchecked(misc, name):
        return misc
    marks = filter(None, [misc_value(misc, UNCHECKED_KEY), name])
    return with_misc_value(misc, UNCHECKED_KEY, ",".join(marks))


@dataclass(frozen=True)
class Field:
    """A column of CoNLL-U or a key of MISC."""

    name: str
    reads_guesses: bool = field(default=False, compare=False)

    @classmethod
    def named(cls, name: str) -> "Field":
        if name == GLOSS.name:  # with a capital, it is the key for the gloss of a whole word
            return GLOSS
        if name.lower() in _COLUMNS:
            return cls(name.lower())
        if name.upper() in (*COLUMN_NAMES, "UNKNOWN", "UNCHECKED", "ALL") or not re.fullmatch(
            r"[^\s|=,]+", name
        ):
            raise UsageError(
                f"{quoted(name)} cannot be tagged. "
                "A field is upos, xpos, feats, lemma, gloss or a MISC key such as Supersense."
            )
        return cls("Supersense" if name.lower() == "supersense" else name)

    @property
    def column(self) -> int:
        return _COLUMNS.get(self.name, MISC)

    @property
    def key(self) -> str:
        """What it is called in MISC and above a table's column."""
        return self.name

    @property
    def has_catch_all(self) -> bool:
        return self.column in (FEATS, MISC)

    @property
    def is_open(self) -> bool:
        """Whether any string can be a label, so that there is no tagset to keep to."""
        return self.column == LEMMA

    def with_guesses(self) -> Self:
        """The same field, read with its unchecked labels, as a tagger's output has to be."""
        return replace(self, reads_guesses=True)

    @property
    def confidence_key(self) -> str:
        if self.column == UPOS:
            return "Confidence"
        return f"{self.key[0].upper()}{self.key[1:]}Confidence"

    def read(self, sentences: Sentences) -> list[str | None]:
        """Each word's label, or None where it has none or only an unchecked guess."""
        labels, misc = self._read_all(sentences), sentences.columns[MISC]
        if self.reads_guesses or UNCHECKED_KEY.lower() not in "".join(misc).lower():
            return labels
        guessed = map(is_unchecked, misc, repeat(self.name))
        return [None if guess else label for label, guess in zip(labels, guessed, strict=True)]

    def _read_all(self, sentences: Sentences) -> list[str | None]:
        if sentences.from_text and self.has_catch_all:
            return [None] * len(sentences.forms)
        if self.has_catch_all:
            cells = sentences.columns[self.column], sentences.columns[MISC]
            return list(map(_label_reader(self), *cells))
        column = sentences.columns[self.column]
        column = in_ud_case(column) if self.column == UPOS else column
        return list(map(Memo(self._label).__getitem__, column))

    def write(self, sentences: Sentences, labels: Sequence[str | None]) -> Sentences:
        if self.column != MISC:
            sentences = sentences.with_column(self.column, [label or "_" for label in labels])
        if self.has_catch_all:
            cells = map(cache(self.misc_with), sentences.columns[MISC], labels)
            sentences = sentences.with_column(MISC, list(cells))
        return sentences

    def misc_with(self, misc: str, label: str | None) -> str:
        """A word's MISC once it has this label."""
        if self.column == MISC:
            misc = with_misc_value(misc, self.name, None if label == NOTHING else label)
        return self._with_mark(misc, is_unknown=label is None)

    def _with_mark(self, misc: str, is_unknown: bool) -> str:
        marked = _marked_unknown(misc)
        names = [name for name in marked if name.lower() != self.name.lower()]
        if is_unknown:
            names.append(self.name)
        if names == marked:
            return misc
        return with_misc_value(misc, _UNKNOWN_KEY, ",".join(names) or None)

    def write_confidence(self, sentences: Sentences, probabilities: Floats) -> Sentences:
        """Put each word's probability into MISC; NaN removes it."""
        thousandths = np.nan_to_num(np.rint(probabilities.clip(0, 1) * 1000), nan=-1).astype(int)
        return set_misc(sentences, self.confidence_key, pick(_PROBABILITIES, thousandths))

    def _label(self, cell: str) -> str | None:
        label = nfc(cell.strip())
        return None if label in ("", "_") else label

    def _label_or_catch_all(self, cell: str, misc: str) -> str | None:
        if self.column == MISC:
            cell = misc_value(misc, self.name) or ""
        label = self._label(cell)
        # A label counts even beside the mark: annotators fill words in and leave the mark there.
        if label is None and self.name.lower() in map(str.lower, _marked_unknown(misc)):
            return None
        if label and self == SUPERSENSE:
            label = label.lower().replace("noun.tops", "noun.Tops")
            if label.startswith(("adj.", "adv.")):
                return NOTHING
        return label or NOTHING


@dataclass(frozen=True)
class Interlinear(Field):
    """A line of an interlinear text. A word without its key in MISC is simply not annotated."""

    misc_key: str = ""

    @property
    def key(self) -> str:
        return self.misc_key

    @property
    def has_catch_all(self) -> bool:
        return False

    @property
    def is_open(self) -> bool:
        return True

    def _read_all(self, sentences: Sentences) -> list[str | None]:
        return list(map(Memo(self._label_in).__getitem__, sentences.columns[MISC]))

    def _label_in(self, misc: str) -> str | None:
        label = self._label(misc_value(misc, self.key) or "")
        return None if label == UNKNOWN_GLOSS and not self.reads_guesses else label

    def write(self, sentences: Sentences, labels: Sequence[str | None]) -> Sentences:
        cells = map(cache(self.misc_with), sentences.columns[MISC], labels)
        return sentences.with_column(MISC, list(cells))

    def misc_with(self, misc: str, label: str | None) -> str:
        if label is not None:  # this takes away any `Unknown=` that asked for the label
            misc = self._with_mark(misc, is_unknown=False)
        return with_misc_value(misc, self.key, label)


class FreeTranslation(Interlinear):
    """Each word's label is the translation of its sentence, from the comments. It is only read."""

    def read(self, sentences: Sentences) -> list[str | None]:
        found = (_TRANSLATION.findall(comments) for comments in sentences.comments)
        texts = [nfc(" ".join(own).strip()) or None for own in found]
        return pick(texts, run_numbers(sentences.offsets))


@cache
def _label_reader(field: Field) -> Callable[[str, str], str | None]:
    """One memory for each field, which outlasts a batch."""
    return remembered(field._label_or_catch_all)


POS, SUPERSENSE = Field("upos"), Field("Supersense")
XPOS_FIELD, FEATS_FIELD, LEMMA_FIELD = Field("xpos"), Field("feats"), Field("lemma")
WORD_COLUMNS = (POS, XPOS_FIELD, FEATS_FIELD, LEMMA_FIELD)  # `--field all`, with GLOSS
MORPHS, GLOSS = Interlinear("MSeg", misc_key="MSeg"), Interlinear("gloss", misc_key="MGloss")
TRANSLATION = FreeTranslation("# translation")
