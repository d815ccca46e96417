"""Proportionate NLMS (Duttweiler, 2000).

γᵢ = max(ρ·max(δₚ, ‖w‖∞), |wᵢ|)        g = γ/mean(γ)        w ← w + μ·e·(g∘x*)/(xᵀ(g∘x*) + δ)
"""

from shrinkcli.core.arrays import Array
from shrinkcli.core.compiler.jit import lean_kernel
from shrinkcli.core.vectors import largest_magnitude, modulus, square
from shrinkcli.filters.batch import Batch, begin_with_energy, end_sample
from shrinkcli.filters.normalised import NormalisedFilter, regularise
from shrinkcli.filters.settings import Positive, Share


class PNLMS(NormalisedFilter):
    """Proportionate NLMS: each weight takes a step in proportion to its size."""

    floor: Share | None = None
    """ρ: the least step that a weight takes, over the largest. Defaults to 5/taps; 1 gives NLMS."""
    least_peak: Positive = 0.01
    """δₚ stands for the largest weight while all are smaller, so that they can leave zero."""

    def _process(self, batch: Batch) -> None:
        _run(batch, self.step, self.floor or min(5 / batch.taps, 1.0), self.least_peak, *self._regularisation())


@lean_kernel
def _run(batch: Batch, step: float, floor: float, least_peak: float, fixed_delta: float, meter: Array) -> None:
    x, weights, taps = batch.x, batch.weights, batch.taps
    for k in range(len(batch.desired)):
        error, energy = begin_with_energy(batch, k)
        delta, error = regularise(fixed_delta, meter, batch, energy, batch.desired[k], error)
        least = floor * max(least_peak, largest_magnitude(weights, taps))
        gains = weighted_energy = 0.0
        for i in range(taps):
            gain = max(least, modulus(weights[i]))
            gains += gain
            weighted_energy += gain * square(x[i])
        amount = error * (step / (weighted_energy + delta * gains / taps))
        for i in range(taps):
            weights[i] += amount * max(least, modulus(weights[i])) * x[i].conjugate()
        end_sample(batch, k)
