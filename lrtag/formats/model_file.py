"""The model file: safetensors with one JSON header. Nothing in it is ever executed."""

import json
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from lrtag.data.arrays import Array
from lrtag.errors import DataError
from lrtag.formats.streams import Source
from lrtag.version import VERSION

FORMAT_VERSION = 2
_KEY = "lrtag"  # a single metadata key, because safetensors orders several at random


@dataclass(frozen=True)
class Stored:
    """A model as it is on disk."""

    kind: str
    header: dict[str, Any]
    arrays: dict[str, Array] = field(default_factory=dict)

    def part(self, name: str) -> "Stored":
        """A model that `including` put inside this one."""
        arrays = {
            key.removeprefix(f"{name}."): array
            for key, array in self.arrays.items()
            if key.startswith(f"{name}.")
        }
        return Stored(self.header[name]["kind"], self.header[name], arrays)

    def including(self, name: str, part: "Stored") -> "Stored":
        header = {**self.header, name: {**part.header, "kind": part.kind}}
        arrays = {f"{name}.{key}": array for key, array in part.arrays.items()}
        return Stored(self.kind, header, {**self.arrays, **arrays})

    def made_from(self, inputs: Sequence[Source], **settings: Any) -> "Stored":
        """With a record of the files read, without their folders, and of the settings used."""
        files = [{"file": PurePath(s.name).name, "sha256": s.checksum} for s in inputs]
        settings = {**self.header.get("settings", {}), **settings}
        header = {**self.header, "inputs": files, "settings": settings}
        return Stored(self.kind, header, self.arrays)


def cells(value: Any) -> list[str]:
    """A header's list of strings, each fit to be written into a column."""
    if not isinstance(value, list) or any(not cell or re.search("[\t\n]", cell) for cell in value):
        raise ValueError("not a list of cells")
    return value


def dumps(model: Stored) -> bytes:
    # safetensors writes an array that is not contiguous wrongly, and says nothing.
    arrays = {name: np.ascontiguousarray(array) for name, array in model.arrays.items()}
    header = {**model.header, "kind": model.kind, "format": FORMAT_VERSION, "lrtag": VERSION}
    header["crc32"] = _checksum(header, arrays)
    return safetensors.numpy.save(arrays, {_KEY: json.dumps(header, sort_keys=True)})


def loads(data: bytes, file: str) -> Stored:
    with damage_reported(file):
        length = int.from_bytes(data[:8], "little")
        header = json.loads(json.loads(data[8 : 8 + length])["__metadata__"][_KEY])
        check_version(header["format"], file)
        arrays = safetensors.numpy.load(data)
        if header["crc32"] != _checksum(header, arrays):
            raise ValueError("wrong checksum")
        return Stored(header["kind"], header, arrays)


def check_version(version: int, file: str) -> None:
    if version > FORMAT_VERSION:
        raise DataError(
            f"the model has format version {version}, and this lrtag reads up to version "
            f"{FORMAT_VERSION}. Upgrade lrtag.",
            file,
        )


def read(source: Source, kind: str | None = None) -> Stored:
    model = loads(source.read(), source.name)
    if kind not in (None, model.kind):
        raise DataError(f"this model is of kind {model.kind}, not {kind}.", source.name)
    return model


@contextmanager
def damage_reported(file: str) -> Iterator[None]:
    """For code that takes a model apart: whatever is missing or misshapen is the file's fault."""
    try:
        yield
    except (
        LookupError,
        ValueError,
        TypeError,
        AttributeError,
        ArithmeticError,
        RecursionError,
        safetensors.SafetensorError,
    ) as error:
        message = "this is not an lrtag model, or it is damaged. Copy it again or rebuild it."
        raise DataError(message, file) from error


def _checksum(header: Mapping[str, Any], arrays: Mapping[str, Array]) -> int:
    described = {key: value for key, value in header.items() if key != "crc32"}
    layout = {name: [array.dtype.str, array.shape] for name, array in arrays.items()}
    crc = zlib.crc32(json.dumps([described, layout], sort_keys=True).encode())
    for name in sorted(arrays):
        crc = zlib.crc32(arrays[name].reshape(-1).view(np.uint8).data, crc)
    return crc
