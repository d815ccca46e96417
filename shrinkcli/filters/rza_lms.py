"""Reweighted zero-attracting LMS (Chen, Gu and Hero, 2009): w ← w + μ·e·x* − ρ·sign(w)/(1 + ε|w|)."""

from shrinkcli.filters.batch import Batch
from shrinkcli.filters.settings import NonNegative
from shrinkcli.filters.za_lms import ZALMS, run_attracted


class RZALMS(ZALMS):
    """Reweighted zero-attracting LMS: the pull spares large weights."""

    sharpness: NonNegative = 10.0
    """ε: a weight of size 1/ε feels half the pull."""

    def _process(self, batch: Batch) -> None:
        run_attracted(batch, self.step, self.attraction, self.sharpness)
