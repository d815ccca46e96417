import re
from collections import Counter
from pathlib import Path

import pandas as pd
import pytest

import shrinkcli
from shrinkcli.claims.grid import OFF_GRID, Grid
from shrinkcli.core.errors import ConvergenceError
from shrinkcli.filters import FILTERS, NLMS
from shrinkcli.report.views.sweep_figures import named_steps
from tests.conftest import SMALL_ENSEMBLE

LOWER = {"says": "lower", "type": "below", "metric": "mse_db", "method": "lasso", "than": "sss"}


def run(jobs=1, **changes):
    return shrinkcli.run(SMALL_ENSEMBLE | changes, jobs=jobs, progress=False)


def grid_of(sweep, seed=1, **options):
    return Grid({"sweep": sweep, "seed": seed, "sweep_options": options})


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_sweep_equals_single_runs_and_says_what_decides(jobs):
    sweep = {"methods.sss.zeros": [0, 7], "samples": [100, 200], "methods.lasso.fraction": [0.8, 0.9]}
    swept = run(jobs, claims=[LOWER], sweep=sweep)
    (claim,) = swept.summary["claims"]
    assert (claim["verdict"], claim["share"], claim["flips"]) == ("depends", 0.5, True)
    assert claim["deciding"]["sentence"] == "It holds only where methods.sss.zeros is 7."
    # The last point takes both methods from earlier points, and they must still be paired run by run.
    single = shrinkcli.run(SMALL_ENSEMBLE | {"claims": [LOWER]}, set=swept.summary["points"][-1], progress=False)
    assert claim["points"][-1] | {"says": "lower"} == single.summary["claims"][0]
    curve = swept.tables["curves"].query("point == 8 and method == 'sss'")["mse_db"]
    assert curve.tolist() == pytest.approx(single.by_method("curves")["sss"]["mse_db"].tolist())


def test_a_setting_of_one_method_reruns_only_that_method(shrink):
    steps = Counter()

    @FILTERS.register("counted")
    class Counted(NLMS):
        def run(self, x, d, **options):
            steps[self.step] += len(d)
            return super().run(x, d, **options)

    methods = {"a": {"type": "counted"}, "b": {"type": "counted", "step": 0.9}}
    run(methods=methods, sweep={"methods.a.step": [0.1, 0.2, 0.3], "seed": [1, 2]})
    assert +steps == dict.fromkeys([0.1, 0.2, 0.3, 0.9], 2 * 8 * 200)


def test_matched_zeros_follow_the_swept_method():
    methods = {"lasso": {"type": "lasso"}, "sss": {"type": "subset", "zeros": {"match": "lasso"}}}
    table = run(methods=methods, sweep={"methods.lasso.fraction": [0.4, 0.9]}).tables["sweep"]
    zeros = table.pivot(index="point", columns="method", values="zeros")
    assert zeros["sss"].tolist() == zeros["lasso"].tolist() and zeros["sss"][1] > zeros["sss"][2] + 1


def test_a_failed_method_marks_its_point_and_the_rest_is_written(shrink, no_figures):
    @FILTERS.register("brittle")
    class Brittle(NLMS):
        def run(self, x, d, **options):
            if len(d) and self.step == 0.2:
                raise ConvergenceError("gave out")
            return super().run(x, d, **options)

    methods = {"lasso": {"type": "brittle"}, "sss": {"type": "subset", "zeros": 7}}
    config = shrink.config(methods=methods, claims=[LOWER], sweep={"methods.lasso.step": [0.5, 0.2]})
    told = shrink("run", config, "--out", "out", "--jobs", 1, code=1)
    assert all(part in told.stderr for part in ("lasso failed", "run 1", "point 2", "methods.lasso.step = 0.2"))
    (claim,) = shrink.summary()["claims"]
    assert [claim["verdict"], *(one["verdict"] for one in claim["points"])] == ["undecided", "reproduced", "undecided"]
    table = pd.read_csv("out/sweep.csv")
    assert (table["failed"] > 0).tolist() == table["mse_db"].isna().tolist() == [False, False, True, False]
    shrink("check", "out", "--sample", 1, "--jobs", 1)


def test_types_whole_scenarios_and_paths_can_be_swept(shrink, no_figures):
    Path("study").mkdir()
    Path("study/001.csv").write_text("1\n0.5\n")
    scenarios = [{"type": "plant_file", "path": "001.csv"}, {"type": "faulty_sensors", "sensors": 4, "faulty": []}]
    methods = {"1": {"type": "rls"}, "1.1": {"type": "nlms"}, "1.10": {"type": "nlms"}}
    sweep = {"scenario": scenarios, "methods.1.type": ["rls", "nlms"], "methods.1.10.step": [0.1]}
    shrink("run", shrink.config("study/mine", methods=methods, sweep=sweep), "--out", "out")
    table = shrinkcli.load("out").tables["sweep"]
    assert table["method"].tolist() == ["1", "1.1", "1.10"] * 4
    errors = table["mse_db"].to_numpy().reshape(4, 3)
    assert errors[1, 0] == errors[1, 1] != errors[0, 0] and errors[1, 1] != errors[1, 2]
    assert not any(str(Path.cwd()).encode() in content for content in shrink.files().values())
    shrink("check", "out", "--sample", 2)


def test_a_kind_with_fixed_methods_can_be_swept():
    table = shrinkcli.run({"extends": "geometry", "sweep": {"lasso_bound": [2, 4]}}, progress=False).tables["sweep"]
    assert table.query("method == 'lasso'")["w2"].tolist() == pytest.approx([2, 4])


def test_a_sweep_keeps_windows_and_the_warnings_of_tuning():
    methods = {"lms": {"type": "lms", "step": {"tune": [1e-4, 1e-3, 1e-2]}}}
    swept = run(methods=methods, windows={"early": [1, 20]}, sweep={"seed": [1, 2]})
    table = swept.tables["sweep"]
    assert (table["tuned.step"] == 1e-2).all() and (table["early.mse_db"] > table["mse_db"] + 3).all()
    assert any(all(part in note for part in ("step of lms", "edge", "at 2 ")) for note in swept.notes())


def test_a_sweep_can_leave_its_curves_out():
    assert "curves" not in run(sweep={"seed": [1, 2]}, sweep_options={"curves": False}).tables


def test_the_steps_of_joined_keys_are_named_by_each_value_that_tells_them_apart():
    (axis,) = grid_of({"a, b, c": [[0.8, 3, 3], [0.9, 1, 1], ["long one", 1, 1], ["long two", 1, 1]]}).axes
    assert named_steps(axis, {1: 0, 2: 1}, 5) == (["a", "b"], {1: ("0.8", "3"), 2: ("0.9", "1")})
    assert named_steps(axis, {3: 2, 4: 3}, 5)[1] == {3: ("point 3",), 4: ("point 4",)}


def test_a_sample_is_repeatable_balanced_and_distinct():
    sweep = {f"key{index}": list(range(2 + index % 3)) for index in range(40)}
    levels = [point.levels for point in grid_of(sweep, sample=120).points()]
    assert levels == [point.levels for point in grid_of(sweep, sample=120).points()]
    assert levels != [point.levels for point in grid_of(sweep, seed=2, sample=120).points()]
    assert len(set(levels)) == 120
    assert all(len(set(Counter(column).values())) == 1 for column in zip(*levels, strict=True))
    assert len({point.levels for point in grid_of({"a": [1, 2, 3], "b": [1, 2]}, sample=5).points()}) == 5


def test_named_points_are_run_once_on_or_off_the_grid():
    include = {"on": {"at": {"m.a": 2}}, "off": {"at": {"m": {"c": 1}, "b": 6}}}
    points = grid_of({"m.a, m.z": [[1, 10], [2, 20]], "b": [5, 6]}, include=include).points()
    assert [point.name for point in points] == [None, None, "on", None, "off"]
    assert points[2].settings == {"m.a": 2, "m.z": 20, "b": 5}
    assert (points[4].levels, points[4].settings) == ((OFF_GRID, 1), {"m": {"c": 1}, "b": 6})


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"names": {"sede": "the seed"}}, "did you mean 'seed'"),
        ({"value_names": {"seed": ["one"]}}, "should name 2 values"),
        ({"include": {"mine": {"at": {"runs": 0}}}}, "sweep_options.include.mine"),
    ],
)
def test_bad_options_are_refused(shrink, options, words):
    assert words in shrink.refuses("run", shrink.config(sweep={"seed": [1, 2]}, sweep_options=options))


def test_a_sampled_check_reruns_some_points_and_still_finds_a_difference(shrink, no_figures):
    gain = [1.0]

    @FILTERS.register("drifting")
    class Drifting(NLMS):
        def run(self, x, d, **options):
            seen.add(self.step if len(d) else None)
            return super().run(x, d * gain[0], **options)

    seen, methods = set(), {"lasso": {"type": "drifting"}, "sss": {"type": "subset", "zeros": 3}}
    shrink.run(
        "--jobs", 1, methods=methods, claims=[LOWER], sweep={"methods.lasso.step": [k / 10 for k in range(1, 10)]}
    )
    seen.clear()
    assert re.search(r"\b3\D+9 points", shrink("check", "out", "--sample", 3, "--jobs", 1).stdout)
    assert len(seen - {None}) == 3
    gain[0] = 2.0
    shrink("check", "out", "--sample", 3, "--jobs", 1, code=1)


def test_a_mean_over_the_runs_that_did_not_diverge_says_so():
    scenario = {"type": "sparse_plant", "taps": 16, "nonzero": 3, "snr_db": 30, "pole": 0.99}
    methods, sweep = {"lms": {"type": "lms"}}, {"methods.lms.step": [0.005, 0.05, 3]}
    swept = run(runs=8, samples=400, scenario=scenario, methods=methods, sweep=sweep)
    steady, some, every = (row[-1] for row in swept.text_tables()[0].rows)
    assert steady.startswith("-") and " ± " in steady and "(diverged in " in some and every == "diverged"


def test_the_table_tells_close_values_apart():
    swept = run(runs=2, sweep={"methods.rls.forgetting": [0.99995, 1]})
    assert [row[0] for row in swept.text_tables()[0].cells()] == ["0.99995", "1"]


def test_a_point_is_told_by_how_it_differs_from_the_config():
    grid = Grid({"sweep": {"a.b": [1, 2], "c": [3, 4]}, "seed": 1, "a": {"b": 2}, "c": 3})
    assert [grid.changes(point) for point in grid.points()] == [["a.b is 1"], ["a.b is 1", "c is 4"], [], ["c is 4"]]


def test_a_sampled_sweep_without_claims_draws_each_method(shrink):
    sweep = {"seed": [1, 2, 3], "samples": [100, 200]}
    summary = shrink.run(sweep=sweep, sweep_options={"sample": 4})
    assert [name for name in summary["files"] if name.endswith(".png")] == [f"specification_{k}.png" for k in (1, 2, 3)]
