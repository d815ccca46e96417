"""A result in memory, and its files: config.yaml, summary.json and CSV tables."""

import json
import math
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd

from shrinkcli.errors import InputError
from shrinkcli.experiments.config.yaml_text import format_yaml, read_yaml
from shrinkcli.experiments.evidence import Evidence

FORMAT = 1
SUMMARY, CONFIG, RUN_RECORD = "summary.json", "config.yaml", "run.json"
FIGURES = "figures.json"
# What reading a result raises when its files have been cut short or edited.
DAMAGE = (LookupError, TypeError, ValueError, RuntimeError, AttributeError)
_COMMON_KEYS = {"kind", "name", "title", "about", "paper", "based_on", "sweep"}
_TEXT_COLUMNS = {"method": "category", "rows": "category", "variable": "category"}
# Spreadsheets run a cell that starts like a formula, and show one behind an apostrophe as text.
_FORMULA = re.compile(r"^(?=\s*[=+\-@']|[\t\r])")


@dataclass
class Result:
    summary: dict[str, Any]
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    evidence: Evidence = field(default_factory=Evidence)

    def write(self, folder: Path, config: dict[str, Any], plugins: list[str]) -> None:
        (folder / CONFIG).write_text(format_yaml(config), encoding="utf-8", newline="\n")
        for name in list(self.tables):
            write_csv(self.tables.pop(name), folder / f"{name}.csv")
        head = {"format": FORMAT, "made_by": "shrink", "kind": config["kind"], "plugins": plugins}
        write_json(head | self.summary, folder / SUMMARY)


@dataclass
class Stored:
    """A result folder, read back. Reports are made from this alone."""

    folder: Path
    config: dict[str, Any]
    summary: dict[str, Any]

    @classmethod
    def read(cls, folder: Path) -> Self:
        summary = read_summary(folder)
        if summary is None:
            raise InputError(f"{folder}: not a result folder: its {SUMMARY} is missing, damaged or foreign")
        config = read_yaml(folder / CONFIG).data
        if not (isinstance(config, dict) and config.keys() >= _COMMON_KEYS):
            raise InputError(f"{folder / CONFIG}: changed since the run, and keys are missing; run it again")
        return cls(folder, config, summary)

    @property
    def title(self) -> str:
        return str(self.config["title"] or self.config["name"])

    def has(self, name: str) -> bool:
        return (self.folder / f"{name}.csv").exists()

    def table(self, name: str) -> pd.DataFrame:
        return read_csv(self.folder / f"{name}.csv")

    def by_method(self, name: str) -> dict[str, pd.DataFrame]:
        return dict(list(self.table(name).groupby("method", sort=False, observed=True)))


def read_summary(folder: Path) -> dict[str, Any] | None:
    """The summary of a folder that is shrink's own, or else None."""
    try:
        summary = json.loads((folder / SUMMARY).read_bytes())
    except (FileNotFoundError, NotADirectoryError, ValueError):
        return None
    if not isinstance(summary, dict) or summary.get("made_by") != "shrink":
        return None
    if summary.get("format") != FORMAT:
        raise InputError(f"{folder}: its format, {summary.get('format')}, is from a later shrink; upgrade")
    if any(Path(name).name != name or name in ("", "..") for name in summary.get("files", [])):
        raise InputError(f"{folder / SUMMARY}: 'files' names something outside the folder; remove that entry")
    return summary


def result_folders(parent: Path) -> list[Path]:
    """The folder itself if it holds a result, or else the result folders in it."""
    if (parent / SUMMARY).exists() or (parent / CONFIG).exists():
        return [parent]
    # One that has lost its summary still counts, so that a check fails on it.
    found = sorted(folder for folder in parent.glob("[!.]*/") if read_summary(folder) or (folder / FIGURES).exists())
    if not found:
        raise InputError(f"{parent}: no results here; make some with `shrink run`")
    return found


def write_json(data: Any, path: Path, indent: int | None = 1) -> None:
    text = json.dumps(plain(data), indent=indent, ensure_ascii=False, allow_nan=False)
    path.write_text(text + "\n", encoding="utf-8", newline="\n")


def plain(data: Any) -> Any:
    """Strict JSON: no NumPy types, and null for what is not a finite number."""
    if isinstance(data, Mapping):
        return {key: plain(value) for key, value in data.items()}
    if isinstance(data, list | tuple | np.ndarray):
        return [plain(value) for value in data]
    value = data.item() if isinstance(data, np.generic) else data
    return None if isinstance(value, float) and not math.isfinite(value) else value


def write_csv(table: pd.DataFrame, path: Path) -> None:
    _with_texts(table, _shielded).to_csv(path, index=False, float_format="%.9g", lineterminator="\n")


def read_csv(path: Path) -> pd.DataFrame:
    try:
        table = pd.read_csv(path, dtype=_TEXT_COLUMNS, keep_default_na=False, na_values=[""])
    except ValueError as error:
        raise InputError(f"{path}: damaged ({error}); run the folder's {CONFIG} again") from None
    return _with_texts(table, _unshielded)


def _with_texts(table: pd.DataFrame, change: Callable[[Any], Any]) -> pd.DataFrame:
    changed = table.rename(columns=change)
    for place, dtype in enumerate(table.dtypes):
        if dtype.kind not in "biuf":
            changed.isetitem(place, table.iloc[:, place].map(change))
    return changed


def _shielded(cell: Any) -> Any:
    return _FORMULA.sub("'", cell, count=1) if isinstance(cell, str) else cell


def _unshielded(cell: Any) -> Any:
    return cell.removeprefix("'") if isinstance(cell, str) else cell
