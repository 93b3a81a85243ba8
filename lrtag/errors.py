"""The errors that lrtag reports to its users."""

import re
from importlib.util import find_spec

CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


class LrtagError(Exception):
    """A fault that the user can put right; the message says how."""


class UsageError(LrtagError):
    """The options or arguments make no sense together."""


class DataError(LrtagError):
    """A file cannot be read or written, or holds the wrong thing."""

    def __init__(self, message: str, file: str | None = None, line: int | None = None) -> None:
        place = file if line is None else f"{file}, line {line}"
        super().__init__(message if file is None else f"{place}: {message}")


class ClosedPipe(Exception):
    """The program that read the output has had enough, as `head` does."""


def quoted(text: str, limit: int = 40) -> str:
    """Users' text made fit for a message: short, with control characters escaped."""
    return repr(text if len(text) <= limit else text[:limit] + "…")


def printable(text: str) -> str:
    """With the control characters escaped that a terminal would obey; tabs and line ends stay."""
    return CONTROLS.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def require_extra(extra: str, *modules: str) -> None:
    if missing := [module for module in modules if find_spec(module) is None]:
        raise UsageError(
            f"This needs {' and '.join(missing)}. In lrtag's folder, run: pip install '.[{extra}]'"
        )
