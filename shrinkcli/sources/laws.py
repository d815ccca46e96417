"""The law of a simulation's errors, for tables and filter scenarios alike. scipy.stats loads only when one is given."""

import functools
import math
from typing import Any, Self

import numpy as np
from pydantic import ConfigDict, model_validator

from shrinkcli.common.errors import SettingError, suggest
from shrinkcli.config.settings import Settings


class Law(Settings):
    """A continuous law of scipy.stats with its parameters, as in `{name: t, df: 3}`. It is not rescaled."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, float]

    name: str
    """Its name in scipy.stats, such as `laplace`, `t`, `cauchy` or `uniform`. The other keys are its parameters."""

    def draw(self, rng: np.random.Generator, size: int | tuple[int, ...]) -> np.ndarray:
        return np.asarray(self._frozen().rvs(size, random_state=rng))

    @property
    def variance(self) -> float | None:
        """None for a law that has no finite one, such as Cauchy's."""
        variance = float(self._frozen().var())
        return variance if math.isfinite(variance) else None

    @property
    def power(self) -> float | None:
        """The mean square, which exceeds the variance if the law is not centred."""
        variance = self.variance
        return None if variance is None else variance + float(self._frozen().mean()) ** 2

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        """Replaces the check of other settings, as the keys depend on the law."""
        if isinstance(given, cls):
            return given
        if not (isinstance(given, dict) and "name" in given):
            raise ValueError("needs the key 'name', as in {name: t, df: 3}")
        shapes = (_family(str(given["name"])).shapes or "").replace(",", " ").split()
        known = ["name", *shapes, "loc", "scale"]
        for key, value in given.items():
            if key not in known:
                raise SettingError(key, f"not a parameter of {given['name']}; {suggest(key, known[1:])}")
            if isinstance(value, bool):
                raise SettingError(key, "should be a number, not true or false")
        if missing := [shape for shape in shapes if shape not in given]:
            raise SettingError(missing[0], f"missing; {given['name']} needs this parameter")
        return given

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if np.isnan(self._frozen().support()).any():
            raise ValueError(f"a parameter is outside the range that scipy.stats.{self.name} allows")
        return self

    def _frozen(self) -> Any:
        return _with_parameters(self.name, **self.__pydantic_extra__)


def _family(name: str) -> Any:
    from scipy import stats

    families = {key: one for key, one in vars(stats).items() if isinstance(one, stats.rv_continuous)}
    if name not in families:
        raise SettingError("name", f"{name!r} is not a continuous law of scipy.stats; {suggest(name, families)}")
    return families[name]


@functools.cache
def _with_parameters(name: str, **parameters: float) -> Any:
    """Freezing a law takes longer than a small run."""
    return _family(name)(**parameters)
