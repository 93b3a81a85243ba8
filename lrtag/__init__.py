"""Part-of-speech and supersense taggers for low-resource languages."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from lrtag.errors import DataError, LrtagError, UsageError
from lrtag.version import VERSION as __version__

if TYPE_CHECKING:
    from lrtag.api import Model, build, load

__all__ = ["DataError", "LrtagError", "Model", "UsageError", "__version__", "build", "load"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the commands start without it.
    if name in __all__:
        return getattr(import_module("lrtag.api"), name)
    raise AttributeError(f"module 'lrtag' has no attribute {name!r}")
