"""The echo path models of ITU-T Recommendation G.168, Annex D."""

import functools
from pathlib import Path
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le

from shrinkcli.sources.scenarios.channel import Channel

Model = Annotated[int, Ge(1), Le(8)]


class G168(Channel):
    """One of the eight telephone echo paths of ITU-T G.168."""

    model: Model = 1
    """Which path."""
    echo_return_loss: Annotated[float, Ge(-100), Le(200)] = 0.0
    """How much weaker the path is made, in dB."""
    model_after: Model | None = None
    """The path from `change_at` on. Defaults to `model`."""

    def responses(self, rng: np.random.Generator) -> list[np.ndarray]:
        gain = 10 ** (-self.echo_return_loss / 20)
        models = [self.model, self.model_after or self.model] if self.change_at else [self.model]
        return [gain * echo_path(model) for model in models]

    def plant_rate(self) -> int:
        return 8000


@functools.cache
def echo_path(model: int) -> np.ndarray:
    file = Path(__file__).parents[1] / "data" / "g168_echo_paths.csv"
    models, gains, _, values = np.loadtxt(file, delimiter=",", skiprows=1, unpack=True)
    path = (gains * values)[models == model]
    path.flags.writeable = False
    return path
