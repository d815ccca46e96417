"""The exact lasso at every sample.

The bounded form is eq. 10 of de Campos and Apolinário. The penalised form is the time-weighted lasso of
Angelosante, Bazerque and Giannakis (2010).
"""

import math
from typing import ClassVar, Literal

import numpy as np

from shrinkcli.core.lanes import aligned_zeros, padded
from shrinkcli.core.lasso import INDEX_ROWS, REAL_ROWS, LassoState, add_sample, refit, solve, state_in
from shrinkcli.core.lean import inlined, lean_kernel
from shrinkcli.core.normal_equations import accumulate
from shrinkcli.core.vectors import Array, copy, l1_norm, squared_norm
from shrinkcli.filters.block import Block, begin_sample, end_sample
from shrinkcli.filters.bounded import L1BoundedFilter
from shrinkcli.filters.recursion import Recursion, advance
from shrinkcli.filters.settings import NonNegative, check_one_of

_AUTOMATIC = -1.0


class Lasso(L1BoundedFilter):
    """The exact least-squares weights under an L1 bound or penalty."""

    penalty: NonNegative | Literal["auto"] | None = None
    """Minimise ½J + penalty·‖w‖₁. "auto", the default without a bound, follows the measured noise."""

    _square_arrays = 3
    _relaxed: ClassVar[bool] = False

    def __post_init__(self) -> None:
        super().__post_init__()
        check_one_of(self, "fraction", "bound", "oracle_fraction", "penalty", required=False)

    def _allocate(self, taps: int) -> None:
        super()._allocate(taps)
        width = padded(taps)
        self._gram, self._rhs = self._new_normal_equations(taps)
        self._solver = state_in(aligned_zeros(REAL_ROWS + width, width), np.zeros((INDEX_ROWS, width), np.int64))
        self._noise_sums = np.zeros(3)

    def _process(self, block: Block) -> None:
        fraction, bound = self._bound_terms()
        if self.penalty is None:
            penalty = _AUTOMATIC if bound == math.inf else 0.0
        else:
            penalty = _AUTOMATIC if self.penalty == "auto" else self.penalty
        state = self._rls, self._gram, self._rhs, self._solver, self._noise_sums
        self._check_solved(block, _run(block, *state, fraction, bound, penalty, self._relaxed))


@inlined
def _automatic_penalty(sums: Array, block: Block, forgetting: float, error: float, variance: float) -> float:
    """σ·√(2·ln M·Σ λ²ᵃᵍᵉ‖x‖²/M): about the largest gradient that noise alone gives one of M taps.

    With γ = λ/variance, γe² estimates σ² from RLS's a priori error e. The mean weights it by γ again, which
    leaves out the samples that RLS could not yet predict. Silent input adds nothing.
    """
    energy = squared_norm(block.x, block.taps)
    share = forgetting / variance if energy > 0 else 0.0
    sums[0] = squares = forgetting * sums[0] + (share * error) ** 2
    sums[1] = shares = forgetting * sums[1] + share
    sums[2] = excitation = forgetting**2 * sums[2] + energy / block.taps
    return math.sqrt(2 * math.log(block.taps) * excitation * squares / shares) if shares > 0 else 0.0


@lean_kernel
def _run(
    block: Block,
    rls: Recursion,
    gram: Array,
    rhs: Array,
    solver: LassoState,
    noise_sums: Array,
    fraction: float,
    bound: float,
    penalty: float,
    relaxed: bool,
) -> int:
    """Return how many samples were solved."""
    x, level = block.x, penalty
    for k in range(len(block.desired)):
        begin_sample(block, k)
        forgetting, error, variance = advance(rls, x, block.desired[k])
        accumulate(gram, rhs, x, block.desired[k], forgetting)
        add_sample(solver, x, block.desired[k], forgetting)
        if penalty == _AUTOMATIC:
            level = _automatic_penalty(noise_sums, block, forgetting, error, variance)
        if not solve(solver, gram, rhs, len(x), level, fraction * l1_norm(rls.weights, len(x)) + bound):
            return k
        copy(block.weights, solver.coef, block.taps)
        if relaxed:
            refit(solver, block.weights)
        end_sample(block, k)
    return len(block.desired)
