"""A model's guesses in a sheet, and which of them the annotator has corrected.

The column `Unchecked` lists a word's fields that are guesses; emptying it confirms them. The column
`guessed` records what they were, so that a label that has been changed needs no confirming.
"""

from collections.abc import Collection, Mapping, Sequence
from itertools import repeat

from lrtag.data.fields import (
    GLOSS,
    UNCHECKED_KEY,
    WORD_COLUMNS,
    Field,
    is_unchecked,
    misc_value,
    with_misc_value,
    with_unchecked,
)
from lrtag.data.sentences import MISC, Sentences

_BETWEEN = " ¦ "


def _field(name: str) -> Field:
    return GLOSS if name == GLOSS.name else Field(name)


def marked(sentences: Sentences, fields: Sequence[Field], before: Sentences | None) -> Sentences:
    """With the labels of these fields marked as guesses, except those that were there before."""
    misc = sentences.columns[MISC]
    for field in fields:
        earlier = field.read(before) if before else repeat(None)
        labels = zip(misc, field.with_guesses().read(sentences), earlier, strict=False)
        misc = [
            cell if new in (None, old) else with_unchecked(cell, field.name)
            for cell, new, old in labels
        ]
    return sentences.with_column(MISC, misc)


def marked_fields(sentences: Sentences) -> list[Field]:
    """The fields that some word's `Unchecked` names."""
    cells = (cell for cell in dict.fromkeys(sentences.columns[MISC]) if "nchecked" in cell)
    marks = dict.fromkeys(filter(None, (misc_value(cell, UNCHECKED_KEY) for cell in cells)))
    names = dict.fromkeys(name.strip() for mark in marks for name in mark.split(","))
    groups = (WORD_COLUMNS if name.lower() == "yes" else [_field(name)] for name in names if name)
    return list(dict.fromkeys(field for group in groups for field in group))


def records(sentences: Sentences, fields: Sequence[Field]) -> list[str]:
    """Per word, its guesses as `upos=NOUN ¦ lemma=cat`."""
    misc, parts = sentences.columns[MISC], [[""] * len(sentences.forms)]
    for field in dict.fromkeys([*fields, *marked_fields(sentences)]):
        labels = zip(misc, field.with_guesses().read(sentences), strict=True)
        parts.append(
            [f"{field.name}={x}" if x and is_unchecked(m, field.name) else "" for m, x in labels]
        )
    return [_BETWEEN.join(filter(None, items)) for items in zip(*parts, strict=True)]


def record(labels: Mapping[str, str]) -> str:
    """The same for one word, from its guesses by field."""
    return _BETWEEN.join(f"{name}={label or '_'}" for name, label in labels.items())


def with_corrections(
    sentences: Sentences, recorded: Sequence[str], present: Collection[str]
) -> Sentences:
    """Without the mark on each label that differs from its record, if its column is `present`."""
    misc, labels = list(sentences.columns[MISC]), dict[str, list[str | None]]()
    for word, record in enumerate(recorded):
        guesses = dict(item.partition("=")[::2] for item in record.split(_BETWEEN) if item)
        names = [name for name in guesses if is_unchecked(misc[word], name)]
        for name in set(names) - set(labels):
            labels[name] = _field(name).with_guesses().read(sentences)
        left = [
            x
            for x in names
            if labels[x][word] == guesses[x] or _field(x).key.lower() not in present
        ]
        if left != names:
            misc[word] = with_misc_value(misc[word], UNCHECKED_KEY, ",".join(left) or None)
    return sentences.with_column(MISC, misc)
