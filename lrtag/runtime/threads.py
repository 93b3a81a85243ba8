"""How many threads to use, and the one way to spread work over them."""

import math
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

_MAX_PROCESSES = 8  # more would outrun the one that reads and writes

_worker = threading.local()


def granted(cgroup_quota: Path = Path("/sys/fs/cgroup/cpu.max")) -> int:
    """The least of the CPU affinity, the cgroup quota and Slurm's allocation."""
    affinity = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else None
    limits = [len(affinity) if affinity else os.cpu_count() or 1]
    with suppress(OSError, ValueError):
        quota, period = cgroup_quota.read_text("ascii").split()
        limits.append(math.ceil(int(quota) / int(period)))
    with suppress(KeyError, ValueError):
        limits.append(int(os.environ["SLURM_CPUS_PER_TASK"]))
    return max(1, min(limits))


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
    """`ordered_map` for work that holds the interpreter's lock; on Linux, in processes.

    The first item is done here, so a small input starts no process, and the others inherit
    whatever the work loads or compiles.
    """
    rest = iter(items)
    yield from map(work, islice(rest, 1))
    if threads == 1 or sys.platform != "linux":
        yield from ordered_map(work, rest, threads)
    elif second := list(islice(rest, 1)):
        from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
        from multiprocessing import get_context

        count = min(threads, _MAX_PROCESSES)
        pool = ProcessPoolExecutor(count, get_context("fork"), _start_process, (work,))
        try:
            yield from _in_order(pool, _work_in_process, chain(second, rest), 2 * count)
        except BrokenProcessPool:
            raise MemoryError from None
        finally:
            pool.shutdown(cancel_futures=True)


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
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)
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
