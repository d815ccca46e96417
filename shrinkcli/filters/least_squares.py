"""What the least-squares filters share: the settings of the RLS recursion, on which each is built.

Each of them minimises, or starts from the minimiser of, J(w) = wᴴRw − 2·Re pᴴw. core/rls/ defines R and p.
"""

from typing import ClassVar, Literal

from shrinkcli.core.errors import ConvergenceError
from shrinkcli.core.rls.state import new_recursion
from shrinkcli.filters.base import Filter
from shrinkcli.filters.batch import Batch
from shrinkcli.filters.settings import Positive, Share


class LeastSquaresFilter(Filter):
    """A filter that runs the RLS recursion."""

    delta: Positive | Literal["auto"] = "auto"
    """Regularisation δ: the input's correlation matrix starts as δI. "auto" keeps it near 1 % of the input's power."""
    forgetting: Share = 1.0
    """Forgetting factor λ. With 1, all samples count alike."""

    _square_arrays = 1
    _needs_gram: ClassVar[bool] = False

    def _allocate(self, taps: int) -> None:
        delta = None if self.delta == "auto" else self.delta
        self._rls = new_recursion(taps, delta, self.forgetting, self.weights.dtype, self._needs_gram)

    def _check_solved(self, batch: Batch, solved: int) -> None:
        """Raise if an exact solver gave up within the block."""
        if solved < len(batch.desired):
            sample = solved + 1 + (self._stream.samples if self._stream else 0)
            self.reset()
            advice = "" if self.delta == "auto" else "; raise delta, or leave it out so that it follows the input"
            raise ConvergenceError(f"{type(self).__name__} found no exact solution at sample {sample}{advice}")
