"""Texts encoded as the Text Encoding Initiative recommends, with or without tokens."""

from lrtag.formats.native import Document, document_format
from lrtag.formats.streams import Source


def _opened(source: Source) -> Document:
    from lrtag.formats.known.tei.writing import TeiText

    return TeiText(source)


FORMAT = document_format(
    "tei",
    "a TEI document",
    [".tei", ".xml"],
    lambda start: start.root in ("TEI", "TEI.2", "teiCorpus", "teiCorpus.2"),
    _opened,
    choices={
        "pos": "The attribute with the part of speech, such as ana or type.",
        "skip": "Elements whose text is to be left out, such as note,stage,head.",
    },
)
