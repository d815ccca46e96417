"""`kind: regression_ensemble`: regressors on many draws of a simulated table."""

from typing import Any, Literal

import numpy as np
from pydantic import Field

from shrinkcli.experiments.base import Outcome
from shrinkcli.experiments.evidence import Evidence, Measure, Scope
from shrinkcli.experiments.execution.checkpoints import Tally
from shrinkcli.experiments.execution.runner import Runner
from shrinkcli.experiments.kinds.regression_methods import (
    PAPER_METHODS,
    SMALL_TABLE,
    RegressionMethods,
    coefficients,
    fit_method,
    predictions,
    warm_up,
)
from shrinkcli.experiments.monte_carlo import MonteCarlo, stream
from shrinkcli.sources.simulated_table import SimulatedTable

_FIGURES = ["model_error", "median_squared_error", "true_selected", "false_selected"]
_TEST_ROWS = 1000


class RegressionEnsemble(MonteCarlo):
    """Regressors on many draws of a simulated table, scored on fresh rows without outliers."""

    kind: Literal["regression_ensemble"]
    data: SimulatedTable = Field(dict[str, Any](), validate_default=True)
    """The simulated table."""
    methods: RegressionMethods = Field(PAPER_METHODS, validate_default=True)
    """Regressors by name. Defaults to the paper's six, each tuning itself."""

    def scope(self) -> Scope:
        return Scope(list(self.methods), ["model_error_db", *_FIGURES[1:]])

    def holds_the_gil(self) -> bool:
        return self.data.rows * self.data.columns <= SMALL_TABLE

    def warm_up(self) -> None:
        warm_up(self.methods)

    def bytes_needed(self, workers: int) -> float:
        cells = (5 * self.data.rows + _TEST_ROWS) * self.data.columns
        return self.bytes_for_runs() + 8.0 * cells * min(workers, self.runs)

    def simulate(self, run: int) -> Tally:
        train_rng, test_rng = np.random.default_rng(stream(self.seed, run)).spawn(2)
        train, test = self.data.contaminated(train_rng), self.data.clean(test_rng, _TEST_ROWS)
        true = self.data.truth != 0
        figures = []
        for name, method in self.methods.items():
            regressor = fit_method(name, method, train.X, train.y, self.seed)
            predicted, selected = predictions(regressor, test.X), coefficients(regressor, len(true)) != 0
            errors = [np.mean((predicted - test.signal) ** 2), np.median((predicted - test.y) ** 2)]
            figures.append([*errors, np.sum(selected & true), np.sum(selected & ~true)])
        return Tally(rows=[np.array([figures])])

    def run(self, runner: Runner) -> Outcome:
        figures = self.tally_runs(runner, 4).joined_rows()
        evidence = Evidence()
        for name, (model_error, *others) in zip(self.methods, figures.transpose(1, 2, 0).copy(), strict=True):
            measures = [Measure.decibels_of(model_error), *map(Measure.mean_of, others)]
            evidence.measures[name, "all"] = dict(zip(self.scope().metrics, measures, strict=True))
        summary = {"methods": {name: evidence.summary_of(name) for name in self.methods}}
        return Outcome(summary, {"runs": self.runs_table(figures, _FIGURES)}, evidence)
