"""The formats of corpora and lexicons, and the one decision of which of them a file has.

A format is a module or a package in `lrtag/formats/known` with a `FORMAT`. All of them are imported
whenever a file is opened, so they import heavy libraries inside their functions.
"""

import importlib
import os
import pkgutil
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, NamedTuple

from lrtag.data.fields import POS, Field
from lrtag.data.sentences import Sentences
from lrtag.errors import DataError, UsageError, quoted
from lrtag.formats import foreign, known, text
from lrtag.formats.streams import Source, suffix_of

Entries = dict[str, dict[str, float]]  # a lexicon: by word, each label's weight
Labeller = Callable[[Sentences], Sentences]

FORMAT_CHOICE = "format"  # `--read format=NAME` overrules the recognition
LABEL_CHOICE = "label"  # `--read label=NUON` says that a label is no slip
_ROOT = re.compile(
    r"(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^>\[]*(?:\[.*?\])?\s*>)*+<([\w.:-]+)", re.S
)


@dataclass
class Start:
    """What a file shows before any format has read it."""

    source: Source

    @property
    def suffix(self) -> str:
        """In lower case, with its dot and without that of any compression."""
        return suffix_of(self.source.path)

    @property
    def is_folder(self) -> bool:
        return self.source.path != "-" and os.path.isdir(self.source.path)

    @property
    def data(self) -> bytes:
        """The first bytes, uncompressed: 64 kB or more, if the file has so many."""
        return b"" if self.is_folder else self.source.start()

    @cached_property
    def text(self) -> str:
        """The first lines, with LF between them. Bytes that cannot be decoded are U+FFFD."""
        return "" if self.is_folder else self.source.glimpse()

    @cached_property
    def root(self) -> str:
        """The name of the first element, without its prefix, if the file opens like XML."""
        found = _ROOT.match(self.text)
        return found[1].rpartition(":")[2] if found else ""


@dataclass(frozen=True)
class Reading:
    """What the caller wants of a corpus. The user's choices are on the Source."""

    field: Field = POS  # takes the labels of a format that does not say what they are
    reader: text.Reader = text.Reader()  # splits untokenised text  # noqa: RUF009
    columns: Collection[int] = range(10)  # a format may leave the others as `_`, to save time


@dataclass(frozen=True)
class Writing:
    """What a writer has to know besides the sentences."""

    fields: Sequence[Field] = (POS,)  # those that the command is about; a table shows them first
    heads: bool = False  # give sentences without a tree a placeholder for one
    is_round: bool = False  # of annotation, so `sent_id`s must differ from those of other rounds
    guesses: bool = False  # the labels are a model's, and are marked so where the format can
    choices: Mapping[str, str] = field(default_factory=dict)  # from `--write KEY=VALUE`
    tagsets: Mapping[Field, Sequence[str]] = field(default_factory=dict)  # the model's labels


class Pieces(NamedTuple):
    """A file in pieces that are cheap to send to other processes, and how to parse one."""

    pieces: Iterator[Any]
    parse: Callable[[Any], Sentences]


def _never(start: Start) -> bool:
    return False


@dataclass(frozen=True, eq=False)
class Format:
    name: str  # for `--to` and `--read format=`
    title: str  # for messages, to follow "this is"
    suffixes: Sequence[str] = ()  # an output with one of these is written in this format
    signature: Callable[[Start], bool] = _never  # a sure sign
    shape: Callable[[Start], bool] = _never  # a likeness, which counts if no signature is found
    last_resort: Callable[[Start], bool] = _never  # where even no shape fits, it is still not text
    choices: Mapping[str, str] = field(default_factory=dict)  # the keys of `--read`, with help
    write_choices: Mapping[str, str] = field(default_factory=dict)  # those of `--write`
    # The sentences in batches; or `pieces`, for a format that can be parsed side by side.
    read: Callable[[Source, Reading], Iterator[Sentences]] | None = None
    pieces: Callable[[Source, Reading], Pieces] | None = None
    lexicon: Callable[[Source, Reading], Entries] | None = None
    describe: Callable[[Source], dict[str, Any]] | None = None  # further facts for `info`
    # A new document from sentences; and the original document, with what the labeller adds.
    write: Callable[[Iterable[Sentences], Writing], Iterator[bytes]] | None = None
    write_back: Callable[[Source, Reading, Labeller, Writing], Iterator[bytes]] | None = None
    is_binary: bool = False
    marks_guesses: bool = False  # it is made for correcting, so a model's labels are `Unchecked`


@cache
def formats() -> dict[str, Format]:
    """By name. A module may also offer `FORMATS`, for close kin such as CSV and TSV."""
    found: list[Format] = []
    for entry in pkgutil.iter_modules(known.__path__, f"{known.__name__}."):
        offers = vars(importlib.import_module(entry.name))
        found += [offers["FORMAT"]] if "FORMAT" in offers else offers.get("FORMATS", [])
    return {format.name: format for format in found}


def named(name: str, option: str) -> Format:
    if name.lower() not in formats():
        names = ", ".join(sorted(formats()))
        raise UsageError(f"{option}: there is no format {quoted(name)}. The formats are {names}.")
    return formats()[name.lower()]


def with_suffix(suffix: str) -> list[Format]:
    return [format for format in formats().values() if suffix in format.suffixes]


def format_of(source: Source) -> Format:
    """The file's format, which is decided at the first call."""
    if source.format is None:
        name = source.choice(FORMAT_CHOICE)
        source.format = named(name, "--read format") if name else _recognised(Start(source))
        if unknown := set(source.choices) - {FORMAT_CHOICE, LABEL_CHOICE, *source.format.choices}:
            offered = ", ".join([FORMAT_CHOICE, *source.format.choices])
            raise UsageError(
                f"--read {min(unknown)}: {source.name} is {source.format.title}, "
                f"for which the choices are: {offered}."
            )
    return source.format


def _recognised(start: Start) -> Format:
    source = start.source
    fitting = [format for format in formats().values() if format.signature(start)]
    if not fitting:
        if start.is_folder:
            raise DataError("this is a folder. Name a file in it.", source.name)
        fitting = [format for format in formats().values() if format.shape(start)]
        foreign.refuse(start.data, start.text, start.root, source, bool(fitting))
        fitting = fitting or [format for format in formats().values() if format.last_resort(start)]
    if len(fitting) > 1:
        fitting = [format for format in fitting if start.suffix in format.suffixes] or fitting
    if len(fitting) > 1:
        options = " or ".join(source.option(FORMAT_CHOICE, format.name) for format in fitting)
        titles = " or ".join(format.title for format in fitting)
        raise DataError(f"this could be {titles}. Say which with {options}.", source.name)
    # A choice that only one format has, such as a table's columns, says what the file is.
    chosen = (
        f for f in formats().values() if f.shape is not _never and {*f.choices} & {*source.choices}
    )
    return fitting[0] if fitting else next(chosen, formats()["text"])


def read_lexicon(source: Source, field: Field = POS) -> Entries:
    """A word list in any format. A file with no format's signature is read as a table."""
    start = Start(source)
    is_signed = source.choice(FORMAT_CHOICE) or any(f.signature(start) for f in formats().values())
    if not is_signed:
        foreign.refuse(start.data, start.text, start.root, source, has_shape=True)
    format = format_of(source) if is_signed else formats()["table"]
    if format.lexicon is None:
        message = f"this is {format.title}, and not a lexicon. Give a table of words and labels."
        raise DataError(message, source.name)
    return format.lexicon(source, Reading(field))
