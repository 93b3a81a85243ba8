"""A TEI document as passages: its tokens where it has them, and else its running text."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

from lrtag.formats.known.tei import elements
from lrtag.formats.known.tei.attributes import read_labels
from lrtag.formats.known.tei.flows import Flow, Flows
from lrtag.formats.native.markup import Node, Xml
from lrtag.formats.native.passages import OWN_POS, Passage, Word, is_punctuation, mark_sentences
from lrtag.formats.streams import Source

_LOOSE = 5000  # tokens that stand directly in a division are read so many at a time


class Place(NamedTuple):
    flow: Flow
    start: int  # of the passage in the flow's text


def _is_unit(node: Node) -> bool:
    return node.tag not in elements.DIVISIONS


class TeiReader:
    def __init__(self, source: Source) -> None:
        self.source = source
        self._skipped = {name.strip() for name in (source.choice("skip") or "").split(",")}

    def _units(self, xml: Xml | None = None) -> Iterator[Node]:
        units = (xml or Xml(self.source)).units(_is_unit)
        return (
            unit
            for unit in units
            if unit.tag not in elements.NOT_TEXT
            and not any(node.tag in self._skipped for node in unit.ancestors())
        )

    @cached_property
    def _has_tokens(self) -> bool:
        return any(map(elements.has_tokens, self._units()))

    def _take_chosen_attribute(self, words: list[Word]) -> None:
        attribute = self.source.choice("pos")
        for word in words if attribute else ():
            if word.place and (label := word.place.get(attribute).strip().removeprefix("#")):
                word.labels[OWN_POS] = label

    def facts(self) -> dict[str, Any]:
        counts, waiting = Counter[str](), list[Node]()
        for unit in self._units():
            waiting = [unit]
            while waiting:
                node = waiting.pop()
                counts[node.tag] += 1
                waiting += node.children
        return {"element": {tag: count for tag, count in counts.most_common() if tag[0].isalpha()}}

    def passages(self, xml: Xml | None = None) -> Iterator[Passage]:
        has_tokens, text = self._has_tokens, None
        for units in _grouped(self._units(xml)):
            for flow in Flows(units, self._skipped).found:
                # In a tokenised document, headings and notes without tokens are the editor's.
                if flow.tokens or not has_tokens or flow.block.tag in elements.MAIN_BLOCKS:
                    for number, passage in enumerate(_passages(flow)):
                        around = [flow.unit, *flow.unit.ancestors()]
                        whole = next((n for n in around if n.tag.startswith("TEI")), around[-1])
                        opening = {"newdoc id": whole.get("xml:id")} if whole is not text else {}
                        opening |= {} if number else {"newpar": ""}
                        passage.notes = (
                            opening | passage.notes | {"speaker": flow.who.replace("#", "")}
                        )
                        text = whole
                        self._take_chosen_attribute(passage.words)
                        yield passage


def _grouped(units: Iterator[Node]) -> Iterator[list[Node]]:
    """Each block alone, and the tokens or sentences that stand between blocks together."""
    group: list[Node] = []
    for unit in units:
        is_block = unit.tag in elements.BLOCKS or unit.tag in elements.GROUPS
        is_full = len(group) > _LOOSE or (len(group) > 100 and group[-1].tag == "s")
        if group and (is_block or is_full or unit.parent is not group[0].parent):
            yield group
            group = []
        group.append(unit)
        if is_block:
            yield group
            group = []
    if group:
        yield group


def _stretches(flow: Flow) -> Iterator[tuple[int, int, Node | None]]:
    """The flow's sentence elements, and what lies between them."""
    done, cuts = 0, flow.cuts[::-1]
    for start, stop, node in [
        *sorted(flow.sentences, key=lambda s: s[:2]),
        (len(flow.text), 0, None),
    ]:
        if start < done:
            continue
        inside = []
        while cuts and cuts[-1] <= start:
            inside.append(max(cuts.pop(), done))
        yield from ((a, b, None) for a, b in pairwise([done, *inside, start]))
        if node:
            yield start, stop, node
            done = stop


def _passages(flow: Flow) -> list[Passage]:
    passages: list[Passage] = []
    tokens = [token for token in flow.tokens if token[0] < token[1]][::-1]
    for start, stop, sentence in _stretches(flow):
        if not flow.text[start:stop].strip():
            continue
        inside = []
        while tokens and tokens[-1][0] < stop:
            inside.append(tokens.pop())
        words = _words(flow, start, stop, inside) if inside else []
        if (
            sentence
            and sentence.get("part") in ("M", "F")
            and passages
            and passages[-1].words
            and words
        ):
            _extend(passages[-1].words, words)
            continue
        if not sentence:
            mark_sentences(words)
        notes = {"sent_id": sentence.get("xml:id")} if sentence else {}
        line = (sentence or flow.block).line
        text, place = flow.text[start:stop], Place(flow, start)
        passages.append(Passage(line, words, text, notes, place, is_prose=not sentence))
    return passages


def _words(flow: Flow, start: int, stop: int, tokens: list[tuple[int, int, Node]]) -> list[Word]:
    """The tokens, and any bare text between them, which is context only."""
    words: list[Word] = []
    done = start
    for first, last, node in [*tokens, (stop, stop, None)]:
        for bare in re.finditer(r"\S+", flow.text[done:first]):
            span = done + bare.start(), done + bare.end()
            words.append(Word(bare[0], (node or tokens[-1][2]).line, span=span))
        if node:
            _extend(words, _of_token(flow.text[first:last], node, (first, last)))
        done = last
    for word, following in pairwise(words):
        # Between two words, a lack of white space may be no more than compact markup.
        touches = word.span[1] == following.span[0]
        word.is_joined |= touches and any(map(is_punctuation, (word.form, following.form)))
        word.is_joined |= bool(following.place) and following.place.get("join") in ("left", "both")
    for number, word in enumerate(words):
        if word.token:
            word.is_joined = words[number + word.token[1] - 1].is_joined
    return words


def _extend(words: list[Word], more: list[Word]) -> None:
    """A token that markup has cut into parts is one word."""
    node = more[0].place
    if words and node and node.get("part") in ("M", "F") and words[-1].place:
        words[-1].form += more[0].form
        words[-1].span, words[-1].is_joined = more[0].span, more[0].is_joined
        more = more[1:]
    words += more


def _of_token(form: str, node: Node, span: tuple[int, int]) -> list[Word]:
    """One word, or those of a contraction, which stand in it as empty elements with `norm`."""
    parts = [part for part in node.all("w") if part.get("norm") and not part.content().strip()]
    words = [Word(part.get("norm"), part.line, part) for part in parts if len(parts) > 1]
    if words:
        words[0].token = form, len(words)
    words = words or [Word(form, node.line, node)]
    for word in words:
        word.span, word.is_joined = span, node.get("join") in ("right", "both")
        read_labels(word, word.place)
    return words
