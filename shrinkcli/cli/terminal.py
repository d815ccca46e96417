"""Prints each table of a running experiment as soon as it is known."""

from typing import Any

from shrinkcli.api.progress import Progress
from shrinkcli.cli.printing import print_note, print_table
from shrinkcli.experiments.storage.digits import rounded_data
from shrinkcli.experiments.storage.files import plain
from shrinkcli.report.result import Result
from shrinkcli.report.views import view_of


class Terminal(Progress):
    def __init__(self, name: str, tables: bool) -> None:
        super().__init__(name)
        self._tables = tables
        self._shown: list[object] = []

    def preview(self, config: dict[str, Any], summary: dict[str, Any]) -> None:
        self.show(Result(config, rounded_data(plain(summary))))

    def show(self, result: Result) -> None:
        if self._tables:
            for line in filter(self._is_new, [result.title, *view_of(result).notes(result)]):
                print_note(line)
            for table in filter(self._is_new, result.text_tables()):
                print_table(table)

    def _is_new(self, item: object) -> bool:
        if item in self._shown:
            return False
        self._shown.append(item)
        return True
