"""The pieces of a selection's work that go to the workers."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from shrinkcli.errors import blaming
from shrinkcli.experiments.execution.checkpoints import Tally
from shrinkcli.experiments.kinds.regression_methods import coefficients, fit_method, predictions
from shrinkcli.experiments.kinds.selection.outliers import OutlierRule
from shrinkcli.experiments.monte_carlo import stream
from shrinkcli.regression import ShrinkageRegressor
from shrinkcli.settings import Choice
from shrinkcli.sources.tables.table import Table


class Fit(NamedTuple):
    """A method, and a mask of the rows that it may see."""

    name: str
    method: Choice[Any]
    rows: np.ndarray


@dataclass(frozen=True)
class Fitter:
    table: Table
    seed: int

    def fit(self, fit: Fit) -> Any:
        return fit_method(fit.name, fit.method, *self.part(fit.rows), self.seed)

    def part(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return self.table.X[rows], self.table.y[rows]

    def selected(self, regressor: Any) -> np.ndarray:
        """For each variable: is any of its columns in the model?"""
        used = coefficients(regressor, len(self.table.columns)) != 0
        return np.bincount(self.table.variable_of[used], minlength=len(self.table.variables)) > 0

    def path(self, fit: Fit) -> Any:
        with blaming(f"methods.{fit.name}"):
            return fit.method.build().path(*self.part(fit.rows))

    def without_outliers(self, task: tuple[OutlierRule, np.ndarray]) -> np.ndarray:
        rule, rows = task
        kept = rows.copy()
        kept[rows] = ~rule.screen(*self.part(rows)).flagged
        return kept

    def score(self, task: tuple[Fit, np.ndarray]) -> Tally:
        """Fit and tune on the training rows alone, and score on the test rows."""
        fit, test = task
        regressor = self.fit(fit)
        X, y = self.part(test)
        errors = np.abs(y - predictions(regressor, X))
        return Tally(
            rows=[np.array([[np.median(errors**2), errors.mean(), np.mean(errors**2), self.selected(regressor).sum()]])]
        )

    def count_selections(self, task: tuple[int, Fit, Any, range]) -> Tally:
        """How often each variable is selected on these subsamples, which are the same for every method."""
        slot, fit, regressor, subsamples = task
        candidates = np.flatnonzero(fit.rows)
        counts = np.zeros(len(self.table.variables))
        for number in subsamples:
            rng = np.random.default_rng(stream(self.seed, number, "subsample"))
            half = np.sort(rng.permutation(candidates)[: (len(candidates) + 1) // 2])
            if isinstance(regressor, ShrinkageRegressor):
                with blaming(f"methods.{fit.name}"):
                    counts += self.selected(regressor.refit(*self.part(half)))
            else:
                counts += self.selected(self.fit(fit._replace(rows=half)))
        return Tally({str(slot): counts})
