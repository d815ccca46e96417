"""Selection on the user's own table."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from shrinkcli.api.methods import chosen_methods, given
from shrinkcli.api.running import run_for_python
from shrinkcli.experiments.base import Experiment
from shrinkcli.experiments.config.loading import experiment_on_inputs
from shrinkcli.experiments.config.overrides import Overrides
from shrinkcli.experiments.kinds.regression_methods import PAPER_METHODS
from shrinkcli.regression import ESTIMATORS
from shrinkcli.report.result import Result
from shrinkcli.text import readable


def select(table: Path, target: str) -> Result:
    return run_for_python(selection(Path(table), target, {}, [], ()))


def selection(
    table: Path, target: str, options: dict[str, Any], methods: Sequence[str], overrides: Overrides
) -> Experiment:
    config = {
        "kind": "selection",
        "name": readable(table.stem)[:200],
        "title": f"What predicts {target} in {readable(table.name)}",
        "data": {"type": "file", "path": str(table), "target": target} | given(options),
        "methods": chosen_methods(methods, PAPER_METHODS, ESTIMATORS),
    }
    return experiment_on_inputs("select", config, overrides)
