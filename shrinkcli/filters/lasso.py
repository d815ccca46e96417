"""The exact lasso at every sample.

The bounded form is eq. 10 of de Campos and Apolinário. The penalised form is the time-weighted lasso of
Angelosante, Bazerque and Giannakis (2010).
"""

import math
from typing import ClassVar, Literal

import numpy as np

from shrinkcli.core.arrays import Array, aligned_zeros, padded
from shrinkcli.core.compiler.jit import inlined, lean_kernel
from shrinkcli.core.lasso import LassoState, add_sample, new_state, refit, restart, solve
from shrinkcli.core.rls.recursion import Step, accumulate, advance
from shrinkcli.core.rls.regularisation import RAISED
from shrinkcli.core.rls.state import Recursion
from shrinkcli.core.vectors import clear, copy, l1_norm, squared_norm
from shrinkcli.filters.batch import Batch, begin_sample, end_sample
from shrinkcli.filters.bounded import L1BoundedFilter
from shrinkcli.filters.settings import NonNegative, check_one_of

_AUTOMATIC = -1.0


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

    def _allocate(self, taps: int) -> None:
        super()._allocate(taps)
        self._rhs, self._noise_sums = aligned_zeros(padded(taps)), np.zeros(3)
        self._solver = new_state(taps, lower_only=True)

    def _process(self, batch: Batch) -> None:
        fraction, bound = self._bound_terms()
        if self.penalty is None:
            penalty = _AUTOMATIC if bound == math.inf else 0.0
        else:
            penalty = _AUTOMATIC if self.penalty == "auto" else self.penalty
        state = self._rls, self._rhs, self._solver, self._noise_sums
        self._check_solved(batch, _run(batch, *state, fraction, bound, penalty, self._relaxed))


@inlined
def _automatic_penalty(sums: Array, batch: Batch, step: Step) -> float:
    """σ·√(2·ln M·Σ λ²ᵃᵍᵉ‖x‖²/M): about the largest gradient that noise alone gives one of M taps.

    With γ = λ/variance, γe² estimates σ² from RLS's a priori error e. The mean weights it by γ again, which
    leaves out the samples that RLS could not yet predict. Silent input adds nothing.
    """
    energy, forgetting = squared_norm(batch.x, batch.taps), step.forgetting
    share = forgetting / step.variance if energy > 0 else 0.0
    sums[0] = squares = forgetting * sums[0] + (share * step.error) ** 2
    sums[1] = shares = forgetting * sums[1] + share
    sums[2] = excitation = forgetting**2 * sums[2] + energy / batch.taps
    return math.sqrt(2 * math.log(batch.taps) * excitation * squares / shares) if shares > 0 else 0.0


@lean_kernel
def _run(
    batch: Batch,
    rls: Recursion,
    rhs: Array,
    solver: LassoState,
    noise_sums: Array,
    fraction: float,
    bound: float,
    penalty: float,
    relaxed: bool,
) -> int:
    """Return how many samples were solved."""
    x, size, automatic = batch.x, len(batch.x), penalty == _AUTOMATIC
    for k in range(len(batch.desired)):
        begin_sample(batch, k)
        step = advance(rls, x, batch.desired[k])
        if step.delta_change == RAISED:
            clear(solver.coef, size)
            restart(solver, rls.gram, size)
        add_sample(solver, x, batch.desired[k], step.forgetting)
        accumulate(rls, rhs, x, batch.desired[k], step.forgetting)  # last, so that the solver finds R in the cache
        if automatic:
            penalty = _automatic_penalty(noise_sums, batch, step)
        if not solve(solver, rls.gram, rhs, size, penalty, fraction * l1_norm(rls.weights, size) + bound):
            return k
        copy(batch.weights, solver.coef, size)
        if relaxed:
            refit(solver, batch.weights)
        end_sample(batch, k)
    return len(batch.desired)
