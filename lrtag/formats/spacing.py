"""The white space around tokens, as UD and UDPipe record it in MISC."""

import re
from collections.abc import Iterable, Iterator

from lrtag.data.arrays import Memo
from lrtag.data.fields import misc_value, with_misc_value
from lrtag.data.sentences import FORM, MISC, Sentences

_NAMES = {" ": "s", "\t": "t", "\n": "n", "\r": "r", "|": "p", "\\": "\\"}
_MEANINGS = {name: character for character, name in _NAMES.items()}
_ESCAPE = re.compile(r"\\(?:u((?![dD][89a-fA-F])[0-9A-Fa-f]{4})|([stnrp\\]))")


def _escaped(space: str) -> str:
    return "".join("\\" + _NAMES.get(c, f"u{ord(c):04X}") for c in space)


def _unescaped(value: str) -> str:
    return _ESCAPE.sub(lambda m: chr(int(m[1], 16)) if m[1] else _MEANINGS[m[2]], value)


def misc_after(space: str) -> str:
    return {" ": "_", "": "SpaceAfter=No"}.get(space) or f"SpacesAfter={_escaped(space)}"


def with_before(misc: str, space: str) -> str:
    return with_misc_value(misc, "SpacesBefore", _escaped(space)) if space else misc


def _around(misc: str) -> tuple[str, str]:
    usual = "" if misc_value(misc, "SpaceAfter") == "No" else " "
    before, after = misc_value(misc, "SpacesBefore"), misc_value(misc, "SpacesAfter")
    return _unescaped(before or ""), _unescaped(after or usual)


def running_text(batches: Iterable[Sentences]) -> Iterator[str]:
    """The text that was tokenised. It ends in a line break."""
    last = ""
    for sentences in batches:
        forms, misc = list(sentences.forms), list(sentences.columns[MISC])
        for word, size, cells in sentences.ranges():
            forms[word : word + size] = [cells[FORM], *[""] * (size - 1)]
            misc[word : word + size] = [cells[MISC], *["SpaceAfter=No"] * (size - 1)]
        spaces = map(Memo(_around).__getitem__, misc)
        text = last + "".join(a + form + b for form, (a, b) in zip(forms, spaces, strict=True))
        yield text[:-1]
        last = text[-1:]
    yield last if last == "\n" else last.strip(" ") + "\n"
