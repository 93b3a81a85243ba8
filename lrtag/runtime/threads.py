"""How many threads to use, and the one way to spread work over them."""

import math
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_PROCESSES = 8  # more would outrun the one that reads and writes

_worker = threading.local()


def granted(root: Path = Path("/")) -> int:
    """The least of the CPU affinity, any quota of a Linux container and Slurm's allocation."""
    affinity = getattr(os, "sched_getaffinity", None)
    limits = [len(affinity(0)) if affinity else os.cpu_count() or 1, *_quotas(root)]
    with suppress(KeyError, ValueError):
        limits.append(int(os.environ["SLURM_CPUS_PER_TASK"]))
    return max(1, min(limits))


def _quotas(root: Path) -> Iterator[int]:
    """Of this process's control groups and those above them, in versions 2 and 1."""
    groups = {PurePosixPath("/")}
    with suppress(OSError, ValueError):
        for line in (root / "proc/self/cgroup").read_text("utf-8").splitlines():
            _, controllers, path = line.split(":", 2)
            if not controllers or "cpu" in controllers.split(","):
                groups |= {PurePosixPath(path), *PurePosixPath(path).parents}
    for group in groups:
        for mount, names in (("", ["max"]), ("cpu", ["cfs_quota_us", "cfs_period_us"])):
            folder = root.joinpath("sys/fs/cgroup", mount, *group.parts[1:])
            with suppress(OSError, ValueError):
                text = " ".join((folder / f"cpu.{name}").read_text("ascii") for name in names)
                quota, period = map(int, text.split())
                yield from [math.ceil(quota / period)] * (quota > 0)


@contextmanager
def serial_blas() -> Iterator[None]:
    """Keep BLAS to one thread: lrtag's matrices are small, so it threads over tasks instead."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"):
        yield


def ordered_map(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """Like `map`, on threads, reading only a few items ahead."""
    if threads == 1:
        yield from map(work, items)
        return
    abandoned = threading.Event()
    pool = ThreadPoolExecutor(threads, initializer=lambda: setattr(_worker, "abandoned", abandoned))
    try:
        yield from _in_order(pool, work, items, threads)
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)


def forked_map(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int
) -> Iterator[Result]:
    """`ordered_map` for work that holds the interpreter's lock: in processes, where they fork.

    The first item is done here, so a small input starts no process, and the others inherit
    whatever the work loads or compiles.
    """
    rest = iter(items)
    yield from map(work, islice(rest, 1))
    second = list(islice(rest, 1))
    count, rest = min(threads, _MAX_PROCESSES), chain(second, rest)
    pool = _process_pool(count, work) if second and threads > 1 else None
    if pool is None:
        yield from ordered_map(work, rest, threads)
        return
    try:
        yield from _in_order(pool, _work_in_process, rest, 2 * count)
    except BrokenExecutor:
        raise MemoryError from None
    finally:
        pool.shutdown(cancel_futures=True)


def _process_pool(count: int, work: Callable[[Any], Any]) -> Executor | None:
    """None where processes do not fork, or the system has no semaphores to give."""
    from concurrent.futures.process import ProcessPoolExecutor
    from multiprocessing import get_context, get_start_method

    if sys.platform == "linux" and get_start_method(allow_none=True) in (None, "fork"):
        with suppress(OSError, NotImplementedError):
            return ProcessPoolExecutor(count, get_context("fork"), _start_process, (work,))
    return None


def _in_order(
    pool: Executor, work: Callable[[Item], Result], items: Iterable[Item], ahead: int
) -> Iterator[Result]:
    pending: deque[Future[Result]] = deque()
    for item in items:
        pending.append(pool.submit(work, item))
        if len(pending) > ahead:
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def _start_process(work: Callable[[Any], Any]) -> None:
    from multiprocessing import parent_process

    def end_with_parent() -> None:
        if parent := parent_process():
            parent.join()
        os._exit(1)

    _worker.work = work
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent reports it
    for name in ("SIGTERM", "SIGHUP"):
        signal.signal(getattr(signal, name), signal.SIG_DFL)
    threading.Thread(target=end_with_parent, daemon=True).start()


def _work_in_process(item: Any) -> Any:
    return _worker.work(item)


def together(jobs: Iterable[Callable[[], Result]], threads: int) -> list[Result]:
    """Run independent jobs side by side."""
    return list(ordered_map(lambda job: job(), jobs, threads))


def stop_if_abandoned() -> None:
    """For long loops: only the main thread hears Ctrl-C, so workers have to ask."""
    if hasattr(_worker, "abandoned") and _worker.abandoned.is_set():
        raise KeyboardInterrupt
