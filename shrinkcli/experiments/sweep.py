"""Runs an experiment over a grid of settings, on common random numbers."""

import json
import math
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import product
from typing import Any

import pandas as pd

from shrinkcli.errors import SettingError
from shrinkcli.experiments.base import Experiment, Outcome
from shrinkcli.experiments.claims import NOT_REPRODUCED, REPRODUCED, UNDECIDED
from shrinkcli.experiments.execution.runner import Runner
from shrinkcli.limits import MAX_SWEEP_POINTS, require_at_most

Point = dict[str, Any]

_FIXED_KEYS = {"kind", "sweep", "claims"}
_MOST_NAMED = 8
_BYTES_PER_POINT = 20_000


def axis_keys(axis: str) -> list[str]:
    return [key.strip() for key in axis.split(",")]


def leading_keys(axes: Iterable[str]) -> list[str]:
    """The first key of each axis, which names it."""
    return [axis_keys(axis)[0] for axis in axes]


def grid(sweep: dict[str, list[Any]]) -> list[Point]:
    """Every combination of the axes' values, by dotted key. The last axis changes fastest."""
    count = math.prod(map(len, sweep.values()))
    require_at_most("sweep", count, MAX_SWEEP_POINTS, count * _BYTES_PER_POINT)
    axes = [list(_steps(axis, values)) for axis, values in sweep.items()]
    return [{key: value for step in steps for key, value in step.items()} for steps in product(*axes)]


def _steps(axis: str, values: list[Any]) -> Iterator[Point]:
    keys = axis_keys(axis)
    if fixed := _FIXED_KEYS.intersection(key.partition(".")[0] for key in keys):
        raise SettingError(f"sweep.{axis}", f"{fixed.pop()} cannot be swept")
    for value in values:
        if len(keys) > 1 and not (isinstance(value, list) and len(value) == len(keys)):
            raise SettingError(f"sweep.{axis}", f"each value should be a list of {len(keys)}, one for each key")
        yield dict(zip(keys, value if len(keys) > 1 else [value], strict=True))


def check_sweep(experiment: Experiment) -> None:
    for point in grid(experiment.sweep):
        try:
            experiment.variant(point).check()
        except SettingError as error:
            if error.key.startswith("claims."):
                raise
            raise SettingError("sweep", f"at {describe(point)}: {error}") from None


def run_sweep(experiment: Experiment, runner: Runner) -> Outcome:
    points = grid(experiment.sweep)
    # Points with few chunks would leave workers idle, so several feed them at once.
    sharing = min(len(points), max(1, runner.workers.count()))

    def measure(index: int) -> dict[str, Any]:
        name = f"point-{index}"
        if measured := runner.checkpoints.load_data(name):
            runner.watcher.note("Resuming from the finished points.")
            return dict(measured)
        own = runner.checkpoints.within(name)
        result = experiment.variant(points[index]).outcome(
            replace(runner.quiet(), checkpoints=own, sharing=sharing, folder=None, details=False)
        )
        measured = {"claims": result.summary["claims"], "rows": list(_rows(result))}
        runner.checkpoints.save_data(name, measured)
        own.clear()
        return measured

    feeders = ThreadPoolExecutor(sharing)
    outcomes: list[dict[str, Any]] = []
    try:
        runner.watcher.progress("Sweep", 0, len(points))
        for outcome in feeders.map(measure, range(len(points))):
            outcomes.append(outcome)
            runner.watcher.progress("Sweep", len(outcomes), len(points))
    finally:
        feeders.shutdown(wait=False, cancel_futures=True)

    rows = [
        {"point": number} | {key: cell(value) for key, value in point.items()} | row
        for number, (point, outcome) in enumerate(zip(points, outcomes, strict=True), 1)
        for row in outcome["rows"]
    ]
    axes = list(experiment.sweep)
    claims = [_overall(list(judged), axes, points) for judged in zip(*(o["claims"] for o in outcomes), strict=True)]
    return Outcome({"points": points, "claims": claims}, {"sweep": pd.DataFrame(rows)})


def _rows(result: Outcome) -> Iterator[dict[str, Any]]:
    for method, rows in result.evidence.measures:
        row = {"method": method} | ({"fitted_on": rows} if result.evidence.selected else {})
        for name, value in result.evidence.summary_of(method, rows).items():
            if name.endswith("_ci"):
                row |= {f"{name[:-3]}_low": value[0], f"{name[:-3]}_high": value[1]}
            else:
                row[name] = value
        yield row


def _overall(judged: list[dict[str, Any]], axes: list[str], points: list[Point]) -> dict[str, Any]:
    """A sweep's verdict is the one that all its points share, or else undecided."""
    places: dict[str, list[Point]] = {}
    for point, claim in zip(points, judged, strict=True):
        places.setdefault(claim["verdict"], []).append(point)
    told = [f"{verdict.capitalize()} at {name_points(axes, where)}." for verdict, where in places.items()]
    return {
        "says": judged[0]["says"],
        "verdict": next(iter(places)) if len(places) == 1 else UNDECIDED,
        "measured": " ".join(told) if len(places) > 1 else f"The same at all {len(points)} points.",
        "flips": REPRODUCED in places and NOT_REPRODUCED in places,
        "points": [{key: value for key, value in claim.items() if key != "says"} for claim in judged],
    }


def name_points(axes: Iterable[str], points: list[Point]) -> str:
    """Name points by the first key of each axis, as in `pole = 0, 0.5`."""
    keys = leading_keys(axes)
    short = [key.rpartition(".")[2] for key in keys]
    names = ", ".join(short if len(set(short)) == len(short) else keys)
    form = "{}" if len(keys) == 1 else "({})"
    values = [form.format(", ".join(str(cell(point[key])) for key in keys)) for point in points[:_MOST_NAMED]]
    more = f" and {len(points) - _MOST_NAMED:,} more" if len(points) > _MOST_NAMED else ""
    return f"{form.format(names)} = {', '.join(values)}{more}"


def describe(point: Point) -> str:
    return ", ".join(f"{key} = {cell(value)}" for key, value in point.items())


def cell(value: Any) -> Any:
    """A swept value as one cell of a table."""
    return value if type(value) in (int, float, str) else json.dumps(value, ensure_ascii=False)
