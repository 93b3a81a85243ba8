"""A process of its own for training, so that the page never waits for the interpreter's lock."""

import logging
import os
import signal
import threading
from collections.abc import Callable
from contextlib import suppress
from multiprocessing import get_context, parent_process
from multiprocessing.connection import Connection
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from lrtag.errors import LrtagError
from lrtag.runtime.progress import log

State = TypeVar("State")
Result = TypeVar("Result")
Arguments = ParamSpec("Arguments")


class Runner(Generic[State]):
    """Runs one job at a time on a state that it keeps. This kind does so in the caller's thread."""

    def __init__(self, state: State, niceness: int = 0) -> None:
        self._state, self._niceness, self._lock = state, niceness, threading.Lock()

    def run(
        self,
        job: Callable[Concatenate[State, Arguments], Result],
        *arguments: Arguments.args,
        **options: Arguments.kwargs,
    ) -> Result:
        with self._lock:
            return self._carry_out(job, arguments, options)

    def _carry_out(self, job: Callable[..., Result], arguments: Any, options: Any) -> Result:
        return job(self._state, *arguments, **options)

    def close(self) -> None:
        pass


class Worker(Runner[State]):
    """The process starts with the first job, and again if it was killed. Closing stops it at once,
    which an executor from the standard library cannot do."""

    _process: Any = None
    _is_closed = False

    def _carry_out(self, job: Callable[..., Result], arguments: Any, options: Any) -> Result:
        try:
            if not (self._is_closed or (self._process and self._process.is_alive())):
                self._start()
            if self._is_closed:
                self.close()
                raise EOFError
            self._pipe.send((job, arguments, options))
            result, fault = self._pipe.recv()
        except (EOFError, OSError) as error:
            self._stop()  # its pipe closes a moment before it counts as dead
            raise LrtagError(
                "the training process was stopped, perhaps for lack of memory."
            ) from error
        if fault:
            raise LrtagError(fault)
        return result

    def _start(self) -> None:
        context = get_context("spawn")
        self._pipe, theirs = context.Pipe()
        process = context.Process(target=_serve, args=(theirs, self._niceness), daemon=True)
        process.start()
        self._process = process
        theirs.close()
        self._pipe.send(self._state)

    def close(self) -> None:
        self._is_closed = True
        self._stop()

    def _stop(self) -> None:
        if self._process:
            self._process.kill()
            self._process.join()


def _serve(pipe: Connection, niceness: int) -> None:
    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports it
    threading.Thread(target=end_with_parent, daemon=True).start()
    log.setLevel(logging.ERROR)  # every round would repeat the same warnings
    if hasattr(os, "nice"):
        os.nice(niceness)
    with suppress(EOFError, OSError):
        state = pipe.recv()
        while True:
            job, arguments, options = pipe.recv()
            answer: tuple[object, str | None]
            try:
                answer = job(state, *arguments, **options), None
            except LrtagError as error:
                answer = None, str(error)
            except Exception as error:  # the page has to hear of it, or it would wait for ever
                answer = None, f"{type(error).__name__}: {error}"
            pipe.send(answer)
