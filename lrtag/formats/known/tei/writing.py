"""Adding labels to a TEI document, and tokens and sentences to one that has none."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from lrtag.formats.known.tei import elements
from lrtag.formats.known.tei.attributes import new_attributes
from lrtag.formats.known.tei.flows import Inline, Run
from lrtag.formats.known.tei.reading import TeiReader
from lrtag.formats.native.filling import Filling
from lrtag.formats.native.markup import Node, XmlEditor, attributes_of, element, escaped
from lrtag.formats.native.passages import Passage, Word, is_punctuation, surface_tokens

Part = Run | Inline

_INK = re.compile(r"\S")
# The order of the tags that meet at one place.
_END_TOKEN, _END_SENTENCE, _START_SENTENCE, _START_TOKEN = range(4)


class TeiText(TeiReader):
    def with_labels(self, filling: Filling) -> Iterator[bytes]:
        xml = XmlEditor(self.source)
        wrapper = _Wrapper(xml)
        for batch in filling.labelled(self.passages(xml)):
            for passage in batch:
                wrapper.move_to(passage.place.flow.unit)
                if any(word.place for word in passage.words):
                    for word in passage.words:
                        if word.place and word.new:
                            xml.set_attributes(word.place, new_attributes(word, word.place))
                elif any(word.new for word in passage.words):
                    wrapper.wrap(passage)
            yield xml.written(batch[-1].place.flow.unit)
        wrapper.move_to(None)
        yield xml.written()


class _Stretch(NamedTuple):
    """Neighbouring parts of one element, which one new element can enclose."""

    first: Part
    last: Part


def _stretches(
    parts: Sequence[Part], start: int, stop: int, text: str, may_hold: Callable[[Inline], bool]
) -> Iterator[_Stretch]:
    """As few as possible that cover text[start:stop] without crossing a tag."""
    found: list[Part] = []
    for number in range(bisect_right(parts, start, key=lambda part: part.stop), len(parts)):
        part = parts[number]
        if part.start >= stop:
            break
        has_text = bool(text[max(part.start, start) : min(part.stop, stop)].strip())
        if isinstance(part, Inline) and not _fits(part, start, stop, text, may_hold):
            yield from [_Stretch(found[0], found[-1])] if found else []
            found = []
            if part.node.tag not in elements.UNSPLIT:
                yield from _stretches(part.parts, start, stop, text, may_hold)
        elif has_text:
            found.append(part)
    yield from [_Stretch(found[0], found[-1])] if found else []


def _fits(
    part: Inline, start: int, stop: int, text: str, may_hold: Callable[[Inline], bool]
) -> bool:
    """Whether the element goes inside the new one, and not the other way round."""
    if part.node.tag in elements.UNSPLIT:
        return part.start >= start and part.stop <= stop and may_hold(part)
    if part.is_foreign or (part.start <= start and stop <= part.stop) or not may_hold(part):
        return False
    return not (_INK.search(text, part.start, start) or _INK.search(text, stop, part.stop))


def _holds_only(tags: frozenset[str] | set[str]) -> Callable[[Inline], bool]:
    return lambda part: part.node.tag in tags


class _Wrapper:
    """Puts `s`, `w` and `pc` around running text. They come in parts if markup is in the way."""

    def __init__(self, xml: XmlEditor) -> None:
        self._xml = xml
        self._unit: Node | None = None
        self._tags: dict[Run, list[tuple[int, int, str]]] = defaultdict(list)  # inside a text

    def wrap(self, passage: Passage) -> None:
        flow, offset = passage.place
        tokens = list(surface_tokens(passage.words))
        starts = [n for n, words in enumerate(tokens) if words[0].opens_sentence]
        for first, stop in zip(starts, [*starts[1:], len(tokens)], strict=False):
            span = offset + tokens[first][0].span[0], offset + tokens[stop - 1][0].span[1]
            self._enclose(passage, span, "s", {}, lambda part: True)
        for words in tokens:
            span = offset + words[0].span[0], offset + words[0].span[1]
            is_mark = len(words) == 1 and is_punctuation(words[0].form)
            attributes = _labels(words[0]) if len(words) == 1 else {}
            attributes |= {"join": "right"} if words[0].is_joined else {}
            inner = "".join(
                element(flow.block.prefix + "w", {"norm": word.form} | _labels(word))
                for word in words
                if len(words) > 1
            )
            held = _holds_only(elements.IN_TOKEN if is_mark else elements.IN_WORD)
            self._enclose(passage, span, "pc" if is_mark else "w", attributes, held, inner)

    def _enclose(
        self,
        passage: Passage,
        span: tuple[int, int],
        tag: str,
        attributes: dict[str, str],
        may_hold: Callable[[Inline], bool],
        inner: str = "",
    ) -> None:
        flow = passage.place.flow
        name, stretches = (
            flow.block.prefix + tag,
            list(_stretches(flow.parts, *span, flow.text, may_hold)),
        )
        opens, ends = (_START_SENTENCE, _END_SENTENCE) if tag == "s" else (_START_TOKEN, _END_TOKEN)
        for number, (first, last) in enumerate(stretches, 1):
            values = dict(attributes)
            if len(stretches) > 1:
                values["part"] = "I" if number == 1 else "F" if number == len(stretches) else "M"
            ink = _INK.search(flow.text, max(first.start, span[0]))
            self._put(
                first, ink.start() if ink else span[0], opens, f"<{name}{attributes_of(values)}>"
            )
            self._put(last, span[1], ends, f"{inner * (number == len(stretches))}</{name}>")

    def _put(self, part: Part, at: int, rank: int, markup: str) -> None:
        if isinstance(part, Inline):
            place = part.node.start if rank >= _START_SENTENCE else self._xml.end(part.node)
            self._xml.replace(place, place, markup, rank)
        else:
            offset = min(max(at, part.start), part.stop) - part.start + part.skipped
            self._tags[part].append((offset, rank, markup))

    def move_to(self, unit: Node | None) -> None:
        """Once a unit is done, each of its texts is written again with the tags inside."""
        if unit is self._unit:
            return
        ends: dict[Node | None, int] = {}
        for run, tags in self._tags.items():
            if run.after is None or run.after not in ends:
                siblings = run.parent.children
                starts = [*(child.start for child in siblings), run.parent.close]
                ends |= dict(zip([None, *siblings], starts, strict=True))
            self._rewrite(run, ends[run.after], sorted(tags, key=lambda tag: tag[:2]))
        self._unit = unit
        self._tags.clear()

    def _rewrite(self, run: Run, stop: int, tags: list[tuple[int, int, str]]) -> None:
        xml, text = self._xml, run.after.tail if run.after else run.parent.text
        start = xml.end(run.after) if run.after else xml.inner(run.parent)
        pieces, done = [], 0
        for offset, rank, markup in tags:
            if offset in (0, len(text)):  # where tags around a neighbour may meet it
                place = stop if offset else start
                xml.replace(place, place, markup, rank)
            else:
                pieces += [escaped(text[done:offset]), markup]
                done = offset
        if pieces:
            content = "".join(pieces) + escaped(text[done:])
            xml.replace(start, stop, content.replace("\n", xml.line_end))


def _labels(word: Word) -> dict[str, str]:
    return {name: value for name, value in new_attributes(word).items() if value}
