"""Cutting running text where a command has no tokeniser, as `convert` has none."""

import regex

from lrtag.data.sentences import Sentences
from lrtag.formats import text

# Apostrophes and hyphens are often letters. Other marks stay only between two letters or digits.
_MARK = regex.compile(
    r"\.{2,}|(?<![\w\p{M}])[^\P{P}'’‘_-]|[^\P{P}'’‘_-](?!\w)|[\p{Pd}--\-‐‑]|[、。！，：；？「」『』]",
    regex.V1,
)


def _parse(piece: text.Piece) -> Sentences:
    spaced = _MARK.sub(r" \g<0> ", piece.chunk.text)
    return text.parse(piece._replace(chunk=piece.chunk._replace(text=spaced)))


ROUGH = text.Reader(_parse)


def for_running_text(reader: text.Reader) -> text.Reader:
    """The reader, unless it is the default, which would leave punctuation on the words."""
    return ROUGH if reader == text.Reader() else reader
