"""ELAN's annotation documents."""

from lrtag.formats.native import Document, document_format
from lrtag.formats.streams import Source


def _opened(source: Source) -> Document:
    from lrtag.formats.known.elan.writing import ElanFile

    return ElanFile(source)


FORMAT = document_format(
    "eaf",
    "an ELAN file",
    [".eaf"],
    lambda start: start.root == "ANNOTATION_DOCUMENT",
    _opened,
    choices={
        "text": "The tiers with the utterances; * stands for anything, as in tx@*.",
        "words": "The tiers with the words.",
        "morphs": "The tiers with the morphs.",
        "gloss": "The tiers with the glosses.",
        "pos": "The tiers with the parts of speech.",
        "translation": "The tiers with the translations.",
    },
)
