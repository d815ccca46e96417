"""The state of a whole process: settings that a call changes for a while, and when a child process ends."""

import multiprocessing.connection
import os
import signal
import threading
import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from typing import Any


class Shared:
    """A context that the first thread to come enters, and the last one to go leaves.

    If each entered its own, a thread could save another's changes as the state to go back to.
    """

    def __init__(self, context: Callable[[], AbstractContextManager[object]]) -> None:
        self._context, self._stack = context, ExitStack()
        self._lock, self._inside = threading.Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                self._stack.enter_context(self._context())
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                self._stack.close()


def follow_parent(lifeline: Any = None) -> None:
    """Leave Ctrl-C to the parent, and end when it does, or when it closes its end of the pipe `lifeline`."""

    def wait_and_exit() -> None:
        parent: Any = multiprocessing.parent_process()
        multiprocessing.connection.wait([lifeline or parent.sentinel])
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threading.Thread(target=wait_and_exit, daemon=True).start()


# Libraries add warning filters as they load, and the caller's must stay as they are.
callers_warning_filters = Shared(warnings.catch_warnings)
