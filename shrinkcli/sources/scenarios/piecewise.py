"""A plant that changes any number of times."""

from itertools import pairwise
from typing import Annotated

import numpy as np
from annotated_types import Len
from pydantic import Field

from shrinkcli.common.errors import SettingError, blaming
from shrinkcli.config.inputs import InputFile
from shrinkcli.config.settings import Settings
from shrinkcli.sources.recording import read_signal
from shrinkcli.sources.scenarios.base import Count
from shrinkcli.sources.scenarios.delay_line import DelayLine, common_rate
from shrinkcli.sources.scenarios.sparse_plant import sparse_response


class Stretch(Settings):
    """One plant of a `piecewise` scenario. Give one of `weights`, `path` and `nonzero`."""

    first: int = Field(alias="from", ge=1, description="The first sample, counted from 1, at which this plant holds.")
    weights: Annotated[list[float], Len(1)] | None = None
    """The impulse response, first tap first. A short one is padded with zeros."""
    path: InputFile | None = None
    """A one-column CSV, WAV or FLAC file that holds the response."""
    nonzero: Count | None = None
    """So many Gaussian taps at random places, of norm 1, drawn anew for each run."""


class Piecewise(DelayLine):
    """A plant for each stretch of samples."""

    plants: Annotated[list[Stretch], Len(1)]
    """The plants, in the order in which they take over."""

    def __post_init__(self) -> None:
        self.plants = [Stretch.model_validate(stretch) for stretch in self.plants]
        super().__post_init__()
        if self.plants[0].first != 1:
            raise SettingError("plants.0.from", "should be 1: the first plant holds from the first sample")
        for index, (earlier, later) in enumerate(pairwise(self.plants), 1):
            if later.first <= earlier.first:
                raise SettingError(f"plants.{index}.from", f"should be after the previous plant's, {earlier.first}")
        self._given: list[np.ndarray | None] = []
        for index, stretch in enumerate(self.plants):
            with blaming(f"plants.{index}"):
                self._given.append(_given_response(stretch))
        lengths = [len(response) for response in self._given if response is not None]
        if not (self.taps or lengths):
            raise SettingError("taps", "missing; random plants need the filter's length")
        self._length = self.taps - self.delay if self.taps else max(lengths)
        self.draw_plants(np.random.default_rng(0))

    def check(self, samples: int) -> None:
        if (last := self.plants[-1].first) > samples:
            raise SettingError(f"plants.{len(self.plants) - 1}.from", f"sample {last} is past the last one, {samples}")

    def changes(self) -> list[int]:
        return [stretch.first for stretch in self.plants[1:]]

    def plant_rate(self) -> int | None:
        return common_rate("plants", [stretch.path for stretch in self.plants])

    def responses(self, rng: np.random.Generator) -> list[np.ndarray]:
        responses = []
        for index, (stretch, given) in enumerate(zip(self.plants, self._given, strict=True)):
            with blaming(f"plants.{index}"):
                drawn = sparse_response(self, rng, self._length, stretch.nonzero or 0) if given is None else given
                responses.append(drawn)
        return responses


def _given_response(stretch: Stretch) -> np.ndarray | None:
    if sum(way is not None for way in (stretch.weights, stretch.path, stretch.nonzero)) != 1:
        raise ValueError("give one of 'weights', 'path' and 'nonzero'")
    if stretch.nonzero:
        return None
    return read_signal(stretch.path) if stretch.path else np.array(stretch.weights)
