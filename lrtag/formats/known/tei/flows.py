"""The running text of mixed content, and where each stretch of it stands in the markup."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, field

from lrtag.formats.known.tei import elements
from lrtag.formats.native.markup import Node


@dataclass(slots=True, eq=False)
class Run:
    """The text of an element, or the tail of one of its children."""

    parent: Node
    after: Node | None  # that child
    start: int  # in the flow's text
    stop: int
    skipped: int  # characters of white space at its start, which the flow leaves out


@dataclass(slots=True, eq=False)
class Inline:
    """An element inside a flow."""

    node: Node
    start: int
    stop: int = 0
    parts: list["Run | Inline"] = field(default_factory=list)
    is_foreign: bool = False  # it is or holds a block or an aside, which no sentence may hold


@dataclass(slots=True, eq=False)
class Flow:
    """Text that is read together, such as a paragraph without its notes."""

    block: Node
    unit: Node  # the outermost element around it that was read whole
    who: str  # the speaker
    text: str = ""  # once the flow is complete
    size: int = 0
    pieces: list[str] = field(default_factory=list)
    parts: list[Run | Inline] = field(default_factory=list)
    tokens: list[tuple[int, int, Node]] = field(default_factory=list)  # with their start and stop
    sentences: list[tuple[int, int, Node]] = field(default_factory=list)
    cuts: list[int] = field(default_factory=list)  # where another block ends a sentence

    def add(self, text: str) -> None:
        self.pieces.append(text)
        self.size += len(text)


class Flows:
    """Collects the flows of some elements, in the order in which they start."""

    def __init__(self, units: list[Node], skipped: Container[str]) -> None:
        self.found: list[Flow] = []
        self._unit, self._skipped, self._prefix = (
            units[0],
            skipped,
            (units[0].parent or units[0]).prefix,
        )
        self._strips = False  # after a break inside a word
        flow = self._open(units[0].parent or units[0], "")
        for unit in units:
            inline = self._inline(unit, flow)
            inline.is_foreign = True  # a division cannot hold a sentence element
            flow.parts.append(inline)
            flow.cuts += [flow.size] * _is_bare(inline, flow)
            flow.add(" ")
        for flow in self.found:
            flow.text = "".join(flow.pieces)

    def _open(self, block: Node, who: str) -> Flow:
        self.found.append(Flow(block, self._unit, block.get("who") or who))
        return self.found[-1]

    def _content(self, node: Node, flow: Flow) -> list[Run | Inline]:
        if node.tag == "choice":
            return [self._inline(branch, flow) for branch in elements.chosen_branch(node)]
        parts: list[Run | Inline] = [self._run(node, None, node.text, node.children[:1], flow)]
        for number, child in enumerate(node.children, 1):
            inline = self._inline(child, flow)
            if node.tag in elements.GROUPS and child.tag not in ("s", *elements.TOKENS):
                inline.is_foreign = True
                flow.cuts += [flow.size] * _is_bare(inline, flow)
            parts.append(inline)
            following = node.children[number : number + 1]
            parts.append(self._run(node, child, child.tail, following, flow))
        return parts

    def _run(
        self, parent: Node, after: Node | None, text: str, following: Iterable[Node], flow: Flow
    ) -> Run:
        kept = text.lstrip() if self._strips else text
        skipped, start = len(text) - len(kept), flow.size
        self._strips &= not kept
        if any(map(elements.joins_words, following)) or parent.tag in ("app", "subst"):
            kept = kept.rstrip()
        flow.add(kept)
        return Run(parent, after, start, flow.size, skipped)

    def _inline(self, node: Node, flow: Flow) -> Inline:
        inline, tag = Inline(node, flow.size), node.tag
        is_other_language = node.prefix != self._prefix or "xmlns" in node.attributes
        is_other_language &= "tei-c.org" not in node.get("xmlns")
        if tag in elements.BREAKS:
            self._strips |= elements.joins_words(node)
            flow.add(" " * (not elements.joins_words(node)))
        elif tag in elements.NOT_TEXT or tag in self._skipped or is_other_language:
            inline.is_foreign = tag in self._skipped or tag in ("speaker", "listBibl", "desc")
            flow.add(" " * (tag in self._skipped and tag != "note"))
        elif tag in elements.ASIDES or tag in elements.BLOCKS or tag in elements.GROUPS:
            inner, inline.is_foreign = self._open(node, flow.who), True
            inner.parts = self._content(node, inner)
            flow.cuts += [flow.size] * (tag not in elements.ASIDES)
            flow.add(" " * (tag != "note"))
        elif tag in elements.TOKENS and not _is_phrase(node):
            flow.add(elements.token_text(node).strip())
            flow.tokens.append((inline.start, flow.size, node))
        else:
            inline.parts = self._content(node, flow)
            inline.is_foreign = any(isinstance(p, Inline) and p.is_foreign for p in inline.parts)
            if tag == "s":
                flow.sentences.append((inline.start, flow.size, node))
                inline.is_foreign = True
        inline.stop = flow.size
        return inline


def _is_bare(inline: Inline, flow: Flow) -> bool:
    """Whether the element that has just been read has text and no tokens."""
    has_tokens = bool(flow.tokens) and flow.tokens[-1][1] > inline.start
    return bool(inline.parts) and not has_tokens


def _is_phrase(token: Node) -> bool:
    """A `w` with no labels of its own that only groups others."""
    inner = token.all("w")
    is_labelled = any(map(token.get, ("pos", "msd", "lemma")))
    return bool(inner) and not is_labelled and all(word.content().strip() for word in inner)
