"""WordNet's database files, sense keys and synset names, as far as supersenses need them."""

import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from lrtag.data.tagsets import LEXICOGRAPHER_FILES
from lrtag.errors import DataError
from lrtag.formats.streams import Source, StrPath

_PARTS = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
_KEY = re.compile(r".*%[1-5]:([0-9]{2}):.*")
_NAME = re.compile(r"(.+)\.([nvasr])\.([0-9]{1,3})")
_OFFSET = re.compile(r"(?:wn:)?([0-9]{8})-?([nvasr])")
# Debian's corrections to WordNet 3.0 move these of Princeton's offsets, by so many bytes.
_DEBIAN_SHIFTS = {"verb": (range(613_018, 2_422_967), 18), "adj": (range(1_681_477, 10**8), 1)}
_LATER_SENSES = 1.5  # sense n weighs n to minus this power
_PLURAL_LEMMA = 0.6  # a lemma such as `years` is less likely than the plural of `year`


def supersense_of_key(key: str) -> str | None:
    found = _KEY.fullmatch(key)
    number = int(found[1]) if found else len(LEXICOGRAPHER_FILES)
    return LEXICOGRAPHER_FILES[number] if number < len(LEXICOGRAPHER_FILES) else None


def _regular_forms(word: str, part: str) -> list[str]:
    """The inverse of the detachment rules of WordNet's own morphology, morphy."""
    soft_y = bool(re.search("[^aeiou]y$", word))
    stem = word[:-1] + "i" if soft_y else word.removesuffix("e")
    with_s = stem + "es" if soft_y or re.search("(s|x|z|ch|sh)$", word) else word + "s"
    if part == "noun":
        return [with_s, *[word[:-3] + "men"] * word.endswith("man")]
    if part == "verb":
        return [with_s, stem + "ed", re.sub("(?<=[^eo])e$", "", word) + "ing"]
    return [stem + "er", stem + "est"] if part == "adj" and len(word) < 8 else []


class WordNet:
    def __init__(self, folder: StrPath) -> None:
        self.folder = Path(folder) / "dict" if (Path(folder) / "dict").is_dir() else Path(folder)
        if not (self.folder / "index.noun").is_file():
            message = "there is no index.noun here. Name the folder of WordNet's database files."
            raise DataError(message, str(folder))

    def _rows(self, name: str) -> Iterator[tuple[int, list[str]]]:
        if (self.folder / name).exists() or name.endswith(".noun"):
            lines = Source(self.folder / name).lines()
            yield from ((n, line.split()) for n, line in lines if line[:1].strip())

    @cached_property
    def _classes(self) -> dict[tuple[str, str], str]:
        """By part of speech and offset, the synset's lexicographer file."""
        classes = {}
        for part in _PARTS.values():
            for line, cells in self._rows(f"data.{part}"):
                if not (name := supersense_of_key(f"%1:{''.join(cells[1:2])}:")):
                    raise DataError(
                        "this is not a synset.", str(self.folder / f"data.{part}"), line
                    )
                classes[part, cells[0]] = name
        return classes

    @cached_property
    def _senses(self) -> dict[tuple[str, str], list[str]]:
        """By part of speech and lemma, each sense's class, the commonest sense first."""
        senses = {}
        for part in _PARTS.values():
            for line, cells in self._rows(f"index.{part}"):
                try:
                    senses[part, cells[0]] = [
                        self._classes[part, o] for o in cells[-int(cells[2]) :]
                    ]
                except (LookupError, ValueError):
                    file = str(self.folder / f"index.{part}")
                    raise DataError(f"this entry does not fit data.{part}.", file, line) from None
        return senses

    def supersense(self, synset: str) -> str | None:
        """Of a synset named like `dog.n.01` or `02084071-n`, which is Princeton's offset."""
        if found := _NAME.fullmatch(synset):
            senses = self._senses.get((_PARTS.get(found[2], "adj"), found[1].lower()), [])
            return senses[int(found[3]) - 1] if 0 < int(found[3]) <= len(senses) else None
        if not (found := _OFFSET.fullmatch(synset)):
            return None
        part = _PARTS.get(found[2], "adj")
        moved, shift = _DEBIAN_SHIFTS.get(part, (range(0), 0))
        is_debian = (part, f"{moved.start + shift:08}") in self._classes
        offsets = [f"{int(found[1]) + shift:08}"] * (is_debian and int(found[1]) in moved)
        return next(
            filter(None, (self._classes.get((part, x)) for x in [*offsets, found[1]])), None
        )

    def lexicon(self) -> dict[str, dict[str, float]]:
        """Lemmas and their inflected forms, with each class weighted by the ranks of its senses."""
        irregular: dict[tuple[str, str], list[str]] = {}
        for part in _PARTS.values():
            for _, (form, *lemmas) in self._rows(f"{part}.exc"):
                for lemma in lemmas:
                    irregular.setdefault((part, lemma), []).append(form)
        entries: dict[str, dict[str, float]] = {}
        for (part, lemma), classes in self._senses.items():
            weights = dict.fromkeys(classes, 0.0)
            for rank, name in enumerate(classes, 1):
                weights[name] += rank**-_LATER_SENSES
            top, words = max(weights.values()), lemma.split("_")
            head = 0 if part == "verb" else len(words) - 1
            inflected = _regular_forms(words[head], part) + irregular.get((part, words[head]), [])
            forms = ["_".join([*words[:head], form, *words[head + 1 :]]) for form in inflected]
            is_plural = lemma.endswith("s") and (part, lemma[:-1]) in self._senses
            share = _PLURAL_LEMMA if is_plural else 1
            for form in [lemma, *forms, *irregular.get((part, lemma), [])]:
                entry = entries.setdefault(form.replace("_", " "), {})
                for name, weight in weights.items():
                    entry[name] = max(entry.get(name, 0), share * weight / top)
        return dict(sorted(entries.items()))
