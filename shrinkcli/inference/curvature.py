"""Finds the variables whose effect bends, which a linear model misses. The rule and its limits are our own."""

import numpy as np
from scipy.linalg import orth
from scipy.special import stdtrit

from shrinkcli.inference.confirmation import LeastSquares, inlier_rows
from shrinkcli.inference.data import Data, Model
from shrinkcli.inference.resampling import Resampling
from shrinkcli.inference.statistics import resolution, standardised

_LEVEL = 0.002  # of all the tests together. It is low because sandwich variances are too small on few rows
_LEAST_SHARE = 0.1  # of the residual sum of squares
_ENOUGH_ROWS = 4000  # to find a curve of that share
_MOST_STEPS = 4
_LEAST_DF = 10


def curved_variables(data: Data, resampling: Resampling, model: Model) -> list[str]:
    """The columns whose square or cube explains a clear part of the model's residuals, the strongest first.

    Each power is tested beside its column, the model and the powers found before. Its variance is a sandwich estimate
    over the units of the resampling, so that a spread which grows with a column does not pass for a curve.
    """
    rows = inlier_rows(data, data.all_rows(), model, model.selected, is_robust=True)
    rows = rows[:: max(1, len(rows) // _ENOUGH_ROWS)]
    columns, residuals = data.columns_of(data.is_single), (data.y - model.fitted)[rows]
    unit_of = np.unique(resampling.unit_of[rows], return_inverse=True)[1]
    if not len(columns) or not unit_of.max() or np.ptp(residuals) <= resolution(data.y):
        return []
    correlation = LeastSquares(data, resampling, rows, model.selected).correlation

    def whitened(*parts: np.ndarray) -> np.ndarray:
        return resampling.whitened(np.column_stack(parts), rows, correlation)[0]

    X = data.cells(rows, columns)
    clipped = standardised(X.clip(*np.quantile(X, [0.02, 0.98], axis=0)))  # so that a few far rows make no curve
    powers = whitened(standardised(clipped**2), standardised(clipped**3))
    lines, target = np.tile(whitened(standardised(X)), 2), whitened(residuals)
    known = whitened(np.ones(len(rows)), standardised(data.cells(rows, data.columns_of(model.selected))))
    critical_t = stdtrit(unit_of.max(), 1 - _LEVEL / 2 / powers.shape[1])
    found = []
    for _ in range(min(_MOST_STEPS, (len(rows) - known.shape[1] - _LEAST_DF) // 2)):
        basis = orth(known, rcond=1e-9)
        line, power, left = (values - basis @ (basis.T @ values) for values in (lines, powers, target))
        line = _of_length_1(line)
        power, left = _of_length_1(power - line * _dots(line, power)), left - line * _dots(line, left)
        effects, leverages = _dots(power, left), np.sum(basis**2, axis=1, keepdims=True) + line**2 + power**2
        scores = np.zeros((unit_of.max() + 1, len(effects)))
        np.add.at(scores, unit_of, power * (left - power * effects) / np.maximum(1 - leverages, 1e-6))  # as in HC3
        shares = np.where(effects**2 > critical_t**2 * _dots(scores, scores), effects**2, 0.0)
        shares /= _dots(left, left) + 1e-300
        if shares[best := int(shares.argmax())] < _LEAST_SHARE:
            break
        found.append(data.table.columns[columns[best % len(columns)]])
        known = np.column_stack([known, lines[:, best], powers[:, best]])
    return list(dict.fromkeys(found))


def _dots(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.asarray(np.einsum("ij,ij->j", first, second))


def _of_length_1(columns: np.ndarray) -> np.ndarray:
    """A column that is only round-off becomes 0."""
    lengths = np.sqrt(_dots(columns, columns))
    return np.asarray(columns / np.where(lengths > 1e-6, lengths, np.inf))
