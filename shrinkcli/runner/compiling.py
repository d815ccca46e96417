"""Finds the steps of work that would have to compile a kernel, so that several processes can share that."""

import threading
from collections.abc import Callable

from numba.core import event


class _WouldCompile(BaseException):
    """Not an Exception, so that nothing takes it for a method's failure."""


class _Refusal(event.Listener):
    def __init__(self) -> None:
        self._thread = threading.current_thread()

    def on_start(self, started: event.Event) -> None:
        if threading.current_thread() is self._thread:
            raise _WouldCompile

    def on_end(self, ended: event.Event) -> None: ...


def would_compile(step: Callable[[], None]) -> bool:
    """Take the step, unless it needs a kernel that is not in the cache."""
    try:
        with event.install_listener("numba:compile", _Refusal()):
            step()
    except _WouldCompile:
        return True
    return False
