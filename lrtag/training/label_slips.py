"""Labels that are slips of the keyboard, such as `Noun` or `NUON` beside hundreds of `NOUN`."""

import re
import shlex
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from lrtag.data.corpus import Annotation
from lrtag.data.fields import FEATS_FIELD, NOTHING, POS, Field, sorted_features, tidy_label
from lrtag.data.tagsets import LEXICOGRAPHER_FILES, UD_TAGS, UD_TO_PETROV, is_one_slip_from
from lrtag.errors import CONTROLS, DataError, quoted
from lrtag.formats.documents import Document

_RARE = 3  # a slip is seldom made more often
_COMMON = 20  # times as often as its slip
_LARGE_TAGSET = 40  # beyond this, tags are built from parts, and neighbours are real
_ATTACHED = re.compile(r"^[?*.,;]+|[?*.,;!]+$")
_STANDARD = frozenset({*UD_TAGS, *UD_TO_PETROV.values(), *LEXICOGRAPHER_FILES})
# Abbreviations that grammarians use, although each is one letter from a tag of UD's.
_REAL = frozenset(
    {NOTHING, "ADJP", "ADVP", "ART", "AUG", "DAT", "DEF", "DEM", "INT", "NOM", "PAST"}
)


class Slips(NamedTuple):
    """By label, what was meant."""

    certain: dict[str, str]  # it differs in case or spaces alone
    doubtful: dict[str, str]


def slips_in(counts: Mapping[str, int], field: Field) -> Slips:
    """From how often each label occurs. In FEATS, a label is one `Name=Value`."""
    slips = Slips({}, {})
    standard = sum(count for label, count in counts.items() if tidy_label(label) in _STANDARD)
    is_standard = standard > 0.75 * sum(n for label, n in counts.items() if label != NOTHING)
    is_ud = is_standard and field == POS
    usual = {
        _key(label): label for label in sorted(counts, key=lambda label: (counts[label], label))
    }
    usual |= {_key(tag): tag for tag in UD_TAGS} if is_ud else {}
    is_small = len(counts) <= _LARGE_TAGSET or is_standard
    for label, count in counts.items():
        meant = usual[_key(label)]
        if meant != label:
            is_spaced = "".join(label.split()) == "".join(meant.split())
            # In positional tagsets, `Pp` and `PP` can be two tags.
            is_evident = field == FEATS_FIELD or (is_small and counts.get(meant, 0) >= 5 * count)
            if is_spaced or is_evident or (is_ud and meant in UD_TAGS):
                slips.certain[label] = meant
        elif (
            label not in _STANDARD
            and label.upper() not in _REAL
            and (is_small or field == FEATS_FIELD)
        ):
            common = [x for x in counts if counts[x] >= _COMMON * count] * (count <= _RARE)
            known = [x for x in sorted(_STANDARD) if counts.get(x, 0) >= count] * is_standard
            for other in [*known, *sorted(common, key=counts.__getitem__, reverse=True)]:
                if _is_mistyped(label, other, is_standard, field):
                    slips.doubtful.setdefault(label, other)
    return slips


def _key(label: str) -> str:
    return "".join(label.split()).casefold()


def _is_mistyped(label: str, meant: str, is_standard: bool, field: Field) -> bool:
    """In a tagset of one's own, `NNS` and `NNP` are neighbours, so less counts as a slip."""
    a, b = _key(label), _key(meant)
    if field == FEATS_FIELD:  # `Case=Abl` and `Case=All` are both real, as are `Conj` and `Cong`
        (a, value), (b, other) = (text.partition("=")[::2] for text in (a, b))
        return value == other and len(b) > 3 and is_one_slip_from(a, b)
    if _ATTACHED.sub("", a) == b and b[-1].isalpha() and (is_standard or len(b) > 2):
        return True
    if not is_one_slip_from(a, b) or len(b) < 3:
        return False
    if is_standard:
        return True
    is_shuffled = set(a) == set(b) and len(b) > 3  # two letters exchanged, or one doubled
    return (
        a.isalpha()
        and b.isalpha()
        and (is_shuffled or (len(b) > 3 and a[-1] == b[-1] and a[:2] == b[:2]))
    )


def misspelt(annotation: Annotation, field: Field) -> dict[str, str]:
    """Whole labels that seem to be slips, with what was meant."""
    slips = slips_in(_counts([annotation], field), field)
    mended = {x: _mended(x, slips.certain | slips.doubtful, field) for x in annotation.labels}
    return {label: meant for label, meant in mended.items() if meant != _mended(label, {}, field)}


def mended(documents: Sequence[Document], field: Field) -> list[Document]:
    """The documents, taken together, with case and spaces mended. A doubtful label is refused."""
    annotated = [document for document in documents if document.has(field)]
    if field.is_open or not annotated:
        return list(documents)
    slips = slips_in(_counts([doc.labelled(field).annotation for doc in annotated], field), field)
    accepted = {label for document in documents for label in document.meant_labels}
    for document in annotated:
        _refuse(document, field, slips.doubtful, accepted)

    certain = {label: meant for label, meant in slips.certain.items() if label not in accepted}

    def renamed(document: Document) -> Document:
        labels = document.annotations[field].renamed(lambda x: _mended(x, certain, field))
        return replace(document, annotations=document.annotations | {field: labels})

    return [renamed(doc) if certain and doc.has(field) else doc for doc in documents]


def _parts(label: str, field: Field) -> list[str]:
    return sorted_features(label).split("|") if field == FEATS_FIELD else [label]


def _mended(label: str, meant: Mapping[str, str], field: Field) -> str:
    return "|".join(meant.get(part, part) for part in _parts(label, field))


def _counts(annotations: Sequence[Annotation], field: Field) -> Counter[str]:
    counts = Counter[str]()
    for annotation in annotations:
        totals = np.bincount(annotation.tags + 1, minlength=len(annotation.labels) + 1)[1:]
        for label, total in zip(annotation.labels, totals.tolist(), strict=True):
            counts.update(dict.fromkeys(_parts(label, field), total))
    return +counts


def _refuse(
    document: Document, field: Field, doubtful: Mapping[str, str], accepted: Collection[str]
) -> None:
    annotation = document.annotations[field]
    slips = {
        label: part
        for label in annotation.labels
        for part in _parts(label, field)
        if part in doubtful and part not in accepted
    }
    if controlled := list(filter(CONTROLS.search, annotation.labels)):
        word = np.argmax(annotation.tags_in(controlled[:1]) == 0)
        message = f"the {field.name} {quoted(controlled[0])} holds a control character. Remove it."
        raise DataError(message, document.file, int(document.lines[word]))
    words = np.flatnonzero(annotation.tags_in(list(slips)) >= 0)
    if len(words):
        first, *others = (slips[annotation.labels[tag]] for tag in annotation.tags[words[:6]])
        lines = [
            f"{quoted(x)} on line {document.lines[n]}"
            for x, n in zip(others, words[1:], strict=False)
        ]
        raise DataError(
            f"the {field.name} {quoted(first)} looks like a slip for {doubtful[first]}. "
            f"Correct it, or add --read {shlex.quote(f'label={first}')} if it is meant."
            + f" See also {', '.join(lines)}."
            * bool(lines),
            document.file,
            int(document.lines[words[0]]),
        )
