"""The labels on offer for each field, with a line of help for each."""

import re
from collections.abc import Collection, Iterable
from typing import NamedTuple

from lrtag.data.corpus import nfc
from lrtag.data.fields import (
    FEATS_FIELD,
    GLOSS,
    NOTHING,
    POS,
    SUPERSENSE,
    UNKNOWN_GLOSS,
    Field,
    sorted_features,
)
from lrtag.data.sentences import MISC
from lrtag.data.tagsets import LEXICOGRAPHER_FILES, UD_TAGS
from lrtag.errors import DataError, UsageError, quoted
from lrtag.formats import delimited
from lrtag.formats.streams import Source, suffix_of

_UD_HELP = {
    "NOUN": "Noun: a person, place, thing or idea (girl, tree, beauty)",
    "VERB": "Verb: an action, event or state (run, eat, know)",
    "ADJ": "Adjective: describes a noun (big, green, first)",
    "ADV": "Adverb: how, when, where or how much (well, tomorrow, very)",
    "PRON": "Pronoun: stands for a noun phrase (she, who, something)",
    "DET": "Determiner: says which or how many of a noun (the, this, every)",
    "ADP": "Adposition: a preposition or postposition (in, to, during)",
    "PROPN": "Proper noun: a name (Amina, Dakar, UNESCO)",
    "AUX": "Auxiliary or copula: marks tense, aspect, mood or voice (has, will, is)",
    "CCONJ": "Coordinating conjunction: links equals (and, or, but)",
    "SCONJ": "Subordinating conjunction: opens a dependent clause (that, if, while)",
    "PART": "Particle: any other function word (not, possessive 's)",
    "NUM": "Numeral: a cardinal number (two, 1984, IV)",
    "INTJ": "Interjection: an exclamation (ouch, hello, yes)",
    "PUNCT": "Punctuation (. , ? « »)",
    "SYM": "Symbol: a sign that can be read aloud (%, $, +)",
    "X": "Other: a foreign word, a fragment, or something unintelligible",
}
_HEADINGS = {"tag", "label", "pos", "upos", "xpos", "abbreviation", "category"}
_HELP_HEADINGS = {"help", "description", "meaning", "name"}
_TYPED = re.compile(r"\s*([^\s,;]+?):?[ \xa0]+(?:[-–—=:] +)?(\S.*)")
_LONGEST_LABEL = 300


class Tagset(NamedTuple):
    help: dict[str, str]  # by label
    is_closed: bool  # only these labels, and any that the gold has, may be given


def default_tagset(field: Field, in_use: Collection[str]) -> Tagset:
    """UD's tags and the supersenses are offered unless the user's files have another tagset."""
    listed = dict.fromkeys(sorted(in_use), "") if not field.is_open else {}
    if field == POS and 2 * len(UD_TAGS.intersection(in_use)) >= len(in_use):
        return Tagset(_UD_HELP | listed | _UD_HELP, is_closed=True)
    if field == SUPERSENSE:
        listed |= {name: "" for name in LEXICOGRAPHER_FILES if name.startswith(("noun", "verb"))}
    return with_nothing(field, Tagset(listed, is_closed=False))


def with_nothing(field: Field, tagset: Tagset) -> Tagset:
    nothing = {NOTHING: "No features" if field == FEATS_FIELD else "No label applies"}
    return tagset._replace(help=tagset.help | nothing) if field.has_catch_all else tagset


def read_tagset(source: Source, field: Field) -> Tagset:
    """A label on each line, with any help after a space or in a second column."""
    rows = [(line, filled) for line, cells in _rows(source) if (filled := [*filter(None, cells)])]
    rows = [row for row in rows if not row[1][0].startswith("```")]
    column = 0
    for number, (_, cells) in enumerate(rows[:3]):
        if (found := _label_column(cells)) is not None:
            rows, column = rows[number + 1 :], found
            break
    help: dict[str, str] = {}
    for line, cells in rows:
        try:
            label = tidied(cells.pop(min(column, len(cells) - 1)), field)
            help[label] = " ".join(", ".join(cells).split())
        except UsageError as error:
            raise DataError(str(error), source.name, line) from None
    if len(help) < 2:
        message = "a tagset needs two labels or more, each on a line of its own."
        raise DataError(message, source.name)
    return with_nothing(field, Tagset(help, is_closed=True))


def _rows(source: Source) -> Iterable[delimited.Row]:
    """Help that was typed after a space may have commas, which must not pass for separators."""
    lines = list(filter(str.strip, source.peek().split("\n")))
    is_typed = 2 * sum(bool(_TYPED.match(line)) for line in lines) > len(lines)
    if (
        not is_typed
        or delimited.dialect_of(source.peek()).separator == "\t"
        or (suffix_of(source.path) == ".csv")
    ):
        return delimited.rows(source)
    found = ((number, _TYPED.match(line), line) for number, line in source.lines())
    return (delimited.row(number, own.groups() if own else [line]) for number, own, line in found)


def _label_column(cells: list[str]) -> int | None:
    """If the row is a header. Alone, `POS` may well be a tag, and `label` a tag's help."""
    names = [cell.lower() for cell in cells]
    if _HELP_HEADINGS.isdisjoint(names):
        return 0 if names[0] in _HEADINGS and cells[0] != "POS" else None
    return next((number for number, name in enumerate(names) if name in _HEADINGS), None)


def tidied(label: str, field: Field) -> str:
    """A typed label as a file can hold it."""
    label = " ".join(nfc(label).split())
    if field == FEATS_FIELD and label != NOTHING:
        label = sorted_features(label if "|" in label else label.replace(" ", "|"))
        if not all(all(item.partition("=")) for item in label.split("|")):
            raise UsageError(f"{quoted(label)}: write features as in Case=Nom|Number=Sing.")
    if field == GLOSS and UNKNOWN_GLOSS in label:
        raise UsageError(f"Replace {UNKNOWN_GLOSS} with that morph's gloss, or skip the word.")
    if not label or (label == NOTHING and not field.has_catch_all):
        raise UsageError("Type a label, or skip the word.")
    if len(label) > _LONGEST_LABEL or min(label) < " " or (field.column == MISC and "|" in label):
        raise UsageError(f"{quoted(label)} cannot be a label in {field.name}.")
    return label
