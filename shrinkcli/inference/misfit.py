"""Where a linear model suits a table badly. These only prompt advice, and their limits are our own."""

from dataclasses import replace
from typing import Any

import numpy as np

from shrinkcli.inference.data import Data
from shrinkcli.inference.resampling import Resampling
from shrinkcli.inference.robust_fit import RobustFit
from shrinkcli.inference.sandwich import Estimates
from shrinkcli.inference.statistics import ranks, residuals_of, standardised

_CURVE_LEVEL = 0.002  # of all the tests together
_CLEAR_SHARE = 0.1  # of the residual sum of squares, or of the rows
_MOST_CURVES = 4


def curved_variables(data: Data, fit: RobustFit, resampling: Resampling) -> list[str]:
    """The columns whose square and cube explain a clear part of the residuals, and pass the same test as an effect."""
    weights, curves, found = fit.weights, [], list[str]()
    for place in np.flatnonzero(data.is_single[data.table.variable_of[fit.columns]] & (not data.is_tied)):
        column = fit.values[:, place]
        clipped = standardised(column.clip(*np.quantile(column, [0.02, 0.98])))  # so that a few rows make no curve
        powers = np.vander(clipped, 4)
        left = residuals_of(np.column_stack([powers, fit.residuals]), weights)[0]
        if weights @ left**2 < (1 - _CLEAR_SHARE) * (weights @ fit.residuals**2):
            curves.append((weights @ left**2, fit.columns[place], powers[:, :2]))
    for _, column, powers in sorted(curves, key=lambda curve: curve[0])[:_MOST_CURVES]:
        bent = replace(fit, columns=np.append([column] * 2, fit.columns), values=np.hstack([powers, fit.values]))
        if Estimates(bent := bent.settled(), resampling).p_value(np.arange(2)) < _CURVE_LEVEL / len(data.is_kept):
            fit = bent
            found.append(data.table.columns[column])
    return found


def target_pattern(data: Data, fit: RobustFit, is_log: bool) -> dict[str, Any] | None:
    """What makes ordinary values of the target look like outliers."""
    y, usual = data.y, {"value": np.exp(data.usual_value) if is_log else data.usual_value, "share": data.usual_share}
    if data.is_tied:
        return {"kind": "binary"} if data.is_binary else {"kind": "lopsided"} | usual
    if data.usual_share >= max(_CLEAR_SHARE, 5 / len(y)) and data.usual_value in (y.min(), y.max()):
        return {"kind": "floor" if data.usual_value == y.min() else "ceiling"} | usual
    if is_log or y.min() <= 0:
        return None
    (low, middle, high), fitted = np.quantile(y, [0.1, 0.5, 0.9]), np.maximum(y - fit.residuals, y.min())
    # Spearman's correlation of the fitted value with the residual's size: as it is, and as a logarithm would make it.
    sizes = np.abs(np.column_stack([fit.residuals, fit.residuals / fitted]))
    growth, after_log = standardised(ranks(fitted)) @ standardised(ranks(sizes))
    is_skewed = high - middle > 1.2 * (middle - low) and growth > max(3 / np.sqrt(len(y)), abs(after_log))
    return {"kind": "skewed"} if is_skewed else None
