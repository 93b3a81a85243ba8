"""Toolbox and Shoebox databases: interlinear texts, and dictionaries such as MDF's."""

import re

from lrtag.formats.native import Document, document_format
from lrtag.formats.native.original import DAMAGE_KEY
from lrtag.formats.registry import Entries, Format, Reading, Start
from lrtag.formats.streams import Source

_MARKER = re.compile(r"^\\(\S+)", re.MULTILINE)
_BOOK = re.compile(r"\s*\\id [A-Z1-4][A-Z\d]{2}\b")
_DAMAGE_CHOICE = {DAMAGE_KEY: "`keep` passes over bytes that the encoding does not allow."}


def _markers(start: Start) -> set[str]:
    """None for another language with backslashes, such as USFM or TeX."""
    markers = _MARKER.findall(start.text[:20_000])
    is_coded = len(markers) > 1 and start.text.lstrip("\n ").startswith("\\")
    is_coded |= len(markers) > len(start.text[:20_000].split("\n")) / 3
    is_scripture = {"c", "v"} <= {*markers} or bool(_BOOK.match(start.text))
    is_other = (is_scripture and not {"ref", "tx"} & {*markers}) or "{" in "".join(markers[:5])
    return {*markers} if "_sh" in markers[:1] or (is_coded and not is_other) else set()


def _is_dictionary(start: Start) -> bool:
    return "lx" in (markers := _markers(start)) and not {"tx", "ref"} <= markers


def _is_text(start: Start) -> bool:
    return bool(_markers(start) & {"_sh", "ref", "tx", "t", "mb", "txt"}) and not _is_dictionary(
        start
    )


def _opened(source: Source) -> Document:
    from lrtag.formats.known.toolbox.texts import ToolboxText

    return ToolboxText(source)


def _lexicon(source: Source, reading: Reading) -> Entries:
    from lrtag.formats.known.toolbox.dictionary import read_dictionary

    return read_dictionary(source, reading.field)


FORMATS = [
    document_format(
        "toolbox",
        "a Toolbox text",
        [],
        _is_text,
        _opened,
        choices={
            "ref": "The marker that starts a sentence.",
            "text": "The marker of the words.",
            "morphs": "The marker of the morphs.",
            "gloss": "The marker of the glosses.",
            "pos": "The marker of the parts of speech.",
            "translation": "The marker of the translation.",
            **_DAMAGE_CHOICE,
        },
    ),
    Format(
        "mdf",
        "a Toolbox dictionary",
        signature=_is_dictionary,
        choices={
            "headword": "The marker that starts an entry.",
            "gloss": "The marker of the glosses.",
            "pos": "The marker of the parts of speech.",
            **_DAMAGE_CHOICE,
        },
        lexicon=_lexicon,
    ),
]
