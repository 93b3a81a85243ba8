"""How the library tells its caller what it is doing, without printing anything itself."""

import logging
from typing import Protocol

log = logging.getLogger("lrtag")


class Display(Protocol):
    def start(self, name: str, steps: int) -> int:
        """Show a new stage and return a handle for it."""

    def advance(self, stage: int) -> None: ...

    def finish(self, stage: int) -> None: ...
