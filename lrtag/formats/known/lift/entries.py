"""The words of a LIFT file with their categories, or its morphs with their glosses."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lrtag.data.fields import Field
from lrtag.formats.native.headwords import Headwords
from lrtag.formats.native.markup import Node, Xml
from lrtag.formats.native.writing_systems import chosen_system
from lrtag.formats.registry import Entries
from lrtag.formats.streams import Source

# The marks that FLEx gives the morph types that are no words. A plain clitic is written apart.
_BOUND = {"prefix": "{}-", "suffix": "-{}", "proclitic": "{}=", "enclitic": "={}"}
_OTHER_AFFIX = "-{}-"


class _Entry(NamedTuple):
    forms: list[tuple[str, str]]  # with their writing systems
    labels: list[tuple[str, str]]  # a category has none
    main_entries: list[str]  # of which it is a variant


def _forms(holder: Node) -> list[tuple[str, str]]:
    return [
        (form.get("lang"), text.content())
        for form in holder.all("form")
        for text in form.all("text")
    ]


def _trait(node: Node, name: str) -> str:
    return next(
        (trait.get("value") for trait in node.all("trait") if trait.get("name") == name), ""
    )


def _marked_forms(holder: Node, kind: str) -> list[tuple[str, str]]:
    pattern = _BOUND.get(kind, _OTHER_AFFIX if kind.endswith("fix") else "")
    return [
        (language, pattern.format(form.strip("-= ")) if pattern else form.lstrip("*"))
        for language, form in _forms(holder)
    ]


def _labels(node: Node, wants_glosses: bool) -> Iterator[tuple[str, str]]:
    for sense in node.all("sense") + node.all("subsense"):
        if wants_glosses:
            yield from (
                (g.get("lang"), t.content()) for g in sense.all("gloss") for t in g.all("text")
            )
        else:
            yield from (("", info.get("value")) for info in sense.all("grammatical-info"))
        yield from _labels(sense, wants_glosses)


def _entry(node: Node, wants_glosses: bool) -> _Entry:
    kind = _trait(node, "morph-type")
    forms = [
        form
        for holder in node.all("lexical-unit") + node.all("citation") + node.all("variant")
        for form in _marked_forms(holder, _trait(holder, "morph-type") or kind)
    ]
    main_entries = [
        relation.get("ref")
        for relation in node.all("relation")
        if relation.get("type") == "_component-lexeme" and _trait(relation, "variant-type")
    ]
    return _Entry(forms, list(_labels(node, wants_glosses)), main_entries)


def _abbreviations(ranges: list[Node], source: Source) -> dict[str, str]:
    """Texts use a category's abbreviation. The ranges file is only sought beside the lexicon."""
    path = Path(source.path)
    beside = path.with_name(path.name.partition(".lift")[0] + ".lift-ranges")
    if source.path != "-" and beside.is_file():
        ranges = [*Xml(Source(beside)).units(lambda node: node.tag == "range"), *ranges]
    found = {
        category.get("id"): dict(_forms(abbreviation))
        for node in ranges
        if node.get("id") == "grammatical-info"
        for category in node.all("range-element")
        for abbreviation in category.all("abbrev")
    }
    # The names are in the project's first analysis language, and so are the texts' abbreviations.
    named_in = Counter(
        language
        for node in ranges
        for category in node.all("range-element")
        if category.get("id") in found
        for label in category.all("label")
        for language, name in _forms(label)
        if name == category.get("id")
    )
    used = Counter(language for forms in found.values() for language in forms)
    language = source.choice("analysis") or max(
        used, key=lambda name: (named_in[name], used[name]), default=""
    )
    return {name: forms[language] for name, forms in found.items() if forms.get(language)}


def read_lift(source: Source, field: Field) -> Entries:
    headwords = Headwords(source, field)
    entries, ranges, by_id = list[_Entry](), list[Node](), dict[str, _Entry]()
    for node in Xml(source).units(lambda node: node.tag in ("entry", "range")):
        if node.tag == "range":
            ranges.append(node)
        elif not node.get("dateDeleted"):
            entries.append(_entry(node, headwords.wants_glosses))
            by_id |= dict.fromkeys(
                [each.get("id") for each in (node, *node.all("sense"))], entries[-1]
            )
    used = Counter(language for entry in entries for language, _ in entry.forms)
    vernacular = chosen_system(source, "vernacular", used, "words")
    languages = Counter(language for entry in entries for language, _ in entry.labels if language)
    analysis = chosen_system(source, "analysis", languages, "glosses")
    short = {} if headwords.wants_glosses else _abbreviations(ranges, source)
    for forms, labels, main_entries in entries:
        inherited = [x for name in main_entries if name in by_id for x in by_id[name].labels]
        headwords.add(
            (form for language, form in forms if language == vernacular),
            (short.get(x, x) for language, x in labels or inherited if language in ("", analysis)),
        )
    return headwords.entries("Give the senses their categories, and export it again.")
