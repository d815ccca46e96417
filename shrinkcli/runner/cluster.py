"""Workers on a Dask cluster."""

import hashlib
import logging
import sys
import threading
import time
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import ExitStack, contextmanager, suppress
from typing import Any

import cloudpickle

from shrinkcli.common.errors import InputError
from shrinkcli.runner.parcels import SAME_EVERYWHERE, Start, Work, packed


@contextmanager
def open_cluster(address: str, note: Callable[[str], None]) -> Iterator["Cluster"]:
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
            client = stack.enter_context(Client(address, timeout=4, set_as_default=False))
        except (OSError, ValueError) as error:
            raise InputError(f"--scheduler {address}: cannot connect ({error}); is `dask scheduler` running?") from None
        try:
            _require_same_python(client.get_versions(), address)
            yield Cluster(client, note)
        except ImportError as error:
            raise InputError(f"a worker cannot import shrinkcli ({error}); {SAME_EVERYWHERE}") from None
        except KilledWorker:
            raise BrokenExecutor("one chunk ended several of them; do they have enough memory?") from None
        except (CancelledError, CommClosedError):
            raise BrokenExecutor("the scheduler stopped answering.") from None


def _require_same_python(versions: dict[str, Any], address: str) -> None:
    """Under another Python a chunk would not even start. Each chunk checks the other versions itself."""
    for place, theirs in ({"the scheduler": versions["scheduler"]} | versions["workers"]).items():
        if not (python := theirs["packages"]["python"]).startswith("{}.{}.".format(*sys.version_info)):
            raise InputError(f"--scheduler {address}: {place} has Python {python}; {SAME_EVERYWHERE}")


class Cluster:
    def __init__(self, client: Any, note: Callable[[str], None]) -> None:
        self._client, self.count = client, sum(client.nthreads().values())
        self._recent_parts: deque[list[Any]] = deque(maxlen=4)  # Dask forgets a task that nothing refers to
        threading.Thread(target=self._count_workers, args=[note], daemon=True).start()

    def prepare(self, work: Work) -> Start:
        def chunk(parts: list[bytes], task: bytes) -> Any:  # local, so that the scheduler need not import shrinkcli
            from shrinkcli.runner.parcels import work_on

            return work_on(parts, task)

        # Each part is a task named by its content, so Dask copies it once to each worker, and again if one dies.
        parts = [self._client.submit(bytes, part, key=hashlib.sha256(part).hexdigest()) for part in packed(work)]
        self._recent_parts.append(parts)
        return lambda task: self._client.submit(chunk, parts, cloudpickle.dumps(task), pure=False).result

    def _count_workers(self, note: Callable[[str], None]) -> None:
        with suppress(Exception):  # the client is closed, or the run itself will report the lost scheduler
            while True:
                if not self.count:
                    note(f"{time.strftime('%H:%M')} Waiting for a worker to join the scheduler.")
                time.sleep(1)
                self.count = sum(self._client.nthreads().values())
