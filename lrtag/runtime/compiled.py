"""The decorator for numba kernels.

A cached kernel goes stale when a kernel that it calls from another file changes, so kernels that
call each other share a file. Kernels are always called with the same types, so that each is
compiled once.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
from numba.core import event
from numba.core.caching import FunctionCache

from lrtag.runtime.progress import log

Function = TypeVar("Function", bound=Callable[..., Any])

# Enough freedom to vectorise sums; infinities and NaNs keep their meaning.
_OPTIONS = {"nogil": True, "fastmath": {"contract", "reassoc", "nsz"}, "error_model": "numpy"}


class _Announcer(event.Listener):  # type: ignore[misc]
    """Explains the pause, the first time that a kernel is compiled and not loaded."""

    message = "Compiling fast routines; this happens once per installation."
    announced = False

    def on_start(self, started: Any) -> None:
        module = started.data["dispatcher"].py_func.__module__
        if not self.announced and module.startswith("lrtag."):
            self.announced = True
            log.info(self.message)

    def on_end(self, ended: Any) -> None:
        pass


_announcer = _Announcer()
event.register("numba:compile", _announcer)


class _Cache(FunctionCache):  # type: ignore[misc]
    """A cache only saves time, so one that is damaged or cannot be written stops nothing."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # a damaged file can make its reader raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)


def kernel(function: Function) -> Function:
    dispatcher = numba.njit(**_OPTIONS)(function)
    try:
        dispatcher._cache = _Cache(function)  # what `cache=True` does, with numba's own class
    except RuntimeError:  # neither the installation nor the home directory is writable
        _announcer.message = (
            "Compiling fast routines; set NUMBA_CACHE_DIR to a writable folder to do so only once."
        )
    return cast(Function, dispatcher)
