"""How the library tells its caller what it is doing, without printing anything itself."""

import logging
from collections.abc import Iterator
from typing import Protocol

log = logging.getLogger("lrtag")


class Display(Protocol):
    def start(self, name: str, steps: int) -> int:
        """Show a new stage and return a handle for it."""

    def advance(self, stage: int) -> None: ...

    def finish(self, stage: int) -> None: ...


display: Display | None = None


def steps(name: str, count: int) -> Iterator[int]:
    """`range(count)`, shown as a stage of the work."""
    shown = display
    if shown is None:
        yield from range(count)
        return
    stage = shown.start(name, count)
    try:
        for step in range(count):
            yield step
            shown.advance(stage)
    finally:
        shown.finish(stage)
