"""`{tune: [...]}`: each method takes the best point of its own grid, on draws other than those that judge it."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
from pydantic import Field

from shrinkcli.common.errors import SettingError
from shrinkcli.common.limits import MAX_SWEEP_POINTS
from shrinkcli.config.settings import Choice, Deferred, Settings
from shrinkcli.filters import Filter

Point = dict[str, Any]

_POINTS_AT_ONCE, _BYTES_AT_ONCE = 32, 10**8


class Tune(Deferred):
    """In an ensemble, in place of any setting of a filter: the best of several values."""

    tune: list[Any] = Field(min_length=1)
    """The values to try. A filter with several such settings tries every combination."""

    def candidates(self) -> list[Any]:
        return self.tune


class Tuning(Settings):
    """How the best point of each filter's grid is chosen."""

    metric: str = "excess_mse_db"
    """The metric to make best: an error, `erle_db`, `support_recovery`, or the samples to reach a level. The
    default is the MSE without the noise, which no filter can change."""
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


def batches_of(
    methods: dict[str, Choice[Filter]], taps: int, bytes_for_curves: int
) -> Iterator[tuple[str, dict[str, Choice[Filter]]]]:
    """Each tuned method's name, with parts of its grid that fit in memory. The points are named for messages."""
    for name, method in methods.items():
        points = [(f"{name} (point {n})", method.settled(point)) for n, point in enumerate(grid_of(method), 1)]
        size = max(1, min(_POINTS_AT_ONCE, _BYTES_AT_ONCE // (method.build().state_bytes(taps) + bytes_for_curves)))
        yield from ((name, dict(points[first : first + size])) for first in range(0, len(points), size))


@dataclass
class Search:
    """How the points of one method's grid did, in the grid's order."""

    method: Choice[Filter]
    higher_is_better: bool
    scores: list[float] = field(default_factory=list)
    runs_lost: list[int] = field(default_factory=list)
    """In how many runs each diverged or failed."""

    @property
    def winner(self) -> Point:
        return grid_of(self.method)[self._best]

    def summary(self) -> dict[str, Any]:
        if self.runs_lost[self._best] or not math.isfinite(self.scores[self._best]):
            return {"tuned": self.winner, "tuning_failed": True}
        return {"tuned": self.winner} | ({"tuned_at_edge": edges} if (edges := dict(self._edges())) else {})

    def rows(self, name: str) -> Iterator[dict[str, Any]]:
        best = self._best
        for index, point in enumerate(grid_of(self.method)):
            row = {
                "method": name,
                "best": index == best,
                "score": self.scores[index],
                "runs_lost": self.runs_lost[index],
            }
            yield row | {f"tuned.{key}": one if type(one) in (int, float) else str(one) for key, one in point.items()}

    @property
    def _best(self) -> int:
        """The best score among the points that lost the fewest runs."""
        scores = np.array(self.scores) * (-1 if self.higher_is_better else 1)
        return int(np.lexsort((np.where(np.isnan(scores), np.inf, scores), np.array(self.runs_lost)))[0])

    def _edges(self) -> Iterator[tuple[str, str]]:
        """Each setting whose best value is the `lowest` or `highest` tried, where a value beyond it is allowed."""
        winner = self.winner
        for key, values in _axes(self.method).items():
            numbers = {value for value in values if type(value) in (int, float)}
            if len(numbers) > 1 and type(winner[key]) in (int, float):
                for side, end, sign in ("lowest", min(numbers), -1), ("highest", max(numbers), 1):
                    beyond = [end + sign, math.nextafter(end, sign * math.inf)]
                    if winner[key] == end and any(_is_allowed(self.method, winner | {key: one}) for one in beyond):
                        yield key, side


def _axes(method: Choice[Filter]) -> dict[str, list[Any]]:
    return {key: one.tune for key, one in method.deferred.items() if isinstance(one, Tune)}


def _is_allowed(method: Choice[Filter], point: Point) -> bool:
    try:
        method.settled(point).build()
    except ValueError:
        return False
    return True
