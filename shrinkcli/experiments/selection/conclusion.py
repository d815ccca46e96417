"""Which method to follow, which variables are firm, and the model to use."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from shrinkcli.experiments.selection.diagnosis import Diagnosis
from shrinkcli.experiments.selection.fitting import FitTask, is_built_in, resists_outliers
from shrinkcli.experiments.selection.refits import FoldScores
from shrinkcli.inference.confirmation import FIRM_SHARE, false_firm_bound, significance_level
from shrinkcli.inference.data import Data, Model
from shrinkcli.regression import SparseLTS
from shrinkcli.results.digits import Exact

POSSIBLE_SHARE = 0.3
MODEL_SHARE = 0.5  # selected this often, a variable is in the model even if the fit on all rows drops it
# Huber comes first: it resists outliers in y, and loses almost nothing without them.
_PREFERENCE = ["huber", "mte", "composite_quantile", "lad", "exponential_squared", "l2_distance", "sparse_lts"]
_WORTH_SWITCHING = 0.02  # of the held-out error
_LTS_TOLERANCE = 1.2  # how many times the least held-out error sparse LTS may have


class Followed(NamedTuple):
    """The method that the conclusion follows. The reason is "default", "held_out", "leverage" or "lopsided"."""

    name: str
    reason: str


@dataclass(frozen=True)
class Candidates:
    """The built-in methods that could be fitted, the preferred one first."""

    tasks: list[FitTask]

    @classmethod
    def among(cls, tasks: list[FitTask]) -> "Candidates":
        def rank(task: FitTask) -> tuple[int, bool]:
            place = _PREFERENCE.index(task.method.name) if task.method.name in _PREFERENCE else len(_PREFERENCE)
            return place, not task.method.arguments.get("adaptive")

        return cls(sorted((task for task in tasks if is_built_in(task.method)), key=rank))

    def lts(self) -> str | None:
        return next((task.name for task in self.tasks if task.method.cls is SparseLTS), None)

    def follow(self, diagnosis: Diagnosis, misled: list[str], scores: dict[str, FoldScores]) -> Followed:
        """The preferred method, unless the outliers call for another, or another predicts clearly better."""
        names = [task.name for task in self.tasks]
        scored = {name: scores[name] for name in names if name in scores and np.isfinite(scores[name].error)}
        lts, least = self.lts(), min((own.error for own in scored.values()), default=0.0)
        # If another method predicts the ordinary rows much better, the leverage points have done it no harm.
        if misled and lts and (lts not in scored or scored[lts].error <= _LTS_TOLERANCE * least):
            return Followed(lts, "leverage")
        if diagnosis.needs_lasso and (plain := [t for t in self.tasks if not resists_outliers(t.method)]):
            return Followed(plain[0].name, "lopsided")
        for name, own in scored.items():
            if not any(_is_clearly_worse(own, other) for other in scored.values()):
                return Followed(name, "default" if name == names[0] else "held_out")
        return Followed(names[0], "default")


def _is_clearly_worse(own: FoldScores, other: FoldScores) -> bool:
    difference = own.minus(other)
    return difference.interval[0] > 0 and difference.value > _WORTH_SWITCHING * other.error


def firm_and_possible(data: Data, shares: np.ndarray | None, confirmed: np.ndarray, halves: int) -> dict[str, Any]:
    """`confirmed` marks what the method selects, and a test confirms, on all rows."""
    count = len(confirmed)
    own = np.zeros(count) if shares is None else shares
    firm = own >= FIRM_SHARE
    possible = ~firm & (confirmed | (own >= POSSIBLE_SHARE))
    order = np.argsort(-own, kind="stable")
    names = np.array(data.table.variables, dtype=object)
    shown = order[(firm | possible | data.is_kept)[order]]
    return {
        "firm": list(names[order[firm[order]]]),
        "possible": list(names[order[possible[order]]]),
        "kept": data.names(data.is_kept),
        "shares": {} if shares is None else dict(zip(names[shown], own[shown], strict=True)),
        "halves": halves,
        "firm_share": FIRM_SHARE,
        "possible_share": POSSIBLE_SHARE,
        "test_level": significance_level(count),
        "false_firm_bound": false_firm_bound(count),
    }


def model_record(data: Data, model: Model, all_digits: bool) -> dict[str, Any]:
    """All that predicting needs."""
    table, number = data.table, Exact if all_digits else float
    columns = np.flatnonzero(model.selected[table.variable_of])
    codings = [own for own, used in zip(table.coding["variables"], model.selected, strict=True) if used]
    return {
        "variables": data.names(model.selected),
        "intercept": number(model.intercept),
        "coef": {table.columns[column]: number(model.coef[column]) for column in columns},
        "large_categories": data.names(model.selected & data.is_large),
        # The header of a table to predict is found by these names, so a model without variables keeps a few.
        "coding": table.coding | {"variables": codings or table.coding["variables"][:5]},
    }


def comparison(scores: FoldScores, baseline: FoldScores, model: FoldScores | None) -> dict[str, Any]:
    """Held-out errors, and the paired differences from the intercept alone and from the conclusion's model."""
    measures = scores.measures()
    record: dict[str, Any] = {
        "error": scores.error,
        "error_on_all_rows": measures["held_out_mean_absolute_error"].value,
        "rmse": np.sqrt(measures["held_out_mean_squared_error"].value),
    }
    for key, other in ("minus_baseline", baseline), ("minus_model", model):
        if other:
            difference = scores.minus(other)
            record |= {key: difference.value, f"{key}_ci": list(difference.interval)}
    return record
