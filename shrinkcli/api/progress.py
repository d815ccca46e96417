"""Shows how far a run is: a bar in a terminal or a notebook, and occasional lines in a log."""

import html
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from numba.core import event

from shrinkcli.common.text import one_line
from shrinkcli.runner.runner import Watcher

_COMPILING = "Compiling for this machine, which takes some seconds. Later runs skip this."
_LOG_SECONDS, _REDRAW_SECONDS = 5, 0.2


class Progress(Watcher):
    def __init__(self, name: str) -> None:
        self._said: set[str] = set()
        self._bar = _NotebookBar() if _in_notebook() else _TerminalBar() if sys.stderr.isatty() else _LogLines(name)

    @contextmanager
    def watching(self) -> Iterator[None]:
        try:
            with event.install_listener("numba:compile", _CompileNotice(self)):
                yield
        finally:
            self._bar.remove()

    @property
    def compiled(self) -> bool:
        return _COMPILING in self._said

    def progress(self, stage: str, done: int, total: int) -> None:
        if done == total:
            self._bar.remove()
        else:
            self._bar.show(stage, done, total)

    def note(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            print(one_line(message), file=sys.stderr, flush=True)


class _TerminalBar:
    _bar: Any = None

    def show(self, stage: str, done: int, total: int) -> None:
        if self._bar is None:
            from rich import console, progress

            self._bar = progress.Progress(console=console.Console(stderr=True), transient=True, refresh_per_second=4)
            self._bar.add_task(stage)
            self._bar.start()
        self._bar.update(self._bar.task_ids[0], completed=done, total=total)

    def remove(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None


class _NotebookBar:
    """Plain HTML, which needs no widget extension."""

    _handle: Any = None
    _next_redraw = 0.0

    def show(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() >= self._next_redraw:
            self._next_redraw = time.monotonic() + _REDRAW_SECONDS
            self._display(f'{html.escape(stage)} <progress value="{done}" max="{total}"></progress> {done / total:.0%}')

    def remove(self) -> None:
        if self._handle is not None:
            self._display("")

    def _display(self, markup: str) -> None:
        from IPython.display import HTML, display

        if self._handle is None:
            self._handle = display(HTML(markup), display_id=True)
        else:
            self._handle.update(HTML(markup))


class _LogLines:
    def __init__(self, name: str) -> None:
        self._name, self._next_line = one_line(name), time.monotonic() + _LOG_SECONDS

    def show(self, stage: str, done: int, total: int) -> None:
        if time.monotonic() >= self._next_line:
            self._next_line = time.monotonic() + _LOG_SECONDS
            print(f"{self._name}: {stage.lower()} {100 * done // total} %", file=sys.stderr, flush=True)

    def remove(self) -> None: ...


class _CompileNotice(event.Listener):
    def __init__(self, watcher: Watcher) -> None:
        self.watcher = watcher

    def on_start(self, started: event.Event) -> None:
        self.watcher.note(_COMPILING)

    def on_end(self, ended: event.Event) -> None: ...


def _in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return hasattr(ipython and ipython.get_ipython(), "kernel")
