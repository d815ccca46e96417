"""Settings of the whole process that a call from Python changes for a while, on any number of threads at once."""

import threading
import warnings
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack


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


# Libraries add warning filters as they load, and the caller's must stay as they are.
callers_warning_filters = Shared(warnings.catch_warnings)
