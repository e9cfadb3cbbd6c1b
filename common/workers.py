"""Runs a function over a stream of tasks, in this process, in local processes or on Dask."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError, ProcessPoolExecutor
from functools import partial
from itertools import chain, islice
from typing import Any, TypeAlias, TypeVar

from machiyomi.common.console import set_up_console
from machiyomi.common.errors import MachiyomiError
from machiyomi.common.extras import extra

T = TypeVar("T")
R = TypeVar("R")
Mapper: TypeAlias = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]
"""`map`, or one that spreads the work over processes."""
log = logging.getLogger(__name__)
WORKER_DIED = "a worker process died; if memory ran out, run again with fewer --jobs"
_SCHEDULER_TIMEOUT_SECONDS = 15
_MOST_JOBS_ON_WINDOWS = 61
"""Windows cannot wait on more processes at once, so Python refuses a larger pool."""


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(
    work: Callable[[T], R], tasks: Iterable[T], jobs: int, scheduler: str | None = None
) -> Iterator[R]:
    """Like `map`, drawing only a few tasks ahead of the results so that memory stays flat."""
    if scheduler:
        return _on_dask(work, tasks, scheduler)
    return _in_processes(work, tasks, jobs) if jobs > 1 else map(work, tasks)


def map_in_batches(work: Callable[[T], R], items: Iterable[T], jobs: int, size: int) -> Iterator[R]:
    """`ordered_map` for items that are too quick to be worth a task each."""
    return chain.from_iterable(ordered_map(partial(_each, work), batched(items, size), jobs))


def batched(items: Iterable[T], size: int) -> Iterator[list[T]]:
    stream = iter(items)
    return iter(lambda: list(islice(stream, size)), [])


def _each(work: Callable[[T], R], items: list[T]) -> list[R]:
    return list(map(work, items))


def _windowed(
    submit: Callable[[T], Any], tasks: Iterable[T], workers: Callable[[], int]
) -> Iterator[Any]:
    running: deque[Any] = deque()
    for task in tasks:
        running.append(submit(task))
        while len(running) > 2 * workers():
            yield running.popleft().result()
    while running:
        yield running.popleft().result()


def _in_processes(work: Callable[[T], R], tasks: Iterable[T], jobs: int) -> Iterator[R]:
    if sys.platform == "win32":
        jobs = min(jobs, _MOST_JOBS_ON_WINDOWS)
    level = logging.getLogger("machiyomi").getEffectiveLevel()
    pool = ProcessPoolExecutor(jobs, initializer=start_worker, initargs=(level,))
    try:
        yield from _windowed(lambda task: pool.submit(work, task), tasks, lambda: jobs)
    except BrokenExecutor as error:
        raise MachiyomiError(WORKER_DIED) from error
    finally:
        pool.shutdown(cancel_futures=True)


def start_worker(level: int) -> None:
    set_up_console(level)  # Only a forked worker inherits it.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    """Left alone, the workers of a killed pool would wait for tasks for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _on_dask(work: Callable[[T], R], tasks: Iterable[T], address: str) -> Iterator[R]:
    with extra("dask"):
        import distributed
    dask: Any = distributed  # Only partly typed.
    try:
        client = dask.Client(address, timeout=_SCHEDULER_TIMEOUT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise MachiyomiError(f"no Dask scheduler at {address}: {error}") from error

    def threads() -> int:
        count: int = sum(client.nthreads().values())
        if not count:
            log.warning("waiting for a worker to join %s", address)
            client.wait_for_workers(1)
        return count or 1

    with client:
        try:
            # A task carries its data, so the scheduler can rerun it when a worker is lost.
            yield from _windowed(
                lambda task: client.submit(partial(work, task), pure=False), tasks, threads
            )
        except (dask.KilledWorker, CancelledError) as error:
            raise MachiyomiError(f"Dask gave up on a task: {error}") from error
