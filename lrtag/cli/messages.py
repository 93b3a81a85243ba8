"""Standard error: messages, and progress bars on a terminal. Users' text is never markup."""

import logging
import sys
import threading
from typing import TYPE_CHECKING

from lrtag.errors import printable
from lrtag.runtime.progress import log
from lrtag.runtime.run import Device, Run

if TYPE_CHECKING:
    from rich.progress import Progress


class _Lines(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = {logging.WARNING: "lrtag: warning: ", logging.ERROR: "lrtag: error: "}
        # Looked up each time, because the bars put a proxy there while they are shown.
        line = prefix.get(record.levelno, "") + printable(record.getMessage())
        print(line, file=sys.stderr, flush=True)


class _PlainDisplay:
    """A line per stage, for logs."""

    def start(self, name: str, steps: int) -> int:
        log.info("%s...", name)
        return 0

    def advance(self, stage: int) -> None:
        pass

    def finish(self, stage: int) -> None:
        pass


class _Bars:
    def __init__(self) -> None:
        self._bars: Progress | None = None
        self._lock = threading.Lock()

    def start(self, name: str, steps: int) -> int:
        from rich.console import Console
        from rich.progress import Progress

        with self._lock:
            if self._bars is None:
                console = Console(stderr=True, markup=False, emoji=False, highlight=False)
                self._bars = Progress(console=console, transient=True, redirect_stdout=False)
                self._bars.start()
            return self._bars.add_task(name, total=steps)

    def advance(self, stage: int) -> None:
        from rich.progress import TaskID

        if self._bars:
            self._bars.advance(TaskID(stage))

    def finish(self, stage: int) -> None:
        from rich.progress import TaskID

        with self._lock:
            if self._bars:
                self._bars.remove_task(TaskID(stage))
                if not self._bars.tasks:
                    self.close()

    def close(self) -> None:
        if self._bars:
            self._bars.stop()
            self._bars = None


_display: "_Bars | _PlainDisplay | None" = None  # there is one terminal


def install() -> None:
    log.handlers = [_Lines()]
    log.propagate = False
    log.setLevel(logging.INFO)
    global _display
    _display = _Bars() if sys.stderr.isatty() else _PlainDisplay()


def new_run(seed: int = 0, threads: int = 1, device: Device = "auto") -> Run:
    """A command's options as one value, with the display that shows its progress."""
    return Run(seed, threads, device, _display)


def set_quiet(quiet: bool) -> None:
    global _display
    if quiet:
        log.setLevel(logging.WARNING)
        _display = None


def close() -> None:
    """Give the terminal its cursor back."""
    if isinstance(_display, _Bars):
        _display.close()
