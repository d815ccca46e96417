"""A result as plain data: the settings and the numbers of one experiment."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import pandas as pd

from shrinkcli.common.failures import failure_lines
from shrinkcli.config.inputs import HeldInput, Inputs
from shrinkcli.results.files import CONFIG, MANIFEST, RUN_RECORD, SUMMARY
from shrinkcli.results.labels import method_labels
from shrinkcli.results.manifest import Manifest, changed_since_the_run, checksum_of, is_drawn
from shrinkcli.results.source import Source
from shrinkcli.results.tables import read_csv


@dataclass(repr=False, eq=False)
class ResultData:
    """All that a view sees. It is the same whether it was just computed or loaded."""

    config: dict[str, Any]
    """Every setting, as in config.yaml."""
    summary: dict[str, Any]
    """The headline numbers and the verdicts, as in summary.json."""
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    """Named as the CSV files are."""
    folder: Path | None = None
    """Where it was loaded from or last saved."""
    source: Source = field(default_factory=Source)
    inputs: Inputs = field(default_factory=dict)
    """The files and held data, by the text that stands for each in `config`."""
    files: dict[str, Callable[[Path], object]] = field(default_factory=dict)
    """The writers of files that are too large for a table, by file name. A loaded result has them in its folder."""
    on_disk: dict[Path, str] = field(default_factory=dict)
    """The checksum of each of its files that is not in memory, by absolute path. Another run may replace one."""

    @property
    def title(self) -> str:
        return str(self.config["title"] or self.config["name"])

    @cached_property
    def labels(self) -> dict[str, str]:
        return method_labels(self.config, self.summary)

    def label(self, method: str) -> str:
        """What figures and tables call a method: its label if it has one, or else its name."""
        return self.labels.get(method, method)

    def by_method(self, table: str) -> dict[str, pd.DataFrame]:
        return dict(list(self.tables[table].groupby("method", sort=False, observed=True)))

    @property
    def failures(self) -> list[str]:
        """A line for each method that did not converge somewhere."""
        return failure_lines(self.summary.get("failures", []))

    @classmethod
    def read(cls, folder: Path, config: dict[str, Any], summary: dict[str, Any], manifest: Manifest) -> Self:
        tables = {}
        for name, texts in manifest.tables.items():
            try:
                tables[name] = read_csv(folder / f"{name}.csv", texts)
            except (pd.errors.ParserError, pd.errors.EmptyDataError, UnicodeError, FileNotFoundError):
                raise changed_since_the_run(folder / f"{name}.csv") from None
        inputs: Inputs = {text: (folder / text).resolve() for text in manifest.inputs}
        result = cls(config, summary, tables, folder, manifest.source, inputs)
        result.note_files_in(folder, manifest)
        return result

    def note_files_in(self, folder: Path, manifest: Manifest) -> None:
        held = [found.name for found in self.inputs.values() if isinstance(found, HeldInput)]
        in_memory = {CONFIG, SUMMARY, MANIFEST, RUN_RECORD, *self.files, *held, *(f"{t}.csv" for t in self.tables)}
        paths = [folder.resolve() / name for name in self.summary["files"] if not (name in in_memory or is_drawn(name))]
        # Format 1 has no checksums.
        self.on_disk = {path: manifest.sha256.get(path.name) or checksum_of(path) for path in paths if path.exists()}
