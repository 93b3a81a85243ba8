"""A text file exactly as it is, so that it can be written again with the same bytes."""

import codecs
import io
import os
import re
import shlex
from collections.abc import Iterator
from itertools import chain

from lrtag.errors import DataError, quoted
from lrtag.formats.streams import MAX_LINE, Source

DAMAGE_KEY = "bad-bytes"
_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_UNDECODED = re.compile("[\0\udc80-\udcff]")


class Original:
    """`declared` is the encoding that the file names for itself, as XML does."""

    def __init__(self, source: Source, declared: str | None = None) -> None:
        self.source = source
        self.mark = next(filter(source.starts_with, _MARKS), b"")
        named = declared if declared and source.encoding == "utf-8" else source.encoding
        try:
            self.encoding = codecs.lookup(_MARKS.get(self.mark, named)).name.removesuffix("-sig")
            "".encode(self.encoding)
        except (LookupError, ValueError):
            raise DataError(
                f"the encoding {quoted(named)} is unknown. Name the right one with --encoding.",
                source.name,
                1,
            ) from None
        self.line_end = "\r\n" if "\r\n".encode(self.encoding) in source.start() else "\n"

    def texts(self) -> Iterator[str]:
        """In pieces of any length, without the byte-order mark."""
        blocks = self.source.blocks()
        blocks = chain([next(blocks, b"")[len(self.mark) :]], blocks)
        keeps_damage, line, has_letters = self.source.choice(DAMAGE_KEY) == "keep", 1, False
        try:
            for text in codecs.iterdecode(blocks, self.encoding, "surrogateescape"):
                if not keeps_damage and (found := _UNDECODED.search(text)):
                    has_letters |= not _UNDECODED.sub("", text).isascii()
                    raise self._undecoded(line + text.count("\n", 0, found.start()), has_letters)
                line += text.count("\n")
                has_letters |= not text.isascii()
                yield text
        except UnicodeError as error:
            raise self._undecoded(line, False) from error

    def _undecoded(self, line: int, has_letters: bool) -> DataError:
        source, name = self.source, self.encoding.upper()
        option = shlex.quote(f"{os.fspath(source.path)}=cp1252")
        message = (
            f"this is not {name} text. Save it as UTF-8, or name its encoding, as in "
            f"--encoding {option} (others are cp1251, mac-roman and utf-16-le)."
        )
        if has_letters and name == "UTF-8":
            can_keep = source.format and DAMAGE_KEY in source.format.choices
            way_past = f", or add {source.option(DAMAGE_KEY, 'keep')} to leave them as they are"
            message = (
                "this line has bytes that are not UTF-8, though other lines are UTF-8. Correct "
                f"them{way_past * bool(can_keep)}. A whole file in another encoding needs "
                f"--encoding, as in --encoding {option}."
            )
        return DataError(message, source.name, line)

    def lines(self) -> Iterator[tuple[int, str]]:
        """Numbered from 1, each with its own line end."""
        number, rest = 1, ""
        for text in self.texts():
            *whole, rest = io.StringIO(rest + text, newline="").readlines()
            yield from enumerate(whole, number)
            number += len(whole)
            if len(rest) > MAX_LINE:
                raise DataError("the line is over 1 MB. Break it up.", self.source.name, number)
        if rest:
            yield number, rest

    def encode(self, text: str, errors: str = "surrogateescape") -> bytes:
        try:
            return text.encode(self.encoding, errors)
        except UnicodeEncodeError as error:
            raise DataError(
                f"a label has the character {quoted(text[error.start])}, which {self.encoding} "
                "lacks. Save the file as UTF-8 first.",
                self.source.name,
            ) from None
