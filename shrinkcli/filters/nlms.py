"""Normalised LMS: w ← w + μ·e·x*/(δ + ‖x‖²)."""

from shrinkcli.core.lean import lean_kernel
from shrinkcli.core.vectors import Array, squared_norm
from shrinkcli.filters.block import Block, begin_sample, end_sample
from shrinkcli.filters.normalised import NormalisedFilter, regularise


class NLMS(NormalisedFilter):
    """Normalised least mean squares."""

    supports_complex = True

    def _process(self, block: Block) -> None:
        _run(block, self.step, *self._regularisation())


@lean_kernel
def _run(block: Block, step: float, fixed_delta: float, meter: Array) -> None:
    x, weights = block.x, block.weights
    for k in range(len(block.desired)):
        error = begin_sample(block, k)
        energy = squared_norm(x, block.taps)
        delta, error = regularise(fixed_delta, meter, block, energy, block.desired[k], error)
        amount = error * (step / (delta + energy))
        for i in range(len(x)):
            weights[i] += amount * x[i].conjugate()
        end_sample(block, k)
