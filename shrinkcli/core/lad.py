"""Exact penalised least absolute deviations, warm-started from one solve to the next."""

import numpy as np

from shrinkcli.core.columns import Floats, Indices, residuals
from shrinkcli.core.errors import ConvergenceError
from shrinkcli.core.jit import kernel
from shrinkcli.core.simplex import OPTIMAL, UNBOUNDED, pivot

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
        self._coef = np.zeros(p) if start is None else start.copy()
        self._side, self._sign = np.ones(p), np.ones(n)
        capacity = min(n, p) + 1
        self._active, self._tight = np.zeros(capacity, np.intp), np.zeros(capacity, np.intp)
        self._edges, self._size = np.empty((capacity, capacity)), 0
        # How far the residuals are expected to move in the next solve.
        self._reach = np.inf if start is None else 0.0
        self._refresh()

    def solve(self, penalty: Floats) -> Floats:
        """Return a minimiser, whose zeros are exact."""
        p, n = self._columns.shape
        tall, wide = n >= max(_WORTH_SCREENING, 10 * p), p >= max(_WORTH_SCREENING, 10 * n)
        first, reach = self._residual.copy(), self._reach
        for _ in range(200 + p):
            if self._pivot(penalty, 1 if tall or wide else 1000) == (OPTIMAL, 0):
                if tall:
                    self._reach = _movement(first, self._residual)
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
        size, dual = self._size, self._sign.copy()
        cost = (penalty * self._side - self._gradient)[self._active[:size]]
        dual[self._tight[:size]] = self._edges[:size, :size] @ cost
        return dual

    def _pivot_near_fit(self, penalty: Floats, reach: float) -> float:
        """Pivot on the rows within `reach` of the fit, or briefly on all; return the reach for the next round."""
        n, before = len(self._y), self._residual.copy()
        band = self._band(reach)
        if len(band) > n // 2:
            self._pivot(penalty, 10 + self._size // 2)
            self._refresh()
            return _movement(before, self._residual)

        objective = self._objective(penalty)
        state = self._coef, self._side, self._sign, self._active, self._tight
        saved, size = [array.copy() for array in state], self._size
        status, _ = self._pivot(penalty, 1000, band)
        self._refresh()
        if self._objective(penalty) > objective * (1 + _ROUNDING):
            self._coef, self._side, self._sign, self._active, self._tight = saved
            self._size = size
            self._refresh()
            return np.inf
        return np.inf if status == UNBOUNDED else _movement(before, self._residual) / 4

    def _pivot_on_best_columns(self, penalty: Floats) -> None:
        """Pivot on the columns in use and on those whose correlation is highest against their penalty."""
        size, count = self._size, 50 + 4 * self._size
        slack = penalty - np.abs(self._columns @ self.dual(penalty))
        slack[self._coef != 0] = slack[self._active[:size]] = -np.inf
        chosen = np.flatnonzero(slack <= np.sort(slack)[: count + np.count_nonzero(self._coef)][-1])
        coef, side, active = self._coef[chosen], self._side[chosen], chosen.searchsorted(self._active)
        _, self._size, _ = pivot(
            self._columns[chosen], self._norms[chosen], penalty[chosen], self._residual, self._sign,
            self._gradient[chosen], coef, side, active, self._tight, self._edges, size, 1000,
        )  # fmt: skip
        self._coef[chosen], self._side[chosen] = coef, side
        self._active[: self._size] = chosen[active[: self._size]]

    def _band(self, reach: float) -> Indices:
        distance = np.abs(self._residual)
        least = min(int(3 * np.sqrt(len(distance) * (np.count_nonzero(self._coef) + 1))), len(distance) - 1)
        if np.count_nonzero(distance <= reach) <= least:
            reach = np.partition(distance, least)[least]
        return np.flatnonzero(distance <= reach)

    def _pivot(self, penalty: Floats, limit: int, band: Indices | None = None) -> tuple[int, int]:
        columns, residual, sign, tight = self._columns, self._residual, self._sign, self._tight
        if band is not None:
            columns, residual, sign = columns.take(band, axis=1), residual[band], sign[band]
            tight = band.searchsorted(tight)
        status, self._size, pivots = pivot(
            columns, self._norms, penalty, residual, sign, self._gradient, self._coef, self._side,
            self._active, tight, self._edges, self._size, limit,
        )  # fmt: skip
        if band is not None:
            self._sign[band] = sign
            self._tight[: self._size] = band[tight[: self._size]]
        return status, pivots

    def _objective(self, penalty: Floats) -> float:
        return float(self._sign @ self._residual + penalty @ np.abs(self._coef))

    def _refresh(self) -> None:
        """Recompute from the basis all that the pivots update, which clears their rounding errors."""
        size = self._size
        if size:
            try:
                basis = self._columns[self._active[:size, None], self._tight[:size]]
                self._edges[:size, :size] = np.linalg.inv(basis)
            except np.linalg.LinAlgError:
                raise ConvergenceError("the LAD solver met a singular basis") from None
            _interpolate(self._columns, self._shaken, self._active, self._tight[:size], self._edges, self._coef)
        self._residual = residuals(self._columns, self._shaken, self._coef)
        _update_signs(self._residual, self._coef, self._magnitude, self._tight[:size], self._sign, self._side)
        self._gradient = self._columns @ self._sign

    def _unshaken(self) -> Floats:
        coef, tight = self._coef.copy(), self._tight[: self._size]
        _interpolate(self._columns, self._y, self._active, tight, self._edges, coef)
        _clear_rounding(self._magnitude, self._active, tight, self._edges, coef)
        return coef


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
