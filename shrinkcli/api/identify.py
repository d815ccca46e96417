"""The impulse response between the user's own recordings."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from shrinkcli.api.methods import chosen_methods, given
from shrinkcli.api.running import run_for_python
from shrinkcli.experiments.base import Experiment
from shrinkcli.experiments.config.loading import experiment_on_inputs
from shrinkcli.experiments.config.overrides import Overrides
from shrinkcli.experiments.kinds.identification.experiment import DEFAULT_METHODS, PRESETS
from shrinkcli.filters import FILTERS
from shrinkcli.report.result import Result
from shrinkcli.text import readable


def identify(first: Path, second: Path, taps: int) -> Result:
    return run_for_python(identification(Path(first), Path(second), {"taps": taps}, [], ()))


def identification(
    first: Path, second: Path, options: dict[str, Any], methods: Sequence[str], overrides: Overrides
) -> Experiment:
    config = {
        "kind": "identification",
        "name": readable(first.stem)[:200],
        "title": readable(f"The response from {first.name} to {second.name}"),
        "input": str(first),
        "output": str(second),
        "methods": chosen_methods(methods, DEFAULT_METHODS, FILTERS, **PRESETS),
    }
    return experiment_on_inputs("identify", config | given(options), overrides)
