"""Independent runs of a random experiment, cut into chunks that depend on the config alone."""

import hashlib

import numpy as np
import pandas as pd
from pydantic import Field

from shrinkcli.experiments.base import Experiment
from shrinkcli.experiments.execution.checkpoints import Tally
from shrinkcli.experiments.execution.runner import Runner
from shrinkcli.limits import MAX_RUNS, require_at_most


def stream(seed: int, number: int, name: str = "") -> list[int]:
    """The seed of a random stream that depends only on these three."""
    return [seed, number, int.from_bytes(hashlib.sha256(name.encode()).digest()[:8])]


class MonteCarlo(Experiment):
    runs: int = Field(100, ge=1)
    """The number of independent runs."""

    def simulate(self, run: int) -> Tally:
        """One run. Its row is an array of 1 × methods × figures."""
        raise NotImplementedError

    def check(self) -> None:
        require_at_most("runs", self.runs, MAX_RUNS, self.bytes_for_runs())
        super().check()

    def bytes_for_runs(self) -> float:
        return 250.0 * self.runs * len(self.scope().methods)

    def tally_runs(self, runner: Runner, most_per_chunk: int) -> Tally:
        size = max(1, min(most_per_chunk, self.runs // 32))
        chunks = [range(first, min(first + size, self.runs)) for first in range(0, self.runs, size)]
        return runner.tally("Runs", self._simulate_chunk, chunks)

    def runs_table(self, figures: np.ndarray, names: list[str]) -> pd.DataFrame:
        methods = list(self.scope().methods)
        return long_table(methods, "run", dict(zip(names, figures.T, strict=True)))

    def _simulate_chunk(self, runs: range) -> Tally:
        total = Tally()
        for run in runs:
            total.add(self.simulate(run))
        total.joined_rows()
        return total


def long_table(methods: list[str], counter: str, columns: dict[str, np.ndarray], first: int = 1) -> pd.DataFrame:
    """Stack arrays of methods × items into one row for each method and item."""
    items = next(iter(columns.values())).shape[1]
    labels = {
        "method": pd.Categorical.from_codes(np.repeat(np.arange(len(methods), dtype=np.int32), items), methods),
        counter: np.tile(np.arange(first, first + items), len(methods)),
    }
    return pd.DataFrame(labels | {name: values.ravel() for name, values in columns.items()}, copy=False)
