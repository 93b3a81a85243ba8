"""How a job is run, as one value that is passed down to whatever computes."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal, Self

from lrtag.runtime.progress import Display

Device = Literal["auto", "cpu", "cuda"]


@dataclass(frozen=True)
class Run:
    seed: int = 0
    threads: int = 1
    device: Device = "auto"  # where torch works
    display: Display | None = None  # shows the progress

    def on_one_thread(self) -> Self:
        """For one of several jobs that run side by side."""
        return replace(self, threads=1)

    def steps(self, name: str, count: int) -> Iterator[int]:
        """`range(count)`, shown to the user as a stage of the work."""
        if self.display is None:
            yield from range(count)
            return
        stage = self.display.start(name, count)
        try:
            for step in range(count):
                yield step
                self.display.advance(stage)
        finally:
            self.display.finish(stage)
