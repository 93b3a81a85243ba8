"""The one way to open a file: `-`, compression, decoding and atomic output."""

import codecs
import errno
import hashlib
import io
import lzma
import os
import secrets
import shlex
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

import webencodings

from lrtag.errors import ClosedPipe, DataError
from lrtag.runtime.progress import log

if TYPE_CHECKING:
    from lrtag.formats.registry import Format

StrPath = str | os.PathLike[str]

MAX_LINE = 1_000_000  # bytes
LONG_LINE = 20 * MAX_LINE  # for formats that write a whole line of text, and more, on one line
_READ_SIZE = 1 << 19  # below MAX_LINE, so that only a line that spans reads can be too long
_START_SIZE = 1 << 16
_COMPRESSED = (".gz", ".xz", ".bz2", ".zst")


def _compression(path: StrPath) -> str:
    suffix = Path(path).suffix.lower()
    return suffix if suffix in _COMPRESSED else ""


def suffix_of(path: StrPath) -> str:
    """`.csv` for `a.CSV` and for `a.csv.gz`."""
    return Path(Path(path).stem if _compression(path) else path).suffix.lower()


class Chunk(NamedTuple):
    text: str  # whole lines, each ending in LF, unless `Source.chunks` is asked otherwise
    line: int  # the number of the first


@dataclass(eq=False)
class Source:
    """A file to read; `-` is standard input."""

    path: StrPath
    encoding: str = "utf-8"  # unless a byte-order mark says otherwise
    is_stored: bool = False  # a model or the like, to which no encoding or choice applies
    choices: dict[str, str] = field(default_factory=dict)  # from `--read`, for this file alone
    shared_choices: dict[str, str] = field(default_factory=dict)  # for any input that they suit
    format: "Format | None" = field(default=None, repr=False)  # see `registry.format_of`
    _start: bytes | None = field(default=None, repr=False)
    _blocks_begun: Iterator[bytes] | None = field(default=None, repr=False)
    _begun: Iterator[Chunk] | None = field(default=None, repr=False)
    _digest: "hashlib._Hash" = field(default_factory=hashlib.sha256, repr=False)

    @property
    def name(self) -> str:
        return "standard input" if self.path == "-" else os.fspath(self.path)

    @property
    def checksum(self) -> str:
        """SHA-256 of the uncompressed bytes read so far."""
        return self._digest.hexdigest()

    def count_as_read(self, member: "Source") -> None:
        """Add a file of this folder to the checksum."""
        self._digest.update(member.checksum.encode())

    def choice(self, key: str) -> str | None:
        """What the user chose with `--read`. The values of a repeated key are joined by commas."""
        return self.choices.get(key, self.shared_choices.get(key))

    def listed(self, key: str) -> list[str]:
        """Each value of a key that may be repeated, whether for this file or for all."""
        values = [table[key] for table in (self.choices, self.shared_choices) if key in table]
        return [*values, *(item for value in values for item in value.split(","))]

    def option(self, key: str, value: str) -> str:
        """The option that makes a choice for this file, to be shown in a refusal."""
        return f"--read {shlex.quote(f'{os.fspath(self.path)}:{key}={value}')}"

    def start(self) -> bytes:
        """The first bytes, which `blocks` will still deliver."""
        if self._start is None:
            blocks, start = self._blocks(), b""
            while len(start) < _START_SIZE and (block := next(blocks, None)) is not None:
                start += block
            self._start, self._blocks_begun = start, chain([start], blocks)
        return self._start

    def starts_with(self, magic: bytes) -> bool:
        return self.start().startswith(magic)

    def glimpse(self) -> str:
        """The first lines, for telling a format. Unlike `peek`, it accepts any bytes."""
        text = "".join(self._decode([self.start()], "replace")).replace("\r\n", "\n")
        text = text.replace("\ufeff", "") if "\n" in text else text.replace("\r", "\n")
        is_cut = len(self.start()) >= _START_SIZE and "\n" in text
        return text[: text.rfind("\n") + 1] if is_cut else text.removesuffix("\n") + "\n"

    def blocks(self) -> Iterator[bytes]:
        self.start()
        begun, self._blocks_begun = self._blocks_begun, None
        return begun or self._blocks()

    def _blocks(self) -> Iterator[bytes]:
        from xopen import xopen

        if self.path == "-" and sys.stdin.isatty():
            log.warning("Reading from the terminal: end with Ctrl-D, or name an input file.")
        self._digest = hashlib.sha256()
        try:
            with xopen(self.path, "rb", threads=0) as stream:
                while block := stream.read(_READ_SIZE):
                    self._digest.update(block)
                    yield block
                    if len(block) < _READ_SIZE and self.path == "-" and sys.stdin.isatty():
                        return  # a terminal would wait for a second Ctrl-D
        except Exception as error:
            if isinstance(error, OSError) and error.errno:
                raise DataError(f"cannot read it: {error.strerror}.", self.name) from error
            # Each of xopen's decompressors has an error class of its own, named so.
            broken = (OSError, EOFError, lzma.LZMAError, zlib.error)
            if isinstance(error, broken) or type(error).__name__ in (
                "error",
                "IsalError",
                "ZstdError",
            ):
                raise DataError(
                    "the compressed data is cut short or damaged. Copy or compress the file again.",
                    self.name,
                ) from error
            raise

    def read(self) -> bytes:
        return b"".join(self.blocks())

    def peek(self) -> str:
        """The first chunk with something in it, which `chunks` will still deliver."""
        chunks, start = self.chunks(LONG_LINE), []
        for chunk in chunks:
            start.append(chunk)
            if chunk.text.strip():
                break
        self._begun = chain(start, chunks)
        return start[-1].text if start else ""

    def beginning(self, size: int) -> str:
        """The text of about so many of the first bytes, which `blocks` will still deliver."""
        blocks, held = self.blocks(), list[bytes]()
        while sum(map(len, held)) < size and (block := next(blocks, None)) is not None:
            held.append(block)
        self._blocks_begun = chain(held, blocks)
        return "".join(self._decode([b"".join(held)[:size]], "replace"))

    def chunks(self, longest: int | None = MAX_LINE) -> Iterator[Chunk]:
        """The text, without byte-order marks and with LF for CRLF.

        With no `longest` line, a long one comes in parts, which do not end in LF.
        """
        begun, self._begun = self._begun, None
        chunks = begun or self._chunks(longest)
        return (within(chunk, self.name, longest) for chunk in chunks) if longest else chunks

    def _chunks(self, longest: int | None) -> Iterator[Chunk]:
        line, rest = 1, ""
        for text in _without_mac_line_ends(self._decoded()):
            text = rest + text
            end = text.rfind("\n") + 1
            if not (end or longest) and len(text) > _START_SIZE:
                end = len(text) - 2  # so that a CR stays with its LF
            rest = text[end:]
            if end:
                yield self._cleaned(text[:end], line)
                line += text.count("\n")
            if longest:
                within(Chunk(rest, line), self.name, longest)
        if rest.strip("\ufeff"):
            yield self._cleaned(rest + "\n", line)

    def lines(self) -> Iterator[tuple[int, str]]:
        for chunk in self.chunks():
            yield from enumerate(chunk.text[:-1].split("\n"), chunk.line)

    def _decode(self, blocks: Iterable[bytes], errors: str) -> Iterator[str]:
        codec = codecs.lookup(self.encoding)
        if codec.name.startswith("utf-32"):  # the library would take its mark for UTF-16's
            return codecs.iterdecode(blocks, codec.name, errors)
        return webencodings.iter_decode(blocks, webencodings.Encoding(codec.name, codec), errors)[0]

    def _decoded(self) -> Iterator[str]:
        line = 1
        try:
            for text in self._decode(self.blocks(), "strict"):
                line += text.count("\n")
                yield text
        except UnicodeError as error:
            if isinstance(error, UnicodeDecodeError):
                line += error.object[: error.start].count(b"\n")
            raise self._wrong_encoding(line) from error

    def _wrong_encoding(self, line: int, cause: str = "") -> DataError:
        return DataError(
            f"this is not {self.encoding.upper()} text.{cause} Save it as UTF-8, or name its "
            f"encoding, as in --encoding {shlex.quote(f'{os.fspath(self.path)}=cp1252')} "
            "(others are cp1251, mac-roman and utf-16-le).",
            self.name,
            line,
        )

    def _cleaned(self, text: str, line: int) -> Chunk:
        if (nul := text.find("\0")) >= 0:
            raise self._wrong_encoding(line + text.count("\n", 0, nul), " It has a NUL byte.")
        # Concatenated files have a mark at the start of later lines too.
        if "\ufeff" in text:
            text = text.removeprefix("\ufeff").replace("\n\ufeff", "\n")
        return Chunk(text.replace("\r\n", "\n") if "\r" in text else text, line)


def within(chunk: Chunk, file: str, longest: int = MAX_LINE) -> Chunk:
    """The chunk, unless one of its lines has more bytes than `longest`."""
    text, step = chunk.text, longest // 4  # a line that is too long holds one of these places
    for place in range(step, len(text), step):
        start, end = text.rfind("\n", 0, place) + 1, text.find("\n", place)
        line = text[start:] if end < 0 else text[start:end]
        if len(line) > step and len(line.encode(errors="replace")) > longest:
            message = f"the line is over {longest // MAX_LINE} MB. Put each sentence on a line."
            raise DataError(message, file, chunk.line + text.count("\n", 0, start))
    return chunk


def _without_mac_line_ends(texts: Iterator[str]) -> Iterator[str]:
    """Excel's "CSV (Macintosh)" ends lines in CR. Beside LF, a CR must not shift the lines."""
    start = ""
    for text in texts:
        start += text
        if "\n" in text or len(start) >= _READ_SIZE:
            break
    whole = chain([start], texts)
    if "\n" in start or "\r" not in start[:-1]:
        return whole
    return (text.replace("\r", "\n") for text in whole)


class _Spooled(Source):
    def __init__(self, original: Source, spool: IO[bytes]) -> None:
        super().__init__(original.path, original.encoding, _digest=original._digest)
        self.choices, self.shared_choices = original.choices, original.shared_choices
        self.format = original.format
        self._spool = spool

    def _blocks(self) -> Iterator[bytes]:
        self._spool.seek(0)
        return iter(lambda: self._spool.read(_READ_SIZE), b"")


def held(source: Source) -> Source:
    """A second source for the same file, which can be read again and again from memory."""
    is_folder = source.path != "-" and os.path.isdir(source.path)
    return _Spooled(source, io.BytesIO(b"" if is_folder else source.read()))


@contextmanager
def rereadable(source: Source) -> Iterator[Source]:
    """A source that can be read again and again, even of a pipe."""
    if source.path != "-" and (os.path.isdir(source.path) or not _is_stream(source.path)):
        yield source
        return
    with spooled(source.blocks()) as spool:
        yield _Spooled(source, spool)


@contextmanager
def spooled(blocks: Iterable[bytes]) -> Iterator[IO[bytes]]:
    """A temporary file that holds the blocks, to be read from its start."""
    with tempfile.TemporaryFile(buffering=0) as spool:
        try:
            with open(spool.fileno(), "wb", closefd=False) as stream:
                stream.writelines(blocks)
        except OSError as error:
            message = f"cannot write here: {error.strerror}. Free some space or set TMPDIR."
            raise DataError(message, tempfile.gettempdir()) from error
        spool.seek(0)
        yield spool


@contextmanager
def output(path: StrPath, *, all_or_nothing: bool = False) -> Iterator[IO[bytes]]:
    """A binary stream to `path`. A regular file is replaced only once the block has succeeded.

    Pipes and devices get the data as it comes or, with `all_or_nothing`, at the end.
    """
    name = "standard output" if path == "-" else os.fspath(path)
    try:
        with ExitStack() as stack:
            stream: IO[bytes]
            if path == "-":
                stream = stack.enter_context(open(sys.stdout.fileno(), "wb", closefd=False))
            elif _is_stream(path):
                stream = stack.enter_context(open(path, "wb"))
            else:
                stream = stack.enter_context(_replacing(Path(path).resolve()))
                all_or_nothing = False
            if suffix := _compression(path):
                from xopen import xopen

                stream = stack.enter_context(xopen(stream, "wb", threads=0, format=suffix[1:]))
            if not all_or_nothing:
                yield stream
                return
            with tempfile.TemporaryFile() as spool:
                yield spool
                spool.seek(0)
                shutil.copyfileobj(spool, stream)
    except OSError as error:
        # Windows reports a closed pipe as an invalid argument.
        if isinstance(error, BrokenPipeError) or (path == "-" and error.errno == errno.EINVAL):
            raise ClosedPipe from None
        remedy = " Free some space and run again." if error.errno == errno.ENOSPC else ""
        raise DataError(f"cannot write it: {error.strerror or error}.{remedy}", name) from error


def write_text(path: StrPath, pieces: Iterable[str], *, all_or_nothing: bool = False) -> None:
    with output(path, all_or_nothing=all_or_nothing) as stream:
        for piece in pieces:
            stream.write(piece.encode())


def _is_stream(path: StrPath) -> bool:
    # /dev/stdout resolves to a regular file when the shell redirects to one.
    descriptor = os.path.abspath(path).startswith(("/dev/std", "/dev/fd/", "/proc/"))
    return descriptor or (os.path.exists(path) and not os.path.isfile(path))


@contextmanager
def _replacing(target: Path) -> Iterator[IO[bytes]]:
    temporary = target.with_name(f".lrtag-{secrets.token_hex(6)}.tmp")
    try:
        with open(temporary, "xb") as file, open(file.fileno(), "wb", closefd=False) as stream:
            # The second has no name, which gzip would put in its header.
            if target.exists():
                shutil.copymode(target, temporary)
            yield stream
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
