"""The words of a LIFT file with their categories."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from lrtag.formats.native.headwords import Headwords
from lrtag.formats.native.markup import Node, Xml
from lrtag.formats.native.writing_systems import chosen_system
from lrtag.formats.registry import Entries
from lrtag.formats.streams import Source

_BOUND = ("fix", "clitic")  # the ends of the names of morph types that are no words


class _Entry(NamedTuple):
    forms: list[tuple[str, str]]  # with their writing systems
    categories: list[str]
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


def _is_word(node: Node) -> bool:
    kind = _trait(node, "morph-type")
    return kind == "clitic" or not kind.endswith(_BOUND)  # a plain clitic is written apart


def _categories(node: Node) -> Iterator[str]:
    for sense in node.all("sense") + node.all("subsense"):
        yield from (info.get("value") for info in sense.all("grammatical-info"))
        yield from _categories(sense)


def _entry(node: Node) -> _Entry:
    holders = node.all("lexical-unit") + node.all("citation") if _is_word(node) else []
    holders += [variant for variant in node.all("variant") if holders and _is_word(variant)]
    main_entries = [
        relation.get("ref")
        for relation in node.all("relation")
        if relation.get("type") == "_component-lexeme" and _trait(relation, "variant-type")
    ]
    forms = [form for holder in holders for form in _forms(holder)]
    return _Entry(forms, list(_categories(node)), main_entries)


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


def read_lift(source: Source) -> Entries:
    entries, ranges, by_id = list[_Entry](), list[Node](), dict[str, _Entry]()
    for node in Xml(source).units(lambda node: node.tag in ("entry", "range")):
        if node.tag == "range":
            ranges.append(node)
        elif not node.get("dateDeleted"):
            entries.append(_entry(node))
            by_id |= dict.fromkeys(
                [each.get("id") for each in (node, *node.all("sense"))], entries[-1]
            )
    used = Counter(language for entry in entries for language, _ in entry.forms)
    vernacular = chosen_system(source, "vernacular", used, "words")
    short, headwords = _abbreviations(ranges, source), Headwords(source)
    for forms, categories, main_entries in entries:
        inherited = [c for name in main_entries if name in by_id for c in by_id[name].categories]
        labels = [short.get(name, name) for name in categories or inherited]
        headwords.add((form for language, form in forms if language == vernacular), labels)
    return headwords.entries("Give the senses their categories, and export it again.")
