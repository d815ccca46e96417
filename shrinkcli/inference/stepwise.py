"""A stepwise search for the variables that a penalised path has missed.

On the few rows of a wide table's half, a path often takes in noise before the last true variable, and then no model
on it is good enough. This search judges by the same kind of criterion, extended BIC, but reaches other models. A row
can be picked like a column, which sets it aside as an outlier.
"""

import math
from collections.abc import Iterator

import numpy as np

from shrinkcli.core.errors import ConvergenceError
from shrinkcli.inference.statistics import robust_scale
from shrinkcli.regression import HuberLasso

_MOST_STEPS = 24
_DEPENDENT = 1e-9  # the share of a column's sum of squares that the model leaves unexplained


def stepwise(known: np.ndarray, X: np.ndarray, y: np.ndarray, may_set_aside: bool) -> tuple[list[int], list[int]]:
    """The columns of X to add to the known ones, and the rows to set aside."""
    search, columns = _Search(known, X, y, may_set_aside), X.shape[1]
    steps = min(_MOST_STEPS, len(y) // 3 - known.shape[1], columns // 2)
    values = {(): search.criterion((), float(search.y @ search.y))} | dict(search.backward(search.forward([], steps)))
    if may_set_aside and steps > 0:
        start = [columns + row for row in _suspects(np.column_stack([known, X]), y)]
        values |= search.backward(search.forward(start, min(len(start) + steps, len(y) // 2 - known.shape[1])))
    best = min(values, key=values.__getitem__)
    return [pick for pick in best if pick < columns], [pick - columns for pick in best if pick >= columns]


def _suspects(X: np.ndarray, y: np.ndarray) -> list[int]:
    """The rows that may be outliers, the worst first. While they are in, noise explains more than the true columns."""
    try:
        residuals = y - HuberLasso(max_features=min(len(y) // 5, _MOST_STEPS)).fit(X, y).predict(X)
    except ConvergenceError:  # the other start remains
        return []
    sizes = np.abs(residuals - np.median(residuals))
    return [int(row) for row in np.argsort(-sizes)[:_MOST_STEPS] if sizes[row] > 2 * robust_scale(residuals)]


class _Search:
    """Works on what the known columns leave unexplained. A pick past the last column of X is a row."""

    def __init__(self, known: np.ndarray, X: np.ndarray, y: np.ndarray, may_set_aside: bool) -> None:
        (self._rows, self._columns), self._known = X.shape, known.shape[1]
        self._basis = basis = np.linalg.qr(np.column_stack([np.ones(len(y)), known - known.mean(axis=0)]))[0]
        X, y = X - X.mean(axis=0), y - y.mean()
        totals = np.append(np.einsum("ij,ij->j", X, X), np.full(len(y), 1.0 if may_set_aside else np.inf))
        self._least_squares, self._floor = _DEPENDENT * totals, 1e-18 * float(y @ y) + 1e-300
        self._X, self.y = X - basis @ (basis.T @ X), y - basis @ (basis.T @ y)
        self._squares = np.append(np.einsum("ij,ij->j", self._X, self._X), 1 - np.sum(basis**2, axis=1))

    def criterion(self, picks: tuple[int, ...], squares: float) -> float:
        rows, size = self._rows, self._known + len(picks)
        variables = self._known + sum(pick < self._columns for pick in picks)
        models = math.comb(self._known + self._columns, variables) * math.comb(rows, size - variables)
        price = size * math.log(rows) * rows / max(rows - size - 2, 1) + 2 * math.log(models)
        return rows * math.log(max(squares, self._floor)) + price

    def forward(self, start: list[int], steps: int) -> tuple[int, ...]:
        """After the picks of `start`, take again and again what lowers the residual sum of squares most."""
        squares, products = self._squares, np.append(self.y @ self._X, self.y)
        directions, picks = np.zeros((self._rows, 0)), list[int]()
        for _ in range(steps):
            gains = np.divide(products**2, squares, out=np.zeros(len(squares)), where=squares > self._least_squares)
            if gains.max() <= self._floor:
                break
            picks.append(next((pick for pick in start if gains[pick] > 0), int(gains.argmax())))
            direction = self._vector(picks[-1])
            direction = direction - directions @ (directions.T @ direction)
            direction /= np.linalg.norm(direction)
            along = np.append(direction @ self._X, direction)
            squares, products = squares - along**2, products - along * (direction @ self.y)
            directions = np.column_stack([directions, direction])
        return tuple(picks)

    def backward(self, picks: tuple[int, ...]) -> Iterator[tuple[tuple[int, ...], float]]:
        """Drop the weakest pick again and again, and yield each model with its criterion."""
        picked = np.column_stack([*map(self._vector, picks), self.y])
        picked[:, :-1] /= np.linalg.norm(picked[:, :-1], axis=0)
        while picks:
            picked = np.asarray(np.linalg.qr(picked, mode="r"))
            yield picks, self.criterion(picks, float(picked[-1, -1] ** 2))
            inverse = np.linalg.inv(picked[:-1, :-1])
            weakest = int(np.argmin((inverse @ picked[:-1, -1]) ** 2 / np.sum(inverse**2, axis=1)))
            picked, picks = np.delete(picked, weakest, axis=1), picks[:weakest] + picks[weakest + 1 :]

    def _vector(self, pick: int) -> np.ndarray:
        if (row := pick - self._columns) < 0:
            return self._X[:, pick]
        return np.asarray((np.arange(self._rows) == row) - self._basis @ self._basis[row])
