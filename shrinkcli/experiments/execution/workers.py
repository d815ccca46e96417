"""Where chunks of work run: on threads, on processes where the GIL would hold threads back, or on a Dask cluster."""

import functools
import hashlib
import logging
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import warnings
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future, ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits

from shrinkcli.errors import InputError
from shrinkcli.experiments.execution.plugins import Plugin, using_plugins

_CONNECT_SECONDS = 4


@dataclass(frozen=True)
class Workers:
    executor: Executor
    count: Callable[[], int]
    """A cluster may grow while it works."""
    plugins: Sequence[Plugin] = ()

    def count_here(self) -> int:
        """The workers that take this machine's memory, counting a cluster as one."""
        return self.count() if isinstance(self.executor, ThreadPoolExecutor | ProcessPoolExecutor) else 1

    def submit(self, work: Callable[[Any], Any], task: Any) -> Future[Any]:
        if isinstance(self.executor, ThreadPoolExecutor):
            return self.executor.submit(work, task)
        return self.executor.submit(_work_elsewhere, code_digest(), self.plugins, pickle.dumps((work, task)))


@dataclass(frozen=True)
class Resources:
    """What a run may use."""

    jobs: int | None = None
    scheduler: str | None = None
    plugins: Sequence[Plugin] = ()

    def workers_here(self) -> int:
        """The workers that take this machine's memory, counting a cluster as one."""
        return 1 if self.scheduler else self.jobs or _cores()


@contextmanager
def open_workers(resources: Resources, users_code: bool, warm_up: Callable[[], None] | None) -> Iterator[Workers]:
    count, plugins = resources.workers_here(), resources.plugins
    # BLAS threads would fight the workers, and their number would change the last digits.
    with threadpool_limits(1):
        if resources.scheduler:
            yield from _cluster(resources.scheduler, plugins)
        elif plugins and count > 1:  # plain Python holds the GIL
            yield from _local(_processes(count, "spawn"), count, plugins)
        elif warm_up and count > 1 and sys.platform == "linux":
            warm_up()
            executor = _processes(count, "fork")
            # The first task forks them all: now, while every other thread is idle.
            with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
                executor.submit(int)
            yield from _local(executor, count, ())
        else:
            yield from _local(ThreadPoolExecutor(count), count, plugins)


def _processes(count: int, start: str) -> Executor:
    return ProcessPoolExecutor(count, multiprocessing.get_context(start), _follow_parent)


def _local(executor: Executor, count: int, plugins: Sequence[Plugin]) -> Iterator[Workers]:
    try:
        yield Workers(executor, lambda: count, plugins)
    except BaseException:
        # Processes can be ended in mid-chunk; threads cannot, so those are not waited for.
        for process in multiprocessing.active_children():
            process.kill()
        executor.shutdown(wait=isinstance(executor, ProcessPoolExecutor), cancel_futures=True)
        raise
    executor.shutdown()


def _cluster(address: str, plugins: Sequence[Plugin]) -> Iterator[Workers]:
    try:
        from distributed import Client, KilledWorker
        from distributed.comm import CommClosedError
    except ImportError:
        raise InputError("--scheduler needs Dask: install shrinkcli with its extra `cluster`") from None
    for name in "distributed", "distributed.client", "tornado", "asyncio":  # failures get our own one line
        logging.getLogger(name).setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", "Sending large graph")
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"--scheduler {address}: cannot connect ({error}); is `dask scheduler` running?") from None
    try:
        with client:
            yield Workers(client.get_executor(pure=False), lambda: sum(client.nthreads().values()), plugins)
    except KilledWorker:
        raise BrokenExecutor("one chunk ended several of them; do they have enough memory?") from None
    except (CancelledError, CommClosedError):
        raise BrokenExecutor("the scheduler stopped answering.") from None


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _follow_parent() -> None:
    """Leave Ctrl-C to the parent, and end with it even if it is killed."""

    def wait_and_exit() -> None:
        multiprocessing.parent_process().join()  # type: ignore[union-attr]
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=wait_and_exit, daemon=True).start()


def _work_elsewhere(digest: str, plugins: Sequence[Plugin], job: bytes) -> Any:
    if digest != code_digest():
        raise InputError("a worker has another version of shrinkcli; install the same one everywhere")
    # The job can be unpickled only once the plug-ins' classes exist.
    with using_plugins(plugins):
        work, task = pickle.loads(job)
        threadpool_limits(1)
        return work(task)


@functools.cache
def code_digest() -> str:
    """Identifies this version of the package, edits included."""
    sources = sorted(Path(__file__).parents[2].rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
