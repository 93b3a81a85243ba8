"""A token's labels in `lemma`, `pos` and `msd`, and the mark of our guesses in `resp`."""

import re

from lrtag.formats.native.markup import Node
from lrtag.formats.native.passages import (
    MAKER,
    MORPH_GLOSSES,
    MORPHS,
    OWN_POS,
    WORD_GLOSS,
    Word,
)

_MARK = f"{MAKER}:"  # as in resp="lrtag:pos"
_IN_MSD = {"UPosTag": "upos", "UposTag": "upos", "XPosTag": "xpos"}
_NAMES = {"upos": "UPosTag", "xpos": "XPosTag"}
_MISC_KEYS = (MORPHS, MORPH_GLOSSES, WORD_GLOSS, "Supersense")
_FEATURE = re.compile(r"[A-Z][\w\[\]]*=[^\s|]+")


def _guessed_keys(node: Node) -> list[str]:
    return [mark.removeprefix(_MARK) for mark in node.get("resp").split() if mark.startswith(_MARK)]


def _msd_items(node: Node) -> list[tuple[str, str]]:
    """Each item with the key that it belongs to. What is no feature is a tag such as `Ncfsn`."""
    items, guessed = [], _guessed_keys(node) if "resp" in node.attributes else []
    for item in filter(None, map(str.strip, node.get("msd").split("|"))):
        name = item.partition("=")[0] if "=" in item else ""
        key = _IN_MSD.get(name, name if name in (*_MISC_KEYS, *guessed) else "")
        items.append((key or ("feats" if _FEATURE.fullmatch(item) else ""), item))
    return items


def read_labels(word: Word, node: Node) -> None:
    found = {OWN_POS: node.get("pos"), "lemma": node.get("lemma")}
    items = _msd_items(node)
    found |= {key: item.partition("=")[2] for key, item in items if key}
    found["feats"] = "|".join(item for key, item in items if key == "feats")
    tag = "|".join(item for key, item in items if not key)
    found.setdefault("xpos", "")
    slot = "xpos" if found[OWN_POS] or "upos" in found else OWN_POS
    found[slot] = found[slot] or tag
    guessed = _guessed_keys(node)
    for key, label in found.items():
        if label.strip() not in ("", "_"):
            # A tag in `msd` is never ours.
            is_guess = key in guessed and label != tag
            (word.guesses if is_guess else word.labels)[key] = label.strip()


def new_attributes(word: Word, node: Node | None = None) -> dict[str, str | None]:
    """The attributes that the word's new labels change; None removes one."""
    if not word.new:
        return {}
    changes: dict[str, str | None] = {k: word.new[k] for k in ("lemma", OWN_POS) if k in word.new}
    if keys := [key for key in word.new if key not in changes]:
        items = [item for item in (_msd_items(node) if node else ()) if item[0] not in keys]
        items += [
            (key, word.new[key] if key == "feats" else f"{_NAMES.get(key, key)}={word.new[key]}")
            for key in keys
            if word.new[key]
        ]
        items.sort(key=lambda item: item[0] not in _NAMES)
        changes["msd"] = "|".join(text for _, text in items) or None
    marks = [*(node.get("resp").split() if node else ()), *(_MARK + key for key in word.new)]
    return changes | {"resp": " ".join(dict.fromkeys(marks))}
