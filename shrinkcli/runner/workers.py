"""Where chunks of work run: on threads, on processes where the GIL would hold threads back, or on a Dask cluster.

Processes come from loky, which starts them afresh on every system and, unlike multiprocessing, does not rerun the
user's script. Each must import the numerical libraries, which takes about as long as a paper's whole experiment. So
built-in methods start on threads, and move to processes only once waiting for the GIL has cost as much as that. The
experiments of one command share the processes.
"""

import multiprocessing.resource_tracker
import signal
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import Any

import cloudpickle
from joblib.externals import loky
from threadpoolctl import threadpool_limits

from shrinkcli.common.errors import InputError
from shrinkcli.common.machine import granted_cores
from shrinkcli.common.process_state import Shared, follow_parent
from shrinkcli.runner.cluster import Cluster, open_cluster
from shrinkcli.runner.parcels import Start, Work, packed, work_on
from shrinkcli.runner.plugins import Plugin

_SECONDS_TO_START_PROCESSES = 1.5
# A longer wait in one chunk is for the compiler, which processes would not shorten.
_LONGEST_GIL_WAIT = 0.25
# BLAS threads would fight the workers, and their number would change the last digits.
_one_blas_thread = Shared(partial(threadpool_limits, 1))


class Processes(ExitStack):
    """They start when first asked for, and end with this context."""

    def __init__(self, count: int) -> None:
        super().__init__()
        self.count, self._lock = count, threading.Lock()
        self.pool: Any = None

    def started(self) -> Any:
        with self._lock:
            if self.pool is None:
                theirs, lifeline = multiprocessing.Pipe(duplex=False)
                self.pool = loky.ProcessPoolExecutor(self.count, initializer=follow_parent, initargs=[theirs])
                self.enter_context(self.pool)
                self.enter_context(lifeline)  # closing it ends them, even in mid-chunk
                with ThreadPoolExecutor(1) as starter:  # Ctrl-C interrupts only the main thread
                    starter.submit(_start_without_ctrl_c, self.pool).result()
            return self.pool


@dataclass(frozen=True)
class Resources:
    """What a run may use."""

    jobs: int | None = None
    scheduler: str | None = None
    plugins: Sequence[Plugin] = ()
    processes: Processes | None = None

    def __post_init__(self) -> None:
        if self.jobs is not None and not (isinstance(self.jobs, int) and self.jobs >= 1):
            raise InputError(f"jobs must be a whole number of at least 1, or None for all cores, not {self.jobs!r}")

    def workers_here(self) -> int:
        """The workers that take this machine's memory, counting a cluster as one."""
        return 1 if self.scheduler else self.jobs or granted_cores()

    @contextmanager
    def shared(self) -> Iterator["Resources"]:
        """For several runs in turn."""
        with Processes(self.workers_here()) as processes:
            yield replace(self, processes=processes)


@contextmanager
def open_workers(
    resources: Resources, note: Callable[[str], None], users_code: bool, holds_the_gil: bool
) -> Iterator["LocalWorkers | Cluster"]:
    with _one_blas_thread, ExitStack() as stack:
        if resources.scheduler:
            yield stack.enter_context(open_cluster(resources.scheduler, note))
        else:
            processes = resources.processes or stack.enter_context(Processes(resources.workers_here()))
            yield LocalWorkers(processes, users_code, holds_the_gil, stack)


class LocalWorkers:
    def __init__(self, processes: Processes, users_code: bool, holds_the_gil: bool, at_end: ExitStack) -> None:
        self.count, self._users_code, self._holds_the_gil = processes.count, users_code, holds_the_gil
        self._processes, self._threads, self._seconds_lost = processes, ThreadPoolExecutor(self.count), 0.0
        at_end.callback(setattr, self, "_holds_the_gil", False)  # a sweep may yet start a chunk after Ctrl-C
        at_end.callback(self._threads.shutdown, wait=False, cancel_futures=True)  # a chunk cannot be stopped midway

    def prepare(self, work: Work) -> Start:
        parts = cache(partial(packed, work))

        def start(task: Any) -> Callable[[], Any]:
            worth_it = self._processes.pool or self._seconds_lost > _SECONDS_TO_START_PROCESSES
            held_back = self._holds_the_gil and worth_it
            if (self._users_code or held_back) and self.count > 1 and not multiprocessing.current_process().daemon:
                return self._processes.started().submit(work_on, parts(), cloudpickle.dumps(task)).result
            return self._threads.submit(self._timed, work, task).result

        return start

    def _timed(self, work: Work, task: Any) -> Any:
        began, cpu_before = time.perf_counter(), time.thread_time()
        value = work(task)
        waited = (time.perf_counter() - began) - (time.thread_time() - cpu_before)
        self._seconds_lost += min(waited, _LONGEST_GIL_WAIT) / self.count
        return value


def _start_without_ctrl_c(processes: Any) -> None:
    """A terminal sends Ctrl-C to the workers too. They inherit this thread's mask, so it cannot reach their start."""
    if hasattr(signal, "pthread_sigmask"):
        multiprocessing.resource_tracker.ensure_running()  # its own start would clear the mask
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    processes.submit(int)  # the first task starts them all
