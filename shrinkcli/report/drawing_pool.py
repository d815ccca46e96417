"""A second process that loads matplotlib while a command is still starting, and later draws half its figures.

A command starts on one core, and loading matplotlib takes as long as that start. So this module imports nothing heavy.
"""

import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from typing import TypeVar

from shrinkcli.common.process_state import follow_parent

Drawn = TypeVar("Drawn")

_POOL = ContextVar[Executor | None]("pool", default=None)


@contextmanager
def drawing_ahead() -> Iterator[None]:
    if "matplotlib" in sys.modules:  # nothing is left to gain
        yield
        return
    with ProcessPoolExecutor(1, initializer=follow_parent) as pool:
        pool.submit(_load_matplotlib)
        token = _POOL.set(pool)
        try:
            yield
        finally:
            _POOL.reset(token)


def submit(draw: Callable[[], Drawn]) -> Callable[[], Drawn] | None:
    """Return a function that waits for the second process to do `draw`, or None if there is no such process."""
    pool = _POOL.get()
    return pool.submit(draw).result if pool else None


def _load_matplotlib() -> None:
    for module in "pandas", "matplotlib.backends.backend_agg", "matplotlib.backends.backend_pdf", "fontTools.subset":
        import_module(module)
