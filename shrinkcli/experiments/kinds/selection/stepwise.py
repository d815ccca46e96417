"""A stepwise search for the variables that a penalised path has missed.

On the few rows of a wide table's half, a path often takes in noise before the last true variable, and then no model
on it is good enough. This search judges by the same kind of criterion, extended BIC, but reaches other models. A row
can be picked like a column, which sets it aside as an outlier.
"""

import math

import numpy as np

_MOST_STEPS = 25
_DEPENDENT = 1e-9  # the share of a column's sum of squares that the model leaves unexplained


def stepwise(known: np.ndarray, X: np.ndarray, y: np.ndarray, may_set_aside: bool) -> tuple[list[int], list[int]]:
    """The columns of X to add to the known ones, and the rows to set aside: forward steps, then backward ones."""
    rows, columns = X.shape
    steps = min(_MOST_STEPS, rows // 3 - known.shape[1], columns // 2)
    basis = np.linalg.qr(np.column_stack([np.ones(rows), known - known.mean(axis=0)]))[0]
    X, y = X - X.mean(axis=0), y - y.mean()
    totals = np.append(np.einsum("ij,ij->j", X, X), np.full(rows, 1.0 if may_set_aside else np.inf))
    floor = 1e-18 * float(y @ y) + 1e-300
    X, y = X - basis @ (basis.T @ X), y - basis @ (basis.T @ y)

    def vector(pick: int) -> np.ndarray:
        return X[:, pick] if pick < columns else (np.arange(rows) == pick - columns) - basis @ basis[pick - columns]

    def criterion(picks: list[int], squares: float) -> float:
        size = known.shape[1] + len(picks)
        price = size * math.log(rows) * rows / max(rows - size - 2, 1)
        variables = known.shape[1] + sum(pick < columns for pick in picks)
        price += 2 * math.log(math.comb(known.shape[1] + columns, variables) * math.comb(rows, size - variables))
        return rows * math.log(max(squares, floor)) + price

    # Each candidate's unexplained sum of squares, and its product with the residuals.
    squares = np.append(np.einsum("ij,ij->j", X, X), 1 - np.sum(basis**2, axis=1))
    products, directions, picks = np.append(y @ X, y), np.zeros((rows, 0)), []
    for _ in range(steps):
        gains = np.divide(products**2, squares, out=np.zeros(len(squares)), where=squares > _DEPENDENT * totals)
        if gains.max() <= floor:
            break
        picks.append(int(gains.argmax()))
        direction = vector(picks[-1]) - directions @ (directions.T @ vector(picks[-1]))
        direction /= np.linalg.norm(direction)
        along = np.append(direction @ X, direction)
        squares, products = squares - along**2, products - along * (direction @ y)
        directions = np.column_stack([directions, direction])

    best, least = list[int](), criterion([], float(y @ y))
    picked = np.column_stack([np.zeros((rows, 0)), *map(vector, picks)])
    while picks:
        inverse = np.linalg.pinv(picked / np.linalg.norm(picked, axis=0))
        coef = inverse @ y
        if (
            value := criterion(picks, float(np.sum((y - picked / np.linalg.norm(picked, axis=0) @ coef) ** 2)))
        ) < least:
            best, least = picks.copy(), value
        weakest = int(np.argmin(coef**2 / np.sum(inverse**2, axis=1)))
        picked = np.delete(picked, weakest, axis=1)
        del picks[weakest]
    return [pick for pick in best if pick < columns], [pick - columns for pick in best if pick >= columns]
