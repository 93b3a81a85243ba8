"""Interlinear texts from FieldWorks Language Explorer."""

import re

from lrtag.formats.native import Document, document_format
from lrtag.formats.registry import Start
from lrtag.formats.streams import Source


def _is_flextext(start: Start) -> bool:
    return start.root == "document" and bool(re.search(r"<interlinear-text\b", start.text))


def _opened(source: Source) -> Document:
    from lrtag.formats.known.flex.writing import FlexText

    return FlexText(source)


FORMAT = document_format(
    "flextext",
    "a FLEx interlinear text",
    [".flextext"],
    _is_flextext,
    _opened,
    choices={
        "vernacular": "The writing system of the words.",
        "analysis": "The writing system of the glosses and categories.",
    },
    write_choices={
        "approve": "Write parts of speech so that FLEx imports them, as approved analyses.",
        "categories": "A table of the model's labels and the project's categories, for `approve`.",
    },
)
