"""Tables on standard output, and progress on standard error."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from numba.core import event
from rich import box, table
from rich.console import Console
from rich.progress import Progress, TaskID
from rich.text import Text

from shrinkcli.experiments.result import Stored
from shrinkcli.experiments.runner import Watcher
from shrinkcli.report.table import Table
from shrinkcli.report.views import view_of
from shrinkcli.text import one_line

_VERDICT_STYLES = {"reproduced": "blue", "not reproduced": "dark_orange3"}
_COMPILING = "Compiling for this machine, which takes some seconds. Later runs skip this."
_MOST_ROWS = 60
_LOG_SECONDS = 5


def print_table(data: Table) -> None:
    # Text, not str: rich would read a user's [brackets] as markup.
    shown = table.Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for name, numeric in zip(data.header, data.numeric_columns(), strict=True):
        shown.add_column(Text(one_line(name)), justify="right" if numeric else "left", overflow="fold")
    rows = data.cells()[: _MOST_ROWS if data.file else None]
    for row in rows:
        shown.add_row(*(Text(cell, _VERDICT_STYLES.get(cell, "")) for cell in row))
    more = f" {data.file}.csv has {len(data.rows) - len(rows):,} more rows." if len(rows) < len(data.rows) else ""
    console = Console(width=None if sys.stdout.isatty() else 160)
    console.print(Text(f"\n{data.title}", "bold"), shown, sep="\n")
    if data.note or more:
        console.print(Text(data.note + more, "dim"))


class Terminal(Watcher):
    """Shows one experiment: progress while it runs, and each table once, as soon as it is known."""

    def __init__(self, name: str, tables: bool) -> None:
        self._name, self._tables = one_line(name), tables
        self._shown: list[object] = []
        console = Console(stderr=True)
        self._bars = Progress(
            console=console,
            transient=True,
            redirect_stdout=False,
            refresh_per_second=4,
            disable=not console.is_terminal,
        )
        self._stages: dict[str, TaskID] = {}
        self._next_log = time.monotonic() + _LOG_SECONDS

    @contextmanager
    def watching(self) -> Iterator[None]:
        with self._bars, event.install_listener("numba:compile", _CompileNotice(self)):
            yield

    @property
    def compiled(self) -> bool:
        return _COMPILING in self._shown

    def progress(self, stage: str, done: int, total: int) -> None:
        if stage not in self._stages:
            self._stages[stage] = self._bars.add_task(stage)
        self._bars.update(self._stages[stage], completed=done, total=total)
        if self._bars.disable and time.monotonic() >= self._next_log:  # a log file gets lines, not a bar
            self._next_log = time.monotonic() + _LOG_SECONDS
            self._say(f"{self._name}: {stage.lower()} {100 * done // total} %")

    def note(self, message: str) -> None:
        if self._is_new(message):
            self._say(message)

    def preview(self, config: dict[str, Any], summary: dict[str, Any]) -> None:
        self._bars.stop()
        self.show(Stored(Path(os.devnull), config, summary))
        self._bars.start()

    def show(self, stored: Stored) -> None:
        if self._tables:
            view = view_of(stored)
            for line in filter(self._is_new, [stored.title, *view.notes(stored)]):
                print(one_line(line), flush=True)
            for data in view.tables(stored):
                if data.in_terminal and self._is_new(data):
                    print_table(data)

    def _is_new(self, item: object) -> bool:
        if item in self._shown:
            return False
        self._shown.append(item)
        return True

    def _say(self, message: str) -> None:
        self._bars.console.print(Text(message), soft_wrap=True)


class _CompileNotice(event.Listener):
    def __init__(self, watcher: Watcher) -> None:
        self.watcher = watcher

    def on_start(self, started: event.Event) -> None:
        self.watcher.note(_COMPILING)

    def on_end(self, ended: event.Event) -> None: ...
