"""An ELAN file's utterances as passages, one speaker after another."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from lrtag.errors import quoted
from lrtag.formats.known.elan.roles import Roles, role_of
from lrtag.formats.known.elan.tiers import Annotation, Tier, read_tiers
from lrtag.formats.native.markup import XmlEditor
from lrtag.formats.native.morphs import Morph, analysis, known
from lrtag.formats.native.passages import (
    OWN_POS,
    WORD_GLOSS,
    Passage,
    Word,
    guessed_key,
    take_spacing,
)
from lrtag.formats.streams import Source
from lrtag.runtime.progress import log

_KEYS = {"pos": OWN_POS, "gloss": WORD_GLOSS} | {k: k for k in ("upos", "xpos", "feats", "lemma")}


class Place(NamedTuple):
    tier: Tier
    annotation: Annotation


def key_of(tier: Tier) -> str | None:
    """The key of the labels in a tier that lrtag made, such as `pos-guess@Ana`."""
    return guessed_key(tier.name.partition("@")[0])


class _WordTier:
    """A tier of words, with those that describe them."""

    def __init__(self, tier: Tier, roles: Roles) -> None:
        self.tier, self._morphs = tier, roles.morphs_under(tier)
        of_morphs = self._morphs.children if self._morphs else []
        self._glosses = roles.one_of("gloss", of_morphs, also="translation")
        self._categories = roles.one_of("pos", of_morphs)
        others = [child for child in tier.children if not key_of(child)]
        found = [(key, roles.one_of(role, others)) for role, key in _KEYS.items()]
        # A person approves one of our tiers by becoming its annotator.
        found = [(key_of(child) or "", child) for child in tier.children] + found
        self._labels = [(key, child) for key, child in found if key and child]

    def words(self, utterance: Annotation) -> list[Word]:
        return [self.word(each) for each in self.tier.under.get(utterance, ()) if each.value]

    def word(self, annotation: Annotation) -> Word:
        word = Word(annotation.value, annotation.node.line, Place(self.tier, annotation))
        if self._morphs:
            word.labels = analysis(list(map(self._morph, self._morphs.under.get(annotation, ()))))
        for key, tier in self._labels:
            if label := known(tier.value_under(annotation)):
                (word.guesses if tier.is_ours else word.labels)[key] = label
        return word

    def _morph(self, morph: Annotation) -> Morph:
        tiers = self._glosses, self._categories
        gloss, category = (tier.value_under(morph, ".") if tier else "" for tier in tiers)
        return Morph(morph.value, gloss, category)


class ElanReader:
    """The file is held in memory, because each tier refers to others that stand far from it."""

    def __init__(self, source: Source) -> None:
        self.source, self.xml = source, XmlEditor(source)
        self.root = self.xml.whole()
        self.tiers = read_tiers(self.root, source.name)

    @cached_property
    def _roles(self) -> Roles:
        return Roles(self.tiers, self.source)

    @cached_property
    def _utterances(self) -> list[Tier]:
        chosen = self._roles.utterances()
        if chosen and len(chosen) < len(self.tiers):
            names = ", ".join(quoted(tier.name) for tier in chosen)
            log.info("%s: the utterances are taken from %s.", self.source.name, names)
        return chosen

    def facts(self) -> dict[str, Any]:
        def summary(tier: Tier) -> str:
            parts = [
                f"{len(tier.annotations):,} annotations",
                f"under {tier.parent.name}" if tier.parent else "",
                f"speaker {tier.speaker}" if tier.speaker else "",
                "made by lrtag" if tier.is_ours else "",
            ]
            return ", ".join(filter(None, parts))

        return {"tier": {tier.name: summary(tier) for tier in self.tiers}}

    def passages(self) -> Iterator[Passage]:
        for text in self._utterances:
            ours = [t for t in text.children if t.is_ours and t.subdivides]
            word_tiers = [
                _WordTier(t, self._roles) for t in [self._roles.words_under(text), *ours] if t
            ]
            translations = self._roles.translations(text)
            for utterance in _in_order(text):
                words = next(filter(None, (tier.words(utterance) for tier in word_tiers)), [])
                notes = _notes(text, utterance, translations)
                is_text = role_of(text) != "ref"
                if words and not take_spacing(words, utterance.value) and is_text:
                    notes["transcription"] = utterance.value
                place = Place(text, utterance)
                yield Passage(utterance.node.line, words, utterance.value * is_text, notes, place)


def _in_order(tier: Tier) -> list[Annotation]:
    if not tier.parent:
        return sorted(tier.annotations, key=lambda annotation: annotation.times or (0, 0))
    return [part for owner in _in_order(tier.parent) for part in tier.under.get(owner, ())]


def _notes(text: Tier, utterance: Annotation, translations: list[Tier]) -> dict[str, str]:
    owner = text.owners.get(utterance, utterance)
    notes = {"speaker": text.speaker, "tier": text.name}
    if text.parent and role_of(text.parent) == "ref":
        notes = {"sent_id": owner.value, **notes}
    if times := text.times_of(utterance):
        notes |= {"begin_ms": f"{times[0]:.0f}", "end_ms": f"{times[1]:.0f}"}
    for number, tier in enumerate(translations, 1):
        key = "translation" if number == 1 else f"translation_{number}"
        notes[key] = tier.value_under(utterance if tier.parent is text else owner)
    return notes
