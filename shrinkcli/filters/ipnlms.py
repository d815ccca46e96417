"""Improved proportionate NLMS (Benesty and Gay, 2002), for M taps.

gᵢ = (1 − α)/2M + (1 + α)|wᵢ|/2‖w‖₁        w ← w + μ·e·(g∘x*)/(xᵀ(g∘x*) + δ(1 − α)/2M)
"""

from typing import Annotated

from annotated_types import Ge, Lt

from shrinkcli.core.arrays import Array
from shrinkcli.core.compiler.jit import lean_kernel
from shrinkcli.core.vectors import modulus, square
from shrinkcli.filters.batch import Batch, begin_with_energy, end_sample
from shrinkcli.filters.normalised import NormalisedFilter, regularise

# Keeps the gains finite while the weights are zero, and is too small to bring in a unit.
_TINY = 1e-150


class IPNLMS(NormalisedFilter):
    """Improved proportionate NLMS: large weights take larger steps."""

    proportion: Annotated[float, Ge(-1), Lt(1)] = -0.5
    """α: −1 gives NLMS, and towards 1 each step is in proportion to its weight."""

    def _process(self, batch: Batch) -> None:
        _run(batch, self.step, self.proportion, *self._regularisation())


@lean_kernel
def _run(batch: Batch, step: float, proportion: float, fixed_delta: float, meter: Array) -> None:
    x, weights = batch.x, batch.weights
    even = (1 - proportion) / (2 * batch.taps)
    for k in range(len(batch.desired)):
        error, energy = begin_with_energy(batch, k)
        delta, error = regularise(fixed_delta, meter, batch, energy, batch.desired[k], error)
        norm = weighted_energy = 0.0
        for i in range(len(x)):
            norm += modulus(weights[i])
            weighted_energy += modulus(weights[i]) * square(x[i])
        proportional = (1 + proportion) / (2 * norm + _TINY)
        amount = error * (step / (even * (energy + delta) + proportional * weighted_energy))
        for i in range(len(x)):
            weights[i] += amount * (even + proportional * modulus(weights[i])) * x[i].conjugate()
        end_sample(batch, k)
