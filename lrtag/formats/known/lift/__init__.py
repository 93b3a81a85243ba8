"""LIFT, in which FLEx and WeSay export their lexicons."""

from lrtag.formats.registry import Entries, Format, Reading
from lrtag.formats.streams import Source


def _lexicon(source: Source, reading: Reading) -> Entries:
    from lrtag.formats.known.lift.entries import read_lift

    return read_lift(source, reading.field)


FORMAT = Format(
    "lift",
    "a LIFT lexicon",
    [".lift"],
    signature=lambda start: start.root == "lift",
    choices={
        "vernacular": "The writing system of the words.",
        "analysis": "The writing system of the glosses, and of the categories' abbreviations.",
    },
    lexicon=_lexicon,
)
