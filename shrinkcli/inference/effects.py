"""Which variables are firm: each is tested given the others, at a level that expects 0.1 false ones in a table.

That level is 0.1/P among P variables. Where no member of a cluster C of alike variables is firm, C is tested as a whole
at 0.1·|C|/P, after Meinshausen (2008). Two variables are alike if they are correlated, or if their estimates are.
"""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from shrinkcli.inference.data import Data, indices
from shrinkcli.inference.resampling import Resampling
from shrinkcli.inference.robust_fit import RobustFit
from shrinkcli.inference.sandwich import Estimates
from shrinkcli.inference.statistics import levels_differ, ranks

FALSE_FIRM = 0.1
POSSIBLE_LEVEL = 0.05
_LIKENESSES = [0.99, 0.95, 0.9, 0.8, 0.7]  # the cuts of the hierarchy of clusters
_NUMBERS = ["estimate", "low", "high", "p_value"]


class Tests:
    """The tests of all variables under one assumption about the rows. Variables are named by their places."""

    def __init__(self, data: Data, fit: RobustFit, resampling: Resampling) -> None:
        self._fit, self._variable_of, count = fit, data.table.variable_of[fit.columns], len(data.is_kept)
        self._resampling, self.estimates = resampling, Estimates(fit, resampling)
        self.tested = [*dict.fromkeys(self._variable_of.tolist()), *([] if fit.absorbed is None else [fit.absorbed])]
        self.p_values = np.full(count, np.nan)
        self.p_values[self.tested] = [self._p_value([variable]) for variable in self.tested]
        self.firm = self.p_values < FALSE_FIRM / count
        self.found, self.groups, likeness = self.firm.copy(), [], self._likeness()
        for cut in _LIKENESSES:
            for cluster in self._clusters(likeness >= cut):
                if not self.found[cluster].any() and self._p_value(cluster) < FALSE_FIRM * len(cluster) / count:
                    self.groups.append(cluster)
                    self.found[cluster] = True
        closest = self._clusters(likeness >= _LIKENESSES[0])
        self.inseparable = [own for own in closest if np.isnan(self.p_values[own]).any() or not self.firm[own].any()]

    def _p_value(self, variables: list[int]) -> float:
        fit, own = self._fit, np.isin(self._variable_of, variables)
        if fit.absorbed not in variables:
            return self.estimates.p_value(np.flatnonzero(own))
        # An aligned rank test: do the levels differ in the residuals of the fit without them? The ranks are whitened.
        others = replace(fit, values=fit.values[:, np.append(~own, True)], levels=np.zeros_like(fit.levels))
        ranked, ones = ranks(others.settled().residuals), np.ones(len(fit.levels))
        white = self._resampling.whitened(ranked[:, None], ones, self._resampling.correlation(ranked, ones))[0]
        return levels_differ(white[:, 0], fit.levels)

    def _likeness(self) -> np.ndarray:
        """Between the tested variables. It is 1 for those that determine each other."""
        size, span = len(self._variable_of), self.estimates.span
        cosines, null = span.cosines[:size, :size], span.null[:size]
        inverse = np.linalg.inv(cosines + 1e-9 * np.eye(size))
        partial = inverse / np.sqrt(np.outer(inverse.diagonal(), inverse.diagonal()))
        of_columns = pd.DataFrame(np.maximum.reduce([abs(cosines), abs(partial), abs(null @ null.T) > 1e-6]))
        likeness = of_columns.groupby(self._variable_of).max().T.groupby(self._variable_of).max().to_numpy()
        if self._fit.absorbed is not None:
            is_fixed = (cosines.diagonal() == 0) & (np.ptp(self._fit.values[:, :-1], axis=0) > 0)
            likeness = np.pad(likeness, (0, 1))
            likeness[-1] = np.isin(self.tested, self._variable_of[is_fixed])
        return likeness

    def _clusters(self, are_joined: np.ndarray) -> list[list[int]]:
        labels = connected_components(are_joined, directed=False)[1]
        return [[self.tested[k] for k in indices(labels == label)] for label in indices(np.bincount(labels) > 1)]


def effects(data: Data, fit: RobustFit, resampling: Resampling) -> tuple[dict[str, Any], pd.DataFrame]:
    """The verdicts on the variables, the strongest first, and a row of numbers for each tested column."""
    table, tests = data.table, Tests(data, fit, resampling)
    independent = tests if resampling.dependence == "none" else Tests(data, fit, Resampling.of_rows(len(data.y)))
    demoted = independent.found & ~tests.found
    possible = ~tests.found & ((np.fmin(tests.p_values, independent.p_values) < POSSIBLE_LEVEL) | demoted)
    order = np.argsort(tests.p_values, kind="stable")
    plain = Estimates(replace(fit, scale=np.inf), resampling)

    rows = pd.DataFrame(
        [[*tests.estimates.effect(k), *plain.effect(k)] for k in range(len(fit.columns))],
        columns=[*_NUMBERS, *(f"least_squares_{name}" for name in _NUMBERS)],
        dtype=float,
    )
    names, variable_of = [table.columns[column] for column in fit.columns], table.variable_of[fit.columns]
    if fit.absorbed is not None:
        rows.loc[len(rows), "p_value"] = tests.p_values[fit.absorbed]
        names, variable_of = [*names, table.variables[fit.absorbed]], np.append(variable_of, fit.absorbed)
    rows.insert(0, "variable", names)
    rows["part_of"] = data.names(variable_of)
    rows["status"] = np.select([tests.firm, tests.found, possible], ["firm", "group", "possible"], "")[variable_of]

    # Under normal errors, the two estimates are about a quarter of a standard error apart.
    differ = (rows["estimate"] - rows["least_squares_estimate"]).abs() > (rows["high"] - rows["low"]) / 4
    verdicts = {
        "firm": data.names(order[tests.firm[order]]),
        "firm_groups": [data.names(group) for group in tests.groups],
        "possible": data.names(order[possible[order]]),
        "firm_if_independent": data.names(order[demoted[order]]),
        "inseparable": [data.names(group) for group in tests.inseparable],
        "kept": data.names(data.is_kept),
        "estimator": "least_squares" if data.is_tied else "mm",
        "differ": list(rows["variable"][differ & (tests.found | possible | data.is_kept)[variable_of]]),
        "p_values": dict(zip(data.names(tests.tested), tests.p_values[tests.tested], strict=True)),
        "test_level": FALSE_FIRM / len(order),
    }
    return verdicts, rows
