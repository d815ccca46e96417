"""`kind: regression_ensemble`: regressors on many draws of a simulated table."""

import copy
from functools import cached_property
from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
from pydantic import Field

from shrinkcli.claims.evidence import Evidence, Measure, Scope
from shrinkcli.common.errors import blaming
from shrinkcli.common.failures import Failure, attempt
from shrinkcli.common.metrics import REGRESSION_METRICS, Metric, column_of
from shrinkcli.common.seeds import run_generator
from shrinkcli.config.settings import Choice, ChosenFrom, Settings, validated
from shrinkcli.experiments.base import Outcome
from shrinkcli.experiments.monte_carlo import MonteCarlo, tally_runs
from shrinkcli.experiments.regression_methods import PAPER_METHODS, SMALL_TABLE, RegressionMethods, seeded_regressor
from shrinkcli.regression import ESTIMATORS
from shrinkcli.regression.base import coefficients
from shrinkcli.runner.checkpoints import Tally
from shrinkcli.runner.runner import Runner
from shrinkcli.sources.simulated_table import Sample, SimulatedTable

_COLUMNS = {column_of(name): metric.measure for name, metric in REGRESSION_METRICS.items() if metric.measure}
_TEST_ROWS = 1000
_EXACT = 1e-12  # a fit that misses the signal by less than this share of it has only round-off for an error


class Fit(NamedTuple):
    """What one run says of one method. The table of metrics takes its measures from this."""

    missed: np.ndarray
    """The predictions for fresh rows, less their response without noise."""
    errors: np.ndarray
    """The same, less their response with noise."""
    noise: float
    true_selected: int
    false_selected: int
    wrong_zeros: int
    zeros: int

    @property
    def model_error(self) -> float:
        return float(np.mean(self.missed**2))

    @property
    def relative_error(self) -> float:
        return self.model_error / self.noise**2 if self.noise else np.nan

    @property
    def median_square(self) -> float:
        return float(np.median(self.errors**2))


class _Nested(Settings):
    estimator: Annotated[Choice[Any], ChosenFrom(ESTIMATORS)]


class RegressionEnsemble(MonteCarlo):
    """Regressors on many draws of a simulated table, scored on fresh rows without outliers."""

    kind: Literal["regression_ensemble"]
    data: SimulatedTable = Field(dict[str, Any](), validate_default=True)
    """The simulated table."""
    methods: RegressionMethods = Field(PAPER_METHODS, validate_default=True)
    """Regressors by name. Defaults to the paper's six, each tuning itself."""

    def scope(self) -> Scope:
        return Scope(list(self.methods), list(REGRESSION_METRICS))

    def check(self) -> None:
        for name in self.methods:
            self._regressor(name)
        super().check()

    def holds_the_gil(self) -> bool:
        return self.data.rows * self.data.columns <= SMALL_TABLE

    def bytes_needed(self, workers: int) -> float:
        cells = (5 * self.data.rows + _TEST_ROWS) * self.data.columns
        return self.bytes_for_runs() + 8.0 * cells * min(workers, self.runs)

    def simulate(self, runs: range) -> Tally:
        """Its rows are an array of runs × methods × metrics."""
        scores, failures = np.full((len(runs), len(self.methods), len(_COLUMNS)), np.nan), []
        for run, row in zip(runs, scores, strict=True):
            train_rng, test_rng = run_generator(self.seed, run).spawn(2)
            train, test = self.data.contaminated(train_rng), self.data.clean(test_rng, _TEST_ROWS)
            for own, name in zip(row, self.methods, strict=True):
                if isinstance(found := attempt(name, f"run {run + 1}", self._fit, name, train, test), Failure):
                    failures.append(found)
                else:
                    own[:] = [measure(found) for measure in _COLUMNS.values()]
        return Tally(rows=[scores], failures=failures)

    def run(self, runner: Runner) -> Outcome:
        most = 32 if self.holds_the_gil() else 4
        tally = tally_runs(runner, "Runs", self.simulate, range(self.runs), most, most)
        scores, evidence = tally.joined_rows(), Evidence(failures=tally.failures)
        for name, own in zip(self.methods, scores.transpose(1, 0, 2), strict=True):
            failed = np.isnan(own).all(axis=1)
            runs = dict(zip(_COLUMNS, own[~failed].T.copy(), strict=True))
            evidence.measures[name, "all"] = {
                key: _average(metric, runs[column_of(key)]) for key, metric in REGRESSION_METRICS.items()
            }
        summary = {"methods": {name: evidence.summary_of(name) for name in self.methods}}
        return Outcome(summary, {"runs": self.runs_table(scores, list(_COLUMNS))}, evidence)

    def _fit(self, name: str, train: Sample, test: Sample) -> Fit:
        regressor, true = copy.deepcopy(self._regressors[name]), self.data.truth != 0
        X, fresh = train.X, test.X
        if self.methods[name].name == "oracle":
            # A fit needs a column, so without any true variable it gets one of zeros.
            X, fresh = (table[:, true] if true.any() else 0 * table[:, :1] for table in (X, fresh))
            true = true[true]
        regressor.fit(X, train.y)
        selected, missed = coefficients(regressor, len(true)) != 0, np.ravel(regressor.predict(fresh)) - test.signal
        if np.abs(missed).max() <= _EXACT * np.abs(test.signal).max():
            missed[:] = 0
        right, false, lacking = (int(mask.sum()) for mask in (selected & true, selected & ~true, true & ~selected))
        errors, zeros = missed + (test.signal - test.y), self.data.columns - right - false
        return Fit(missed, errors, self.data.noise, right, false, lacking, zeros)

    def _regressor(self, name: str) -> Any:
        method = self.methods[name]
        if method.name == "oracle":
            with blaming(f"methods.{name}"):
                method = validated(_Nested, {"estimator": method.build().settings()}, self._finder).estimator
        return seeded_regressor(name, method, self.seed)

    @cached_property
    def _regressors(self) -> dict[str, Any]:
        """Unfitted. A copy costs less than building and seeding one for each run."""
        return {name: self._regressor(name) for name in self.methods}


def _average(metric: Metric, runs: np.ndarray) -> Measure:
    if metric.unit == "dB":
        return Measure.decibels_of(runs)
    return Measure.median_of(runs) if metric.median else Measure.mean_of(runs)
