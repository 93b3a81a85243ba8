"""What the formats of linguists' own programs share: passages, morphs, and exact write-back.

Such a format supplies a `Document`, and `document_format` makes a registry entry of it. This module
is loaded whenever any file is opened, so it imports the rest on use.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Protocol

from lrtag.data.sentences import Sentences
from lrtag.formats.registry import Format, Labeller, Reading, Start, Writing
from lrtag.formats.streams import Source, rereadable

if TYPE_CHECKING:
    from lrtag.formats.native.filling import Filling
    from lrtag.formats.native.passages import Passage

GUESSES_CHOICE = {"guesses": "`checked` takes the labels that are marked as guesses for gold."}
REPLACE_CHOICE = {"replace": "`guesses` renews earlier guesses; `all` also what people entered."}


class Document(Protocol):
    """A file that can be gone through several times."""

    def passages(self) -> Iterator["Passage"]: ...

    def with_labels(self, filling: "Filling") -> Iterator[bytes]:
        """The file's own bytes, with what the filling adds to its passages."""

    def facts(self) -> dict[str, Any]:
        """What the file holds, even if a choice is needed before it can be read."""


def document_format(
    name: str,
    title: str,
    suffixes: Sequence[str],
    signature: Callable[[Start], bool],
    opened: Callable[[Source], Document],
    choices: Mapping[str, str],
    write_choices: Mapping[str, str] | None = None,
) -> Format:
    def read(source: Source, reading: Reading) -> Iterator[Sentences]:
        from lrtag.formats.native.columns import read_passages

        with rereadable(source) as again:
            yield from read_passages(opened(again).passages(), again, reading)

    def write_back(
        source: Source, reading: Reading, label: Labeller, writing: Writing
    ) -> Iterator[bytes]:
        from lrtag.formats.native.filling import Filling

        with rereadable(source) as again:
            document = opened(again)
            filling = Filling(document.passages(), again, reading.reader, label, writing)
            yield from document.with_labels(filling)
            filling.report()

    def describe(source: Source) -> dict[str, Any]:
        with rereadable(source) as again:
            return opened(again).facts()

    return Format(
        name,
        title,
        suffixes,
        signature,
        choices={**choices, **GUESSES_CHOICE},
        write_choices={**REPLACE_CHOICE, **(write_choices or {})},
        read=read,
        describe=describe,
        write_back=write_back,
    )
