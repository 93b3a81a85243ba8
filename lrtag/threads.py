"""How many threads to use, and the one way to spread work over them."""

import math
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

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
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(pool.submit(work, item))
            if len(pending) > threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)


def together(jobs: Iterable[Callable[[], Result]], threads: int) -> list[Result]:
    """Run independent jobs side by side."""
    return list(ordered_map(lambda job: job(), jobs, threads))


def stop_if_abandoned() -> None:
    """For long loops: only the main thread hears Ctrl-C, so workers have to ask."""
    if hasattr(_worker, "abandoned") and _worker.abandoned.is_set():
        raise KeyboardInterrupt
