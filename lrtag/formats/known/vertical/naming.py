"""What the columns of a vertical file hold. The file seldom says."""

import re
from collections.abc import Sequence

from lrtag.data.tagsets import UD_TAGS
from lrtag.errors import DataError, quoted
from lrtag.formats.native.passages import (
    MORPH_GLOSSES,
    MORPHS,
    OWN_POS,
    WORD_GLOSS,
    guessed_key,
)
from lrtag.formats.streams import Source

EMPTY = frozenset(("", "_", "-", "__UNDEF__", "<unknown>", "===NONE==="))
KEYS = {
    **{key.lower(): key for key in ("upos", "xpos", "feats", "lemma", "lempos", "Supersense")},
    **{key.lower(): key for key in (OWN_POS, MORPHS, MORPH_GLOSSES, WORD_GLOSS)},
    "tag": OWN_POS,
}
FEATURES = re.compile(r"[\w\[\]]+=[^\s|]+(?:[ |][\w\[\]]+=[^\s|]+)*")


def key_of(name: str) -> str:
    return guessed_key(name) or KEYS.get(name.lower().rstrip("/"), "")


def _kind(forms: Sequence[str], cells: Sequence[str]) -> str:
    pairs = [
        (form.lower(), cell) for form, cell in zip(forms, cells, strict=True) if cell not in EMPTY
    ]
    values = [cell for _, cell in pairs]
    words = [(form, cell.lower()) for form, cell in pairs if form[:1].isalpha()] or pairs

    def share(count: int, of: Sequence[object] = values) -> float:
        return count / max(len(of), 1)

    if (
        not values
        or share(sum(bool(re.fullmatch(r"\D?[\d.:-]+", value)) for value in values)) > 0.9
    ):
        return ""
    if share(sum(value in UD_TAGS for value in values)) > 0.95:
        return "upos"
    if share(sum(bool(FEATURES.fullmatch(value.strip("|"))) for value in values)) > 0.9:
        return "feats"
    alike = sum(cell.startswith(form[:2]) for form, cell in words)
    if share(alike, words) > 0.45:
        if len(words) > 50 and share(sum(form == cell for form, cell in words), words) > 0.97:
            return "copy"  # such as the word in lower case
        return "lempos" if share(sum(value[-2:-1] == "-" for value in values)) > 0.9 else "lemma"
    return OWN_POS if len(set(values)) <= 0.25 * len(values) + 15 else ""


def inferred_names(
    rows: Sequence[Sequence[str]], known: Sequence[str], source: Source
) -> list[str]:
    """A name for each column, where `known` has none, from a sample of the tokens."""
    columns = list(zip(*rows, strict=True))
    names = [*known, *[""] * len(columns)][: len(columns)]
    kinds = {n: _kind(columns[0], columns[n]) for n in range(1, len(columns)) if not names[n]}
    filled = [sum(cell not in EMPTY for cell in column) for column in columns]
    for kind in ("upos", "feats", "lemma", "lempos", OWN_POS):
        places = [n for n in kinds if kinds[n] == kind]
        if not places or kind in [key_of(name) for name in known if not guessed_key(name)]:
            continue
        # The head's labels repeat the kinds of the word's own, but the root has none.
        fullest = [n for n in places if filled[n] >= 0.98 * max(filled[m] for m in places)]
        if kind == "feats" and "upos" in names and names.index("upos") + 1 in places:
            fullest = [names.index("upos") + 1]
        if len(fullest) == 1 and not (kind == "lempos" and "lemma" in names):
            names[fullest[0]] = kind
        elif kind == "upos" or (kind == OWN_POS and "upos" not in names):
            shown = " or ".join(f"{n + 1} ({quoted(' '.join(columns[n][:3]))})" for n in fullest)
            example = ",".join(["word", *"-" * (fullest[0] - 1), kind])
            raise DataError(
                f"the part of speech could be column {shown}. Name the columns, as in "
                f"{source.option('columns', example)}.",
                source.name,
            )
    return ["word", *names[1:]]
