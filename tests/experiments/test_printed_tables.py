import json
from collections import Counter

import numpy as np
import pytest

import shrinkcli
from shrinkcli.claims.evidence import Evidence, Measure, Scope
from shrinkcli.claims.printed_tables import beside_ours
from shrinkcli.report.printed_tables import printed_tables
from tests.experiments.test_regression_studies import STUDY

COLUMN = {"label": "Error", "method": "full", "metric": "mean_absolute_error"}


def verdicts(printed, measures, metric="m", runs=100, their_runs=100):
    """Of a table with one row."""
    names = [str(index) for index in range(len(printed))]
    columns = [{"label": name, "method": name, "metric": metric} for name in names]
    paper = {"tables": [{"title": "T", "runs": their_runs, "columns": columns, "rows": [printed]}]}
    evidence = Evidence({(name, "all"): {metric: measure} for name, measure in zip(names, measures, strict=True)})
    config = {"paper": paper, "sweep": {}, "claims": [], "runs": runs}
    (table,) = beside_ours(config, [evidence.rows(Scope(names, [metric]))])["printed_tables"]
    return [cell["ours"][0]["verdict"] for cell in table["rows"][0]["cells"]]


@pytest.mark.parametrize(
    ("metric", "draw", "average", "least_borderline"),
    [
        ("m", lambda rng, runs: rng.normal(5, 1, runs), Measure.mean_of, 0.03),
        ("m", lambda rng, runs: rng.chisquare(8, runs), Measure.median_of, 0.03),
        ("correct_fit", lambda rng, runs: 1.0 * (rng.random(runs) < 0.99), Measure.mean_of, 0),
    ],
)
def test_a_paper_with_our_design_is_seldom_faulted(metric, draw, average, least_borderline):
    rng, found = np.random.default_rng(0), []
    for _ in range(150):
        printed = [round(average(draw(rng, 50)).value, 4) for _ in range(10)]
        found.append(verdicts(printed, [average(draw(rng, 200)) for _ in range(10)], metric, 200, 50))
    assert least_borderline <= np.mean(np.array(found) != "reproduced") < 0.07
    assert np.mean(["not reproduced" in table for table in found]) < 0.1


def test_both_sides_errors_and_the_papers_rounding_count():
    ours = Measure.mean_of(np.tile([9.0, 11.0], 50))  # 10, with a standard error of 0.1
    assert verdicts([10.27, 10.32, 10.51], [ours] * 3) == ["reproduced", "undecided", "not reproduced"]
    assert verdicts([10.27], [ours], their_runs=10_000) == ["not reproduced"]
    assert verdicts(["10.51 (0.30)"], [ours]) == ["reproduced"]
    assert verdicts([10.4, "10.40"], [Measure(10.44)] * 2) == ["reproduced", "not reproduced"]
    assert verdicts([10.0], [Measure.mean_of(np.array([10.0]))]) == ["undecided"]


def test_a_share_that_never_varied_can_still_agree():
    never = Measure.mean_of(np.zeros(1000))
    assert verdicts([0.002, 0.02], [never] * 2, "under_fit", 1000, 1000) == ["reproduced", "not reproduced"]


def test_rows_find_their_points_and_other_axes_are_readings(shrink, no_figures):
    table = {"title": "Table 9", "by": ["data.rows"], "columns": [COLUMN], "rows": [[40, "0.85 (0.05)"], [20, 2.0]]}
    sweep = {"data.rows": [20, 40], "data.noise": [2, 1]}
    summary = shrink.run("--jobs", 1, base=STUDY, paper={"title": "Doe", "tables": [table]}, sweep=sweep)
    cells = [row["cells"][0] for row in summary["printed_tables"][0]["rows"]]
    # The config's own noise is 1, so that reading comes first.
    assert [[own["verdict"] == "reproduced" for own in cell["ours"]] for cell in cells] == [
        [True, False],
        [False, True],
    ]
    result = shrinkcli.load("out")
    assert cells[0]["ours"][0]["value"] == result.tables["sweep"]["mean_absolute_error"].iloc[3]
    (shown,) = printed_tables(result)
    assert shown.rows[0] == ["40", "Printed", "0.85 (0.05)"] and shown.rows[2][1] == "Ours (data.noise is 2)"
    shrink("check", "out", "--sample", 1, "--jobs", 1)


def test_a_published_selection_is_a_printed_table_that_agrees_with_its_claims():
    result = shrinkcli.run("boston_housing", set={"paths": False}, jobs=1, progress=False)
    cells = [cell for row in result.summary["printed_tables"][0]["rows"] for cell in row["cells"]]
    assert sorted(cell["claim"] for cell in cells) == list(range(24))
    assert all(cell["ours"][0]["verdict"] == result.summary["claims"][cell["claim"]]["verdict"] for cell in cells)
    assert next(printed_tables(result)).rows[1][2:4] == ["the same set", "5.91, agrees"]


@pytest.mark.parametrize(
    ("changes", "key"),
    [
        ({"by": ["data.rows"]}, "by"),
        ({"by": ["method"], "rows": [["full", 1]]}, "columns.0.method"),
        ({"columns": [COLUMN | {"metric": "selected"}]}, "columns.0.metric"),
        ({"columns": [COLUMN | {"method": "ful"}]}, "columns.0.method"),
        ({"rows": [[1, 2]]}, "rows.0"),
        ({"rows": [["0,5"]]}, "rows.0"),
        ({"rows": [[[1, 2]]]}, "rows.0"),
    ],
)
def test_a_bad_table_is_refused_by_its_key(shrink, changes, key):
    table = {"title": "T", "columns": [COLUMN], "rows": [[1]]} | changes
    config = shrink.config(base=STUDY, paper={"title": "Doe", "tables": [table]})
    assert f" paper.tables.0.{key}: " in shrink.refuses("run", config)


@pytest.mark.parametrize(("name", "cells"), [("wang_li_jiang_2007", 126), ("zou_2006", 24), ("tibshirani_1996", 14)])
def test_the_cited_papers_are_stored_with_every_cell_judged(root, name, cells):
    tables = json.loads((root / "results" / name / "summary.json").read_bytes())["printed_tables"]
    valued = Counter(
        c["ours"][0]["value"] is not None for table in tables for row in table["rows"] for c in row["cells"]
    )
    assert valued == {True: cells}
