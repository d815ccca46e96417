"""The report of a selection on one table."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from shrinkcli.experiments.claims import set_difference
from shrinkcli.experiments.evidence import HELD_OUT
from shrinkcli.report.intervals import intervals_figure
from shrinkcli.report.result import Result
from shrinkcli.report.selection_figures import outliers_figure, paths_figure, selection_map, stability_map
from shrinkcli.report.style import Plot
from shrinkcli.report.table import TextTable, methods_table

_MOST_SHOWN = 40
_STABILITY_CAVEAT = (
    "A low share marks a fragile choice. A high one is no reason to add a variable that the full fit leaves out: "
    "at the same penalty, half the rows let in more noise."
)


def notes(result: Result) -> Iterator[str]:
    summary = result.summary
    yield f"Target: {summary['target']}. Rows: {summary['row_count']:,}. Variables: {len(summary['variables']):,}."
    yield from summary["notes"]
    rule = "the LTS residuals" if result.config["outliers"]["rule"] == "lts" else "Cook's distance"
    in_file = result.config["data"]["type"] == "file"
    places = f"file line: {_some(summary['outlier_lines'])}" if in_file else f"row: {_some(summary['outliers'])}"
    where = f" By {places}. outliers.csv scores every row." if summary["outliers"] else ""
    yield f"Rows that look like outliers by {rule}: {len(summary['outliers']):,}.{where}"
    for method in dict.fromkeys(fit["method"] for fit in summary["fits"] if fit["intercept"] is None):
        yield f"{method} has no coefficients, so it counts as using every variable."
    for group in summary["correlated"][:_MOST_SHOWN]:
        yield f"Strongly correlated (up to |r| = {group['strongest']:.2f}): {_some(group['variables'])}."


def tables(result: Result) -> Iterator[TextTable]:
    fits = _fits(result)
    yield _selection_table(result)
    columns = dict.fromkeys(column for fit in fits.values() for column in fit["coef"])
    rows = [[column, *(fit["coef"].get(column, 0.0) for fit in fits.values())] for column in columns]
    rows.append(["(intercept)", *(fit["intercept"] for fit in fits.values())])
    how = "In the data's units. Columns that no method selects are left out."
    yield TextTable(
        "Coefficients", ["Variable", *fits], rows, how, file="coefficients", in_terminal=not result.config["published"]
    )
    if HELD_OUT[0] in result.summary["fits"][0]:
        how = (
            f"Means over {result.config['repeats']} × {result.config['folds']} folds, each scaled, cleaned and tuned "
            "on its own. The 95 % intervals allow for the overlap of folds."
        )
        yield methods_table("Held-out error", fits, HELD_OUT, how)
    if "stability" in result.tables:
        shares = _stability(result)
        rows = [[variable, *(round(100 * share) for share in own)] for variable, own in shares.iterrows()]
        how = f"Percent of {result.config['subsamples']} random halves of the rows. {_STABILITY_CAVEAT}"
        yield TextTable("How often each variable is selected", ["Variable", *shares.columns], rows, how)


def plots(result: Result) -> Iterator[Plot]:
    fits, summary = _fits(result), result.summary
    ours = {name: fit["selected"] for name, fit in fits.items()}
    theirs = {name: cell["selected"] for name, fit in fits.items() if (cell := _published(result, fit))}
    votes = Counter(variable for chosen in [*ours.values(), *theirs.values()] for variable in chosen)
    shown, cut = summary["variables"], ""
    if len(shown) > _MOST_SHOWN:
        most = dict(votes.most_common(_MOST_SHOWN))
        shown = [variable for variable in shown if variable in most] or shown[:1]
        cut = f" Shown: at most {_MOST_SHOWN} of those that are selected."
    figure = selection_map(shown, ours, theirs)
    yield Plot("selection_map", "The variables that each method selects." + cut, figure)
    if "folds" in result.tables:
        caption = "Error on rows that the fit never saw, with 95 % intervals."
        yield Plot("held_out_error", caption, intervals_figure(fits, HELD_OUT))
    if "stability" in result.tables:
        caption = f"How often each variable is selected on a random half of the rows. {_STABILITY_CAVEAT}"
        yield Plot("stability", caption, stability_map(_stability(result)))
    if "paths" in result.tables:
        rows = result.config["rows"][0]
        alphas = {fit["method"]: fit["alpha"] for fit in fits.values() if fit["rows"] == rows}
        figure = paths_figure(result.by_method("paths"), alphas, summary["target"])
        yield Plot("coefficient_paths", f"The largest coefficients as the penalty grows, on {rows} rows.", figure)
    by_lts = result.config["outliers"]["rule"] == "lts"
    name, score = ("lts_residuals", "LTS residual (robust scales)") if by_lts else ("cooks_distance", "Cook's distance")
    place = "line" if result.config["data"]["type"] == "file" else "row"
    figure = outliers_figure(result.tables["outliers"], summary["outlier_cutoff"], score, by_lts, place)
    yield Plot(name, f"{score} of each row.", figure)


def _selection_table(result: Result) -> TextTable:
    header = ["Method", "Rows", "Size", "Selected", "Error"]
    how = "Error is the median squared error on the rows that were fitted."
    if result.config["published"]:
        header += ["Published", "Its error", "Ours against it"]
    if result.config["published_sizes"]:
        how += " Each model's size is taken from the published table; the set and the error are ours."
    rows = []
    for fit in result.summary["fits"]:
        row = [
            fit["method"],
            fit["rows"],
            len(fit["selected"]),
            ", ".join(fit["selected"]),
            fit["median_squared_error"],
        ]
        if cell := _published(result, fit):
            row += [
                ", ".join(cell["selected"]),
                cell["error"],
                set_difference(fit["selected"], cell["selected"]) or "same",
            ]
        rows.append(row + [None] * (len(header) - len(row)))
    return TextTable("Selection", header, rows, how, file="selection")


def _fits(result: Result) -> dict[str, dict[str, Any]]:
    return {_fit_name(result, fit["method"], fit["rows"]): fit for fit in result.summary["fits"]}


def _fit_name(result: Result, method: str, rows: str) -> str:
    return method if result.config["rows"] == ["all"] else f"{method} ({rows})"


def _published(result: Result, fit: dict[str, Any]) -> Any:
    return result.config["published"].get(fit["method"], {}).get(fit["rows"])


def _stability(result: Result) -> pd.DataFrame:
    groups = result.tables["stability"].groupby(["method", "rows"], sort=False, observed=True)
    shares = pd.DataFrame(
        {_fit_name(result, *subject): own["share"].to_numpy() for subject, own in groups}, result.summary["variables"]
    )
    return shares.iloc[(-shares.sum(axis=1).round(6)).argsort(kind="stable")[:_MOST_SHOWN]]


def _some(items: Sequence[Any]) -> str:
    more = f" and {len(items) - _MOST_SHOWN:,} more" if len(items) > _MOST_SHOWN else ""
    return ", ".join(map(str, items[:_MOST_SHOWN])) + more
