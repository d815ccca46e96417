"""Workers on a Dask cluster."""

import logging
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import ExitStack
from threading import Lock
from typing import Any

from shrinkcli.common.errors import InputError
from shrinkcli.runner.parcels import MOST_KEPT_PARTS, NUMERICAL_LIBRARIES, Parcel, environment
from shrinkcli.runner.workers import Start, Work, Workers

_CONNECT_SECONDS = 4
_SAME_EVERYWHERE = "install the same shrinkcli and libraries everywhere"


def open_cluster(address: str) -> Iterator[Workers]:
    try:
        from distributed import Client, KilledWorker
        from distributed.comm import CommClosedError
    except ImportError:
        raise InputError("--scheduler needs Dask: install shrinkcli with its extra `cluster`") from None
    with ExitStack() as stack:
        for logger in map(logging.getLogger, ["distributed", "distributed.client", "tornado", "asyncio"]):
            stack.callback(logger.setLevel, logger.level)
            logger.setLevel(logging.CRITICAL)  # failures get our own one line
        stack.enter_context(warnings.catch_warnings())
        warnings.filterwarnings("ignore", "Sending large graph|Mismatched versions")
        try:
            client = stack.enter_context(Client(address, timeout=_CONNECT_SECONDS, set_as_default=False))
        except (OSError, ValueError) as error:
            raise InputError(f"--scheduler {address}: cannot connect ({error}); is `dask scheduler` running?") from None
        try:
            _require_same_versions(client, address)
            yield Workers(_Sender(client).prepare, lambda: sum(client.nthreads().values()))
        except KilledWorker:
            raise BrokenExecutor("one chunk ended several of them; do they have enough memory?") from None
        except (CancelledError, CommClosedError):
            raise BrokenExecutor("the scheduler stopped answering.") from None


def _require_same_versions(client: Any, address: str) -> None:
    def imported_environment() -> str | None:  # local, so that it is sent by value
        try:
            from shrinkcli.runner.parcels import environment
        except ImportError:
            return None
        return environment()

    # First what needs no code of ours: under another Python, code that is sent by value would not run.
    found = client.get_versions(packages=NUMERICAL_LIBRARIES)
    ours = _releases(found["client"])
    for place, versions in _by_place(found["scheduler"], found["workers"]).items():
        for name, theirs in _releases(versions).items():
            if theirs != ours[name]:
                what = f"{name} {theirs}, not {ours[name]}" if theirs else f"no {name}"
                raise InputError(f"--scheduler {address}: {place} has {what}; {_SAME_EVERYWHERE}")
    for place, theirs in _by_place(
        client.run_on_scheduler(imported_environment), client.run(imported_environment)
    ).items():
        if theirs != environment():
            what = "has another version of" if theirs else "cannot import"
            raise InputError(f"--scheduler {address}: {place} {what} shrinkcli; {_SAME_EVERYWHERE}")


def _by_place(scheduler: Any, workers: dict[str, Any]) -> dict[str, Any]:
    return {"the scheduler": scheduler} | {f"the worker {address}": value for address, value in workers.items()}


def _releases(versions: dict[str, Any]) -> dict[str, str | None]:
    python = ".".join(versions["packages"]["python"].split(".")[:2])
    return {"Python": python} | {name: versions["packages"].get(name) for name in NUMERICAL_LIBRARIES}


class _Sender:
    """Makes each large part a task of its own. Dask then copies it once to each worker, and again if one dies."""

    def __init__(self, client: Any) -> None:
        self._client = client
        self._parts: dict[str, Any] = {}
        self._lock = Lock()

    def prepare(self, work: Work) -> Start:
        # Local, so that it is sent by value: a worker that joins later may lack shrinkcli, and has to say so.
        def chunk(message: bytes, parts: dict[str, bytes]) -> Any:
            try:
                from shrinkcli.runner.parcels import work_on
            except ImportError as error:
                return False, str(error)
            return True, work_on(message, parts)

        parcel = Parcel.of(work)
        with self._lock:
            parts = {
                key: self._parts.pop(key, None) or self._client.submit(bytes, part, key=f"part-{key}")
                for key, part in parcel.parts.items()
            }
            self._parts = dict(list(self._parts.items())[-MOST_KEPT_PARTS:]) | parts

        def start(task: Any) -> Callable[[], Any]:
            future = self._client.submit(chunk, parcel.message(task), parts, pure=False)
            return lambda: _value(*future.result())

        return start


def _value(imported: bool, value: Any) -> Any:
    if not imported:
        raise InputError(f"a worker cannot import shrinkcli ({value}); {_SAME_EVERYWHERE}")
    return value
