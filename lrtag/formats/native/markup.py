"""XML read as a stream, and written back by splicing additions into its own bytes.

Expat is used directly because it tells where each tag stands. A serialiser would change the quotes,
character references and line ends of the whole file. Nothing outside the file is ever opened, and
expat itself refuses entities that expand out of proportion.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from xml.parsers import expat

from lrtag.errors import DataError, quoted
from lrtag.formats.native.original import Original
from lrtag.formats.streams import Source

COMMENT = "!"  # the tag of a comment or a processing instruction
MAX_DEPTH = 200

_DECLARED = re.compile(rb"""<\?xml[^>]*?encoding\s*=\s*["'](?!(?i:utf-?16))([\w.-]+)""")
_START_TAG = re.compile(rb"""<(?:[^>"']++|"[^"]*+"|'[^']*+')*+>""")
_ATTRIBUTE = re.compile(rb"""\s+([^\s=]+)\s*=\s*(?:"[^"]*"|'[^']*')""")
_ESCAPES = str.maketrans(
    {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}
    | dict.fromkeys({*map(chr, range(32)), "\ufffe", "\uffff"} - set("\t\n\r"), "\ufffd")
)
_FEED = 1 << 16


def escaped(text: str) -> str:
    return text.translate(_ESCAPES)


def attributes_of(values: Mapping[str, str]) -> str:
    """As they stand in a start tag, each after a space."""
    quote = {ord('"'): "&quot;", ord("\n"): "&#10;", ord("\t"): "&#9;"}
    return "".join(f' {name}="{escaped(value).translate(quote)}"' for name, value in values.items())


def element(name: str, values: Mapping[str, str], content: str | None = None) -> str:
    """`content` is markup, so text in it must be `escaped` already."""
    return f"<{name}{attributes_of(values)}" + ("/>" if content is None else f">{content}</{name}>")


class Node:
    """An element. As in ElementTree, `text` precedes its first child and `tail` follows it."""

    __slots__ = (
        "attributes", "children", "close", "line", "name", "parent", "start", "tag", "tail", "text"
    )  # fmt: skip

    def __init__(
        self, name: str, attributes: dict[str, str], parent: "Node | None", start: int, line: int
    ) -> None:
        self.name, self.attributes, self.parent = name, attributes, parent
        self.tag = name.rpartition(":")[2] if ":" in name else name
        self.start = self.close = start  # of its start tag and its end tag, in bytes of UTF-8
        self.line = line
        self.text = self.tail = ""
        self.children: list[Node] = []

    def get(self, attribute: str) -> str:
        return self.attributes.get(attribute, "")

    def all(self, *path: str) -> list["Node"]:
        """The elements that these tags lead to, from child to child."""
        found = [self]
        for tag in path:
            found = [child for node in found for child in node.children if child.tag == tag]
        return found

    def content(self) -> str:
        """All the text inside."""
        if not self.children:
            return self.text
        return self.text + "".join(child.content() + child.tail for child in self.children)

    def ancestors(self) -> Iterator["Node"]:
        """Of a unit; the elements inside one do not know theirs."""
        node = self.parent
        while node:
            yield node
            node = node.parent

    @property
    def prefix(self) -> str:
        """Of its name, with the colon."""
        return self.name.removesuffix(self.tag)


class Xml:
    """One pass through a document."""

    def __init__(self, source: Source) -> None:
        declared = _DECLARED.match(source.start())
        self.original = Original(source, declared[1].decode() if declared else None)
        self.file = source.name

    def units(self, is_unit: Callable[[Node], bool]) -> Iterator[Node]:
        """The outermost elements that are units, each when it is complete.

        Their ancestors have attributes, but keep neither children nor text.
        """
        parser = expat.ParserCreate("utf-8")
        finished: list[Node] = []
        stack: list[Node] = []
        unit: Node | None = None

        def start(name: str, attributes: dict[str, str]) -> None:
            nonlocal unit
            parent = stack[-1] if stack else None
            # Without a link upwards, a unit is freed as soon as it has been used.
            above = None if unit else parent
            node = Node(name, attributes, above, parser.CurrentByteIndex, parser.CurrentLineNumber)
            stack.append(node)
            if len(stack) > MAX_DEPTH:
                message = f"elements are nested over {MAX_DEPTH} deep. Is an end tag missing?"
                raise DataError(message, self.file, node.line)
            if unit and parent:
                parent.children.append(node)
            elif name != COMMENT and is_unit(node):
                unit = node

        def end(name: str) -> None:
            nonlocal unit
            node = stack.pop()
            node.close = parser.CurrentByteIndex
            if node is unit:
                finished.append(node)
                unit = None

        def characters(text: str) -> None:
            if unit:
                if children := stack[-1].children:
                    children[-1].tail += text
                else:
                    stack[-1].text += text

        def comment(*_: str) -> None:
            start(COMMENT, {})
            end(COMMENT)

        def outside(name: str | None, *_: object) -> int:
            raise DataError(
                f"the entity {quoted(name or '')} is defined outside the file, and lrtag opens "
                "nothing else. Write its text in its place.",
                self.file,
                parser.CurrentLineNumber,
            )

        parser.buffer_text, parser.buffer_size = True, 1 << 20
        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler = characters
        parser.CommentHandler = parser.ProcessingInstructionHandler = comment
        parser.ExternalEntityRefHandler = outside
        parser.SkippedEntityHandler = lambda name, is_parameter: is_parameter or outside(name)
        try:
            for data in self._data():
                for at in range(0, len(data), _FEED):
                    parser.Parse(data[at : at + _FEED], False)
                    yield from finished
                    finished.clear()
            parser.Parse(b"", True)
        except expat.ExpatError as error:
            raise DataError(
                f"this is not well-formed XML ({expat.ErrorString(error.code)}). "
                "Correct it, or export the file again.",
                self.file,
                error.lineno,
            ) from None
        yield from finished

    def whole(self) -> Node:
        (root,) = self.units(lambda node: True)
        return root

    def _data(self) -> Iterator[bytes]:
        return map(str.encode, self.original.texts())


class XmlEditor(Xml):
    """Collects changes to the elements that have been read, and gives out the changed bytes."""

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self.line_end = self.original.line_end
        self._held, self._done = bytearray(), 0  # the bytes not yet given out, and those before
        self._edits: list[tuple[int, int, int, str]] = []
        self._mark = self.original.mark

    def _data(self) -> Iterator[bytes]:
        for data in super()._data():
            self._held += data
            yield data

    def inner(self, node: Node) -> int:
        """Where its start tag ends."""
        found = _START_TAG.match(self._held, node.start - self._done)
        if not found:
            message = "this element comes from an entity. Write it out, to have labels added."
            raise DataError(message, self.file, node.line)
        return found.end() + self._done

    def is_empty(self, node: Node) -> bool:
        """Whether it is one tag, such as `<words/>`."""
        return self._held[self.inner(node) - self._done - 2] == ord("/")

    def end(self, node: Node) -> int:
        """Where its end tag ends."""
        at = node.start - self._done
        if node.tag == COMMENT:
            last = b"-->" if self._held.startswith(b"<!", at) else b"?>"
            return self._held.index(last, at + len(last)) + len(last) + self._done
        if self.is_empty(node):
            return self.inner(node)
        return self._held.index(b">", node.close - self._done) + 1 + self._done

    def space_before(self, node: Node) -> str:
        """The line break and indentation before its start tag, if it has any."""
        stop = node.start - self._done
        before = self._held[max(stop - 200, 0) : stop]
        space = before[len(before.rstrip()) :].decode()
        return self.line_end + space.rpartition("\n")[2] if "\n" in space else ""

    def replace(self, start: int, stop: int, markup: str, rank: int = 0) -> None:
        """Changes at one place follow each other by rank, and then in the order of the calls."""
        self._edits.append((start, stop, rank, markup))

    def remove(self, node: Node) -> None:
        self.replace(node.start - len(self.space_before(node)), self.end(node), "")

    def add_after(self, node: Node, *elements: str) -> None:
        """As its next siblings, indented like it."""
        end, space = self.end(node), self.space_before(node)
        self.replace(end, end, "".join(space + markup for markup in elements))

    def append(self, node: Node, *elements: str) -> None:
        """As its last children. An empty element can take one call only."""
        if node.children and not node.children[-1].tail.strip():
            self.add_after(node.children[-1], *elements)
        elif self.is_empty(node):
            inner = self.inner(node)
            self.replace(inner - 2, inner, f">{''.join(elements)}</{node.name}>")
        else:
            self.replace(node.close, node.close, "".join(elements))

    def set_text(self, node: Node, text: str) -> None:
        if self.is_empty(node):
            self.append(node, escaped(text))
        else:
            self.replace(self.inner(node), node.close, escaped(text))

    def set_attributes(self, node: Node, values: Mapping[str, str | None]) -> None:
        """None removes an attribute."""
        self.inner(node)
        left, at = dict(values), node.start + 1 + len(node.name.encode())
        while found := _ATTRIBUTE.match(self._held, at - self._done):
            if (name := found[1].decode()) in left:
                value = left.pop(name)
                markup = "" if value is None else attributes_of({name: value})
                self.replace(at, found.end() + self._done, markup)
            at = found.end() + self._done
        self.replace(at, at, attributes_of({k: v for k, v in left.items() if v is not None}))

    def written(self, before: Node | None = None) -> bytes:
        """The next part of the result: up to an element's start, or else all that has been read."""
        stop = before.start if before else self._done + len(self._held)
        edits = sorted(self._edits, key=lambda edit: edit[:3])
        self._edits = [edit for edit in edits if before and edit[0] >= stop]
        parts, at = [], 0
        for start, end, _, markup in edits[: len(edits) - len(self._edits)]:
            parts += [self._held[at : start - self._done].decode(), markup]
            at = max(at, end - self._done)
        at_stop = max(at, stop - self._done)
        parts.append(self._held[at:at_stop].decode())
        del self._held[:at_stop]
        self._done += at_stop
        mark, self._mark = self._mark, b""
        return mark + self.original.encode("".join(parts), "xmlcharrefreplace")
