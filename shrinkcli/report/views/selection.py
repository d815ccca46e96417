"""The report of a selection on one table. A result of format 1 lacks the conclusion and all that goes with it."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import pandas as pd

from shrinkcli.claims.evidence import HELD_OUT
from shrinkcli.common.wording import counted, percent
from shrinkcli.report.table import TextTable, methods_table, show
from shrinkcli.report.views.selection_conclusion import (
    conclusion,
    method_label,
    method_settings,
    model_table,
    place_of_rows,
    rough,
    some,
    target_name,
)
from shrinkcli.report.views.selection_fits import coefficients_table, selection_map, selection_table
from shrinkcli.results.data import ResultData

if TYPE_CHECKING:
    from shrinkcli.report.style import Plot

__all__ = ["conclusion", "notes", "plots", "tables"]

_MOST_SHOWN = 40
_MOST_SHARES = 20
_MOST_OUTLIERS = 15
_BASELINE, _MODEL = "Intercept alone", "The model"
_WHAT_METHODS_ARE = {
    "lasso": "Least squares. Best on clean data, but one outlier can ruin it.",
    "lad": "Least absolute deviations. Fits the median, and resists outliers in the target.",
    "huber": "Huber's loss, which squares only the small residuals. Resists outliers in the target.",
    "sparse_lts": "Least trimmed squares, which ignores the rows that fit worst. Resists leverage points too.",
    "mte": "Maximum tangent likelihood, which gives far rows no weight. Resists outliers in the target.",
    "exponential_squared": "A bounded loss that gives far rows no weight. Resists outliers in the target.",
    "l2_distance": "The L2 distance to a normal density. Resists outliers in the target.",
    "group_lasso": "Least squares that selects all the levels of a category together. One outlier can ruin it.",
    "quantile": "Quantile regression. Fits one quantile of the target, and resists outliers in it.",
    "composite_quantile": "Fits several quantiles with the same slopes. Resists outliers in the target.",
    "mte_package": "The procedure of the R package MTE. The conclusion never follows it.",
}


def notes(result: ResultData) -> Iterator[str]:
    summary = result.summary
    yield f"Target: {target_name(result)}. Rows: {summary['row_count']:,}. Variables: {len(summary['variables']):,}."
    yield from summary["notes"]
    if "conclusion" not in summary:
        place = place_of_rows(result)
        places = summary["outlier_lines" if place.column == "line" else "outliers"]
        where = f" By {place.word}: {some(places, _MOST_SHOWN)}. outliers.csv scores every row." if places else ""
        yield f"Rows that look like outliers by {_outlier_rule(result)}: {len(places):,}.{where}"
    fits = [fit for fit in summary["fits"] if not fit.get("fit_failed")]
    for method in dict.fromkeys(fit["method"] for fit in fits if fit["intercept"] is None):
        yield f"{result.label(method)} has no coefficients, so it counts as using every variable."
    selected = {variable for fit in fits for variable in fit["selected"]}
    selected.update(*(summary.get("conclusion", {}).get(key, []) for key in ("firm", "possible")))
    groups = [group for group in summary["correlated"] if selected.intersection(group["variables"])]
    for group in groups[:_MOST_SHOWN]:
        names = sorted(group["variables"], key=lambda name: name not in selected)
        yield f"Strongly correlated (up to |r| = {group['strongest']:.2f}): {some(names)}."


def tables(result: ResultData) -> Iterator[TextTable]:
    summary, fits = result.summary, _fits(result)
    concludes = "conclusion" in summary
    if concludes:
        yield model_table(result)
    if "held_out" in summary:
        yield _comparison_table(result)
    yield selection_table(result)
    if concludes:
        yield _methods_table(result)
        yield from _outliers_table(result)
    yield coefficients_table(result)
    if HELD_OUT[0] in summary["fits"][0]:
        how = (
            f"Means over {_folds(result)}. Each 95 % interval describes one method alone, and two that overlap show "
            "nothing: compare methods by their paired differences."
        )
        with_baseline = fits | ({_BASELINE: summary["baseline"]} if "baseline" in summary else {})
        title = "Held-out error on all rows"
        yield methods_table(title, with_baseline, HELD_OUT, how, in_terminal="held_out" not in summary)
    if "stability" in result.tables:
        shares = _stability(result)
        rows = [[variable, *(round(100 * share) for share in own)] for variable, own in shares.iterrows()]
        header, in_terminal = ["Variable", *shares.columns], not concludes or len(shares.columns) > 1
        how = f"In percent. {_how_shares_are_made(result)}"
        yield TextTable("How often each variable is selected", header, rows, how, in_terminal=in_terminal)


def plots(result: ResultData) -> Iterator["Plot"]:
    from shrinkcli.report import selection_figures as draw
    from shrinkcli.report.intervals import intervals_figure
    from shrinkcli.report.style import Plot

    fits, summary, rows = _fits(result), result.summary, result.tables["outliers"]
    found = summary.get("conclusion")
    if "stability" in result.tables:
        shares = _stability(result)
        alone = len(shares.columns) == 1
        figure = draw.stability_bars(shares.iloc[:, 0], found) if found and alone else draw.stability_map(shares)
        yield Plot("stability", f"How often each variable is selected. {_how_shares_are_made(result)}", figure)

    yield from selection_map(result)

    if "held_out" in summary:
        caption = f"Paired differences in held-out error, with 95 % intervals. {_what_error_is(result)}"
        references = {"minus_baseline": "the intercept's"} | ({"minus_model": "the model's"} if found else {})
        yield Plot("held_out_error", caption, draw.differences_figure(_comparisons(result), references))
    elif "folds" in result.tables:
        caption = "Error on rows that the fit never saw, with 95 % intervals."
        yield Plot("held_out_error", caption, intervals_figure(fits, HELD_OUT))

    place, by_lts = place_of_rows(result), result.config["outliers"]["rule"] == "lts"
    if found:
        caption = (
            "Residuals of the sparse LTS fit against its fitted values. A funnel means that the spread grows with the "
            "target, and a curve means that a straight line misses something."
        )
        yield Plot("residuals", caption, draw.residuals_figure(rows, summary["target"], place, result.config["log"]))
    if "distance" in rows:
        caption = (
            "Residuals against robust distance, which says how far a row lies from the bulk in "
            f"{some(summary['leverage']['distance_in'], 8)}. Rows right of the dotted line are leverage points. Those "
            "that are also far off the fit can mislead every method but sparse LTS."
        )
        yield Plot("leverage", caption, draw.leverage_figure(rows, summary["leverage"]["distance_cutoff"], place))
    figure = draw.outliers_figure(rows, summary["outlier_cutoff"], by_lts, place)
    if by_lts:
        yield Plot("lts_residuals", "Each row's residual in the sparse LTS fit, in robust standard deviations.", figure)
    else:
        yield Plot("cooks_distance", "Cook's distance of each row.", figure)

    if "paths" in result.tables:
        row_set = result.config["rows"][0]
        alphas = {fit["method"]: fit["alpha"] for fit in fits.values() if fit["rows"] == row_set}
        paths = {method_label(result, name): (own, alphas[name]) for name, own in result.by_method("paths").items()}
        caption = f"The largest coefficients as the penalty grows, on {row_set} rows."
        yield Plot("coefficient_paths", caption, draw.paths_figure(paths, target_name(result)))


def _comparisons(result: ResultData) -> dict[str, dict[str, Any]]:
    held_out = result.summary["held_out"]
    methods = {_fit_name(result, own["method"], own["rows"]): own for own in held_out["methods"]}
    return ({_MODEL: held_out["model"]} if held_out["model"] else {}) | methods | {_BASELINE: held_out["baseline"]}


def _comparison_table(result: ResultData) -> TextTable:
    def difference(own: dict[str, Any], key: str) -> str:
        value, (low, high) = own[key], own[f"{key}_ci"]
        if value is None or high is None or low == high == 0:
            return "" if value is None else rough(value)
        return f"{rough(value)} ± {show(float(f'{high - value:.2g}'))}"

    keys = {"minus_baseline": "Minus the intercept's"}
    keys |= {"minus_model": "Minus the model's"} if result.summary["held_out"]["model"] else {}
    rows = [
        [name, "failed" if own["error"] is None else own["error"], *(difference(own, key) for key in keys)]
        for name, own in _comparisons(result).items()
    ]
    how = (
        f"{_what_error_is(result)} Differences are paired over {_folds(result)}. One is clear if it is larger than "
        "the 95 % margin after its ±."
    )
    how += " The methods are scored with their shrinkage, and the model without." * ("minus_model" in keys)
    return TextTable("Held-out error", ["Method", "Error", *keys.values()], rows, how)


def _what_error_is(result: ResultData) -> str:
    far = result.summary["far_outliers"]
    apart = f", without {counted(far, 'far outlier')}" if far else ""
    return f"Error is the mean absolute error in {target_name(result)} on rows that the fit never saw{apart}."


def _folds(result: ResultData) -> str:
    count, repeats = result.summary.get("held_out", result.config)["folds"], result.config["repeats"]
    kind = {"neighbours": " of neighbouring rows", "groups": " of whole groups"}.get(_dependence(result), "")
    return f"{f'{repeats} × ' * (repeats > 1)}{count} folds{kind}, each scaled and tuned on its own"


def _dependence(result: ResultData) -> str:
    return str(result.summary.get("dependence", {}).get("kind", "none"))


def _methods_table(result: ResultData) -> TextTable:
    rows = []
    for name in dict.fromkeys(fit["method"] for fit in result.summary["fits"]):
        settings = method_settings(result, name)
        what = _WHAT_METHODS_ARE.get(settings["type"], f"The regressor that is registered as {settings['type']}.")
        rows.append([method_label(result, name), what + " Its penalty is adaptive." * bool(settings.get("adaptive"))])
    how = (
        "Every built-in method adds a penalty that shrinks coefficients, and sets the useless ones to 0. An adaptive "
        "penalty is smaller for the variables that a first fit finds large."
    )
    return TextTable("What each method is", ["Method", "What it is"], rows, how)


def _outliers_table(result: ResultData) -> Iterator[TextTable]:
    every, place = result.tables["outliers"], place_of_rows(result)
    flagged = every[every["outlier"] == 1]
    if flagged.empty or result.summary["outlier_pattern"] == {"kind": "binary"}:
        return
    worst = flagged.loc[flagged["score"].abs().sort_values(ascending=False, kind="stable").index[:_MOST_OUTLIERS]]
    columns = [place.column, *(["name"] if "name" in every else []), "observed", "fitted", "score"]
    rows = [[*row[:-1], float(f"{row[-1]:.3g}")] for row in worst[columns].astype(object).to_numpy().tolist()]
    share = percent(len(flagged) / len(every))
    how = f"Flagged by {_outlier_rule(result)}: {len(flagged):,} of {len(every):,} rows ({share})"
    if result.config["outliers"]["rule"] == "lts":
        how += ". The score is the residual in robust standard deviations"
        how += ", and normal errors alone would flag 2.5 %" * (result.config["outliers"]["cutoff"] is None)
    how += f". {f'These are the {len(worst)} worst; ' * (len(worst) < len(flagged))}outliers.csv has every row."
    yield TextTable("Outliers", [name.capitalize() for name in [place.word, *columns[1:]]], rows, how)


def _outlier_rule(result: ResultData) -> str:
    return "the sparse LTS fit" if result.config["outliers"]["rule"] == "lts" else "Cook's distance"


def _how_shares_are_made(result: ResultData) -> str:
    if "halves" not in result.summary:
        return (
            f"The {result.config['subsamples']} random halves kept the full fit's penalty and weights, so a high share "
            "is no evidence. Run this again for shares that are."
        )
    how = f"Each of {result.summary['halves']} halves of the rows was scaled, tuned and tested on its own."
    return how + f" Shown: the {_MOST_SHARES} highest." * (len(result.summary["variables"]) > _MOST_SHARES)


def _fits(result: ResultData) -> dict[str, dict[str, Any]]:
    return {_fit_name(result, fit["method"], fit["rows"]): fit for fit in result.summary["fits"]}


def _fit_name(result: ResultData, method: str, rows: str) -> str:
    label = method_label(result, method)
    return label if result.config["rows"] == ["all"] else f"{label} ({rows})"


def _stability(result: ResultData) -> pd.DataFrame:
    groups = result.tables["stability"].groupby(["method", "rows"], sort=False, observed=True)
    shares = pd.DataFrame(
        {_fit_name(result, *subject): own["share"].to_numpy() for subject, own in groups}, result.summary["variables"]
    )
    most = _MOST_SHARES if "halves" in result.summary else _MOST_SHOWN
    return shares.iloc[(-shares.sum(axis=1).round(6)).argsort(kind="stable")[:most]]
