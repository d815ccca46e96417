"""The conclusion of a selection, in sentences that are made from its numbers."""

import math
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import pandas as pd

from shrinkcli.common.wording import counted, listed, percent, show
from shrinkcli.report.table import TextTable
from shrinkcli.results.data import ResultData

_MOST_EFFECTS = 18  # rows, so that they fit on a screen
_MOST_LEVELS = 5  # shown one by one
_BENT = 1.25  # times the least median error of any method
_NEARLY_EXACT = 0.002  # of the intercept's error
_DEPENDENCE = {
    "groups": "The rows come in {units:,} groups",
    "neighbours": "Neighbouring rows are alike, as in a time series or repeated measures",
}
_WHAT_TO_GIVE = {
    "groups": "It takes more groups to settle that.",
    "neighbours": "Give --groups if a column names subjects, or --set dependence=none if the order means nothing.",
}
_PATTERNS = {
    "binary": "The target has only two values, so least squares fits its mean, which for 0 and 1 is the probability "
    "of a 1.",
    "lopsided": "{share} of the target is {value:g}, which suits no robust fit, so the effects are least squares.",
    "floor": "The target has a floor: {share} of it is {value:g}. A linear model does not stop there.",
    "ceiling": "The target has a ceiling: {share} of it is {value:g}. A linear model does not stop there.",
    "skewed": "The target is skewed and its spread grows with it, so an outlier may only be large. Try --log.",
}


def conclusion(result: ResultData) -> Iterator[str | TextTable]:
    if not (found := result.summary.get("conclusion")):
        return
    yield _verdicts(found)
    if "effects" not in result.tables:
        yield "An earlier release found these on halves of the rows. Run this again for tests and intervals."
        return
    if (table := effects_table(result, brief=True)).rows:
        yield table
    if remarks := " ".join(_remarks(result, found)):
        yield remarks
    if "model" in found:
        yield _model(result, found)


def effects_table(result: ResultData, brief: bool = False) -> TextTable:
    """If it is `brief`, it has only the strongest variables that the conclusion names."""
    found, effects = result.summary["conclusion"], result.tables["effects"]
    shown = ["variable", "estimate", "low", "high", "p_value", "least_squares_estimate", "status"]
    rows = cells_of(effects[shown])
    note = f"The change in {target_name(result)} for one unit of a variable, with the others held fixed, and its 95 % "
    note += "interval. " + "A change of 0.01 is about 1 %. " * result.config["log"]
    note += "A level is measured from its category's baseline. " * any(
        effects["variable"] != effects["part_of"].tolist()
    )
    if brief:
        named, rows = chain(found["kept"], found["firm"], *found["firm_groups"], found["possible"]), []
        for name in list(dict.fromkeys(named))[:_MOST_EFFECTS]:
            own = cells_of(effects.loc[effects["part_of"] == name, shown])
            if len(own) > 1:  # a category is tested as a whole
                levels = [[*row[:-1], None] for row in own if len(own) <= _MOST_LEVELS]
                own = [[name, None, None, None, found["p_values"][name], None, own[0][-1]], *levels]
            rows += own
        rows = rows[:_MOST_EFFECTS]
        if result.summary["dependence"]["kind"] != "none":
            note += "Possible means that p is below 0.05, or would be for independent rows. "
        note += f"Firm means p below {found['test_level']:.2g}. effects.csv has every tested column."
    if len(found["p_values"]) < len(result.summary["variables"]):
        note += f" The table is wide, so only {len(found['p_values']):,} selected variables were tested."
    rows = [[*row[:4], row[4] and float(f"{row[4]:.2g}"), *row[5:]] for row in rows]
    header = ["Variable", "Effect", "Low", "High", "p", "Least squares", "Status"]
    title, file = ("Effects", "") if brief else ("The effect of every tested column", "effects")
    return TextTable(title, header, rows, note, file=file, in_terminal=False)


def fit_label(result: ResultData, method: str, rows: str) -> str:
    """The lasso that is tuned by cross-validation joins the config's methods as a candidate for the model."""
    is_added = method.startswith("lasso_cv") and method not in result.config["methods"]
    label = "Cross-validated lasso" if is_added else result.label(method)
    return label if result.config["rows"] == ["all"] else f"{label} ({rows})"


def cells_of(table: pd.DataFrame) -> list[list[Any]]:
    return list(table.to_numpy(object, na_value=None).tolist())


def target_name(result: ResultData) -> str:
    return f"ln({result.summary['target']})" if result.config.get("log") else str(result.summary["target"])


def some(items: Sequence[Any], most: int = 15) -> str:
    return listed([*map(str, items[:most]), *[f"{len(items) - most:,} more"] * (len(items) > most)])


def rough(value: float) -> str:
    return show(float(f"{value:.3g}"))


def _verdicts(found: dict[str, Any]) -> str:
    groups = "; ".join(map(some, found.get("firm_groups", [])))
    text = f"Firm: {some(found['firm']) or 'none'}."
    text += f" Firm as a group, though no member is alone: {groups}." * bool(groups)
    return f"{text} Possible: {some(found['possible']) or 'none'}."


def _remarks(result: ResultData, found: dict[str, Any]) -> Iterator[str]:
    dependence, pattern = result.summary["dependence"], result.summary["outlier_pattern"]
    for names in found["inseparable"][:3]:
        yield f"The effects of {some(names, 6)} cannot be told apart, as these columns all but fix each other."
    if dependence["kind"] != "none":
        yield _DEPENDENCE[dependence["kind"]].format(**dependence) + ". The tests, intervals and folds allow for that."
    if demoted := found["firm_if_independent"]:
        yield f"If the rows were independent, {some(demoted)} would be firm. {_WHAT_TO_GIVE[dependence['kind']]}"
    if pattern:
        yield _PATTERNS[pattern["kind"]].format(**pattern | {"share": percent(pattern.get("share", 0))})
    if found["differ"]:
        yield (
            f"Least squares differs for {some(found['differ'], 6)}: it estimates the effect on the mean of all rows, "
            "outliers included, and the robust fit estimates the effect on typical rows."
        )
    if found["curved"]:
        yield f"Curved: {listed(found['curved'])}. Add a column with the square, cube or logarithm, and run again."


def _model(result: ResultData, found: dict[str, Any]) -> str:
    held_out, method = result.summary.get("held_out"), fit_label(result, found["method"], found["rows"])
    size = counted(len(found["model"]["variables"]), "variable")
    text = f"The model for shrink predict: {method}, with {size}."
    if not held_out or held_out["model"]["minus_baseline"] is None:
        return text
    model, baseline = held_out["model"], held_out["baseline"]
    text += (
        f" Held out, its {error_name(result)} on all rows is {rough(model['error'])}, against "
        f"{rough(baseline['error'])} for the intercept alone."
    )
    asked = [own for own in held_out["methods"] if own["method"] in result.config["methods"]]
    typical = min(asked, key=lambda own: own["median_error"] or math.inf)
    if model["minus_baseline"] >= 0:
        text += " That is no gain."
    elif model["rmse"] <= _NEARLY_EXACT * baseline["rmse"]:
        text += " That is nearly exact. If the target was computed from these variables, name them in --exclude."
    elif model["median_error"] > _BENT * (typical["median_error"] or math.inf) and found["estimator"] == "mm":
        text += f" It bends to far rows: typical ones are predicted better with --methods {typical['method']}."
    return text


def error_name(result: ResultData) -> str:
    is_squared = result.summary["held_out"].get("metric") == "held_out_mean_squared_error"
    return f"mean {'squared' if is_squared else 'absolute'} error{f' in {target_name(result)}' * result.config['log']}"
