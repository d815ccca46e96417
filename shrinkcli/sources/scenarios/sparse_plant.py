"""The usual test of sparsity-aware filters."""

import numpy as np

from shrinkcli.common.errors import SettingError
from shrinkcli.common.limits import require_few_taps
from shrinkcli.sources.scenarios.base import Count, NoisyScenario
from shrinkcli.sources.scenarios.channel import Channel


class SparsePlant(Channel):
    """A few Gaussian taps at random places, of norm 1, drawn anew for each run and at `change_at`."""

    taps: Count = 64
    """The filter's length."""
    nonzero: Count = 8
    """How many taps are not zero."""

    def responses(self, rng: np.random.Generator) -> list[np.ndarray]:
        length = self.taps - max(self.delay, self.delay_after or 0)
        # A drift draws from the same stream, and stored results have it start after two responses.
        count = 2 if self.change_at or self.drift_variance else 1
        return [sparse_response(self, rng, length, self.nonzero) for _ in range(count)][: len(self.delays())]


def sparse_response(scenario: NoisyScenario, rng: np.random.Generator, length: int, nonzero: int) -> np.ndarray:
    require_few_taps("taps", length)
    if nonzero > length:
        raise SettingError("nonzero", f"{nonzero} is more than the {length} taps after the delay")
    # Whole-length draws keep the earlier taps when a sweep raises `nonzero`.
    places, values = rng.permutation(length)[:nonzero], scenario.gaussian(rng, length)[:nonzero]
    response = np.zeros(length, values.dtype)
    response[places] = values / np.linalg.norm(values)
    return response
