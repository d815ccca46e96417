"""`kind: geometry`: why the l1 ball gives zeros and the l2 ball does not, in two dimensions."""

from typing import Annotated, Literal

import numpy as np
import pandas as pd
from pydantic import Field

from shrinkcli.claims.evidence import Evidence, Measure, Scope
from shrinkcli.common.errors import SettingError
from shrinkcli.experiments.base import Experiment, Outcome
from shrinkcli.filters import RLS, Lasso, Ridge
from shrinkcli.runner.runner import Runner

_METRICS = ["w1", "w2", "l1_norm", "squared_norm", "excess_error"]
# Small enough to leave no mark on a figure, and large enough for RLS to keep its digits.
_DELTA = 1e-7


class Geometry(Experiment):
    """Least squares, ridge and LASSO for two weights, and the γ-balls."""

    kind: Literal["geometry"]
    least_squares: tuple[float, float] = (2.0, 7.0)
    """The unconstrained solution."""
    correlation: float = Field(0.6, gt=-1, lt=1)
    """The correlation of the two inputs, which tilts the error contours."""
    ridge_bound: float = Field(16.0, gt=0)
    """The bound t on the sum of squares."""
    lasso_bound: float = Field(4.0, gt=0)
    """The bound t on the sum of magnitudes."""
    gammas: list[Annotated[float, Field(gt=0)]] = Field([0.5, 1, 2, 4], min_length=1, max_length=12)
    """The exponents whose unit balls are drawn."""

    def scope(self) -> Scope:
        return Scope(["least_squares", "ridge", "lasso"], _METRICS)

    def check(self) -> None:
        super().check()
        if not any(self.least_squares):
            raise SettingError("least_squares", "at the origin there is nothing to shrink")

    def run(self, runner: Runner) -> Outcome:
        # Two samples whose Gram matrix is the correlation matrix.
        inputs = np.linalg.cholesky([[1, self.correlation], [self.correlation, 1]]).T
        wanted = inputs @ self.least_squares
        solvers = [
            RLS(delta=_DELTA),
            Ridge(bound=self.ridge_bound, delta=_DELTA),
            Lasso(bound=self.lasso_bound, delta=_DELTA),
        ]
        evidence = Evidence()
        for name, solver in zip(self.scope().methods, solvers, strict=True):
            solver.run(inputs, wanted)
            w = solver.weights
            figures = [*w.tolist(), np.abs(w).sum(), np.sum(w**2), np.sum((wanted - inputs @ w) ** 2)]
            evidence.measures[name, "all"] = dict(zip(_METRICS, map(Measure, figures), strict=True))
        methods = {name: evidence.summary_of(name) for name in self.scope().methods}
        solutions = pd.DataFrame([{"method": name} | figures for name, figures in methods.items()])
        return Outcome({"methods": methods}, {"solutions": solutions}, evidence)
