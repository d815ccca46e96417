"""Prints each table of a running experiment as soon as it is known."""

from typing import Any

from shrinkcli.api.progress import Progress
from shrinkcli.api.result import Result
from shrinkcli.cli.printing import print_note, print_table
from shrinkcli.report.views import view_of
from shrinkcli.results.digits import rounded_data


class Terminal(Progress):
    def __init__(self, name: str, tables: bool) -> None:
        super().__init__(name)
        self._tables = tables
        self._shown: list[object] = []

    def preview(self, config: dict[str, Any], summary: dict[str, Any]) -> None:
        self.show(Result(config, rounded_data(summary)))

    def show(self, result: Result) -> None:
        if not self._tables:
            return
        conclusion = result.conclusion()
        spaced = [part for own in conclusion for part in (["", own] if isinstance(own, str) else [own])]
        parts = [result.title, *spaced, *[""] * bool(conclusion), *view_of(result).notes(result), *result.text_tables()]
        for part in parts:
            if part == "" or self._is_new(part):
                if isinstance(part, str):
                    print_note(part, narrow=bool(conclusion))
                else:
                    print_table(part, narrow=bool(conclusion))

    def _is_new(self, item: object) -> bool:
        if item in self._shown:
            return False
        self._shown.append(item)
        return True
