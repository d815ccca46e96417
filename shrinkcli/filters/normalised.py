"""What the normalised filters share: a regularisation δ that can follow the input's level.

The level is a running mean of the energy ‖x‖² in which each sample counts by its own energy. So silence and pauses
hardly lower it, and δ keeps the noise in them from throwing the weights.
"""

from typing import Any, Literal

import numpy as np

from shrinkcli.core.arrays import Array
from shrinkcli.core.compiler.jit import inlined
from shrinkcli.core.vectors import clear, square
from shrinkcli.filters.base import MAX_LMS_TAPS, Filter
from shrinkcli.filters.batch import Batch
from shrinkcli.filters.settings import Positive

_SHARE = 0.03  # δ over the level
_MEMORY = 1 - 1e-4  # the running mean's forgetting factor
_SILENT = 1e-200
_LOUDER = 10**0.5  # irrational, so that whole-number input never ties with it
_LEVEL, _TOTAL_ENERGY, _NEXT_CHECK, _ERROR_REMOVED = range(4)


class NormalisedFilter(Filter):
    """An LMS filter whose step is divided by the input's energy."""

    step: Positive = 0.5
    """Step size μ. The filter is stable below 2."""
    delta: Positive | Literal["auto"] = "auto"
    """Regularisation δ, added to the input's energy ‖x‖². "auto" is 3 % of that energy's level outside pauses."""

    supports_complex = True
    max_taps = MAX_LMS_TAPS

    def _allocate(self, taps: int) -> None:
        self._meter = np.array([1.0, 0.0, 0.0, 0.0])

    def _regularisation(self) -> tuple[float, Array]:
        """The first two arguments of `regularise`."""
        return 0.0 if self.delta == "auto" else self.delta, self._meter


@inlined
def regularise(delta: float, meter: Array, batch: Batch, energy: float, desired: Any, error: Any) -> tuple[float, Any]:
    """Return the δ and the error with which to adapt. A `delta` of 0 stands for "auto".

    Nothing shows that an opening is faint until louder input comes, and by then noise may have made the weights
    huge. So at each new high of the energy they are cleared, if they have predicted worse than zeros since the last.
    """
    if delta > 0:
        return delta, error
    if energy > _SILENT:
        earlier = _MEMORY * meter[_TOTAL_ENERGY]
        meter[_TOTAL_ENERGY] = earlier + energy
        reciprocal = 1 / (earlier + energy)
        meter[_LEVEL] = meter[_LEVEL] * (earlier * reciprocal) + energy * (energy * reciprocal)
        meter[_ERROR_REMOVED] += square(desired) - square(error)
        if energy > meter[_NEXT_CHECK]:
            if meter[_ERROR_REMOVED] < 0:
                clear(batch.weights, batch.taps)
                error = desired
            meter[_NEXT_CHECK], meter[_ERROR_REMOVED] = _LOUDER * energy, 0.0
    return _SHARE * meter[_LEVEL], error
