"""A user's own impulse response."""

import numpy as np

from shrinkcli.config.inputs import InputFile
from shrinkcli.sources.recording import read_signal
from shrinkcli.sources.scenarios.channel import Channel
from shrinkcli.sources.scenarios.delay_line import common_rate


class PlantFile(Channel):
    """An impulse response from a one-column CSV, WAV or FLAC file."""

    path: InputFile
    """The response, first tap first."""
    path_after: InputFile | None = None
    """The response from `change_at` on. Defaults to `path`."""

    def __post_init__(self) -> None:
        paths = [self.path, self.path_after or self.path] if self.change_at else [self.path]
        self._responses = [read_signal(path) for path in paths]
        super().__post_init__()

    def responses(self, rng: np.random.Generator) -> list[np.ndarray]:
        return self._responses

    def plant_rate(self) -> int | None:
        return common_rate("path_after", [self.path, self.path_after])
