"""Normalised LMS: w ← w + μ·e·x*/(δ + ‖x‖²)."""

from shrinkcli.core.arrays import Array
from shrinkcli.core.compiler.jit import lean_kernel
from shrinkcli.core.vectors import add_conjugate
from shrinkcli.filters.batch import Batch, begin_with_energy, end_sample
from shrinkcli.filters.normalised import NormalisedFilter, regularise


class NLMS(NormalisedFilter):
    """Normalised least mean squares."""

    def _process(self, batch: Batch) -> None:
        _run(batch, self.step, *self._regularisation())


@lean_kernel
def _run(batch: Batch, step: float, fixed_delta: float, meter: Array) -> None:
    x, weights = batch.x, batch.weights
    for k in range(len(batch.desired)):
        error, energy = begin_with_energy(batch, k)
        delta, error = regularise(fixed_delta, meter, batch, energy, batch.desired[k], error)
        add_conjugate(weights, error * (step / (delta + energy)), x, batch.taps)
        end_sample(batch, k)
