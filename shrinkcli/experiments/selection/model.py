"""The model that `predict` uses: one method's own fit, chosen by its held-out error."""

import math
from typing import Any

import numpy as np

from shrinkcli.claims.evidence import HELD_OUT
from shrinkcli.experiments.selection.fitting import FitTask
from shrinkcli.experiments.selection.refits import FoldScores
from shrinkcli.inference.data import Data, Model
from shrinkcli.regression import HuberLasso, Lasso
from shrinkcli.results.digits import Exact

_MEDIAN, _ABSOLUTE, _SQUARED = HELD_OUT[:3]


def metric_for(data: Data) -> str:
    """Absolute error would reward a model for always giving the value that most rows have."""
    return _SQUARED if data.is_tied else _ABSOLUTE


def preference(data: Data, task: FitTask) -> tuple[bool, bool]:
    """Without held-out errors, Huber comes first: it resists outliers in y, and loses almost nothing without them."""
    return task.method.cls is not (Lasso if data.is_tied else HuberLasso), not task.is_built_in


def can_predict(data: Data, model: Model) -> bool:
    """Whether the coefficients give the fit. A user's regressor need not be linear."""
    return bool(np.allclose(data.table.X @ model.coef + model.intercept, model.fitted, 1e-6, 1e-6 * data.y.std()))


def model_record(data: Data, model: Model, scores: FoldScores | None, all_digits: bool) -> dict[str, Any]:
    """All that predicting needs. Each of a target's two outcomes gets its own margin, lest the rarer be ignored."""
    table, number = data.table, Exact if all_digits else float
    columns = np.flatnonzero(model.selected[table.variable_of])
    codings = [own for own, used in zip(table.coding["variables"], model.selected, strict=True) if used]
    errors = np.abs(scores.residuals) if scores else np.full(len(data.y), np.nan)
    numbers = {own["name"] for own in codings if own["kind"] == "number"}
    outcomes = list(map(number, np.unique(data.y))) if data.is_binary else []
    return ({"outcomes": outcomes} if outcomes else {}) | {
        "variables": data.names(model.selected),
        "intercept": number(model.intercept),
        "coef": {table.columns[column]: number(model.coef[column]) for column in columns},
        "margin": [_margin(errors[data.y == outcome]) for outcome in outcomes] or _margin(errors),
        "ranges": {
            name: [number(table.X[:, column].min()), number(table.X[:, column].max())]
            for column in columns
            if (name := table.columns[column]) in numbers
        },
        # The header of a table to predict is found by these names, so a model without variables keeps a few.
        "coding": table.coding | {"variables": codings or table.coding["variables"][:5]},
    }


def _margin(errors: np.ndarray) -> float | None:
    """Of a cross-conformal 95 % interval (Vovk, 2015)."""
    errors = np.sort(errors[~np.isnan(errors)])
    return errors[: math.ceil(0.95 * (len(errors) + 1))][-1] if len(errors) else None


def comparison(metric: str, scores: FoldScores, baseline: FoldScores, model: FoldScores | None) -> dict[str, Any]:
    """Held-out errors, and the paired differences from the intercept alone and from the model."""
    errors = {name: measure.value for name, measure in scores.measures().items()}
    record = {"error": errors[metric], "error_on_all_rows": errors[_ABSOLUTE], "rmse": np.sqrt(errors[_SQUARED])}
    record["median_error"] = np.sqrt(errors[_MEDIAN])
    for key, other in ("minus_baseline", baseline), ("minus_model", model):
        if other:
            difference = scores.minus(other, metric)
            record |= {key: difference.value, f"{key}_ci": list(difference.interval)}
    return record
