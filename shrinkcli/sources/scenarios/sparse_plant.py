"""The usual test of sparsity-aware filters."""

import numpy as np

from shrinkcli.common.errors import SettingError
from shrinkcli.common.limits import require_few_taps
from shrinkcli.sources.scenarios.base import Count
from shrinkcli.sources.scenarios.channel import Channel


class SparsePlant(Channel):
    """A few Gaussian taps at random places, of norm 1, drawn anew for each run and at `change_at`."""

    taps: Count = 64
    """The filter's length."""
    nonzero: Count = 8
    """How many taps are not zero."""

    def responses(self, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
        length = self.taps - max(self.delay, self.delay_after or 0)
        return sparse_response(rng, length, self.nonzero), sparse_response(rng, length, self.nonzero)


def sparse_response(rng: np.random.Generator, length: int, nonzero: int) -> np.ndarray:
    require_few_taps("taps", length)
    if nonzero > length:
        raise SettingError("nonzero", f"{nonzero} is more than the {length} taps after the delay")
    # Whole-length draws keep the earlier taps when a sweep raises `nonzero`.
    places, values = rng.permutation(length)[:nonzero], rng.standard_normal(length)[:nonzero]
    response = np.zeros(length)
    response[places] = values / np.linalg.norm(values)
    return response
