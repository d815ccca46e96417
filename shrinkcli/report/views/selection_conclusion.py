"""The conclusion of a selection, in sentences that are made from its numbers."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any, NamedTuple

from shrinkcli.common.wording import counted, listed, percent
from shrinkcli.report.table import TextTable, show
from shrinkcli.results.data import ResultData

_MOST_NAMED = 15
_MOST_LEVELS_IN_PLACE = 12
_MANY_FLAGGED = 0.15  # of the rows
_NEARLY_EXACT = 0.002  # of the intercept's error
_LEAST_SQUARES = ("lasso", "group_lasso")


def conclusion(result: ResultData) -> Iterator[str | TextTable]:
    if found := result.summary.get("conclusion"):
        yield _firm(result, found)
        yield _possible(found)
        if found["curved"]:
            yield _curved(found["curved"])
        yield from _about_the_rows(result, found)
        yield _why(result, found) + _unresisted_leverage(result, found)
        yield _model(result, found)
        yield model_table(result, brief=True)


def model_table(result: ResultData, brief: bool = False) -> TextTable:
    """If it is `brief`, a category of many levels has one row, and the levels are left to the whole table."""
    found = result.summary["conclusion"]
    model, rows, left_out = found["model"], list[list[Any]](), []
    columns = {variable["name"]: variable for variable in model["coding"]["variables"]}
    for name in dict.fromkeys([*found["firm"], *found["possible"], *found["kept"]]):
        status = ", ".join(key for key in ("firm", "possible", "kept") if name in found[key])
        share = round(100 * found["shares"][name]) if found["shares"] else None
        if name not in model["variables"]:
            rows.append([name, f"{status}, not in the model", share, None])
        elif columns[name]["kind"] != "category":
            rows.append([name, status, share, model["coef"][name]])
        else:
            rows.append([name, status, share, None])
            levels = [f"{name}={level}" for level in [columns[name]["baseline"], *columns[name]["levels"]]]
            if brief and len(levels) > _MOST_LEVELS_IN_PLACE:
                left_out.append(name)
            else:
                rows += [[level, "", None, model["coef"].get(level, 0.0)] for level in levels]
    rows.append(["(intercept)", "", None, model["intercept"]])
    note = f"A coefficient is the change in {target_name(result)} for one unit of its variable"
    note += ", with the others held fixed." if len(model["variables"]) > 1 else "."
    if result.config["log"]:
        note += " One of 0.01 means about 1 % more."
    if any(columns[name]["kind"] == "category" for name in model["variables"]):
        note += " A category's levels are measured from its first, which has 0."
    if model["large_categories"]:
        note += f" The many levels of {listed(model['large_categories'])} are drawn towards their mean."
    if left_out:
        note += f" The levels of {listed(left_out)} are in model.csv, and further down in the report."
    header = ["Variable", "Status", "Halves (%)", "Coefficient"]
    return TextTable("The model", header, rows, note if model["variables"] else "", file="model", in_terminal=False)


def target_name(result: ResultData) -> str:
    return f"ln({result.summary['target']})" if result.config.get("log") else str(result.summary["target"])


def some(items: Sequence[Any], most: int = _MOST_NAMED) -> str:
    names = [str(item) for item in items[:most]]
    return listed(names + [f"{len(items) - most:,} more"] * (len(items) > most))


def rough(value: float) -> str:
    return show(float(f"{value:.3g}"))


def _ranges(numbers: list[int]) -> list[str]:
    """Rising numbers, with each run of three or more written as "2 to 11"."""
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    return [text for run in runs for text in ([f"{run[0]} to {run[-1]}"] if len(run) > 2 else map(str, run))]


def _firm(result: ResultData, found: dict[str, Any]) -> str:
    if not found["halves"]:
        return "Firm: not assessed, since that takes halves of the rows and subsamples is 0."
    rule = f"in at least {percent(found['firm_share'])} of {found['halves']} halves of the rows, each analysed afresh"
    if not found["firm"]:
        return f"Firm: none. No variable was selected for {target_name(result)} {rule}."
    return (
        f"Firm: {some(found['firm'])}. {'Each' if len(found['firm']) > 1 else 'It'} was selected {rule}. "
        f"The expected number of firm variables that have no effect is at most {found['false_firm_bound']:.2g}, "
        f"provided that a half selects such a variable at most {100 * found['test_level']:.2g} % of the time, which is "
        "the level of its tests."
    )


def _possible(found: dict[str, Any]) -> str:
    kept = f" Kept in the model, as asked: {some(found['kept'])}." if found["kept"] else ""
    if not found["possible"]:
        return "Possible: none." + kept
    where = "in the fit to the whole table"
    if found["halves"]:
        where += f" or in at least {percent(found['possible_share'])} of the halves, but not often enough to be firm"
    subject = "Each" if len(found["possible"]) > 1 else "It"
    return f"Possible: {some(found['possible'])}. {subject} was selected {where}.{kept}"


def _curved(names: list[str]) -> str:
    return (
        f"Curved: {listed(names)}. The model has only straight lines, so it misses a clear part of "
        f"{'these effects' if len(names) > 1 else 'this effect'}. Add a column with the variable's square, cube or "
        "logarithm, and run again."
    )


def _about_the_rows(result: ResultData, found: dict[str, Any]) -> Iterator[str]:
    summary, target = result.summary, result.summary["target"]
    dependence, pattern = summary["dependence"], summary["outlier_pattern"] or {"kind": None}
    flagged, rows = len(summary["outliers"]), summary["row_count"]
    if dependence["kind"] == "groups":
        yield (
            f"The rows come in {dependence['units']:,} groups, and those of a group may depend on each other. So folds "
            "and halves keep each group whole, and the tests allow for the dependence."
        )
    elif dependence["kind"] == "neighbours":
        yield (
            "Neighbouring rows seem to depend on each other, as in a time series or repeated measures. So folds and "
            "halves are made of stretches of rows, and the tests allow for the dependence."
        )
    ask_for_lasso = " Run again with lasso in --methods." * (found["reason"] != "lopsided")
    if pattern["kind"] == "skewed":
        yield (
            f"The target is skewed: the spread grows with {target}, so a row that is flagged as an outlier may only be "
            f"large. Run again with --log, which suits such a target. It flags "
            f"{counted(pattern['flagged_after_log'], 'row')}, against {flagged:,} now."
        )
    elif pattern["kind"] == "subgroup":
        members = f"with {pattern['variable']} =" if pattern["variable"] else "of the group"
        yield (
            f"Many of the outliers are one subgroup: {pattern['flagged']:,} of the {pattern['rows']:,} rows "
            f"{members} {pattern['level']} are flagged. They are likely to have a mean or slopes of their own, and not "
            "to be errors."
        )
    elif pattern["kind"] == "binary":
        yield (
            "The target has only two values, so neither is an outlier, and only the lasso suits it. The model "
            "estimates the target's mean, which for 0 and 1 is the probability of a 1. Unlike a logistic regression, "
            f"it can predict beyond the two values.{ask_for_lasso}"
        )
    elif pattern["kind"] == "lopsided":
        yield (
            f"{percent(pattern['share'])} of the target is {pattern['value']:g}. The robust methods take that for the "
            f"rule and the other rows for outliers, so only the lasso suits this target.{ask_for_lasso}"
        )
    elif flagged >= max(10, _MANY_FLAGGED * rows) and _is_robust(result, found["method"]):
        yield (
            f"{percent(flagged / rows)} of the rows are flagged as outliers, and the model describes the others. If "
            "those values are real and you want the mean of all rows, run again with --methods lasso."
        )


def _model(result: ResultData, found: dict[str, Any]) -> str:
    count, held_out = len(found["model"]["variables"]), result.summary.get("held_out")
    refits = f"refits {counted(count, 'variable')} without shrinkage"
    advice = (
        f"Use the model below, which {refits}." if count else "Use the intercept alone, since no variable holds up."
    )
    if not held_out or not held_out["model"] or held_out["model"]["minus_baseline"] is None:
        return advice
    model, baseline, far = held_out["model"], held_out["baseline"], result.summary["far_outliers"]
    rows = f"On held-out rows, without {counted(far, 'far outlier')}," if far else "On held-out rows,"
    errors = f"{rows} its mean absolute error{f' in {target_name(result)}' * result.config['log']} is"
    if not count:
        return f"{advice} {errors} {rough(baseline['error'])}."
    errors += f" {rough(model['error'])}, against {rough(baseline['error'])} for the intercept alone."
    if far:
        with_far = [rough(record["error_on_all_rows"]) for record in (model, baseline)]
        errors += f" On all rows, it is {with_far[0]} against {with_far[1]}."
    if (quantile := method_settings(result, found["method"]).get("quantile", 0.5)) != 0.5:
        return f"{advice} {errors} That error suits a model of the median, and this is one of the {quantile} quantile."
    if model["minus_baseline"] >= 0:
        if _is_robust(result, found["method"]) or model["rmse"] >= baseline["rmse"]:
            return f"The model below {refits}, but it predicts no better than a constant. {errors}"
        return (
            f"{advice} {errors} But least squares aims at the mean, and its root mean squared error is "
            f"{rough(model['rmse'])} against {rough(baseline['rmse'])}."
        )
    if model["error"] <= _NEARLY_EXACT * baseline["error"]:
        errors += " That is nearly exact. If the target was computed from these variables, name them in --exclude."
    elif (high := model["minus_baseline_ci"][1]) is None or high >= 0:
        errors += " The gain varies too much between the folds to be sure of it."
    return f"{advice} {errors}"


def _why(result: ResultData, found: dict[str, Any]) -> str:
    follows, far = f"The conclusion follows {method_label(result, found['method'])}", result.summary["far_outliers"]
    if found["reason"] == "leverage":
        leverage, rows, place = result.summary["leverage"], result.tables["outliers"], place_of_rows(result)
        rows = rows[rows["row"].isin(leverage["rows"])]
        where = f"{place.word}{'s' * (len(rows) > 1)} {some(_ranges(list(rows[place.column])), 10)}"
        misled = [result.label(name) for name in result.config["methods"] if name in leverage["misled"]]
        return (
            f"{follows}, which resists leverage points: rows that are far out in the variables and off the fit. This "
            f"table has {len(rows):,} ({some(list(rows['name']), 5) if 'name' in rows else where}), and "
            f"{'they mislead' if len(rows) > 1 else 'it misleads'} {listed(misled)}."
        )
    if found["reason"] == "held_out":
        return (
            f"{follows}, because no built-in method predicts held-out rows clearly better. The method that is "
            "usually followed does not pass that test here."
        )
    if found["reason"] == "lopsided":
        return f"{follows}, which suits this target."
    is_unbeaten = "held_out" in result.summary and len(result.config["methods"]) > 1
    reasons = ["no other built-in method predicts clearly better"] * is_unbeaten
    if _is_robust(result, found["method"]):
        return f"{follows}, because {listed(['it resists outliers in the target', *reasons])}."
    caution = (
        f" It does not resist the {counted(far, 'far outlier')}. If they are errors, add huber to --methods."
        if far
        else ""
    )
    return f"{follows}{''.join(f', because {reason}' for reason in reasons)}.{caution}"


def _is_robust(result: ResultData, method: str) -> bool:
    return method_settings(result, method)["type"] not in _LEAST_SQUARES


def _unresisted_leverage(result: ResultData, found: dict[str, Any]) -> str:
    leverage = result.summary.get("leverage")
    if not leverage or found["method"] not in leverage["misled"]:
        return ""
    fitted = [fit["method"] for fit in result.summary["fits"] if not fit.get("fit_failed")]
    has_lts = any(method_settings(result, name)["type"] == "sparse_lts" for name in fitted)
    return (
        f" Its slopes are moved by {counted(len(leverage['rows']), 'row')} far out in the variables and off the fit, "
        f"but sparse LTS, which resists such rows, {'predicts much worse' if has_lts else 'could not be fitted'}."
    )


class Place(NamedTuple):
    """How a user finds a row: by which column of outliers.csv, and what its numbers are called."""

    column: str
    word: str


def place_of_rows(result: ResultData) -> Place:
    data, summary = result.config["data"], result.summary
    rows = result.tables.get("outliers", {"row": summary["outliers"], "line": summary["outlier_lines"]})
    if data["type"] != "file" or list(rows["row"][:1]) == list(rows["line"][:1]):  # a DataFrame has no header line
        return Place("row", "row")
    return Place("line", "sheet row" if str(data["path"]).lower().endswith((".xlsx", ".xlsm")) else "line")


def method_settings(result: ResultData, name: str) -> dict[str, Any]:
    """A method that the config lacks is the sparse LTS that the conclusion has called in."""
    return dict(result.config["methods"].get(name, {"type": "sparse_lts"}))


def method_label(result: ResultData, name: str) -> str:
    return result.label(name) if name in result.config["methods"] or not result.labels else "Sparse LTS"
