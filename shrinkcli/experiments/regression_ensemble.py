"""`kind: regression_ensemble`: regressors on many draws of a simulated table."""

from collections.abc import Callable
from typing import Any, Literal

import numpy as np
from pydantic import Field

from shrinkcli.claims.evidence import Evidence, Measure, Scope
from shrinkcli.common.failures import Failure, attempt
from shrinkcli.common.seeds import stream
from shrinkcli.experiments.base import Outcome
from shrinkcli.experiments.monte_carlo import MonteCarlo
from shrinkcli.experiments.regression_methods import (
    PAPER_METHODS,
    SMALL_TABLE,
    RegressionMethods,
    coefficients,
    predictions,
    seeded_regressor,
    warm_ups,
)
from shrinkcli.runner.checkpoints import Tally
from shrinkcli.runner.runner import Runner
from shrinkcli.sources.simulated_table import SimulatedTable

_METRICS = ["model_error", "median_squared_error", "true_selected", "false_selected"]
_TEST_ROWS = 1000


class RegressionEnsemble(MonteCarlo):
    """Regressors on many draws of a simulated table, scored on fresh rows without outliers."""

    kind: Literal["regression_ensemble"]
    data: SimulatedTable = Field(dict[str, Any](), validate_default=True)
    """The simulated table."""
    methods: RegressionMethods = Field(PAPER_METHODS, validate_default=True)
    """Regressors by name. Defaults to the paper's six, each tuning itself."""

    def scope(self) -> Scope:
        return Scope(list(self.methods), ["model_error_db", *_METRICS[1:]])

    def holds_the_gil(self) -> bool:
        return self.data.rows * self.data.columns <= SMALL_TABLE

    def warm_ups(self) -> list[Callable[[], None]]:
        return warm_ups(self.methods)

    def bytes_needed(self, workers: int) -> float:
        cells = (5 * self.data.rows + _TEST_ROWS) * self.data.columns
        return self.bytes_for_runs() + 8.0 * cells * min(workers, self.runs)

    def simulate(self, run: int) -> Tally:
        train_rng, test_rng = np.random.default_rng(stream(self.seed, run)).spawn(2)
        train, test = self.data.contaminated(train_rng), self.data.clean(test_rng, _TEST_ROWS)
        true = self.data.truth != 0
        scores, failures = np.full((len(self.methods), len(_METRICS)), np.nan), []
        for own, (name, method) in zip(scores, self.methods.items(), strict=True):
            regressor = seeded_regressor(name, method, self.seed)
            if isinstance(failure := attempt(name, f"run {run + 1}", regressor.fit, train.X, train.y), Failure):
                failures.append(failure)
                continue
            predicted, selected = predictions(regressor, test.X), coefficients(regressor, len(true)) != 0
            errors = [np.mean((predicted - test.signal) ** 2), np.median((predicted - test.y) ** 2)]
            own[:] = [*errors, np.sum(selected & true), np.sum(selected & ~true)]
        return Tally(rows=[scores[np.newaxis]], failures=failures)

    def run(self, runner: Runner) -> Outcome:
        tally = self.tally_runs(runner, 4)
        scores, evidence = tally.joined_rows(), Evidence(failures=tally.failures)
        for name, own in zip(self.methods, scores.transpose(1, 0, 2), strict=True):
            model_error, *others = own[~np.isnan(own[:, -1])].T.copy()  # without the runs that failed
            measures = [Measure.decibels_of(model_error), *map(Measure.mean_of, others)]
            evidence.measures[name, "all"] = dict(zip(self.scope().metrics, measures, strict=True))
        summary = {"methods": {name: evidence.summary_of(name) for name in self.methods}}
        return Outcome(summary, {"runs": self.runs_table(scores, _METRICS)}, evidence)
