"""Exact penalised least absolute deviations and quantile regression, warm-started from one solve to the next."""

from collections.abc import Sequence

import numpy as np

from shrinkcli.core.arrays import Floats, Indices
from shrinkcli.core.columns import residuals
from shrinkcli.core.compiler.jit import kernel
from shrinkcli.core.errors import ConvergenceError
from shrinkcli.core.simplex import OPTIMAL, UNBOUNDED, Programme, Vertex, pivot

# Ties make the simplex method cycle, so it runs on a y that is perturbed by this much, relative to its size.
# Only the basis comes from there: the coefficients are computed from the true y.
_PERTURBATION = 1e-9
_ROUNDING = 1e-13
_WORTH_SCREENING = 1500  # rows or columns
_DEAR_PIVOT = 100_000  # cells that it reads


class LADSolver:
    """Minimises Σ wᵢ|yᵢ − xᵢᵀβ| + Σ penaltyⱼ·|βⱼ|, where `columns` is Xᵀ and w is `row_weights`.

    For a quantile τ other than ½, |r| becomes twice the check loss, |r| + (2τ − 1)·r. For K quantiles the loss is
    the sum of K such losses. They share β, and each but the first adds an unpenalised offset to its fitted values.
    Those K − 1 offsets follow β in a solution.

    On tall data most residuals keep their sign, so the pivots see only a band of rows near the fit; on wide
    data, only the likeliest columns. An answer counts once a freshly factorised basis needs no pivot on the
    whole problem.
    """

    def __init__(
        self,
        columns: Floats,
        y: Floats,
        start: Floats | None = None,
        row_weights: Floats | None = None,
        quantiles: Sequence[float] = (0.5,),
    ) -> None:
        (p, n), copies = columns.shape, len(quantiles)
        self._columns, self._copies = columns, copies
        self._mean_weight = 1.0 if row_weights is None else float(row_weights.mean())
        weights = np.ones(n) if row_weights is None else row_weights / self._mean_weight
        typical = typical_size(y if row_weights is None else y[weights > 0])
        coef, self._origin = np.zeros((2, p + copies - 1))
        coef[:p] = 0.0 if start is None else start
        if copies > 1:
            # An offset is counted from the y at its quantile, so it stays small even if that y is a gross outlier.
            fitted = coef[:p] @ columns
            rows = quantile_rows(y - fitted, weights, np.array(quantiles[1:]))
            self._origin[p:], coef[p:] = y[rows], -fitted[rows]
            y, weights = np.append(y, y - self._origin[p:, None]), np.tile(weights, copies)
        self._y = y
        self._perturbed, self._magnitude, norms = _prepare(columns, y, weights, typical)
        self._programme = Programme(columns, weights, norms, 100 * typical)
        self._skew = weights * np.repeat([2 * quantile - 1 for quantile in quantiles], n)
        capacity, self._size = min(n, p) + copies, 0
        self._vertex = Vertex(
            residual=np.empty(len(y)),
            score=weights.copy(),
            gradient=np.empty(len(norms)),
            coef=coef,
            coef_sign=np.ones(len(norms)),
            active=np.zeros(capacity, np.intp),
            tight=np.zeros(capacity, np.intp),
            edges=np.empty((capacity, capacity)),
        )
        # How far the residuals are expected to move in the next solve.
        self._reach = np.inf if start is None else 0.0
        self._refresh()

    def solve(self, penalty: Floats) -> Floats:
        """Return a minimiser, whose zeros are exact."""
        (p, n), penalty = self._columns.shape, self._scaled(penalty)
        tall, wide = n >= max(_WORTH_SCREENING, 10 * p), p >= max(_WORTH_SCREENING, 10 * n)
        first, reach = self._vertex.residual.copy(), self._reach
        for _ in range(200 + len(penalty)):
            if self._pivot(penalty, 1 if tall or wide else 1000):
                if tall:
                    self._reach = _movement(first, self._vertex.residual)
                return self._unperturbed()
            if tall:
                reach = self._pivot_near_fit(penalty, reach)
                continue
            if wide:
                self._pivot_on_best_columns(penalty)
            self._refresh()
        raise ConvergenceError("the simplex method did not reach an optimum; are some columns nearly identical?")

    def dual(self, penalty: Floats) -> Floats:
        """The last solve's certificate u, the loss's subgradient in y: |Xᵀu| ≤ penalty, and uᵀy is the minimum."""
        return self._mean_weight * self._dual(self._scaled(penalty))

    def _scaled(self, penalty: Floats) -> Floats:
        """The penalty of every coefficient, for row weights with a mean of 1."""
        scaled = penalty / self._mean_weight
        return scaled if self._copies == 1 else np.append(scaled, np.zeros(self._copies - 1))

    def _dual(self, penalty: Floats) -> Floats:
        vertex, size, dual = self._vertex, self._size, self._vertex.score + self._skew
        costs = (penalty * vertex.coef_sign - vertex.gradient)[vertex.active[:size]]
        dual[vertex.tight[:size]] += vertex.edges[:size, :size] @ costs
        return dual.reshape(self._copies, -1).sum(axis=0)

    def _pivot(self, penalty: Floats, limit: int) -> bool:
        """Pivot on the whole problem. Return whether it was optimal already."""
        status, self._size, pivots = pivot(self._programme, penalty, self._vertex, self._size, limit)
        return status == OPTIMAL and pivots == 0

    def _pivot_near_fit(self, penalty: Floats, reach: float) -> float:
        """Pivot on the rows within `reach` of the fit, or briefly on all; return the reach for the next round."""
        vertex, size, band = self._vertex, self._size, self._band(reach)
        before = Vertex._make(array.copy() for array in vertex)
        if len(band) > len(self._y) // 2:
            self._pivot(penalty, 10 + size // 2)
            self._refresh()
            return _movement(before.residual, vertex.residual)

        programme = self._programme._replace(columns=self._rows(band), row_weights=self._programme.row_weights[band])
        near = vertex._replace(
            residual=vertex.residual[band], score=vertex.score[band], tight=band.searchsorted(vertex.tight)
        )
        # The first pivots cover most of the way, after which a narrower band pays if pivots on this one are dear.
        limit = 20 + size if len(band) * (size + 1) > _DEAR_PIVOT else 1000
        status, self._size, _ = pivot(programme, penalty, near, size, limit)
        vertex.score[band], vertex.tight[: self._size] = near.score, band[near.tight[: self._size]]
        self._refresh()
        if _has_risen(before, vertex, penalty):
            self._vertex, self._size = before, size
            return np.inf
        return np.inf if status == UNBOUNDED else _movement(before.residual, vertex.residual) / 4

    def _band(self, reach: float) -> Indices:
        distance = np.abs(self._vertex.residual)
        least = min(int(3 * np.sqrt(len(distance) * (np.count_nonzero(self._vertex.coef) + 1))), len(distance) - 1)
        if np.count_nonzero(distance <= reach) <= least:
            reach = np.partition(distance, least)[least]
        return np.flatnonzero(distance <= reach)

    def _rows(self, rows: Indices) -> Floats:
        """These rows of the programme, with the offsets' columns written out, and transposed like `columns`."""
        if self._copies == 1:
            return self._columns.take(rows, axis=1)
        copy, source = np.divmod(rows, self._columns.shape[1])
        return np.vstack([self._columns.take(source, axis=1), copy == np.arange(1, self._copies)[:, None]])

    def _pivot_on_best_columns(self, penalty: Floats) -> None:
        """Pivot on the columns in use and on those whose correlation is highest against their penalty."""
        vertex, size, p = self._vertex, self._size, len(self._columns)
        slack = np.full(len(penalty), -np.inf)
        slack[:p] = penalty[:p] - np.abs(self._columns @ self._dual(penalty))
        slack[vertex.coef != 0] = slack[vertex.active[:size]] = -np.inf
        best = np.flatnonzero(slack <= np.sort(slack)[: 50 + 4 * size + np.count_nonzero(vertex.coef)][-1])
        programme = self._programme._replace(columns=self._columns[best[best < p]], norms=self._programme.norms[best])
        few = vertex._replace(
            gradient=vertex.gradient[best],
            coef=vertex.coef[best],
            coef_sign=vertex.coef_sign[best],
            active=best.searchsorted(vertex.active),
        )
        _, self._size, _ = pivot(programme, penalty[best], few, size, 1000)
        vertex.coef[best], vertex.coef_sign[best] = few.coef, few.coef_sign
        vertex.active[: self._size] = best[few.active[: self._size]]

    def _refresh(self) -> None:
        """Recompute from the basis all that the pivots update, which clears their rounding errors."""
        vertex, size, (p, n) = self._vertex, self._size, self._columns.shape
        tight = vertex.tight[:size]
        try:
            vertex.edges[:size, :size] = np.linalg.inv(self._basis(vertex.active[:size], tight))
        except np.linalg.LinAlgError:
            raise ConvergenceError("the simplex method met a singular basis") from None
        _interpolate(self._columns, self._perturbed, vertex.active, tight, vertex.edges, vertex.coef)
        vertex.residual[:n] = residuals(self._columns, self._perturbed[:n], vertex.coef[:p])
        if self._copies > 1:
            negative_fit = residuals(self._columns, np.zeros(n), vertex.coef[:p])
            vertex.residual[n:] = self._perturbed[n:] + (negative_fit - vertex.coef[p:, None]).ravel()
        _update_signs(vertex, self._programme.row_weights, self._magnitude, size)
        score = vertex.score + self._skew
        if self._copies > 1:
            vertex.gradient[p:], score = score[n:].reshape(-1, n).sum(axis=1), score.reshape(-1, n).sum(axis=0)
        np.matmul(self._columns, score, out=vertex.gradient[:p])

    def _basis(self, active: Indices, tight: Indices) -> Floats:
        """X[tight, active], transposed."""
        if self._copies == 1:
            return self._columns[active[:, None], tight]
        (p, n), column = self._columns.shape, active[:, None]
        return np.where(column < p, self._columns[column % p, tight % n], column == p - 1 + tight // n)

    def _unperturbed(self) -> Floats:
        vertex, tight, coef = self._vertex, self._vertex.tight[: self._size], self._vertex.coef.copy()
        _interpolate(self._columns, self._y, vertex.active, tight, vertex.edges, coef)
        _clear_rounding(self._magnitude, vertex.active, tight, vertex.edges, coef)
        return coef + self._origin


def typical_size(y: Floats) -> float:
    """The median of the nonzero |y|, which outliers of any size do not move."""
    sizes = np.abs(y[y != 0])
    middle = (len(sizes) - 1) // 2
    return float(np.partition(sizes, middle)[middle]) if len(sizes) else 1.0


def quantile_rows(values: Floats, weights: Floats, quantiles: Floats) -> Indices:
    """Where the weighted quantiles are. One that falls between two values is the one nearer the median."""
    order = values.argsort()
    below = weights[order].cumsum()
    return order[below.searchsorted(below[-1] * (quantiles + 1e-12 * (0.5 - quantiles)))]


def _has_risen(before: Vertex, after: Vertex, penalty: Floats) -> bool:
    """Whether the objective has risen. Only rows that changed sign are summed, as one outlier would swamp the rest."""
    rise = (after.score - before.score) @ after.residual - before.gradient @ (after.coef - before.coef)
    rise += penalty @ (np.abs(after.coef) - np.abs(before.coef))
    return bool(rise > _ROUNDING * len(after.residual) * np.abs(before.coef).sum())


def _movement(before: Floats, after: Floats) -> float:
    """A distance that few residuals have moved by."""
    change = after - before
    return 3.5 * float(np.sqrt(change @ change / len(change)))


@kernel
def _prepare(columns: Floats, y: Floats, row_weights: Floats, typical: float) -> tuple[Floats, Floats, Floats]:
    """Return the perturbed y, the size of each yᵢ (never zero) and about the norm of each weighted column."""
    (p, n), copies = columns.shape, len(y) // columns.shape[1]
    perturbed, magnitude, norms = np.empty(len(y)), np.empty(len(y)), np.empty(p + copies - 1)
    state = 1
    for i in range(len(y)):
        state = state * 48271 % 2147483647  # Park and Miller's generator
        magnitude[i] = abs(y[i]) + typical
        perturbed[i] = y[i] + _PERTURBATION * magnitude[i] * (state / 2147483647 - 0.5)
    for j in range(p):
        total = 0.0
        for i in range(n):
            total += (row_weights[i] * columns[j, i]) ** 2
        norms[j] = np.sqrt(copies * total)
    for j in range(p, len(norms)):
        norms[j] = np.sqrt(n)
    return perturbed, magnitude, norms


@kernel
def _interpolate(columns: Floats, y: Floats, active: Indices, tight: Indices, edges: Floats, coef: Floats) -> None:
    """Set the active coefficients so that the fit passes through the tight rows."""
    (p, n), missing, sources = columns.shape, np.empty(len(tight)), np.empty(len(tight), np.intp)
    for z in range(len(tight)):
        coef[active[z]], sources[z] = 0.0, tight[z] % n
    for _ in range(2):  # the second pass is iterative refinement
        for z in range(len(tight)):
            missing[z] = y[tight[z]] - (coef[p - 1 + tight[z] // n] if tight[z] >= n else 0.0)
        for j in range(p):
            if coef[j] != 0:
                for z in range(len(tight)):
                    missing[z] -= columns[j, sources[z]] * coef[j]
        for z in range(len(tight)):
            for a in range(len(tight)):
                coef[active[a]] += edges[z, a] * missing[z]


@kernel
def _clear_rounding(magnitude: Floats, active: Indices, tight: Indices, edges: Floats, coef: Floats) -> None:
    """Zero the active coefficients that only the perturbation kept from zero."""
    for a in range(len(tight)):
        noise = 0.0
        for z in range(len(tight)):
            noise += abs(edges[z, a]) * magnitude[tight[z]]
        if abs(coef[active[a]]) < 10 * _ROUNDING * noise:
            coef[active[a]] = 0.0


@kernel
def _update_signs(vertex: Vertex, row_weights: Floats, magnitude: Floats, size: int) -> None:
    """Take each sign from its value, unless that is rounding error: then the pivots' choice stands."""
    residual, score, coef, noise = vertex.residual, vertex.score, vertex.coef, 0.0
    for j in range(len(coef)):
        noise += _ROUNDING / 10 * abs(coef[j])
    for j in range(len(coef)):
        if abs(coef[j]) > noise:
            vertex.coef_sign[j] = np.sign(coef[j])
    for i in range(len(residual)):
        clear = abs(residual[i]) > noise + _ROUNDING * magnitude[i]
        score[i] = np.copysign(row_weights[i], residual[i]) if clear else score[i]
    for z in range(size):
        residual[vertex.tight[z]] = score[vertex.tight[z]] = 0.0
