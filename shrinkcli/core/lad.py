"""Exact penalised least absolute deviations, warm-started from one solve to the next."""

import copy

import numpy as np

from shrinkcli.core.columns import Floats, Indices, residuals
from shrinkcli.core.errors import ConvergenceError
from shrinkcli.core.jit import kernel
from shrinkcli.core.simplex import OPTIMAL, UNBOUNDED, Vertex, pivot

# Ties make the simplex method cycle, so it runs on a y that is shaken by this much, relative to its size.
# Only the basis comes from there: the coefficients are computed from the true y.
_SHAKE = 1e-9
_ROUNDING = 1e-13
_WORTH_SCREENING = 1500


class LADSolver:
    """Minimises Σ|y − Xβ| + Σ penaltyⱼ·|βⱼ|, where `columns` is Xᵀ.

    On tall data most residuals keep their sign, so the pivots see only a band of rows near the fit; on wide
    data, only the likeliest columns. An answer counts once a freshly factorised basis needs no pivot on the
    whole problem.
    """

    def __init__(self, columns: Floats, y: Floats, start: Floats | None = None) -> None:
        p, n = columns.shape
        self._columns, self._y = columns, y
        self._shaken, self._magnitude, self._norms = _prepare(columns, y)
        capacity, self._size = min(n, p) + 1, 0
        self._at = Vertex(
            residual=np.empty(n),
            sign=np.ones(n),
            gradient=np.empty(p),
            coef=np.zeros(p) if start is None else start.copy(),
            side=np.ones(p),
            active=np.zeros(capacity, np.intp),
            tight=np.zeros(capacity, np.intp),
            edges=np.empty((capacity, capacity)),
        )
        # How far the residuals are expected to move in the next solve.
        self._reach = np.inf if start is None else 0.0
        self._refresh()

    def solve(self, penalty: Floats) -> Floats:
        """Return a minimiser, whose zeros are exact."""
        p, n = self._columns.shape
        tall, wide = n >= max(_WORTH_SCREENING, 10 * p), p >= max(_WORTH_SCREENING, 10 * n)
        first, reach = self._at.residual.copy(), self._reach
        for _ in range(200 + p):
            if self._pivot(penalty, 1 if tall or wide else 1000):
                if tall:
                    self._reach = _movement(first, self._at.residual)
                return self._unshaken()
            if tall:
                reach = self._pivot_near_fit(penalty, reach)
                continue
            if wide:
                self._pivot_on_best_columns(penalty)
            self._refresh()
        raise ConvergenceError("the LAD solver did not reach an optimum; are some columns nearly identical?")

    def dual(self, penalty: Floats) -> Floats:
        """The last solve's certificate u: |u| ≤ 1, |Xᵀu| ≤ penalty, and uᵀy is the minimum."""
        at, size, dual = self._at, self._size, self._at.sign.copy()
        dual[at.tight[:size]] = at.edges[:size, :size] @ (penalty * at.side - at.gradient)[at.active[:size]]
        return dual

    def _pivot(self, penalty: Floats, limit: int) -> bool:
        """Pivot on the whole problem. Return whether it was optimal already."""
        status, self._size, pivots = pivot(self._columns, self._norms, penalty, self._at, self._size, limit)
        return status == OPTIMAL and pivots == 0

    def _pivot_near_fit(self, penalty: Floats, reach: float) -> float:
        """Pivot on the rows within `reach` of the fit, or briefly on all; return the reach for the next round."""
        band, before, size = self._band(reach), copy.deepcopy(self._at), self._size
        if len(band) > len(self._y) // 2:
            self._pivot(penalty, 10 + size // 2)
            self._refresh()
            return _movement(before.residual, self._at.residual)

        at = self._at
        near = at._replace(residual=at.residual[band], sign=at.sign[band], tight=band.searchsorted(at.tight))
        status, self._size, _ = pivot(self._columns.take(band, axis=1), self._norms, penalty, near, size, 1000)
        at.sign[band], at.tight[: self._size] = near.sign, band[near.tight[: self._size]]
        self._refresh()
        if _objective(self._at, penalty) > _objective(before, penalty) * (1 + _ROUNDING):
            self._at, self._size = before, size
            self._refresh()
            return np.inf
        return np.inf if status == UNBOUNDED else _movement(before.residual, self._at.residual) / 4

    def _band(self, reach: float) -> Indices:
        distance = np.abs(self._at.residual)
        least = min(int(3 * np.sqrt(len(distance) * (np.count_nonzero(self._at.coef) + 1))), len(distance) - 1)
        if np.count_nonzero(distance <= reach) <= least:
            reach = np.partition(distance, least)[least]
        return np.flatnonzero(distance <= reach)

    def _pivot_on_best_columns(self, penalty: Floats) -> None:
        """Pivot on the columns in use and on those whose correlation is highest against their penalty."""
        at, size = self._at, self._size
        slack = penalty - np.abs(self._columns @ self.dual(penalty))
        slack[at.coef != 0] = slack[at.active[:size]] = -np.inf
        best = np.flatnonzero(slack <= np.sort(slack)[: 50 + 4 * size + np.count_nonzero(at.coef)][-1])
        few = at._replace(
            gradient=at.gradient[best], coef=at.coef[best], side=at.side[best], active=best.searchsorted(at.active)
        )
        _, self._size, _ = pivot(self._columns[best], self._norms[best], penalty[best], few, size, 1000)
        at.coef[best], at.side[best], at.active[: self._size] = few.coef, few.side, best[few.active[: self._size]]

    def _refresh(self) -> None:
        """Recompute from the basis all that the pivots update, which clears their rounding errors."""
        at, size, tight = self._at, self._size, self._at.tight[: self._size]
        try:
            at.edges[:size, :size] = np.linalg.inv(self._columns[at.active[:size, None], tight])
        except np.linalg.LinAlgError:
            raise ConvergenceError("the LAD solver met a singular basis") from None
        _interpolate(self._columns, self._shaken, at.active, tight, at.edges, at.coef)
        at.residual[:] = residuals(self._columns, self._shaken, at.coef)
        _update_signs(at.residual, at.coef, self._magnitude, tight, at.sign, at.side)
        np.matmul(self._columns, at.sign, out=at.gradient)

    def _unshaken(self) -> Floats:
        at, tight, coef = self._at, self._at.tight[: self._size], self._at.coef.copy()
        _interpolate(self._columns, self._y, at.active, tight, at.edges, coef)
        _clear_rounding(self._magnitude, at.active, tight, at.edges, coef)
        return coef


def _objective(at: Vertex, penalty: Floats) -> float:
    return float(at.sign @ at.residual + penalty @ np.abs(at.coef))


def _movement(before: Floats, after: Floats) -> float:
    """A distance that few residuals have moved by."""
    change = after - before
    return 3.5 * float(np.sqrt(change @ change / len(change)))


@kernel
def _prepare(columns: Floats, y: Floats) -> tuple[Floats, Floats, Floats]:
    """Return the shaken y, the size of each yᵢ (never zero) and the norm of each column."""
    exponents, nonzero = 0.0, 0
    for i in range(0, len(y), 1 + len(y) // 200):
        if y[i] != 0:
            exponents += np.log(abs(y[i]))
            nonzero += 1
    typical = np.exp(exponents / nonzero) if nonzero else 0.0  # a geometric mean, which outliers barely move
    if typical == 0:
        for value in y:
            typical = max(typical, abs(value))
    shaken, magnitude, norms = np.empty(len(y)), np.empty(len(y)), np.empty(len(columns))
    state = 1
    for i in range(len(y)):
        state = state * 48271 % 2147483647  # Park and Miller's generator
        magnitude[i] = abs(y[i]) + (typical if typical > 0 else 1.0)
        shaken[i] = y[i] + _SHAKE * magnitude[i] * (state / 2147483647 - 0.5)
    for j in range(len(columns)):
        total = 0.0
        for i in range(len(y)):
            total += columns[j, i] ** 2
        norms[j] = np.sqrt(total)
    return shaken, magnitude, norms


@kernel
def _interpolate(columns: Floats, y: Floats, active: Indices, tight: Indices, edges: Floats, coef: Floats) -> None:
    """Correct the active coefficients so that the fit passes through the tight rows."""
    missing = np.empty(len(tight))
    for _ in range(2):  # the second pass is iterative refinement
        for z in range(len(tight)):
            missing[z] = y[tight[z]]
        for j in range(len(coef)):
            if coef[j] != 0:
                for z in range(len(tight)):
                    missing[z] -= columns[j, tight[z]] * coef[j]
        for z in range(len(tight)):
            for a in range(len(tight)):
                coef[active[a]] += edges[z, a] * missing[z]


@kernel
def _clear_rounding(magnitude: Floats, active: Indices, tight: Indices, edges: Floats, coef: Floats) -> None:
    """Zero the active coefficients that only the shaking kept from zero."""
    for a in range(len(tight)):
        noise = 0.0
        for z in range(len(tight)):
            noise += abs(edges[z, a]) * magnitude[tight[z]]
        if abs(coef[active[a]]) < 10 * _ROUNDING * noise:
            coef[active[a]] = 0.0


@kernel
def _update_signs(
    residual: Floats, coef: Floats, magnitude: Floats, tight: Indices, sign: Floats, side: Floats
) -> None:
    """Take each sign from its value, unless that is rounding error: then the pivots' choice stands."""
    noise = 0.0
    for j in range(len(coef)):
        noise += _ROUNDING / 10 * abs(coef[j])
    for j in range(len(coef)):
        if abs(coef[j]) > noise:
            side[j] = np.sign(coef[j])
    for i in range(len(residual)):
        clear = abs(residual[i]) > noise + _ROUNDING * magnitude[i]
        sign[i] = np.copysign(1.0, residual[i]) if clear else sign[i]
    for i in tight:
        residual[i] = sign[i] = 0.0
