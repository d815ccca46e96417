"""Where chunks of work run: on threads, on processes where the GIL would hold threads back, or on a Dask cluster."""

import multiprocessing
import operator
import os
import queue
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from threadpoolctl import threadpool_limits

from shrinkcli.common.errors import InputError
from shrinkcli.common.machine import granted_cores
from shrinkcli.core.compiler.jit import can_cache_kernels
from shrinkcli.runner.compiling import would_compile
from shrinkcli.runner.parcels import MOST_KEPT_PARTS, Parcel, PartsLost, work_and_keep
from shrinkcli.runner.plugins import Plugin

Work = Callable[[Any], Any]
# Starts a task, and returns a function that waits for its result.
Start = Callable[[Any], Callable[[], Any]]


@dataclass(frozen=True)
class Resources:
    """What a run may use."""

    jobs: int | None = None
    scheduler: str | None = None
    plugins: Sequence[Plugin] = ()

    def __post_init__(self) -> None:
        if self.jobs is not None and not (isinstance(self.jobs, int) and self.jobs >= 1):
            raise InputError(f"jobs must be a whole number of at least 1, or None for all cores, not {self.jobs!r}")

    def workers_here(self) -> int:
        """The workers that take this machine's memory, counting a cluster as one."""
        return 1 if self.scheduler else self.jobs or granted_cores()


@dataclass(frozen=True)
class Workers:
    prepare: Callable[[Work], Start]
    """Makes some work ready to be started on many tasks."""
    count: Callable[[], int]
    """A cluster may grow while it works."""


@contextmanager
def open_workers(
    resources: Resources, users_code: bool, holds_the_gil: bool, warm_ups: Sequence[Callable[[], None]] = ()
) -> Iterator[Workers]:
    """`warm_ups` load the kernels, so that forked workers inherit them."""
    count = resources.workers_here()
    # BLAS threads would fight the workers, and their number would change the last digits.
    with threadpool_limits(1):
        if resources.scheduler:
            from shrinkcli.runner.cluster import open_cluster

            yield from open_cluster(resources.scheduler)
        elif users_code and count > 1:
            yield from _fresh_processes(count)
        elif count > 1 and sys.platform == "linux" and not multiprocessing.current_process().daemon:
            _warm_up(warm_ups, count)
            yield from _forked_processes(count) if holds_the_gil else _threads(count)
        else:
            yield from _threads(count)


def _warm_up(steps: Sequence[Callable[[], None]], count: int) -> None:
    """One process compiles one kernel at a time, so others first fill the kernel cache side by side."""
    cold = [step for step in steps if would_compile(step)]
    if len(cold) > 1 and can_cache_kernels():
        with contextmanager(_forked_processes)(min(count, len(cold))) as workers:
            for wait in list(map(workers.prepare(operator.call), cold)):
                wait()
    for step in cold:
        step()


def _threads(count: int) -> Iterator[Workers]:
    executor = ThreadPoolExecutor(count)
    try:
        yield Workers(lambda work: lambda task: executor.submit(work, task).result, lambda: count)
    finally:
        executor.shutdown(wait=False, cancel_futures=True)  # a thread cannot be stopped in mid-chunk


def _fresh_processes(count: int) -> Iterator[Workers]:
    """Users' Python holds the GIL, and may not survive a fork. Unlike multiprocessing, loky does not rerun a script."""
    from joblib.externals import loky

    pools = [loky.ProcessPoolExecutor(1, initializer=_follow, initargs=(os.getpid(),)) for _ in range(count)]
    yield from _processes(pools, lambda: [pool.shutdown(kill_workers=True) for pool in pools])


def _forked_processes(count: int) -> Iterator[Workers]:
    others = set(multiprocessing.active_children())
    pools = [ProcessPoolExecutor(1, multiprocessing.get_context("fork"), _follow, (os.getpid(),)) for _ in range(count)]
    # A pool forks at its first task: now, while every other thread is idle.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        for pool in pools:
            pool.submit(int)
    ours = set(multiprocessing.active_children()) - others

    def stop() -> None:
        for process in ours:
            process.kill()
        for pool in pools:
            pool.shutdown()

    yield from _processes(pools, stop)


def _processes(pools: Sequence[Executor], stop: Callable[[], object]) -> Iterator[Workers]:
    """Each process is a pool of one, so that it is known which large parts it already has."""
    idle: queue.SimpleQueue[tuple[Executor, list[str]]] = queue.SimpleQueue()
    for pool in pools:
        idle.put((pool, []))

    submitted: dict[Executor, Future[Any]] = {}
    submitting = threading.Lock()

    def send(parcel: Parcel, message: bytes) -> Any:
        pool, held = idle.get()
        try:
            while True:
                new = {key: part for key, part in parcel.parts.items() if key not in held}
                stale = [key for key in held[:-MOST_KEPT_PARTS] if key not in parcel.parts]
                held[:] = [key for key in held if key not in stale] + list(new)
                with submitting:
                    submitted[pool] = pool.submit(work_and_keep, message, new, stale)
                with suppress(PartsLost):
                    return submitted[pool].result()
                held.clear()  # loky replaces a process whose memory has grown
        finally:
            idle.put((pool, held))

    def prepare(work: Work) -> Start:
        parcel = Parcel.of(work)
        return lambda task: senders.submit(send, parcel, parcel.message(task)).result

    senders = ThreadPoolExecutor(len(pools))
    try:
        yield Workers(prepare, lambda: len(pools))
    finally:
        senders.shutdown(wait=False, cancel_futures=True)
        with submitting:
            # loky trips over a task that is still in its queue when the pool is stopped.
            while not all(future.running() or future.done() for future in submitted.values()):
                time.sleep(0.001)
            stop()


def _follow(parent: int) -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""
    import psutil

    first_parent = os.getppid()

    def wait_and_exit() -> None:
        # POSIX gives an orphan a new parent, and Windows does not.
        while os.getppid() == first_parent and psutil.pid_exists(parent):
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=wait_and_exit, daemon=True).start()
