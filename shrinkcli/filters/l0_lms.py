"""ℓ₀-LMS (Gu, Jin and Mei, 2009), as Su, Jin, Gu and Wang (2012) state it.

w ← w + μ·e·x* − 2κα·sign(w)·max(0, 1 − α|w|)
"""

from shrinkcli.core.compiler.jit import lean_kernel
from shrinkcli.core.vectors import modulus, signed
from shrinkcli.filters.batch import Batch, begin_sample, end_sample
from shrinkcli.filters.lms import LMS
from shrinkcli.filters.settings import NonNegative, Positive


class L0LMS(LMS):
    """LMS with an approximate L0 penalty: only small weights are pulled to zero."""

    attraction: NonNegative = 1e-6
    """κ, the weight of the penalty. With 0 this is plain LMS."""
    sharpness: Positive = 5.0
    """α: a weight larger than 1/α feels no pull."""

    def _process(self, batch: Batch) -> None:
        _run(batch, self.step, self.attraction, self.sharpness)


@lean_kernel
def _run(batch: Batch, step: float, attraction: float, sharpness: float) -> None:
    x, weights = batch.x, batch.weights
    for k in range(len(batch.desired)):
        amount = step * begin_sample(batch, k)
        for i in range(len(x)):
            pull = 2 * attraction * sharpness * max(0.0, 1 - sharpness * modulus(weights[i]))
            weights[i] += amount * x[i].conjugate() - signed(pull, weights[i])
        end_sample(batch, k)
