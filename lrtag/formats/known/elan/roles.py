"""Which tier holds what. Tier names are free, so structure and content count as well as names."""

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from itertools import combinations

from lrtag.data.arrays import remembered
from lrtag.data.corpus import nfc
from lrtag.errors import DataError, quoted
from lrtag.formats.known.elan.tiers import Tier
from lrtag.formats.streams import Source

# The first role with a word in the name counts: `A_word-gls-en` holds glosses, not words.
_NAMES = {
    "ref": "ref reference segnum id number",
    "other": "note notes nt comment comments title gesture gestures hn type lit punct varianttypes",
    "upos": "upos",
    "xpos": "xpos",
    "feats": "feats",
    "pos": "pos ps msa rx cat category wortart",
    "lemma": "lemma lemmas cf",
    "translation": "ft fte ftn mft tf translation translations übersetzung traduction traducción "
    "traduccion tradução перевод english",
    "gloss": "ge gl gn gls gloss glosses glossing glosse glose glosa",
    "phonetic": "ipa ph phon phone phones phonetic syllable syllables",
    "morphs": "mb mph morph morphs morpheme morphemes morphem morphème morfema",
    "words": "word words wd wrd token tokens mot mots wort wörter palabra palabras palavra",
    "text": "tx txt text texte texto utterance utterances spch speech phrase sentence transcript "
    "transcription transkription transcripción transcrição orth orthography äußerung",
}
_WHAT = {"text": "utterances", "pos": "parts of speech", "gloss": "glosses"}
_SAMPLE = 200


@remembered
def _parts(name: str) -> frozenset[str]:
    name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", nfc(name).partition("@")[0]).lower()
    return frozenset(re.findall(r"[^\W\d_]+", re.sub("part.of.speech", "pos", name)))


@remembered
def _role_in(name: str) -> str:
    # FLEx's names end in a language code, which says nothing of the role.
    name = re.sub(r"((?:phrase|word|morph)-[a-zA-Z]+)-.*", r"\1", name)
    return next((role for role, words in _NAMES.items() if _parts(name) & {*words.split()}), "")


def role_of(tier: Tier) -> str:
    """What the tier's name suggests, or else the name of its type."""
    role = _role_in(tier.name)
    # Types are often shared by tiers with nothing in common, such as `ref` or `text`.
    return role or _role_in(tier.type).replace("ref", "")


def _repeats_parent(tier: Tier) -> bool:
    """Whether the tier's values are the words of the annotations above them."""
    pairs = [(part, owner) for part, owner in tier.owners.items() if part.value][:_SAMPLE]
    found = sum(
        " " not in part.value and nfc(part.value).lower() in nfc(owner.value).lower()
        for part, owner in pairs
    )
    return found > len(pairs) / 2 and any(" " in owner.value for _, owner in pairs)


def _is_prose(tier: Tier) -> bool:
    sample = tier.values[:_SAMPLE]
    numbered = sum(bool(re.fullmatch(r"\S*\d\S{0,2}", value)) for value in sample)
    return bool(sample) and not tier.has_vocabulary and numbered < 0.9 * len(sample)


class Roles:
    def __init__(self, tiers: Sequence[Tier], source: Source) -> None:
        self._source, self._tiers = source, [tier for tier in tiers if not tier.is_ours]
        self._chosen = (
            {key: self._named(key, tiers) for key in source.format.choices if key != "guesses"}
            if source.format
            else {}
        )

    def _named(self, key: str, tiers: Sequence[Tier]) -> list[Tier] | None:
        choice = self._source.choice(key)
        if choice is None or choice == "none":
            return None if choice is None else []
        found = []
        for pattern in [choice] if any(t.name == choice for t in tiers) else choice.split(","):
            wanted = nfc(pattern.strip()).replace("[", "[[]")
            matches = [tier for tier in tiers if fnmatchcase(nfc(tier.name), wanted)]
            if not matches:
                names = ", ".join(quoted(tier.name) for tier in tiers)
                raise DataError(
                    f"no tier is named {quoted(pattern)}. There are: {names}.", self._source.name
                )
            found += matches
        return [tier for tier in tiers if tier in found]

    def _refusal(self, key: str, candidates: Sequence[Tier], is_empty: bool = False) -> DataError:
        listed = ", ".join(
            f"{quoted(t.name)} ({quoted([*t.values, ''][0], 25)})" for t in candidates
        )
        count = "no tier seems to" if is_empty else "several tiers could"
        return DataError(
            f"{count} hold the {_WHAT.get(key, key)}: {listed}. Choose with "
            f"{self._source.option(key, candidates[0].name)}, and a comma between speakers.",
            self._source.name,
        )

    def one_of(self, key: str, tiers: Sequence[Tier], also: str = "") -> Tier | None:
        """Of these tiers, the one with this role, or with the role `also`."""
        chosen = self._chosen.get(key)
        if chosen is None:
            chosen = [t for t in tiers if role_of(t) in (key, also or key) and not t.is_ours]
            chosen = [tier for tier in chosen if not self._is_taken(tier)]
        found = [tier for tier in tiers if tier in chosen and tier.values]
        if len(found) > 1:
            raise self._refusal(key, found)
        return found[0] if found else None

    def _is_taken(self, tier: Tier) -> bool:
        return any(tier in (tiers or ()) for tiers in self._chosen.values())

    def words_under(self, text: Tier) -> Tier | None:
        tiers = [tier for tier in text.children if tier.values and not tier.is_ours]
        if self._chosen.get("words") is not None:
            return self.one_of("words", tiers)
        tiers = [tier for tier in tiers if tier.subdivides]
        found = [tier for tier in tiers if role_of(tier) == "words"] or [
            tier for tier in tiers if role_of(tier) in ("", "text") and _repeats_parent(tier)
        ]
        if len(found) > 1:
            raise self._refusal("words", found)
        return found[0] if found else None

    def morphs_under(self, words: Tier) -> Tier | None:
        if named := self.one_of("morphs", words.children):
            return named
        others = [t for t in words.children if t.subdivides and role_of(t) in ("", "words")]
        is_clear = len(others) == 1 and self._chosen.get("morphs") is None and not others[0].is_ours
        return others[0] if is_clear else None

    def translations(self, text: Tier) -> list[Tier]:
        """Tiers that hang from the utterances, or stand beside them under one reference tier."""
        near = text.children + (text.parent.children if text.parent and not text.subdivides else [])
        if (chosen := self._chosen.get("translation")) is not None:
            return [tier for tier in near if tier in chosen]
        return [t for t in near if role_of(t) in ("translation", "gloss") and not t.subdivides]

    def utterances(self) -> list[Tier]:
        """A tier for each speaker."""
        if chosen := self._chosen.get("text"):
            return chosen
        if words := self._chosen.get("words"):
            return list(dict.fromkeys(tier.parent or tier for tier in words))
        worded = [
            tier
            for tier in self._tiers
            if role_of(tier) not in ("translation", "gloss", "other")
            and (self.words_under(tier) or any(t.is_ours and t.subdivides for t in tier.children))
        ]
        worded = [tier for tier in worded if not any(t in worded for t in list(tier.line())[1:])]
        prose = [t for t in self._tiers if role_of(t) in ("", "text") and _is_prose(t)]
        for one, other in combinations(worded, 2):
            if one.speaker == other.speaker and (
                one.speaker or one.parent is other.parent is not None
            ):
                raise self._refusal("text", worded)
        if worded:
            roots = {list(tier.line())[-1] for tier in worded}
            others = [tier for tier in prose if list(tier.line())[-1] not in roots]
            found = worded + [t for t in others if any(_is_counterpart(t, w) for w in worded)]
            return [tier for tier in self._tiers if tier in found]
        found = (
            [tier for tier in prose if _role_in(tier.name) == "text"]
            or [tier for tier in prose if role_of(tier) == "text"]
            or prose
        )
        found += [t for t in prose if t not in found and any(_is_counterpart(t, f) for f in found)]
        if not found and (filled := [tier for tier in self._tiers if tier.values]):
            raise self._refusal("text", filled, is_empty=True)
        if not all(_are_two_speakers(*pair) for pair in combinations(found, 2)):
            raise self._refusal("text", found)
        return found


def _are_two_speakers(one: Tier, other: Tier) -> bool:
    if list(one.line())[-1] is list(other.line())[-1]:
        return False
    if one.speaker and other.speaker:
        return one.speaker != other.speaker
    # `A-speech` and `B-speech`, unless one repeats the other's times as a translation would.
    times = [{tier.times_of(a) for a in tier.annotations} for tier in (one, other)]
    repeats = len(times[0] & times[1]) > min(map(len, times)) / 2
    return not repeats and bool(_parts(one.name) & _parts(other.name))


def _is_counterpart(tier: Tier, other: Tier) -> bool:
    """Whether the tier is to another speaker what `other` is to its own."""
    is_alike = _role_in(tier.name) == _role_in(other.name) and tier.type == other.type
    return is_alike and _are_two_speakers(tier, other)
