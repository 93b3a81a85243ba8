"""Files that no format claims and that are not plain text either, refused by name."""

import re

from lrtag.data.tagsets import UD_TAGS
from lrtag.errors import DataError
from lrtag.formats.streams import Source

_AS_TEXT = "Save it as plain text or CSV, in UTF-8."
_BINARY = (
    (b"PK\x03\x04", "an office document or a zip archive", f"Unpack it if need be. {_AS_TEXT}"),
    (b"\xd0\xcf\x11\xe0", "an office document", _AS_TEXT),
    (b"%PDF-", "a PDF", _AS_TEXT),
    (b"\x93NUMPY", "a .npy file of vectors or codes", "Check the order of the arguments."),
    (b"SQLite format 3\0", "an SQLite database", "Export it as CSV."),
    (b"\x89PNG", "a picture", "Give the text itself."),
    (b"\xff\xd8\xff", "a picture", "Give the text itself."),
    (b"7z\xbc\xaf", "an archive", "Unpack it."),
    (b"Rar!\x1a", "an archive", "Unpack it."),
)
_JSON = re.compile(
    r'\s*(?:\[\s*)*(?:\{\s*"[^"\n]*"\s*:|\[\s*"[^"\n]*"\s*(?:,\s*["\d\[{]|\]\s*[,\]]))'
)
_CODED_LINE = re.compile(r"^\\[A-Za-z_]", re.MULTILINE)
_MARKUP = re.compile(r"</[A-Za-z][\w.:-]*>|<[A-Za-z][\w.:-]*(?:\s+[\w.:-]+=[^<>]*|\s*/)>")
_FREE_TAG = re.compile(r"(?<![^\s,;\"])</?[A-Za-z][^<>\n]*>(?![^\s,;\"])")
_TAG = re.compile(rf"(?:{'|'.join(sorted(UD_TAGS - {'X'}))})(?![A-Za-z])")
_SAMPLE = 20_000  # characters


def refuse(data: bytes, text: str, root: str, source: Source, has_shape: bool = False) -> None:
    """`data` and `text` are the file's start, and `root` the element that it opens with."""
    if found := _binary(data, text):
        raise DataError(f"this is {found[0]}. {found[1]}", source.name)
    if kind := _coded(text[:_SAMPLE].lstrip(), root, has_shape):
        raise DataError(
            f"this is {kind}, which lrtag cannot read. Save its text alone, or add "
            f"{source.option('format', 'text')} to take the markup for words.",
            source.name,
        )


def _binary(data: bytes, text: str) -> tuple[str, str] | None:
    for magic, kind, remedy in _BINARY:
        if data.startswith(magic):
            return kind, remedy
    if data[257:262] == b"ustar":
        return "a tar archive", "Unpack it."
    if data[5:10] == b'\0\0\0{"':
        return "a model", "Check the order of the arguments."
    sample = text[:_SAMPLE]
    if len(re.findall(r"[\x01-\x08\x0e-\x1a]", sample)) > 2 + len(sample) / 50:
        return "a binary file", "Give text, or name its encoding with --encoding."
    return None


def _coded(text: str, root: str, has_shape: bool) -> str | None:
    if text.startswith("{\\rtf"):
        return "RTF"
    if _JSON.match(text):
        return "JSON"
    if root.lower() == "html" or text[:14].lower() == "<!doctype html":
        return "HTML"
    # Tagged words may have `<s>` and `</s>` around them, standing apart like words themselves.
    markup = _MARKUP.search(_FREE_TAG.sub("", text) if has_shape else text)
    if text.startswith("<?xml") or (root and markup):
        return f"XML or SGML of an unknown kind (<{root}>)"
    tags = [] if has_shape else _TAG.findall(text)
    if len(set(tags)) > 2 and len(tags) > 0.3 * len(text.split()):
        return "annotation in a layout other than a table or word/TAG"
    lines = len(re.findall(r"^\S", text, re.MULTILINE))
    coded = len(_CODED_LINE.findall(text))
    if coded > lines / 3 or (coded > 1 and _CODED_LINE.match(text)):
        return "a backslash-coded file of an unknown kind"
    return None
