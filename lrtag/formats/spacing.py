"""The white space around tokens, as UD and UDPipe record it in MISC."""

import re
from collections.abc import Iterable, Iterator

from lrtag.data.arrays import Memo
from lrtag.data.fields import misc_value
from lrtag.data.sentences import FORM, MISC, Sentences

_NAMES = {" ": "s", "\t": "t", "\n": "n", "\r": "r", "|": "p", "\\": "\\"}
_MEANINGS = {name: character for character, name in _NAMES.items()}
_ESCAPE = re.compile(r"\\(?:u((?![dD][89a-fA-F])[0-9A-Fa-f]{4})|([stnrp\\]))")
_SPACE = re.compile(r"[\s\0-\x1f\u200b]")  # and not a mere invisible mark
_LONGEST = 40  # characters that are written out
_IN_FULL = "InFull"
_RUN = re.compile(r"(.{1,40}?)\1{3,}+|.", re.DOTALL)
_COUNTED = re.compile(r"\(([^()]+)\)([0-9]{1,9})")
_MOST_RESTORED = 100_000_000


def _escaped(space: str) -> str:
    return "".join("\\" + _NAMES.get(c, f"u{ord(c):04X}") for c in space)


def _unescaped(value: str) -> str:
    return _ESCAPE.sub(lambda m: chr(int(m[1], 16)) if m[1] else _MEANINGS[m[2]], value)


def _cells(key: str, space: str) -> str:
    """A long run is given briefly in the usual key, and with counts in a key of lrtag's own."""
    if len(space) <= _LONGEST:
        return f"{key}={_escaped(space)}"
    brief, parts = "\n" * min(space.count("\n"), 2) or " ", []
    for run in _RUN.finditer(space):
        repeated = run[1] and f"({_escaped(run[1])}){len(run[0]) // len(run[1])}"
        parts.append(repeated or _escaped(run[0]))
    return f"{key}={_escaped(brief)}|{key}{_IN_FULL}={''.join(parts)}"


def _space(misc: str, key: str) -> str | None:
    if counted := misc_value(misc, key + _IN_FULL):
        runs = _COUNTED.findall(counted)
        if sum(len(unit) * int(count) for unit, count in runs) <= _MOST_RESTORED:
            return _unescaped(_COUNTED.sub(lambda run: run[1] * int(run[2]), counted))
    value = misc_value(misc, key)
    return _unescaped(value) if value else None


def misc_after(space: str) -> str:
    if _SPACE.search(space):
        return "_" if space == " " else _cells("SpacesAfter", space)
    return "SpaceAfter=No" + (f"|{_cells('SpacesAfter', space)}" if space else "")


def with_before(misc: str, space: str) -> str:
    if not space:
        return misc
    return f"{misc}|".removeprefix("_|") + _cells("SpacesBefore", space)


def _around(misc: str) -> tuple[str, str]:
    usual = "" if misc_value(misc, "SpaceAfter") == "No" else " "
    return _space(misc, "SpacesBefore") or "", _space(misc, "SpacesAfter") or usual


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
