"""Shows how far a run is: a bar in a terminal or a notebook, and occasional lines in a log."""

import html
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

from numba.core import event

from shrinkcli.common.text import one_line
from shrinkcli.runner.runner import Watcher

_COMPILING = "Compiling for this machine, which takes some seconds. Later runs skip this."
_LOG_SECONDS, _REDRAW_SECONDS = 5, 0.2


class Progress(Watcher, event.Listener):
    """It also listens to numba, to say when a wait is for the compiler."""

    def __init__(self, name: str) -> None:
        self._name, self._said = one_line(name), set[str]()
        self._in_notebook = "IPython" in sys.modules and hasattr(sys.modules["IPython"].get_ipython(), "kernel")
        self._due = time.monotonic() + (0 if self._in_notebook else _LOG_SECONDS)
        self._bar: Any = None
        self._removal = ExitStack()

    @contextmanager
    def watching(self) -> Iterator[None]:
        with self._removal, event.install_listener("numba:compile", self):
            yield

    def on_start(self, compiling: event.Event) -> None:
        self.note(_COMPILING)

    def on_end(self, compiling: event.Event) -> None: ...

    @property
    def compiled(self) -> bool:
        return _COMPILING in self._said

    def note(self, message: str) -> None:
        if message not in self._said:
            self._said.add(message)
            print(one_line(message), file=sys.stderr, flush=True)

    def progress(self, stage: str, done: int, total: int) -> None:
        if done == total:
            self._removal.close()
            self._bar = None
        elif sys.stderr.isatty() and not self._in_notebook:
            self._bar = self._bar or self._terminal_bar(stage)
            self._bar(completed=done, total=total)
        elif time.monotonic() >= self._due:
            self._due = time.monotonic() + (_REDRAW_SECONDS if self._in_notebook else _LOG_SECONDS)
            if self._in_notebook:
                self._bar = self._bar or self._notebook_bar()
                self._bar(f'{html.escape(stage)} <progress value="{done}" max="{total}"></progress> {done / total:.0%}')
            else:
                print(f"{self._name}: {stage.lower()} {100 * done // total} %", file=sys.stderr, flush=True)

    def _terminal_bar(self, stage: str) -> Callable[..., None]:
        from rich import console, progress

        bar = progress.Progress(console=console.Console(stderr=True), transient=True, refresh_per_second=4)
        return partial(self._removal.enter_context(bar).update, bar.add_task(stage))

    def _notebook_bar(self) -> Callable[[str], None]:
        """Plain HTML, which needs no widget extension."""
        from IPython.display import HTML, display

        handle = display(HTML(""), display_id=True)
        self._removal.callback(handle.update, HTML(""))
        return lambda markup: handle.update(HTML(markup))
