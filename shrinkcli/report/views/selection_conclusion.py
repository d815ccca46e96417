"""The conclusion of a selection, in sentences that are made from its numbers."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from shrinkcli.experiments.wording import counted, listed, percent
from shrinkcli.report.result import Result
from shrinkcli.report.table import TextTable, show

_MOST_NAMED = 15
_MOST_LEVELS_IN_PLACE = 12


def conclusion(result: Result) -> Iterator[str | TextTable]:
    if found := result.summary.get("conclusion"):
        yield _firm(result, found)
        yield _possible(found)
        yield from _about_the_rows(result)
        yield _why(result, found) + _unresisted_leverage(result, found)
        yield f"{_model(found)} {_held_out(result, found)}".strip()
        yield model_table(result, brief=True)


def model_table(result: Result, brief: bool = False) -> TextTable:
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
    note = f"A coefficient is the change in {target_name(result)} for one unit of its variable."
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


def target_name(result: Result) -> str:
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


def _firm(result: Result, found: dict[str, Any]) -> str:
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
    where = (
        f"on all rows or in at least {percent(found['possible_share'])} of the halves, which is too little to rely on"
    )
    return (
        f"Possible: {some(found['possible'])}. {'Each' if len(found['possible']) > 1 else 'It'} was selected "
        f"{where if found['halves'] else 'on all rows'}.{kept}"
    )


def _about_the_rows(result: Result) -> Iterator[str]:
    summary, target = result.summary, result.summary["target"]
    dependence, pattern = summary["dependence"], summary["outlier_pattern"] or {"kind": None}
    if dependence["kind"] == "groups":
        yield (
            f"The rows come in {dependence['units']:,} groups, and those of a group may depend on each other. So folds "
            "and halves keep each group whole, and the tests allow for the dependence."
        )
    elif dependence["kind"] == "neighbours":
        yield (
            "Neighbouring rows depend on each other, as in a time series or repeated measures. So folds and halves "
            "are made of stretches of rows, and the tests allow for the dependence."
        )
    if pattern["kind"] == "skewed":
        yield (
            f"The target is skewed: the spread grows with {target}, so many of the rows that are flagged as outliers "
            f"are only large. Run again with --log, which leaves {counted(pattern['flagged_after_log'], 'row')} "
            "flagged."
        )
    elif pattern["kind"] == "subgroup":
        members = f"with {pattern['variable']} =" if pattern["variable"] else "of the group"
        yield (
            f"The far outliers are mostly one subgroup: {pattern['flagged']:,} of the {pattern['rows']:,} rows "
            f"{members} {pattern['level']} are flagged. They are likely to have a mean or slopes of their own, and not "
            "to be errors."
        )
    elif pattern["kind"] == "lopsided":
        yield (
            f"{percent(pattern['share'])} of the target is {pattern['value']:g}. The robust methods take that for the "
            "rule and the other rows for outliers, so only the lasso suits this target."
        ) + " Run again with lasso in --methods." * (summary["conclusion"]["reason"] != "lopsided")


def _model(found: dict[str, Any]) -> str:
    count = len(found["model"]["variables"])
    if not count:
        return "Use the intercept alone, since no variable holds up."
    return f"Use the model below, which refits {counted(count, 'variable')} without shrinkage."


def _why(result: Result, found: dict[str, Any]) -> str:
    method, wild = method_label(result, found["method"]), found["wild_rows"]
    if found["reason"] == "leverage":
        rows, place = result.tables["outliers"], place_of_rows(result)
        rows = rows[rows["row"].isin(result.summary["leverage"]["rows"])]
        where = (
            some(list(rows["name"]), 5)
            if "name" in rows
            else f"{place}{'s' * (len(rows) > 1)} {some(_ranges(list(rows[place])), 10)}"
        )
        misled = [
            result.label(name) for name in result.config["methods"] if name in result.summary["leverage"]["misled"]
        ]
        return (
            f"The conclusion follows {method}, which resists leverage points: rows that are far out in the variables "
            f"and off the fit. This table has {len(rows):,} ({where}), and they mislead other methods: "
            f"{listed(misled)}."
        )
    if found["reason"] == "held_out":
        return (
            f"The conclusion follows {method}, because no built-in method predicts held-out rows clearly better, "
            "whereas the default choice is clearly beaten."
        )
    if found["reason"] == "lopsided":
        return f"The conclusion follows {method}, because the target has one usual value."
    unbeaten = "no other built-in method predicts clearly better"
    reasons = [unbeaten] * ("held_out" in result.summary and len(result.config["methods"]) > 1)
    if method_settings(result, found["method"])["type"] not in ("lasso", "group_lasso"):
        return f"The conclusion follows {method}, because {listed(['it resists outliers in the target', *reasons])}."
    caution = f" It does not resist the {counted(wild, 'far outlier')}; add huber to --methods." if wild else ""
    return f"The conclusion follows {method}{''.join(f', because {reason}' for reason in reasons)}.{caution}"


def _unresisted_leverage(result: Result, found: dict[str, Any]) -> str:
    leverage = result.summary.get("leverage")
    if not leverage or found["method"] not in leverage["misled"]:
        return ""
    return (
        f" Its slopes are moved by {counted(len(leverage['rows']), 'row')} far out in the variables and off the fit, "
        "but sparse LTS, which resists such rows, predicts much worse or could not be fitted."
    )


def _held_out(result: Result, found: dict[str, Any]) -> str:
    held_out = result.summary.get("held_out")
    if not held_out or not held_out["model"] or held_out["model"]["minus_baseline"] is None:
        return ""
    model, outliers = held_out["model"], ", far outliers apart," if held_out["wild_rows"] else ","
    start = (
        f"On held-out rows{outliers} its mean absolute error{f' in {target_name(result)}' * result.config['log']} is"
    )
    baseline = rough(held_out["baseline"]["error"])
    if not found["model"]["variables"]:
        return f"{start} {baseline}."
    high = model["minus_baseline_ci"][1]
    doubt = "" if high is not None and high < 0 else " The folds show no clear gain."
    return f"{start} {rough(model['error'])}, against {baseline} for the intercept alone.{doubt}"


def place_of_rows(result: Result) -> str:
    """A file's rows are found by "line". Those of a DataFrame, whose lines only count them, are found by "row"."""
    summary = result.summary
    rows = result.tables.get("outliers", {"row": summary["outliers"], "line": summary["outlier_lines"]})
    return (
        "line" if result.config["data"]["type"] == "file" and list(rows["row"][:1]) != list(rows["line"][:1]) else "row"
    )


def method_settings(result: Result, name: str) -> dict[str, Any]:
    """A method that the config lacks is the sparse LTS that the conclusion has called in."""
    return dict(result.config["methods"].get(name, {"type": "sparse_lts"}))


def method_label(result: Result, name: str) -> str:
    return result.label(name) if name in result.config["methods"] or not result.labels else "Sparse LTS"
