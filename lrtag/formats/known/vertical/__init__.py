"""Vertical files, as the Corpus Workbench and Sketch Engine compile them."""

import re

from lrtag.formats import table
from lrtag.formats.native import Document, document_format
from lrtag.formats.registry import Start
from lrtag.formats.streams import Source

_SUFFIXES = (".vrt", ".vert", ".vertical")
# A line that is one tag. A token such as `<unk>` has its other columns after it.
TAG = re.compile(r"\s*<(/?)([?!].*|[^\W\d][\w.:-]*)(\s[^\t]*?)?\s*(/?)>\s*")


def _is_vertical(start: Start) -> bool:
    lines = [line for line in start.text.split("\n")[:400] if line.strip()]
    tokens = [line for line in lines if not TAG.fullmatch(line)]
    has_markup = sum("</" in line or "/>" in line for line in tokens) > len(tokens) / 10
    if (
        not tokens
        or has_markup
        or (start.root[:3].lower() in ("tei", "htm", "con") and "\t" not in tokens[0])
    ):
        return False
    if start.suffix in _SUFFIXES:
        return not start.text.startswith(("# sent_id", "# newdoc", "1\t"))
    tabs = tokens[-1].count("\t")
    even = sum(
        line.count("\t") == tabs and (tabs > 0 or " " not in line.strip()) for line in tokens
    )
    # Two columns between bare <s> lines are a table, which may have a header.
    is_structured = tabs != 1 or any(re.match(r"<(?!/?s>)\w", line) for line in lines)
    is_tagged = bool(TAG.fullmatch(lines[0])) and not table.has_header(start.text)
    return is_tagged and is_structured and even > 0.9 * len(tokens)


def _opened(source: Source) -> Document:
    from lrtag.formats.known.vertical.lines import VerticalFile

    return VerticalFile(source)


FORMAT = document_format(
    "vertical",
    "a vertical file",
    _SUFFIXES,
    _is_vertical,
    _opened,
    choices={"columns": "The columns' names in order, such as word,pos,lemma,-,feats."},
)
