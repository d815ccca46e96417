"""Measures each point of a sweep, on common random numbers, and gathers the results."""

import math
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from shrinkcli.claims.decoys import printed_matches
from shrinkcli.claims.evidence import Evidence, Row
from shrinkcli.claims.grid import Grid, Point, cell
from shrinkcli.claims.printed_tables import beside_ours
from shrinkcli.claims.sweep_table import numbers_table
from shrinkcli.claims.verdicts import overall_verdict
from shrinkcli.common.errors import SettingError, require_known
from shrinkcli.experiments.base import Experiment, Outcome
from shrinkcli.experiments.sweep.reuse import SharedRuns
from shrinkcli.results.labels import method_labels
from shrinkcli.runner.runner import Runner

# What a point leaves, as plain data: its `claims`, `rows`, `failures` and `curves`.
Record = dict[str, Any]

_MOST_CURVE_ROWS = 1_000_000
_MOST_AXES_NAMED = 3


def check_sweep(experiment: Experiment) -> None:
    grid = Grid(experiment.to_data())
    grid.check()
    for point in grid.points():
        try:
            (variant := experiment.variant(point.settings)).check()
        except SettingError as error:
            if error.key.startswith("claims."):
                raise
            if point.name:
                raise SettingError(f"sweep_options.include.{point.name}", str(error)) from None
            where = ", ".join(f"{key} = {cell(value)}" for key, value in point.settings.items())
            raise SettingError("sweep", f"at {where}: {error}") from None
        require_known("sweep_options.table", grid.options.table, variant.scope().columns)


def checkpoint_name(index: int) -> str:
    return f"point-{index}"


def run_sweep(experiment: Experiment, runner: Runner) -> Outcome:
    grid = Grid(experiment.to_data())
    points = grid.points()
    records = _measure_all(experiment, grid, points, runner)
    claims = [claim.build() for claim in experiment.claims]
    judged = [[record["claims"][index] for record in records] for index in range(len(claims))]
    summary: dict[str, Any] = {
        "points": [point.settings for point in points],
        "grid_size": grid.size,
        "claims": [
            overall_verdict(grid, points, claim.effect(), own) for claim, own in zip(claims, judged, strict=True)
        ],
        "failures": [failure for record in records for failure in record["failures"]],
    }
    rows = [record["rows"] for record in records]
    summary |= beside_ours(experiment.to_data(), rows)
    if any(getattr(claim, "printed", False) for claim in claims):
        first = experiment.variant(points[0].settings)
        published = first.to_data().get("published", {})
        summary["printed"] = printed_matches(claims, judged, rows, published, first.scope(), points)
    tables = {"sweep": _sweep_table(points, records)}
    tables |= numbers_table(grid, summary["points"], tables["sweep"])
    if curves := {number: record["curves"] for number, record in enumerate(records, 1) if record["curves"]}:
        frames = [pd.DataFrame({"point": n, "method": name} | one) for n in curves for name, one in curves[n].items()]
        tables["curves"] = pd.concat(frames, ignore_index=True)
    return Outcome(summary, tables)


def _measure_all(experiment: Experiment, grid: Grid, points: list[Point], runner: Runner) -> list[Record]:
    records = [runner.checkpoints.load_data(checkpoint_name(index)) for index in range(len(points))]
    left = {index: point.settings for index, point in enumerate(points) if not records[index]}
    if len(left) < len(points):
        runner.watcher.note(f"Resuming from the finished points; {len(left):,} of {len(points):,} are left.")
    shared = SharedRuns(experiment.to_data(), left)
    # Points with few chunks would leave workers idle, so several feed them at once.
    sharing = max(1, min(len(left), runner.workers.count))
    curve_rows = max(1, _MOST_CURVE_ROWS // len(points)) if grid.options.curves else 0

    def measure(index: int) -> Record:
        # Which methods a point runs changes as others finish, so its chunks are kept under their names.
        own = runner.checkpoints.within(f"{checkpoint_name(index)}-{shared.fingerprint(index)}")
        variant = experiment.variant(points[index].settings)
        quiet = replace(runner.quiet(), checkpoints=own, sharing=sharing, details=False)
        record = _record(variant, shared.outcomes(index, variant, quiet), curve_rows, grid.options.readings)
        for failure in record["failures"]:
            failure |= {"place": f"{failure['place']} of {_where(grid, points[index], index + 1)}", "point": index + 1}
        runner.checkpoints.save_data(checkpoint_name(index), record)
        own.clear()
        return record

    feeders = ThreadPoolExecutor(sharing)
    try:
        runner.watcher.progress("Sweep", len(points) - len(left), len(points))
        for done, (index, record) in enumerate(zip(left, feeders.map(measure, left), strict=True), 1):
            records[index] = record
            runner.watcher.progress("Sweep", len(points) - len(left) + done, len(points))
    finally:
        shared.abandon()
        feeders.shutdown(wait=False, cancel_futures=True)
    return records


def _record(experiment: Experiment, outcomes: dict[str, Outcome], curve_rows: int, is_reading: bool) -> Record:
    evidence = Evidence(labels=method_labels(experiment.to_data()))
    curves = {}
    for name, outcome in outcomes.items():
        evidence.take(name, outcome.evidence)
        table = outcome.tables.get("curves")
        if curve_rows and table is not None and "mse_db" in table:
            own = np.flatnonzero(table["method"] == name)
            kept = own[:: max(1, math.ceil(len(own) * len(outcomes) / curve_rows))]
            curves[name] = {key: table[key].to_numpy()[kept].tolist() for key in table if key != "method"}
    if is_reading:  # a paper reports what its run ends with, wherever a longer one would have gone
        evidence.converging = {name: dict.fromkeys(own, (0.0, 0.0)) for name, own in evidence.converging.items()}
    return {
        "claims": [claim.build().judge(evidence) for claim in experiment.claims],
        "rows": [
            row | _tuned(row["method"], evidence, outcomes[row["method"]]) for row in evidence.rows(experiment.scope())
        ],
        "failures": [failure._asdict() for failure in evidence.failures],
        "curves": curves,
    }


def _tuned(method: str, evidence: Evidence, outcome: Outcome) -> Row:
    if method not in evidence.tuned:
        return {}
    own = outcome.summary["methods"][method]
    values = {f"tuned.{key}": cell(value) for key, value in evidence.tuned[method].items()}
    edges = {f"tuned.{key}.edge": side for key, side in own.get("tuned_at_edge", {}).items()}
    return values | edges | {"tuned.failed": int(own.get("tuning_failed", False))}


def _sweep_table(points: list[Point], records: list[Record]) -> pd.DataFrame:
    keys = list(dict.fromkeys(key for point in points for key in point.settings))
    table = pd.DataFrame(
        {"point": number}
        | {key: cell(point.settings[key]) if key in point.settings else None for key in keys}
        | {name: cell(value) if name == "selected" else value for name, value in row.items()}
        for number, (point, record) in enumerate(zip(points, records, strict=True), 1)
        for row in record["rows"]
    )
    return table.fillna({"failed": 0})


def _where(grid: Grid, point: Point, number: int) -> str:
    told = point.name or (grid.describe(point) if len(grid.axes) <= _MOST_AXES_NAMED else "")
    return f"{grid.noun} {number}" + (f" ({told})" if told else "")
