"""Adding labels to a flextext file, in ways that are safe with FLEx's importer.

From `BIRDInterlinearImporter.cs`: the importer passes over word items of types that it does not
know. It ignores `analysisStatus` on `pos`, and keeps a `pos` only beside an approved gloss or
approved morphs. Guessed `morphemes` make it drop the word's whole analysis. On a merge, it takes a
word with a known `guid` from the project, whatever `pos` says.
"""

import re
from collections.abc import Iterator
from itertools import zip_longest

from lrtag.data.fields import POS
from lrtag.data.tagsets import UD_TAGS
from lrtag.errors import DataError, UsageError, quoted
from lrtag.formats import word_pairs
from lrtag.formats.known.flex.reading import (
    STAND_IN_GLOSS,
    FlexReader,
    is_guess,
    items_of,
    value_of,
)
from lrtag.formats.native.filling import Filling
from lrtag.formats.native.markup import Node, XmlEditor, element, escaped
from lrtag.formats.native.passages import (
    MORPH_GLOSSES,
    MORPHS,
    OWN_POS,
    WORD_GLOSS,
    Passage,
    Word,
    guess_name,
    is_punctuation,
)
from lrtag.formats.streams import Source

_GUESS = {"analysisStatus": "guessByStatisticalAnalysis"}


def _item(type: str, language: str, value: str, is_guessed: bool = False) -> str:
    return element(
        "item", {"type": type, "lang": language, **(_GUESS if is_guessed else {})}, escaped(value)
    )


class FlexText(FlexReader):
    def with_labels(self, filling: Filling) -> Iterator[bytes]:
        xml = XmlEditor(self.source)
        editor = _Editor(self, xml, filling)
        for batch in filling.labelled(self.passages(xml)):
            for passage in batch:
                editor.add_to(passage)
            yield xml.written(batch[-1].place)
        yield xml.written()


class _Editor:
    def __init__(self, text: FlexReader, xml: XmlEditor, filling: Filling) -> None:
        self.text, self.xml = text, xml
        # Any language that the project lacks would stop the import.
        others = [name for name, is_vernacular in text.declared.items() if not is_vernacular]
        self.language = text.pos_language or text.gloss_language or [*others, "en"][0]
        choices = filling.writing.choices
        self.approves = choices.get("approve", "no") != "no"
        if choices.get("approve", "no") not in ("yes", "no"):
            raise UsageError("--write approve takes `yes` or `no`.")
        if "categories" in choices and not self.approves:
            raise UsageError("--write categories goes with --write approve.")
        self.table = Source(choices["categories"]) if "categories" in choices else None
        self.categories = word_pairs.read(self.table) if self.table else None
        self.pos_key = filling.keys.get(POS, OWN_POS)
        self.replaces_all = filling.replaces == "all"
        if self.approves:
            self._require_own_categories(filling)

    def _require_own_categories(self, filling: Filling) -> None:
        """FLEx would add any other label to the project as a new category."""
        if self.pos_key not in filling.keys.values():
            raise UsageError("--write approve needs a model of the project's parts of speech.")
        tagset = filling.writing.tagsets.get(POS, ())
        is_universal = bool(tagset) and set(tagset) <= set(UD_TAGS) and not filling.categories
        if not self.table and (self.pos_key != OWN_POS or is_universal):
            own = ", ".join(name for name, _ in filling.categories.most_common(8))
            raise UsageError(
                "The model's labels are not the project's categories"
                + f" ({own})" * bool(own)
                + ", "
                "so FLEx would create new ones. Pair each label with a category in a table of two "
                "columns, and add --write categories=TABLE."
            )

    def add_to(self, passage: Passage) -> None:
        if passage.words and passage.words[0].place is None:
            self._add_words(passage)
            return
        for word in passage.words:
            if items_of(word.place, "txt") and (additions := self._additions(word, word.place)):
                self.xml.append(word.place, *additions)

    def _add_words(self, passage: Passage) -> None:
        phrase, vernacular = passage.place, self.text.vernacular
        if not any(word.new for word in passage.words):
            return
        words = []
        for word in passage.words:
            is_mark = is_punctuation(word.form)
            items = [_item("punct" if is_mark else "txt", vernacular, word.form)]
            items += [] if is_mark else self._additions(word, Node("word", {}, None, 0, 0))
            words.append(element("word", {}, "".join(items)))
        if not (holders := phrase.all("words")):
            self.xml.append(phrase, element("words", {}, "".join(words)))
            return
        for lone in holders[0].all("word"):
            self.xml.remove(lone)
        if not items_of(phrase, "txt"):  # the baseline keeps its spacing in this way
            baseline = _item("txt", vernacular, passage.text) + self.xml.space_before(holders[0])
            self.xml.replace(holders[0].start, holders[0].start, baseline)
        self.xml.append(holders[0], *words)

    def _additions(self, word: Word, node: Node) -> list[str]:
        """The word's new children. Guesses that these replace are removed."""
        new, bundles = dict(word.new), node.all("morphemes")
        is_analysed = not all(map(is_guess, [*bundles, *items_of(node, "gls", "pos")]))
        if self.approves and (additions := self._approved(word, node)):
            new.pop(self.pos_key, None)
            return additions + self._set_apart(node, new)
        additions = []
        if not is_analysed:
            for key, type in ((OWN_POS, "pos"), (WORD_GLOSS, "gls")):
                if key in new:
                    self._remove(node, type, guess_name(key))
                    additions += [_item(type, self.language, new.pop(key), True)]
            # If morphs were left out of the export, a guid may name an analysis that we cannot see.
            is_safe = bundles or self.text.has_morphs or not node.get("guid")
            if is_safe and (MORPHS in new or (MORPH_GLOSSES in new and MORPHS in word.guesses)):
                self._remove(node, guess_name(MORPHS), guess_name(MORPH_GLOSSES))
                for bundle in bundles:
                    self.xml.remove(bundle)
                forms, glosses = (
                    new.pop(k, word.guesses.get(k, "")) for k in (MORPHS, MORPH_GLOSSES)
                )
                additions.insert(0, self._bundle(forms, glosses))
        return additions + self._set_apart(node, new)

    def _set_apart(self, node: Node, new: dict[str, str]) -> list[str]:
        """Items of our own types, which the importer passes over."""
        self._remove(node, *map(guess_name, new))
        return [_item(guess_name(key), self.language, new[key], True) for key in new if new[key]]

    def _remove(self, node: Node, *types: str) -> None:
        for item in node.all("item"):
            if item.get("type") in types:
                self.xml.remove(item)

    def _bundle(self, forms: str, glosses: str) -> str:
        morphs = []
        parts = re.findall(r"[=~]?[^-=~]+", forms) or [forms]
        glossed = re.split(r"[-=~]", glosses, maxsplit=max(len(parts) - 1, 1))
        for form, gloss in zip_longest(
            parts, glossed if len(parts) > 1 else [glosses], fillvalue=""
        ):
            items = _item("txt", self.text.vernacular, form)
            items += _item("gls", self.text.gloss_language or self.language, gloss) * bool(gloss)
            morphs.append(element("morph", {}, items))
        # Only this value keeps the importer from approving an empty analysis.
        return element("morphemes", {"analysisStatus": "guess"}, "".join(morphs))

    def _approved(self, word: Word, node: Node) -> list[str]:
        """The items with which FLEx keeps the word's guessed category, if it has one."""
        label = word.new.get(self.pos_key) or word.guesses.get(self.pos_key)
        has_own = OWN_POS in word.labels and not (self.replaces_all and self.pos_key in word.new)
        if not label or has_own:
            return []
        if self.table and self.categories is not None:
            if label not in self.categories and label != "PUNCT":
                message = f"the model's label {quoted(label)} is missing. Pair it with a category."
                raise DataError(message, self.table.name)
            label = self.categories.get(label, label)
        if label == "PUNCT":
            return []
        self._remove(node, "pos", guess_name(OWN_POS))
        glosses = items_of(node, "gls")
        is_all_guessed = any(map(is_guess, node.all("morphemes")))
        dropped = [n for n in [*node.all("morphemes"), *glosses] if is_all_guessed or is_guess(n)]
        for guess in dropped:
            self.xml.remove(guess)
        if node.get("guid"):
            self.xml.set_attributes(node, {"guid": None})
        is_glossed = any(value_of(item) for item in glosses if item not in dropped)
        stand_in = [_item("gls", self.language, STAND_IN_GLOSS)] * (not is_glossed)
        return [*stand_in, _item("pos", self.language, label, True)]
