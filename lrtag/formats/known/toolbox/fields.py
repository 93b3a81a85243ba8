"""The fields of a backslash-coded file, with their exact text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lrtag.errors import DataError
from lrtag.formats.native.original import Original

_MARKER = re.compile(r"\ufeff?\\([^\s\\]+)[ \t]?")
_MAX_LINES = 100_000


@dataclass(slots=True, eq=False)
class Field:
    marker: str  # "" for what precedes the first
    head: str  # the marker as written, with its space
    lines: list[str]  # after the head, each with its line end
    line: int

    @property
    def value(self) -> str:
        return " ".join("".join(self.lines).split())

    @property
    def row_count(self) -> int:
        """Its lines, without the empty ones at the end."""
        filled = [number for number, line in enumerate(self.lines, 1) if line.strip()]
        return max(filled, default=0)

    def __str__(self) -> str:
        return self.head + "".join(self.lines)


def read_fields(original: Original) -> Iterator[Field]:
    field = Field("", "", [], 1)
    for number, line in original.lines():
        if found := _MARKER.match(line):
            yield field
            field = Field(found[1], found[0], [line[found.end() :]], number)
            continue
        field.lines.append(line)
        if len(field.lines) > _MAX_LINES:
            message = f"a field of over {_MAX_LINES:,} lines starts here. Is this a Toolbox file?"
            raise DataError(message, original.source.name, field.line)
    yield field
