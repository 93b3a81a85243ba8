"""From the paths that a user gives to files that are safe to read and to write."""

import os
import stat
import sys
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations
from typing import TextIO

from lrtag.errors import UsageError, quoted
from lrtag.formats.streams import Source, StrPath, suffix_of

# One name, names by file, or the items `NAME` and `FILE=NAME` of the command line.
Encodings = str | Mapping[StrPath, str] | Sequence[str]

_NOT_TEXT = (".npy", ".lrtag", ".xlsx", ".xls", ".ods")


def prepare(
    inputs: Sequence[Source], encodings: Encodings = (), choices: Sequence[str] = ()
) -> None:
    """Check a job's inputs together, and give each its encoding and its `[FILE:]KEY=VALUE`s."""
    if sum(source.path == "-" for source in inputs) > 1:
        raise UsageError("Only one input can be standard input (-).")
    if isinstance(encodings, Mapping):
        encodings = [f"{os.fspath(path)}={name}" for path, name in encodings.items()]
    items = [encodings] if isinstance(encodings, str) else encodings
    for item in sorted(items, key=lambda item: "=" in item):
        _set_encoding(inputs, item)
    for item in choices:
        _set_choice(inputs, item)


def _texts(inputs: Sequence[Source]) -> list[Source]:
    return [s for s in inputs if not s.is_stored and suffix_of(s.path) not in _NOT_TEXT]


def _named(inputs: Sequence[Source], path: str) -> list[Source]:
    return [s for s in inputs if os.fspath(s.path) == path or is_same_file(s.path, path)]


def _set_encoding(inputs: Sequence[Source], item: str) -> None:
    path, _, name = item.rpartition("=")
    try:
        is_default = "é".encode(name, "replace").endswith("é".encode())
    except (LookupError, ValueError):  # also for codecs that are not for text
        raise UsageError(f"--encoding: {quoted(name)} is not a text encoding.") from None
    chosen = _named(inputs, path) if path else _texts(inputs)
    if path and not chosen:
        raise UsageError(f"--encoding: {quoted(path, 200)} is not one of the inputs.")
    paths = list(dict.fromkeys(os.fspath(source.path) for source in chosen))
    if not path and len(paths) > 1 and not is_default:
        raise UsageError(
            f"--encoding {name} would garble any UTF-8 file among the {len(paths)} inputs. "
            f"Name each file that has this encoding, as in --encoding {paths[0]}={name}."
        )
    for source in chosen:
        source.encoding = name


def _set_choice(inputs: Sequence[Source], item: str) -> None:
    from lrtag.formats.registry import FORMAT_CHOICE, LABEL_CHOICE, formats

    keys = {FORMAT_CHOICE, LABEL_CHOICE}.union(*(format.choices for format in formats().values()))
    name, equals, value = item.partition("=")
    path, _, key = name.rpartition(":")
    if not equals or key not in keys:
        raise UsageError(
            f"--read takes KEY=VALUE or FILE:KEY=VALUE, not {quoted(item)}. "
            f"The keys are {', '.join(sorted(keys))}."
        )
    chosen = _named(inputs, path) if path else [s for s in inputs if not s.is_stored]
    if path and not chosen:
        raise UsageError(f"--read: {quoted(path, 200)} is not one of the inputs.")
    if not path and len(chosen) > 1 and key == FORMAT_CHOICE:
        raise UsageError(
            f"There are several inputs. Name one, as in {chosen[0].option(key, value)}."
        )
    for source in chosen:
        table = source.choices if path or len(chosen) == 1 else source.shared_choices
        table[key] = f"{table[key]},{value}" if key in table else value


def _identity(path: StrPath, stream: TextIO) -> tuple[int, int] | None:
    """Of a regular file, however it is spelled or linked. `-` is the given stream."""
    try:
        facts = os.fstat(stream.fileno()) if path == "-" else os.stat(path)
    except (OSError, ValueError):
        return None
    return (facts.st_dev, facts.st_ino) if stat.S_ISREG(facts.st_mode) else None


def is_same_file(read: StrPath, written: StrPath) -> bool:
    identity = _identity(read, sys.stdin)
    return identity is not None and identity == _identity(written, sys.stdout)


def refuse_overwriting(outputs: Sequence[StrPath], inputs: Iterable[Source]) -> None:
    """No output may be one of the inputs, or another of the outputs."""
    for source in inputs:
        for path in outputs:
            if is_same_file(source.path, path):
                name = "standard output" if path == "-" else os.fspath(path)
                raise UsageError(
                    f"Writing to {name} would destroy the input {source.name}. "
                    "Choose another name for the output."
                )
    for first, second in combinations(outputs, 2):
        is_device = os.path.exists(first) and not os.path.isfile(first)
        if os.path.realpath(first) == os.path.realpath(second) and not is_device:
            name = "standard output" if first == "-" else os.fspath(first)
            raise UsageError(f"Two results would be written to {name}. Give each a file.")


def refuse_terminal(output: StrPath | None) -> None:
    if output == "-" and sys.stdout.isatty():
        raise UsageError("The result is binary. Name a file with -o, or pipe it.")
