"""Adding labels to an ELAN file, always in tiers of our own with `lrtag` as their annotator."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count

from lrtag.formats.known.elan.reading import ElanReader, key_of
from lrtag.formats.known.elan.tiers import ASSOCIATION, SUBDIVISION, Tier
from lrtag.formats.native.filling import Filling
from lrtag.formats.native.markup import Node, element, escaped
from lrtag.formats.native.passages import MAKER, Passage, guess_name

_WORDS = "words"
_DESCRIPTIONS = {
    SUBDIVISION: "Ordered parts of a parent annotation, without times",
    ASSOCIATION: "One annotation for each parent annotation",
}
_BEFORE_TYPES = ("HEADER", "TIME_ORDER", "TIER", "LINGUISTIC_TYPE")


class ElanFile(ElanReader):
    def with_labels(self, filling: Filling) -> Iterator[bytes]:
        editor = _Editor(self)
        for batch in filling.labelled(self.passages()):
            for passage in batch:
                editor.add_to(passage)
        editor.finish()
        yield self.xml.written()


@dataclass(eq=False)
class _Target:
    """A tier that gains annotations, or that a new one hangs from."""

    name: str
    text: Tier  # of the speaker's utterances
    tier: Tier | None = None  # if the file has it already
    attributes: dict[str, str] = field(default_factory=dict)  # if not
    added: list[str] = field(default_factory=list)


class _Editor:
    def __init__(self, file: ElanReader) -> None:
        self.xml, self.root = file.xml, file.root
        self._names = {tier.name for tier in file.tiers}
        self._targets: dict[tuple[str, str], _Target] = {}  # by the parent's name and the key
        self._types: dict[str, str] = {}  # by stereotype
        self._counters = [
            node
            for node in self.root.all("HEADER", "PROPERTY")
            if node.get("NAME") == "lastUsedAnnotationId"
        ]
        # As in ELAN, the header's figure may be stale.
        used = [f"a{node.content().strip()}" for node in self._counters]
        used += [annotation.id for tier in file.tiers for annotation in tier.annotations]
        self._last_id = max(
            (int(i[1:]) for i in used if re.fullmatch("a[0-9]{1,18}", i)), default=0
        )
        space = next(map(self.xml.space_before, self.root.all("TIER")), "")
        self._step = space.lstrip("\r\n")
        self._line_end = space.removesuffix(self._step)

    def add_to(self, passage: Passage) -> None:
        if not any(word.new for word in passage.words):
            return
        text, previous = passage.place.tier, ""
        for word in passage.words:
            if word.place:
                words, identifier = (
                    _Target(word.place.tier.name, text, word.place.tier),
                    word.place.annotation.id,
                )
            else:
                words = self._target(_Target(text.name, text, text), _WORDS)
                identifier = previous = self._add(
                    words, passage.place.annotation.id, word.form, previous
                )
            for key, label in word.new.items():
                target = self._target(words, key)
                old = (
                    target.tier.under.get(word.place.annotation)
                    if target.tier and word.place
                    else None
                )
                if not old:
                    self._add(target, identifier, label)
                    continue
                self.xml.set_attributes(old[0].node, {"CVE_REF": None})
                for value in old[0].node.all("ANNOTATION_VALUE"):
                    self.xml.set_text(value, label)

    def _target(self, parent: _Target, key: str) -> _Target:
        if (parent.name, key) in self._targets:
            return self._targets[parent.name, key]
        ours = [tier for tier in (parent.tier.children if parent.tier else ()) if tier.is_ours]
        if found := [t for t in ours if (_WORDS if t.subdivides else key_of(t)) == key]:
            target = _Target(found[0].name, parent.text, found[0])
        else:
            speaker = parent.text.speaker
            stem = f"{key if key == _WORDS else guess_name(key)}@{speaker or parent.text.name}"
            name = _unused(stem, self._names)
            self._names.add(name)
            attributes = {
                "ANNOTATOR": MAKER,
                "LINGUISTIC_TYPE_REF": self._type(SUBDIVISION if key == _WORDS else ASSOCIATION),
                "PARENT_REF": parent.name,
                **({"PARTICIPANT": speaker} if speaker else {}),
                "TIER_ID": name,
            }
            target = _Target(name, parent.text, attributes=attributes)
        self._targets[parent.name, key] = target
        return target

    def _type(self, stereotype: str) -> str:
        if stereotype not in self._types:
            others = {
                node.get("LINGUISTIC_TYPE_ID")
                for node in self.root.all("LINGUISTIC_TYPE")
                if node.get("CONSTRAINTS") != stereotype or node.get("CONTROLLED_VOCABULARY_REF")
            }
            stem = f"{MAKER}-{_WORDS if stereotype == SUBDIVISION else 'labels'}"
            self._types[stereotype] = _unused(stem, others)
        return self._types[stereotype]

    def _indented(self, depth: int, markup: str = "") -> str:
        return self._line_end + self._step * depth + markup

    def _add(self, target: _Target, owner: str, value: str, previous: str = "") -> str:
        self._last_id += 1
        attributes = {"ANNOTATION_ID": f"a{self._last_id}", "ANNOTATION_REF": owner}
        attributes |= {"PREVIOUS_ANNOTATION": previous} if previous else {}
        markup = element("ANNOTATION_VALUE", {}, escaped(value))
        markup = element(
            "REF_ANNOTATION", attributes, self._indented(4, markup) + self._indented(3)
        )
        target.added.append(
            element("ANNOTATION", {}, self._indented(3, markup) + self._indented(2))
        )
        return attributes["ANNOTATION_ID"]

    def finish(self) -> None:
        """Write the tiers, and declare what they need in the order that the schema fixes."""
        added: dict[Node, list[str]] = defaultdict(list)

        def after(tags: tuple[str, ...], markup: str) -> None:
            added[[node for node in self.root.children if node.tag in tags][-1]].append(markup)

        for target in self._targets.values():
            if not target.tier:
                content = "".join(self._indented(2, markup) for markup in target.added)
                after(("TIER",), element("TIER", target.attributes, content + self._indented(1)))
            elif target.added:
                self.xml.append(target.tier.node, *target.added)
        types = {node.get("LINGUISTIC_TYPE_ID") for node in self.root.all("LINGUISTIC_TYPE")}
        for stereotype, name in self._types.items():
            attributes = {"CONSTRAINTS": stereotype, "GRAPHIC_REFERENCES": "false"}
            attributes |= {"LINGUISTIC_TYPE_ID": name, "TIME_ALIGNABLE": "false"}
            if name not in types:
                after(_BEFORE_TYPES, element("LINGUISTIC_TYPE", attributes))
        declared = {node.get("STEREOTYPE") for node in self.root.all("CONSTRAINT")}
        for stereotype in [each for each in self._types if each not in declared]:
            attributes = {"DESCRIPTION": _DESCRIPTIONS[stereotype], "STEREOTYPE": stereotype}
            after(
                (*_BEFORE_TYPES, "LOCALE", "LANGUAGE", "CONSTRAINT"),
                element("CONSTRAINT", attributes),
            )
        for node, elements in added.items():
            self.xml.add_after(node, *elements)
        if any(target.added for target in self._targets.values()):
            self._record_last_id()

    def _record_last_id(self) -> None:
        for node in self._counters:
            self.xml.set_text(node, str(self._last_id))
        for header in [] if self._counters else self.root.all("HEADER"):
            counter = element("PROPERTY", {"NAME": "lastUsedAnnotationId"}, str(self._last_id))
            self.xml.append(header, counter)


def _unused(name: str, taken: set[str]) -> str:
    names = (f"{name}-{number}" if number > 1 else name for number in count(1))
    return next(each for each in names if each not in taken)
