"""Shows a running experiment: progress on standard error, and each table as soon as it is known."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from numba.core import event
from rich.console import Console
from rich.progress import Progress
from rich.text import Text

from shrinkcli.cli.printing import print_note, print_table
from shrinkcli.experiments.execution.runner import Watcher
from shrinkcli.experiments.storage.files import Stored, plain
from shrinkcli.report.views import view_of
from shrinkcli.text import one_line

_COMPILING = "Compiling for this machine, which takes some seconds. Later runs skip this."
_LOG_SECONDS = 5


class Terminal(Watcher):
    def __init__(self, name: str, tables: bool) -> None:
        self._name, self._tables = one_line(name), tables
        self._shown: list[object] = []
        self._console = Console(stderr=True)
        self._bar: Progress | None = None
        self._next_log = time.monotonic() + _LOG_SECONDS

    @contextmanager
    def watching(self) -> Iterator[None]:
        try:
            with event.install_listener("numba:compile", _CompileNotice(self)):
                yield
        finally:
            self._remove_bar()

    @property
    def compiled(self) -> bool:
        return _COMPILING in self._shown

    def progress(self, stage: str, done: int, total: int) -> None:
        if done == total:
            self._remove_bar()
        elif self._console.is_terminal:
            if self._bar is None:
                self._bar = Progress(console=self._console, transient=True, refresh_per_second=4)
                self._bar.add_task(stage)
                self._bar.start()
            self._bar.update(self._bar.task_ids[0], completed=done, total=total)
        elif time.monotonic() >= self._next_log:  # a log file gets lines, not a bar
            self._next_log = time.monotonic() + _LOG_SECONDS
            self._say(f"{self._name}: {stage.lower()} {100 * done // total} %")

    def note(self, message: str) -> None:
        if self._is_new(message):
            self._say(message)

    def preview(self, config: dict[str, Any], summary: dict[str, Any]) -> None:
        self.show(Stored(Path(os.devnull), config, plain(summary)))

    def show(self, stored: Stored) -> None:
        if self._tables:
            view = view_of(stored)
            for line in filter(self._is_new, [stored.title, *view.notes(stored)]):
                print_note(line)
            for data in view.tables(stored):
                if data.in_terminal and self._is_new(data):
                    print_table(data)

    def _remove_bar(self) -> None:
        if self._bar is not None:
            self._bar.stop()
            self._bar = None

    def _is_new(self, item: object) -> bool:
        if item in self._shown:
            return False
        self._shown.append(item)
        return True

    def _say(self, message: str) -> None:
        self._console.print(Text(message), soft_wrap=True)


class _CompileNotice(event.Listener):
    def __init__(self, watcher: Watcher) -> None:
        self.watcher = watcher

    def on_start(self, started: event.Event) -> None:
        self.watcher.note(_COMPILING)

    def on_end(self, ended: event.Event) -> None: ...
