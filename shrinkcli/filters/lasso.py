"""The exact lasso at every sample.

The bounded form is eq. 10 of de Campos and Apolinário. The penalised form is the time-weighted lasso of
Angelosante, Bazerque and Giannakis (2010). Only `fraction` needs RLS beside it; core/streaming/ serves the rest.
"""

import math
from typing import ClassVar, Literal

import numpy as np

from shrinkcli.core.arrays import Array, aligned_zeros, padded, row_stride
from shrinkcli.core.compiler.jit import lean_kernel
from shrinkcli.core.lasso import LassoState, add_sample, new_state, refit, restart, solve
from shrinkcli.core.rls.recursion import LEAST_INPUT, accumulate, advance
from shrinkcli.core.rls.regularisation import RAISED
from shrinkcli.core.rls.state import Recursion
from shrinkcli.core.streaming import cone, screening
from shrinkcli.core.streaming.moments import AUTOMATIC, SKIPPED, Moments, add_moments, new_moments
from shrinkcli.core.vectors import clear, copy, l1_norm
from shrinkcli.filters.batch import Batch, begin_sample, end_sample
from shrinkcli.filters.bounded import L1BoundedFilter
from shrinkcli.filters.settings import NonNegative, check_one_of

_FEW_TAPS = 32  # so few that screening them costs more than it saves


class Lasso(L1BoundedFilter):
    """The exact least-squares weights under an L1 bound or penalty."""

    penalty: NonNegative | Literal["auto"] | None = None
    """Minimise ½J + penalty·‖w‖₁. "auto", the default without a bound, follows the measured noise."""

    _square_arrays = 3
    _needs_gram = True
    _relaxed: ClassVar[bool] = False

    def _check(self) -> None:
        super()._check()
        check_one_of(self, "fraction", "bound", "oracle_fraction", "penalty", required=False)

    @property
    def supports_complex(self) -> bool:  # type: ignore[override]
        return self.fraction is None and self.bound is None and self.oracle_fraction is None

    def state_bytes(self, taps: int) -> int:
        """Without `fraction`, that is for a delay line with few nonzero taps. It grows with their square."""
        return super().state_bytes(taps) if self.fraction else 8 * row_stride(taps) * (padded(taps) + 40) + 50_000

    def _allocate(self, taps: int) -> None:
        if self.fraction:
            super()._allocate(taps)
            self._rhs, self._solver = aligned_zeros(padded(taps)), new_state(taps, lower_only=True)
            return
        delta = None if self.delta == "auto" else self.delta
        self._moments = new_moments(taps, delta, self.forgetting, self.weights.dtype)
        if np.iscomplexobj(self.weights):
            self._cone = cone.new_state(taps)
        else:
            self._screen, self._solver = screening.new_screen(taps, min(taps, _FEW_TAPS))

    def _process(self, batch: Batch) -> None:
        fraction, bound = self._bound_terms()
        if fraction:
            self._check_solved(batch, _run_fraction(batch, self._rls, self._rhs, self._solver, fraction, self._relaxed))
            return
        penalty = 0.0 if bound < math.inf else AUTOMATIC if self.penalty in (None, "auto") else float(self.penalty or 0)
        batch = batch._replace(inputs=np.where(np.abs(batch.inputs) < LEAST_INPUT, 0.0, batch.inputs))
        if np.iscomplexobj(batch.x):
            self._check_solved(batch, _run_complex(batch, self._moments, self._cone, penalty, self._relaxed))
            return
        k, taken, stop = 0, 0, self._count_screened(batch)
        while k < len(batch.desired):
            if k == stop:
                self._screen, self._solver = screening.without_ring(self._screen, self._solver, self._moments)
                stop = len(batch.desired)
            state = self._moments, self._screen, self._solver
            k, outcome = _run(batch, *state, k, taken, stop, penalty, bound, self._relaxed)
            if outcome == screening.FULL:
                capacity, taken = min(2 * len(self._screen.members), batch.taps), k + 1
                self._screen, self._solver = screening.enlarged(self._screen, self._solver, capacity)
            elif outcome == screening.FAILED:
                self._check_solved(batch, k)

    def _count_screened(self, batch: Batch) -> int:
        """How many of the block's samples come before the ring must go, because they are no long delay line."""
        if len(self._screen.ring) and batch.taps <= _FEW_TAPS:
            return 0
        if batch.stride < 0 or not len(self._screen.ring) or self._stream is None:
            return len(batch.desired)
        rows = batch.inputs.reshape(-1, batch.taps)
        follows = np.r_[(rows[0, 1:] == self._stream.delay_line).all(), (rows[1:, 1:] == rows[:-1, :-1]).all(axis=1)]
        return len(rows) if follows.all() else int(follows.argmin())


@lean_kernel
def _run(
    batch: Batch,
    moments: Moments,
    screen: screening.Screen,
    solver: LassoState,
    first: int,
    taken: int,
    stop: int,
    penalty: float,
    bound: float,
    relaxed: bool,
) -> tuple[int, int]:
    """Solve the samples from `first` to `stop`; those before `taken` are in R and p. Return where it ended, and why."""
    counts = screen.counts[0]
    for k in range(first, stop):
        if k >= taken:
            priors = add_moments(moments, batch.x, batch.desired[k], begin_sample(batch, k), batch.weights)
            if priors != SKIPPED:
                screening.follow_sample(screen, solver, moments, priors, batch.x, batch.desired[k])
            counts.penalty = screening.find_penalty(screen, solver, moments) if penalty == AUTOMATIC else penalty
        outcome = screening.solve_screened(screen, solver, moments, batch.weights, bound)
        if outcome != screening.SOLVED:
            return k, outcome
        if relaxed:
            screening.write_refit(screen, solver, batch.weights)
        end_sample(batch, k)
    return stop, screening.SOLVED


@lean_kernel
def _run_complex(batch: Batch, moments: Moments, state: cone.ConeState, penalty: float, relaxed: bool) -> int:
    """Return how many samples were solved."""
    for k in range(len(batch.desired)):
        if add_moments(moments, batch.x, batch.desired[k], begin_sample(batch, k), batch.weights) != SKIPPED:
            if not cone.advance(state, moments, batch.x, penalty):
                return k
            cone.write_weights(state, moments, batch.weights, relaxed)
        end_sample(batch, k)
    return len(batch.desired)


@lean_kernel
def _run_fraction(batch: Batch, rls: Recursion, rhs: Array, solver: LassoState, fraction: float, relaxed: bool) -> int:
    """Return how many samples were solved."""
    x, size = batch.x, len(batch.x)
    for k in range(len(batch.desired)):
        begin_sample(batch, k)
        step = advance(rls, x, batch.desired[k])
        if step.delta_change == RAISED:
            clear(solver.coef, size)
            restart(solver, rls.gram, size)
        add_sample(solver, x, batch.desired[k], step.forgetting)
        accumulate(rls, rhs, x, batch.desired[k], step.forgetting)  # last, so that the solver finds R in the cache
        if not solve(solver, rls.gram, rhs, size, 0.0, fraction * l1_norm(rls.weights, size)):
            return k
        copy(batch.weights, solver.coef, size)
        if relaxed:
            refit(solver, batch.weights)
        end_sample(batch, k)
    return len(batch.desired)
