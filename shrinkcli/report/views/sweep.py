"""The report of a sweep, of any kind of experiment."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pandas as pd

from shrinkcli.claims.evidence import Row
from shrinkcli.claims.grid import Grid, Point
from shrinkcli.claims.sweep_table import by_subject, laid_out, metrics_in, tabulated
from shrinkcli.common.wording import counted, listed, metric_label, percent, with_interval
from shrinkcli.report.table import TextTable
from shrinkcli.results.data import ResultData

if TYPE_CHECKING:
    from shrinkcli.report.style import Plot

DECOYS = (
    "Enough readings match anything, so each match stands beside the share of decoys that the same readings match. A "
    "decoy is a number that the paper might as well have printed: a set with one variable swapped, or a value 1.5 to 5 "
    "tolerances away. A match that decoys get as easily is not evidence."
)
DECOY_PAPERS = (
    "A decoy paper has a decoy in place of each printed number, and is matched as well if some reading matches as many "
    "of its numbers. A reading that was found by a search had more chances than its decoys, so their rate flatters it. "
    "A setting that a reading does not name is as in the main settings."
)
_STRONG_RATE, _WEAK_RATE = 0.1, 0.5


def notes(result: ResultData) -> Iterator[str]:
    grid, count = Grid(result.config), len(result.summary["points"])
    if grid.is_sampled and (drawn := grid.options.sample):
        named = f", and {count - drawn} more named in the config" * (count > drawn)
        yield f"Of the {counted(grid.size, grid.noun)} in the grid, {drawn:,} were drawn at random{named}."
    yield f"{grid.noun.capitalize()}s with the same seed use the same random numbers. sweep.csv has every metric."
    for method, own in result.by_method("sweep").items():
        yield from _warnings(result.label(method), own, f"{grid.preposition} {{:,}} of the {grid.noun}s")


def _warnings(label: str, rows: pd.DataFrame, where: str) -> Iterator[str]:
    """What the report of a single run would say of one method. `where` has a place for the count of points."""

    def count(column: str) -> int:
        return int((rows[column] > 0).sum()) if column in rows else 0

    if points := count("diverged"):
        yield f"{label} diverged in {counted(int(rows['diverged'].sum()), 'run')}, {where.format(points)}."
    if points := count("converging"):
        yield f"{label} has no steady state {where.format(points)}: its error still falls or rises in the last fifth."
    if points := count("tuned.failed"):
        yield f"Tuning found no good point for {label} {where.format(points)}. Try other values."
    for column in rows.filter(regex=r"^tuned\..*\.edge$"):
        if points := int(rows[column].notna().sum()):
            key = str(column).removeprefix("tuned.").removesuffix(".edge")
            yield f"The best {key} of {label} is at the edge of its grid {where.format(points)}; widen the grid."


def tables(result: ResultData) -> Iterator[TextTable]:
    grid = Grid(result.config)
    if metrics := tabulated(grid, metrics_in(result.tables["sweep"], result.summary["points"])):
        yield _metric_table(result, grid, metrics)
    yield from decoy_tables(result)


def decoy_tables(result: ResultData) -> Iterator[TextTable]:
    if "printed" in result.summary:
        yield _printed_table(result)
        if result.summary["printed"]["best"]:
            yield _best_table(result)


def plots(result: ResultData) -> Iterator["Plot"]:
    from shrinkcli.report.views import sweep_figures, sweep_specification

    grid = Grid(result.config)
    if grid.is_plain:
        yield from sweep_figures.plots(result, grid)
    yield from sweep_specification.plots(result, grid)


def weight_of_match(decoy_rate: float | None) -> str:
    if decoy_rate is None or decoy_rate >= _WEAK_RATE:
        return "no evidence"
    return "evidence" if decoy_rate <= _STRONG_RATE else "weak evidence"


def _printed_table(result: ResultData) -> TextTable:
    noun, rows = Grid(result.config).noun, []
    searched = {best["point"] for best in result.summary["printed"]["best"] if best["searched"]}
    for number in result.summary["printed"]["numbers"]:
        rate, weight = number["decoy_rate"], weight_of_match(number["decoy_rate"])
        if set(number["points"]) <= searched:
            weight = "found by a search"
        matches = f"{len(number['points'])} of {len(result.summary['points'])}"
        rows.append(
            [number["says"], matches, "" if rate is None else percent(rate), weight if number["points"] else ""]
        )
    header = ["Printed number", f"{noun.capitalize()}s that match it", "Decoys matched", "The match is"]
    return TextTable("The printed numbers", header, rows, DECOYS.replace("readings", f"{noun}s"))


def _best_table(result: ResultData) -> TextTable:
    """The points that match most printed numbers at once, and the named ones."""
    grid, printed = Grid(result.config), result.summary["printed"]
    points, claims = grid.points(), sum(not claim["ours"] for claim in result.config["claims"])
    rows = [
        [
            f"{best['point']}: {_point_text(grid, points[best['point'] - 1])}",
            f"{best['matched']} of {len(printed['numbers'])}",
            percent(best["decoy_rate"]) if best["matched"] else "",
            f"{best['claims_reproduced']} of {claims}",
        ]
        for best in printed["best"]
    ]
    noun = grid.noun
    header = [noun.capitalize(), "Printed numbers matched", "Decoy papers matched as well", "Claims that hold"]
    title = f"The {noun}s that explain most at once, and the named ones"
    return TextTable(title, header, rows, DECOY_PAPERS.replace("reading", noun))


def _point_text(grid: Grid, point: Point) -> str:
    if point.name:
        return point.name + " (found by a search)" * point.searched
    return f"Where {listed(changes)}" if (changes := grid.changes(point)) else "The main settings"


def _metric_table(result: ResultData, grid: Grid, metrics: list[str]) -> TextTable:
    sweep, headings = result.tables["sweep"], {name: _heading(name) for name in metrics}
    header, rows = laid_out(grid, result.summary["points"], by_subject(sweep, result.label), headings, _cell)
    title = headings[metrics[0]] if len(metrics) == 1 else "Metrics by method"
    note = "After ± stands the 95 % margin." * any(f"{name}_high" in sweep for name in metrics)
    return TextTable(title, header, rows, note, file="table" * ("table" in result.tables))


def _heading(metric: str) -> str:
    window, _, name = metric.rpartition(".")
    return metric_label(name) + f", {window}" * bool(window)


def _cell(row: Row, metric: str) -> dict[str, str]:
    if row.get("failed"):
        return {"": "failed"}
    value, high = (None if pd.isna(row.get(key)) else float(row[key]) for key in (metric, f"{metric}_high"))
    diverged = int(row["diverged"]) if row.get("diverged", 0) > 0 else 0
    name = metric.rpartition(".")[2]  # without its window
    text = with_interval({name: value, f"{name}_ci": (None, high), "diverged": diverged}, name)
    return {"": text + f" (diverged in {counted(diverged, 'run')})" * bool(diverged and value is not None)}
