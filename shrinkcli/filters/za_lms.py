"""Zero-attracting LMS (Chen, Gu and Hero, 2009): w ← w + μ·e·x* − ρ·sign(w)."""

from shrinkcli.core.compiler.jit import lean_kernel
from shrinkcli.core.vectors import modulus, signed
from shrinkcli.filters.batch import Batch, begin_sample, end_sample
from shrinkcli.filters.lms import LMS
from shrinkcli.filters.settings import NonNegative


class ZALMS(LMS):
    """Zero-attracting LMS: each step also pulls every weight towards zero."""

    attraction: NonNegative = 1e-5
    """ρ, the pull at each sample. With 0 this is plain LMS."""

    def _process(self, batch: Batch) -> None:
        run_attracted(batch, self.step, self.attraction, 0.0)


@lean_kernel
def run_attracted(batch: Batch, step: float, attraction: float, sharpness: float) -> None:
    """w ← w + μ·e·x* − ρ·sign(w)/(1 + ε|w|), where ε is `sharpness`."""
    x, weights = batch.x, batch.weights
    for k in range(len(batch.desired)):
        amount = step * begin_sample(batch, k)
        if sharpness == 0:  # spares the divisions
            for i in range(len(x)):
                weights[i] += amount * x[i].conjugate() - signed(attraction, weights[i])
        else:
            for i in range(len(x)):
                pull = attraction / (1 + sharpness * modulus(weights[i]))
                weights[i] += amount * x[i].conjugate() - signed(pull, weights[i])
        end_sample(batch, k)
