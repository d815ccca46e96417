"""`{tune: [...]}`: each method takes the best point of its own grid, on draws other than those that judge it."""

import math
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from pydantic import Field

from shrinkcli.errors import SettingError
from shrinkcli.filters import Filter
from shrinkcli.limits import MAX_SWEEP_POINTS
from shrinkcli.settings import Choice, Deferred, Settings

Point = dict[str, Any]


class Tune(Deferred):
    """In an ensemble, in place of any setting of a filter: the best of several values."""

    tune: list[Any] = Field(min_length=1)
    """The values to try. A filter with several such settings tries every combination."""

    def candidates(self) -> list[Any]:
        return self.tune


class Tuning(Settings):
    """How the best point of each filter's grid is chosen."""

    metric: str = "mse_db"
    """The metric to make best: an error, `erle_db`, `support_recovery`, or the samples to reach a level."""
    window: str | None = None
    """The name of the window over which it is measured. Defaults to the last fifth of the samples."""
    runs: int | None = Field(None, ge=1)
    """The runs for each point. Defaults to the experiment's, but at most 50."""


def grid_of(method: Choice[Filter]) -> list[Point]:
    """Every combination of the values to try; none if the method is not tuned."""
    axes = _axes(method)
    if (count := math.prod(map(len, axes.values()))) > MAX_SWEEP_POINTS:
        raise SettingError(next(iter(axes)), f"the grid has {count:,} points, past the limit of {MAX_SWEEP_POINTS:,}")
    return [dict(zip(axes, values, strict=True)) for values in product(*axes.values())] if axes else []


def best_of(scores: np.ndarray, runs_lost: np.ndarray) -> int:
    """The lowest score among the points that diverged or failed in the fewest runs."""
    return int(np.lexsort((np.nan_to_num(scores, nan=np.inf, posinf=np.inf), runs_lost))[0])


def edges_of(method: Choice[Filter], winner: Point) -> Iterator[tuple[str, str]]:
    """Each setting whose best value is the `lowest` or `highest` tried, where a value beyond it is allowed."""
    for key, values in _axes(method).items():
        numbers = {value for value in values if type(value) in (int, float)}
        if len(numbers) > 1 and type(winner[key]) in (int, float):
            for side, end, sign in ("lowest", min(numbers), -1), ("highest", max(numbers), 1):
                beyond = [end + sign, math.nextafter(end, sign * math.inf)]
                if winner[key] == end and any(_is_allowed(method, winner | {key: value}) for value in beyond):
                    yield key, side


def _axes(method: Choice[Filter]) -> dict[str, list[Any]]:
    return {key: one.tune for key, one in method.deferred.items() if isinstance(one, Tune)}


def _is_allowed(method: Choice[Filter], point: Point) -> bool:
    try:
        method.settled(point).build()
    except ValueError:
        return False
    return True
