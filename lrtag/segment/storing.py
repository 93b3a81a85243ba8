"""The segmenter's nested dataclasses in a model file: arrays by their path, the rest as JSON."""

from dataclasses import fields, is_dataclass
from typing import Any, TypeVar

import numpy as np

from lrtag.formats.model_file import Stored

Part = TypeVar("Part")


def stored(part: Any, kind: str) -> Stored:
    values = {field.name: getattr(part, field.name) for field in fields(part)}
    arrays = {name: value for name, value in values.items() if isinstance(value, np.ndarray)}
    inner = {name: value for name, value in values.items() if is_dataclass(value)}
    result = Stored(
        kind, {name: values[name] for name in values.keys() - arrays - inner.keys()}, arrays
    )
    for name, value in inner.items():
        result = result.including(name, stored(value, name))
    return result


def restored(blank: Part, saved: Stored) -> Part:
    """Each value must be of the type that it has in `blank`; the classes check the rest."""
    values: dict[str, Any] = {}
    for field in fields(blank):  # type: ignore[arg-type]
        name, usual = field.name, getattr(blank, field.name)
        if is_dataclass(usual):
            values[name] = restored(usual, saved.part(name))
        elif isinstance(usual, np.ndarray):
            values[name] = saved.arrays[name].astype(usual.dtype, casting="no").reshape(-1)
        elif type(usual) is int:
            values[name] = int(np.uint32(saved.header[name]))
        elif type(saved.header[name]) is type(usual):
            values[name] = saved.header[name]
        else:
            raise TypeError(name)
    return type(blank)(**values)
