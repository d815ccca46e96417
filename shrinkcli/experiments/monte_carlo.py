"""Independent runs of a random experiment, cut into chunks that depend on the config alone."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from pydantic import Field

from shrinkcli.common.limits import MAX_RUNS, require_at_most
from shrinkcli.experiments.base import Experiment
from shrinkcli.runner.checkpoints import Tally
from shrinkcli.runner.runner import Runner


class MonteCarlo(Experiment):
    runs: int = Field(100, ge=1)
    """The number of independent runs."""

    def check(self) -> None:
        require_at_most("runs", self.runs, MAX_RUNS, self.bytes_for_runs())
        super().check()

    def bytes_for_runs(self) -> float:
        return 250.0 * self.runs * len(self.scope().methods)

    def runs_table(self, values: np.ndarray, names: list[str]) -> pd.DataFrame:
        methods = list(self.scope().methods)
        return long_table(methods, "run", dict(zip(names, values.T, strict=True)))


def tally_runs(
    runner: Runner, stage: str, simulate: Callable[[range], Tally], runs: range, most_per_chunk: int, at_once: int
) -> Tally:
    """`simulate` is given no more than `at_once` runs."""
    chunks = _cut(runs, min(most_per_chunk, len(runs) // 32))
    return runner.tally(stage, partial(_simulate_chunk, simulate, at_once), chunks)


def _simulate_chunk(simulate: Callable[[range], Tally], at_once: int, runs: range) -> Tally:
    total = Tally()
    for some in _cut(runs, at_once):
        total.add(simulate(some))
    total.joined_rows()
    return total


def _cut(runs: range, most: int) -> list[range]:
    size = max(1, most)
    return [runs[first : first + size] for first in range(0, len(runs), size)]


def long_table(methods: list[str], counter: str, columns: dict[str, np.ndarray], first: int = 1) -> pd.DataFrame:
    """Stack arrays of methods × items into one row for each method and item."""
    items = next(iter(columns.values())).shape[1]
    labels = {
        "method": pd.Categorical.from_codes(np.repeat(np.arange(len(methods), dtype=np.int32), items), methods),
        counter: np.tile(np.arange(first, first + items), len(methods)),
    }
    return pd.DataFrame(labels | {name: values.ravel() for name, values in columns.items()}, copy=False)
