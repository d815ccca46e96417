"""Selection on the user's own table."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from shrinkcli.api.methods import chosen_methods, given
from shrinkcli.api.result import Result
from shrinkcli.api.running import PathLike, run_for_python
from shrinkcli.common.process_state import callers_warning_filters
from shrinkcli.common.text import readable
from shrinkcli.config.overrides import Overrides
from shrinkcli.experiments.base import Experiment
from shrinkcli.experiments.loading import experiment_on_inputs
from shrinkcli.experiments.regression_methods import PAPER_METHODS
from shrinkcli.regression import ESTIMATORS
from shrinkcli.runner.workers import Resources
from shrinkcli.sources.tables.frame import held_table

_LABELS = {
    "sparse_lts": "Sparse LTS",
    "exponential_squared": "Exponential squared",
    "l2_distance": "L2 distance",
    "group_lasso": "Group lasso",
    "quantile": "Quantile {quantile}",
    "composite_quantile": "Composite quantile",
    "mte_package": "MTE package",
}


def select(
    table: pd.DataFrame | PathLike,
    target: str,
    *,
    methods: str | Sequence[str] = (),
    exclude: str | Sequence[str] = (),
    categorical: str | Sequence[str] = (),
    groups: str | None = None,
    keep: str | Sequence[str] = (),
    missing: str | float | Sequence[str | float] = (),
    log: bool = False,
    sheet: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    set: Mapping[str, Any] | None = None,
    out: PathLike | None = None,
    figures: bool = True,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: bool = True,
) -> Result:
    """Find the columns of a DataFrame or file that predict `target`, as `shrink select` does with the same options.

    The conclusion is in `result.summary["conclusion"]`. No file is written unless `out` names a folder.
    """
    reading: dict[str, Any] = {
        "exclude": _texts(exclude),
        "categorical": _texts(categorical),
        "missing": _texts(missing),
    }
    reading |= {"groups": groups, "sheet": sheet, "decimal": decimal, "encoding": encoding}
    source = Path(table) if isinstance(table, str | os.PathLike) else table
    with callers_warning_filters:
        experiment = selection(source, str(target), reading, _texts(methods), set or {}, _texts(keep), log)
    return run_for_python(experiment, Resources(jobs, scheduler), out, figures, progress)


def selection(
    table: pd.DataFrame | Path,
    target: str,
    reading: dict[str, Any],
    methods: Sequence[str],
    overrides: Overrides,
    keep: Sequence[str] = (),
    log: bool = False,
) -> Experiment:
    """`reading` has the settings of the table's reader."""
    data, held = {"type": "file", "target": target} | given(reading), []
    if isinstance(table, Path):
        data["path"] = str(table)
        name, title = readable(table.stem)[:200], f"What predicts {target} in {readable(table.name)}"
    else:
        frame, data = held_table(table, data)
        held, name, title = [frame], "table", f"What predicts {target}"
    presets = {kind: {"type": kind, "label": label} for kind, label in _LABELS.items()}
    config = {"kind": "selection", "name": name, "title": title, "data": data, "keep": list(keep), "log": log}
    config["methods"] = chosen_methods(methods, PAPER_METHODS, ESTIMATORS, **presets)
    return experiment_on_inputs("select", config, overrides, held)


def _texts(given: Any) -> list[str]:
    """One value, or several, as a list."""
    several = given if pd.api.types.is_list_like(given) else [] if given is None else [given]
    return [str(one) for one in several]
