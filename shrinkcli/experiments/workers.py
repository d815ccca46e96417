"""Where chunks of work run: on threads, on processes if there are plug-ins, or on a Dask cluster."""

import functools
import hashlib
import logging
import multiprocessing
import os
import pickle
import signal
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
from shrinkcli.experiments.plugins import Plugin, using_plugins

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


@contextmanager
def open_workers(jobs: int | None, scheduler: str | None, plugins: Sequence[Plugin]) -> Iterator[Workers]:
    # BLAS threads would fight the workers, and their number would change the last digits.
    with threadpool_limits(1):
        if scheduler:
            yield from _cluster(scheduler, plugins)
            return
        count = jobs or _cores()
        executor: Executor = ThreadPoolExecutor(count)
        if plugins and count > 1:  # plain Python holds the GIL
            executor = ProcessPoolExecutor(count, multiprocessing.get_context("spawn"), _follow_parent)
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
    sources = sorted(Path(__file__).parents[1].rglob("*.py"))
    return hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
