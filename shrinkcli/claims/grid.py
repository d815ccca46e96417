"""A sweep's axes, the points that are run, and the words for both."""

import json
import math
import random
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, NamedTuple

from shrinkcli.claims.sweep_options import NamedPoint, SweepOptions
from shrinkcli.common.errors import SettingError, require_known
from shrinkcli.common.limits import MAX_SWEEP_POINTS
from shrinkcli.config.dotted import axis_keys, value_at

# The level of a named point on an axis whose values it does not use.
OFF_GRID = -1

_FIXED_KEYS = {"kind", "sweep", "sweep_options", "claims"}
_MOST_PLAIN_AXES = 3


def cell(value: Any) -> Any:
    """A swept value as one cell of a table."""
    return value if type(value) in (int, float, str) else json.dumps(value, ensure_ascii=False)


@dataclass(frozen=True)
class Axis:
    """One or more keys that move together. A level is the index of one of its steps."""

    keys: list[str]
    steps: list[dict[str, Any]]
    name: str
    value_names: list[str] | None

    @property
    def key(self) -> str:
        return self.keys[0]

    @cached_property
    def numbers(self) -> list[float] | None:
        """The first key's values, if they are distinct numbers that have no names."""
        values = [step[self.key] for step in self.steps]
        plain = not self.value_names and all(type(value) in (int, float) for value in values)
        return values if plain and len(set(values)) == len(values) else None

    @cached_property
    def differing_keys(self) -> list[str]:
        """The joined keys, without those whose values repeat an earlier one's."""
        values = [[step[key] for step in self.steps] for key in self.keys]
        return [key for index, key in enumerate(self.keys) if values[index] not in values[:index]]

    def value_name(self, level: int) -> str:
        return (self.value_names or self._value_texts)[level]

    @cached_property
    def _value_texts(self) -> list[str]:
        """The first key's values, or every key's if those do not tell the steps apart."""
        distinct = len({value_text(step[self.key]) for step in self.steps}) == len(self.steps)
        return [", ".join(value_text(step[key]) for key in self.keys[: 1 if distinct else None]) for step in self.steps]


def value_text(value: Any) -> str:
    return f"{value:.10g}" if isinstance(value, float) else str(cell(value))


class Point(NamedTuple):
    levels: tuple[int, ...]
    settings: dict[str, Any]
    name: str | None = None
    searched: bool = False


class Grid:
    """Made from a config as plain data, so that a stored result gives the same grid as its experiment."""

    def __init__(self, config: dict[str, Any]) -> None:
        self.options = options = SweepOptions.model_validate(config.get("sweep_options", {}))
        self.noun, self.preposition = ("reading", "in") if options.readings else ("point", "at")
        self._config = config
        self.axes = []
        for axis, values in config["sweep"].items():
            keys = axis_keys(axis)
            steps = list(_steps(axis, values))
            self.axes.append(Axis(keys, steps, options.names.get(keys[0], keys[0]), options.value_names.get(keys[0])))
        self.size = math.prod(len(axis.steps) for axis in self.axes)
        self.is_sampled = options.sample is not None and options.sample < self.size

    @property
    def is_plain(self) -> bool:
        """Whether the grid is whole and has so few axes that a metric can be shown against each."""
        varying = sum(len(axis.steps) > 1 for axis in self.axes)
        return not (self.is_sampled or self.options.readings) and varying <= _MOST_PLAIN_AXES

    def check(self) -> None:
        first_keys = [axis.key for axis in self.axes]
        require_known("sweep_options.names", self.options.names, first_keys)
        require_known("sweep_options.value_names", self.options.value_names, first_keys)
        for axis in self.axes:
            if axis.value_names is not None and len(axis.value_names) != len(axis.steps):
                raise SettingError(f"sweep_options.value_names.{axis.key}", f"should name {len(axis.steps)} values")
        for name, named in self.options.include.items():
            _refuse_fixed(f"sweep_options.include.{name}", list(named.at))
        if (count := min(self.size, self.options.sample or self.size)) > MAX_SWEEP_POINTS:
            raise SettingError(
                "sweep",
                f"{count:,} points are past the limit of {MAX_SWEEP_POINTS:,}; "
                "run a sample of them, as with `sweep_options: {sample: 200}`",
            )

    def points(self) -> list[Point]:
        """The last axis changes fastest. Named points that are not among the others come last."""
        every = self._sample() if self.is_sampled else product(*(range(len(axis.steps)) for axis in self.axes))
        points = [Point(levels, self._settings(levels)) for levels in every]
        for name, named in self.options.include.items():
            point = self._named_point(name, named)
            same = [i for i, other in enumerate(points) if other.settings == point.settings and other.name is None]
            if same:
                points[same[0]] = point
            else:
                points.append(point)
        return points

    def describe(self, point: Point, axes: list[Axis] | None = None) -> str:
        """As in `scenario.pole = 0.5, samples = 100`."""
        return ", ".join(
            f"{axis.name} = {axis.value_name(level)}"
            for axis, level in zip(self.axes, point.levels, strict=True)
            if level != OFF_GRID and (axes is None or axis in axes)
        )

    def name_at(self, point: Point, axis: Axis) -> str:
        """What a point's value on an axis is called. Off the grid, it goes by the axis's first key alone."""
        if (level := point.levels[self.axes.index(axis)]) != OFF_GRID:
            return axis.value_name(level)
        value = point.settings.get(axis.key, "")
        same = (axis.value_name(level) for level, step in enumerate(axis.steps) if step[axis.key] == value)
        return next(same, value_text(value))

    def changes(self, point: Point, axes: list[Axis] | None = None) -> list[str]:
        """How a point of the grid differs from the config's own settings, as in "the pole is 0.5"."""
        return [
            f"{axis.name} is {axis.value_name(level)}"
            for axis, level in zip(self.axes, point.levels, strict=True)
            if (axes is None or axis in axes)
            and any(value != value_at(self._config, key) for key, value in axis.steps[level].items())
        ]

    def _settings(self, levels: tuple[int, ...]) -> dict[str, Any]:
        steps = (axis.steps[level] for axis, level in zip(self.axes, levels, strict=True))
        return {key: value for step in steps for key, value in step.items()}

    def _sample(self) -> list[tuple[int, ...]]:
        """A Latin hypercube: on each axis, all values come up about equally often."""
        count = self.options.sample or self.size
        # Python keeps the stream of random() the same in every release; NumPy's generators make no such promise.
        draw = random.Random(self._config["seed"]).random
        chosen: dict[tuple[int, ...], None] = {}
        while len(chosen) < count:
            columns = []
            for axis in self.axes:
                levels = sorted(range(len(axis.steps)), key=lambda _: draw())
                columns.append(sorted((levels[row % len(levels)] for row in range(count)), key=lambda _: draw()))
            chosen |= dict.fromkeys(zip(*columns, strict=True))
        return sorted(list(chosen)[:count])

    def _named_point(self, name: str, named: NamedPoint) -> Point:
        settings: dict[str, Any] = {}
        levels = []
        for axis in self.axes:
            given = {key: value for key, value in named.at.items() if key in axis.keys}
            fitting = [step for step in axis.steps if axis.key in given and step[axis.key] == given[axis.key]]
            fitting.sort(key=lambda step: step | given != step)
            step = (fitting or axis.steps)[0] | given
            # A whole method or scenario that is given replaces the keys inside it.
            step = {key: value for key, value in step.items() if not key.startswith(tuple(f"{k}." for k in named.at))}
            levels.append(axis.steps.index(step) if step in axis.steps else OFF_GRID)
            settings |= step
        return Point(tuple(levels), settings | named.at, name, named.searched)


def _steps(axis: str, values: list[Any]) -> Iterator[dict[str, Any]]:
    keys = axis_keys(axis)
    _refuse_fixed(f"sweep.{axis}", keys)
    for value in values:
        if len(keys) > 1 and not (isinstance(value, list) and len(value) == len(keys)):
            raise SettingError(f"sweep.{axis}", f"each value should be a list of {len(keys)}, one for each key")
        yield dict(zip(keys, value if len(keys) > 1 else [value], strict=True))


def _refuse_fixed(place: str, keys: list[str]) -> None:
    if fixed := _FIXED_KEYS.intersection(key.partition(".")[0] for key in keys):
        raise SettingError(place, f"{fixed.pop()} cannot be swept")
