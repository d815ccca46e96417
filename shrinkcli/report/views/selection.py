"""The report of a selection on one table. A result of format 1 has no conclusion, and one of format 2 no effects."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any

import pandas as pd

from shrinkcli.claims.evidence import HELD_OUT
from shrinkcli.common.wording import counted, percent, show
from shrinkcli.report.table import TextTable, methods_table
from shrinkcli.report.views import selection_conclusion as words
from shrinkcli.report.views.selection_conclusion import cells_of, conclusion, fit_label, rough, some
from shrinkcli.results.data import ResultData

if TYPE_CHECKING:
    from shrinkcli.report.style import Plot

__all__ = ["conclusion", "notes", "plots", "tables"]

_MOST_SHOWN = 40
_MOST_SHARES = 20
_MOST_OUTLIERS = 15
_BASELINE = "Intercept alone"
_SCORES = {
    "lts": ("lts_residuals", "Each row's residual in the sparse LTS fit, in robust standard deviations."),
    "cook": ("cooks_distance", "Cook's distance of each row."),
}


def notes(result: ResultData) -> Iterator[str]:
    summary, target = result.summary, words.target_name(result)
    yield f"Target: {target}. Rows: {summary['row_count']:,}. Variables: {len(summary['variables']):,}."
    yield from summary["notes"]
    if "sampled_rows" in summary:
        yield f"Any paths, folds and halves were fitted within a sample of {summary['sampled_rows']:,} rows."
    rows, word = _rows(result)
    flagged = list(rows["place"][rows["outlier"] == 1])
    where = f" By {word}: {some(flagged, _MOST_SHOWN)}." * (bool(flagged) and "conclusion" not in summary)
    rule = "the sparse LTS fit" if result.config["outliers"]["rule"] == "lts" else "Cook's distance"
    if _can_have_outliers(result):
        yield f"Rows that look like outliers by {rule}: {len(flagged):,}.{where} outliers.csv scores every row."
    for method in dict.fromkeys(
        fit["method"] for fit in summary["fits"] if fit["intercept"] is None and fit["selected"]
    ):
        yield f"{result.label(method)} has no coefficients, so it counts as using every variable."


def tables(result: ResultData) -> Iterator[TextTable]:
    summary, concludes = result.summary, "conclusion" in result.summary
    if "effects" in result.tables:
        yield words.effects_table(result)
        yield _stored_table(result, "columns", "How each column was read", "A category's baseline comes first.")
    if "model" in result.tables:
        yield _stored_table(result, "model", "The model", "What shrink predict uses.", file="model")
    if "held_out" in summary:
        yield _comparison_table(result)
    yield _selection_table(result)
    yield _coefficients_table(result)
    if concludes and summary["outliers"] and _can_have_outliers(result):
        yield _outliers_table(result)
    if groups := [[some(group["variables"]), round(group["strongest"], 2)] for group in summary["correlated"]]:
        header = ["Variables", "Largest |r|"]
        yield TextTable("Strongly correlated", header, groups[:_MOST_SHOWN], in_terminal=not concludes)
    if "folds" in result.tables:
        how = f"Means over {_folds(result)}, with 95 % intervals. Two intervals that overlap show nothing."
        methods = _fits_by_label(result) | ({_BASELINE: summary["baseline"]} if "baseline" in summary else {})
        yield methods_table(
            "Held-out error by each measure", methods, HELD_OUT, how, in_terminal="held_out" not in summary
        )
    if "stability" in result.tables:
        shares, title = _stability(result), "How often each variable is selected"
        rows = [[variable, *(round(100 * share) for share in own)] for variable, own in shares.iterrows()]
        how = f"In percent {_of_halves(result)}"
        yield TextTable(title, ["Variable", *shares.columns], rows, how, in_terminal=not concludes)


def plots(result: ResultData) -> Iterator["Plot"]:
    from shrinkcli.report import selection_figures as draw
    from shrinkcli.report.intervals import intervals_figure
    from shrinkcli.report.style import Plot

    summary, config, labelled = result.summary, result.config, _fits_by_label(result)
    if ours := {name: fit["selected"] for name, fit in labelled.items() if not fit.get("fit_failed")}:
        cells = {name: config["published"].get(fit["method"], {}).get(fit["rows"]) for name, fit in labelled.items()}
        theirs = {name: cell["selected"] for name, cell in cells.items() if cell}
        shown, caption = summary["variables"], "The variables that each method selects."
        if len(shown) > _MOST_SHOWN:
            most = dict(Counter(chain(*ours.values(), *theirs.values())).most_common(_MOST_SHOWN))
            shown = [variable for variable in shown if variable in most] or shown[:1]
            caption += f" Shown: at most {_MOST_SHOWN} of those that are selected."
        yield Plot("selection_map", caption, draw.selection_map(shown, ours, theirs))
    if "stability" in result.tables:
        caption = f"How often each variable is selected, as a share {_of_halves(result)}"
        yield Plot("stability", caption, draw.stability_map(_stability(result)))
    if "folds" in result.tables:
        caption = "Error on rows that the fit never saw, with 95 % intervals."
        yield Plot("held_out_error", caption, intervals_figure(labelled, HELD_OUT))
    rows, word = _rows(result)
    if "conclusion" in summary and _can_have_outliers(result):
        caption = (
            "Residuals of the sparse LTS fit against its fitted values. A funnel means that the spread grows with the "
            "target, and a curve means that a straight line misses something."
        )
        yield Plot("residuals", caption, draw.residuals_figure(rows, summary["target"], word, config["log"]))
    if "distance" in rows and _can_have_outliers(result):
        caption = (
            "Residuals against robust distance, which says how far a row lies from the bulk in "
            f"{some(summary['leverage']['distance_in'], 8)}. Rows right of the dotted line are leverage points. Those "
            "that are also far off the fit can mislead every method but sparse LTS."
        )
        yield Plot("leverage", caption, draw.leverage_figure(rows, summary["leverage"]["distance_cutoff"], word))
    if _can_have_outliers(result):
        name, caption = _SCORES[rule := config["outliers"]["rule"]]
        yield Plot(name, caption, draw.outliers_figure(rows, summary["outlier_cutoff"], rule == "lts", word))
    if "paths" in result.tables:
        alphas = {fit["method"]: fit["alpha"] for fit in summary["fits"] if fit["rows"] == config["rows"][0]}
        paths = {result.label(name): (own, alphas[name]) for name, own in result.by_method("paths").items()}
        caption = f"The largest coefficients as the penalty grows, on {config['rows'][0]} rows."
        yield Plot("coefficient_paths", caption, draw.paths_figure(paths, words.target_name(result)))


def _can_have_outliers(result: ResultData) -> bool:
    """Of a target with two values, a robust fit takes the rarer one for outliers."""
    return bool(result.summary.get("outlier_pattern") != {"kind": "binary"})


def _selection_table(result: ResultData) -> TextTable:
    stored, concludes = result.tables["selection"], "conclusion" in result.summary
    how = "Each method's own choice from one fit, with no test. " * concludes
    how += "Error is the median squared error on the rows that were fitted."
    if result.config["published_sizes"]:
        how += " Each model's size is taken from the published table; the set and the error are ours."
    rows = [[result.label(method), *cells] for method, *cells in cells_of(stored)]
    in_terminal = not (concludes or "printed_tables" in result.summary)
    return TextTable("Selection", list(stored), rows, how, file="selection", in_terminal=in_terminal)


def _coefficients_table(result: ResultData) -> TextTable:
    how = "Each method's own, in the data's units. Columns that no method selects are left out."
    header, rows = ["Variable", *_fits_by_label(result)], cells_of(result.tables["coefficients"])
    in_terminal = not (result.config["published"] or "conclusion" in result.summary)
    return TextTable("Coefficients", header, rows, how, file="coefficients", in_terminal=in_terminal)


def _fits_by_label(result: ResultData) -> dict[str, dict[str, Any]]:
    return {fit_label(result, fit["method"], fit["rows"]): fit for fit in result.summary["fits"]}


def _stored_table(result: ResultData, name: str, title: str, note: str, file: str = "") -> TextTable:
    table = result.tables[name]
    return TextTable(title, list(table), cells_of(table), note, file=file, in_terminal=False)


def _comparison_table(result: ResultData) -> TextTable:
    def difference(own: dict[str, Any], key: str) -> str:
        value, (low, high) = own[key], own[f"{key}_ci"]
        if value is None or high is None or low == high == 0:
            return "" if value is None else rough(value)
        return f"{rough(value)} ± {show(float(f'{high - value:.2g}'))}"

    held_out, far = result.summary["held_out"], result.summary.get("far_outliers")  # format 2 left those out
    keys = {"minus_baseline": "Minus the intercept's"}
    keys |= {"minus_model": "Minus the model's"} if held_out["model"] else {}
    methods = {fit_label(result, own["method"], own["rows"]): own for own in held_out["methods"]}
    rows = [
        [name, "failed" if own["error"] is None else own["error"], *(difference(own, key) for key in keys)]
        for name, own in (methods | {_BASELINE: held_out["baseline"]}).items()
    ]
    apart = f", without {counted(far, 'far outlier')}" if far else ""
    how = (
        f"The {words.error_name(result)} on rows that the fit never saw{apart}. "
        f"Differences are paired over {_folds(result)}. One is clear if it is larger than the 95 % margin after its ±."
    )
    header = ["Method", "Error", *keys.values()]
    return TextTable("Held-out error", header, rows, how, in_terminal="conclusion" not in result.summary)


def _folds(result: ResultData) -> str:
    summary, repeats = result.summary, result.config["repeats"]
    kinds = {"neighbours": " of neighbouring rows", "groups": " of whole groups"}
    text = f"{f'{repeats} × ' * (repeats > 1)}{summary.get('held_out', result.config)['folds']} folds"
    text += f"{kinds.get(summary.get('dependence', {}).get('kind'), '')}, each scaled and tuned on its own"
    return text


def _of_halves(result: ResultData) -> str:
    halves = result.summary.get("halves", result.config["subsamples"])
    cut = len(result.summary["variables"]) > _MOST_SHARES
    return f"of {halves} random halves of the rows. It is no test." + f" Shown: the {_MOST_SHARES} highest." * cut


def _outliers_table(result: ResultData) -> TextTable:
    every, word = _rows(result)
    flagged = every[every["outlier"] == 1]
    worst = flagged.loc[flagged["score"].abs().sort_values(ascending=False, kind="stable").index[:_MOST_OUTLIERS]]
    columns = [*(["name"] if "name" in every else []), "observed", "fitted", "score"]
    rows = [[*row[:-1], float(f"{row[-1]:.3g}")] for row in cells_of(worst[["place", *columns]])]
    how = f"The worst of the {percent(len(flagged) / len(every))} of the rows that are flagged."
    if result.config["outliers"] == {"rule": "lts", "cutoff": None}:
        how += " The score is the residual in robust standard deviations, and normal errors alone would flag 2.5 %."
    return TextTable("Outliers", [name.capitalize() for name in [word, *columns]], rows, how, in_terminal=False)


def _stability(result: ResultData) -> pd.DataFrame:
    groups = result.tables["stability"].groupby(["method", "rows"], sort=False, observed=True)
    shares = {fit_label(result, *subject): own["share"].to_numpy() for subject, own in groups}
    table = pd.DataFrame(shares, result.summary["variables"])
    return table.iloc[(-table.sum(axis=1).round(6)).argsort(kind="stable")[:_MOST_SHARES]]


def _rows(result: ResultData) -> tuple[pd.DataFrame, str]:
    """outliers.csv with `place`, the number by which a user finds a row, and what that number is called."""
    data, rows = result.config["data"], result.tables["outliers"]
    if data["type"] != "file" or rows["row"][0] == rows["line"][0]:  # a DataFrame has no header line
        return rows.assign(place=rows["row"]), "row"
    is_sheet = str(data["path"]).lower().endswith((".xlsx", ".xlsm"))
    return rows.assign(place=rows["line"]), "sheet row" if is_sheet else "line"
