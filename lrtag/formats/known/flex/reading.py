"""The phrases and words of a flextext file, in one writing system of each kind."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from lrtag.formats.native.markup import Node, Xml
from lrtag.formats.native.morphs import Morph, analysis, known
from lrtag.formats.native.passages import (
    OWN_POS,
    WORD_GLOSS,
    Passage,
    Word,
    guessed_key,
    take_spacing,
)
from lrtag.formats.native.writing_systems import chosen_system
from lrtag.formats.streams import Source

# FLEx keeps a category only beside a gloss. This one says that the category is still our guess.
STAND_IN_GLOSS = "(lrtag)"

_NO_CATEGORY = "<Not Sure>"
_STEMS = ("", "root", "stem", "bound root", "bound stem", "particle", "phrase")
_PHRASE_NOTES = {"speaker": "speaker", "begin-time-offset": "begin_ms", "end-time-offset": "end_ms"}


def _is_unit(node: Node) -> bool:
    # The "verifiable generic XML" export calls a phrase a `word`.
    return node.tag in ("item", "language") or (node.parent or node).tag == "phrases"


def is_guess(node: Node) -> bool:
    return node.get("analysisStatus").startswith("guess")


def value_of(item: Node) -> str:
    if not item.children:
        return item.text.strip()
    runs = item.all("run")
    return ("".join(run.content() for run in runs) if runs else item.content()).strip()


def items_of(node: Node, *types: str) -> list[Node]:
    """Those of these types that are not empty."""
    return [
        item
        for item in node.children
        if item.attributes.get("type") in types and item.tag == "item" and value_of(item)
    ]


def _value(node: Node, type: str, language: str) -> str:
    for item in node.children:
        is_wanted = item.attributes.get("type") == type and item.attributes.get("lang") == language
        if is_wanted and (value := value_of(item)):
            return value
    return ""


class FlexReader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.used: dict[str, Counter[str]] = defaultdict(Counter)  # languages, by level and type
        self.declared: dict[str, bool] = {}  # by language, whether it is vernacular
        self.has_morphs = False  # that a person approved
        for unit in Xml(source).units(_is_unit):
            if unit.tag == "language":
                self.declared[unit.get("lang")] = unit.get("vernacular") in ("true", "1")
            elif unit.tag != "item":
                self._count("phrase", [unit])
                self._count("word", unit.all("words", "word"))
                bundles = unit.all("words", "word", "morphemes")
                self._count("morph", [morph for each in bundles for morph in each.all("morph")])
                self.has_morphs = self.has_morphs or not all(map(is_guess, bundles))

    def _count(self, level: str, nodes: list[Node]) -> None:
        for node in nodes:
            for item in node.children:
                if item.tag == "item" and value_of(item):
                    self.used[f"{level} {item.get('type')}"][item.get("lang")] += 1

    def facts(self) -> dict[str, Any]:
        vernacular = [language for language, flag in self.declared.items() if flag]
        used = {kind: dict(languages) for kind, languages in sorted(self.used.items()) if languages}
        return {"vernacular": vernacular, "items": used}

    def _choose(self, key: str, counts: Counter[str], what: str) -> str:
        others = {language for used in self.used.values() for language in used}
        return chosen_system(self.source, key, counts, what, others)

    @cached_property
    def vernacular(self) -> str:
        counts = self.used["word txt"] or self.used["phrase txt"]
        flagged = Counter({name: n for name, n in counts.items() if self.declared.get(name)})
        return self._choose("vernacular", flagged or counts, "words")

    @cached_property
    def pos_language(self) -> str:
        counts = self.used["word pos"] or self.used["morph msa"]
        return self._choose("analysis", counts, "categories")

    @cached_property
    def gloss_language(self) -> str:
        counts = self.used["word gls"] + self.used["morph gls"]
        if 2 * counts[self.pos_language] > max(counts.values(), default=0):
            return self.pos_language
        return self._choose("analysis", counts, "glosses")

    def passages(self, xml: Xml | None = None) -> Iterator[Passage]:
        texts, titles, text, paragraph, name = 0, list[Node](), None, None, ""
        for unit in (xml or Xml(self.source)).units(_is_unit):
            if unit.tag in ("item", "language"):
                titles += [unit] * unit.get("type").startswith("title")
                continue
            around = {node.tag: node for node in unit.ancestors()}
            notes = {}
            if around.get("interlinear-text") is not text:
                text, texts = around.get("interlinear-text"), texts + 1
                names = {t.get("type"): value_of(t) for t in titles[::-1] if t.parent is text}
                name = names.get("title-abbreviation") or names.get("title") or f"text{texts}"
                notes["newdoc id"], titles = name, []
            if around.get("paragraph") is not paragraph:
                notes["newpar"], paragraph = "", around.get("paragraph")
            if numbers := items_of(unit, "segnum"):
                notes["sent_id"] = f"{name}-{value_of(numbers[0])}"
            yield self._passage(unit, notes)

    def _passage(self, phrase: Node, notes: dict[str, str]) -> Passage:
        notes |= {key: phrase.get(attribute) for attribute, key in _PHRASE_NOTES.items()}
        for item in items_of(phrase, "gls"):
            notes.setdefault(f"text_{'_'.join(item.get('lang').split())}", value_of(item))
        text = _value(phrase, "txt", self.vernacular)
        nodes = phrase.all("words", "word")
        words = [word for word in map(self._word, nodes) if word.form]
        # SayMore exports a whole phrase as one bare word.
        is_lone = len(words) == 1 == len(nodes[0].children) and not nodes[0].get("type")
        if is_lone and " " in words[0].form and not nodes[0].get("guid"):
            text, words = words[0].form, []
        if not take_spacing(words, text):
            _space_punctuation(words)
        return Passage(phrase.line, words, text, notes, phrase, keeps_tokens=True)

    def _word(self, node: Node) -> Word:
        # A foreign word in the baseline has only its own writing system.
        form = _value(node, "txt", self.vernacular)
        word = Word(
            form or "".join(map(value_of, items_of(node, "txt", "punct")[:1])), node.line, node
        )
        bundles = [bundle for bundle in node.all("morphemes") if bundle.children][:1]
        is_guessed = any(map(is_guess, bundles))
        for bundle in bundles:
            (word.guesses if is_guessed else word.labels).update(self._morphs(bundle))
        glosses = items_of(node, "gls")
        has_stand_in = any(value_of(item) == STAND_IN_GLOSS for item in glosses)
        # FLEx guesses a gloss and its category together.
        is_guessed |= has_stand_in or (
            bool(glosses) and not bundles and all(map(is_guess, glosses))
        )
        wanted = {("pos", self.pos_language): OWN_POS, ("gls", self.gloss_language): WORD_GLOSS}
        for item in node.children:
            ours = guessed_key(item.get("type"))
            key = ours or wanted.get((item.get("type"), item.get("lang")))
            if key and (label := known(value_of(item))) and label != STAND_IN_GLOSS:
                labels = word.guesses if ours or is_guessed or is_guess(item) else word.labels
                labels[key] = label
        return word

    def _morphs(self, bundle: Node) -> dict[str, str]:
        nodes = bundle.all("morph")
        morphs = [
            Morph(
                _value(node, "txt", self.vernacular) or _value(node, "cf", self.vernacular),
                _value(node, "gls", self.gloss_language),
                _value(node, "msa", self.pos_language).replace(_NO_CATEGORY, ""),
                node.get("type") not in _STEMS,
            )
            for node in nodes
        ]
        labels = analysis(morphs)
        stems = [node for node, morph in zip(nodes, morphs, strict=True) if morph.is_stem]
        is_derived = any(">" in morph.category for morph in morphs)  # as in `v>n`
        # The stem's category stands in only in a project that gives its words none.
        if is_derived or self.used["word pos"]:
            labels.pop(OWN_POS, None)
        if (
            len(stems) == 1
            and not is_derived
            and (lexeme := _value(stems[0], "cf", self.vernacular))
        ):
            labels["lemma"] = lexeme.lstrip("*") or lexeme  # the star marks a bound stem
        return labels


def _space_punctuation(words: list[Word]) -> None:
    """The file stores no spaces, so punctuation is put where it usually stands."""
    is_quoting = False
    for number, word in enumerate(words):
        if not items_of(word.place, "punct"):
            continue
        kind = unicodedata.category(word.form[0])
        opens = (
            kind in ("Ps", "Pi") or word.form[0] in "¿¡" or (word.form == '"' and not is_quoting)
        )
        is_quoting ^= word.form.count('"') % 2 == 1
        if opens and number + 1 < len(words):
            word.is_joined = True
        elif number and kind != "Pd":
            words[number - 1].is_joined = True
