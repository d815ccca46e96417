import json
import shutil
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import shrinkcli
from shrinkcli.core.errors import ConvergenceError
from shrinkcli.experiments.selection.fitting import Fitter
from shrinkcli.regression import HuberLasso, LADLasso, Lasso
from shrinkcli.report import contents

pytestmark = pytest.mark.usefixtures("no_figures")


@pytest.fixture
def table(shrink):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.standard_normal((120, 4)), columns=["a", "=b", "größe", "noise"]).round(4)
    frame["twin"] = (frame["noise"] + 0.1 * rng.standard_normal(120)).round(4)
    frame["town"] = rng.choice(["east", "west", "north"], 120)
    signal = 3 * frame["a"] - 2 * frame["=b"] + 4 * (frame["town"] == "north")
    frame["price"] = (signal + rng.uniform(-0.5, 0.5, 120)).round(4)
    frame.loc[[9, 49], "price"] += 60
    frame.to_csv("data.csv", index=False)
    return frame


def test_the_published_table(shrink, root):
    shrink("run", "boston_housing", "--out", "out", "--set", "paths=false")
    summary = shrink.summary()
    assert (
        summary["outliers"] == json.loads((root / "tests/data/boston_reference.json").read_text())["cook_rows_from_1"]
    )
    cells = pd.read_csv("out/selection.csv").set_index(["Method", "Rows"])
    assert (cells.loc[["lasso", "adaptive_lad"], "Ours against it"] == "same").all()
    assert (cells["Size"] <= cells["Published"].str.count(",") + 1).all()
    assert 5.62 <= cells.loc[("lasso", "all"), "Error"] <= 5.92
    assert "conclusion" not in summary and not Path("out/stability.csv").exists()


def test_select_with_defaults(shrink, table):
    before = Path("data.csv").read_bytes()
    printed = shrink("select", "data.csv", "--target", "PRICE").stdout
    summary = shrink.summary("results/data")
    fits = {fit["method"]: fit for fit in summary["fits"]}
    assert list(fits) == ["lasso", "lad", "adaptive_lad", "huber", "lts", "mte"]
    assert fits["huber"]["selected"] == ["a", "=b", "town"]
    assert fits["huber"]["coef"]["=b"] == pytest.approx(-2, abs=0.1)
    assert fits["huber"]["held_out_median_squared_error"] < fits["lasso"]["held_out_median_squared_error"]
    assert (summary["outliers"], summary["outlier_lines"]) == ([10, 50], [11, 51])
    assert [group["variables"] for group in summary["correlated"]] == [["noise", "twin"]]
    shares = pd.read_csv("results/data/stability.csv").set_index(["method", "variable"])["share"]
    assert shares["huber", "'=b"] == 1 and shares["huber", "größe"] < 0.5
    conclusion, effects = summary["conclusion"], pd.read_csv("results/data/effects.csv", index_col="variable")
    assert sorted(conclusion["firm"]) == ["=b", "a", "town"] and conclusion["firm_groups"] == []
    assert conclusion["model"]["coef"]["a"] == pytest.approx(fits[conclusion["method"]]["coef"]["a"])
    assert 2.9 < effects["low"]["a"] < effects["high"]["a"] < 3.15 and len(effects) == 7
    columns = pd.read_csv("results/data/columns.csv", index_col="Column")
    assert columns.loc["price", ["Lowest", "Highest"]].tolist() == [table["price"].min(), table["price"].max()]
    assert columns["Type"]["town"] == "category" and "north" in columns["Levels"]["town"]
    lines = printed.splitlines()
    assert lines[2].startswith("Firm: ") and max(map(len, lines)) <= 80 and len(lines) <= 40
    page = Path("results/data/report.html").read_text(encoding="utf-8")
    assert page.index("Firm: ") < page.index("Notes")
    assert Path("data.csv").read_bytes() == before
    shrink("run", "results/data/config.yaml", "--out", "results/again", "--jobs", 1)
    assert shrink.files("results/again") == shrink.files("results/data")


def test_a_european_export_gives_the_same_fits(shrink, table):
    Path("other.csv").write_text("Prices\n\n" + table.to_csv(sep=";", decimal=","), encoding="cp1252")
    for name in "data", "other":
        shrink("select", f"{name}.csv", "--target", "price", "--methods", "lasso,lad", "--exclude", "twin")
    first, second = shrink.summary("results/data"), shrink.summary("results/other")
    assert first["fits"] == second["fits"] and "twin" not in first["variables"]
    assert second["outlier_lines"] == [13, 53]


def test_folds_train_and_clean_without_their_test_rows(shrink, table, monkeypatch):
    seen = []
    fit = Fitter.fit
    monkeypatch.setattr(Fitter, "fit", lambda self, task: seen.append((self.data.table, task)) or fit(self, task))
    options = ["--set", "rows=[all, clean]", "--set", "outliers.rule=cook", "--set", "conclusion=false", "--jobs", 1]
    shrink("select", "data.csv", "--target", "price", "--methods", "lasso", "--out", "out", *options)
    folds = pd.read_csv("out/folds.csv")
    seen = [(own, task) for own, task in seen if task.place.startswith("fold")]
    tests = [~task.rows for _, task in seen[:5]]
    assert np.array_equal(sum(tests), np.ones(120))
    baseline = [np.abs(table["price"][test] - table["price"][~test].median()).mean() for test in tests]
    assert shrink.summary()["baseline"]["held_out_mean_absolute_error"] == pytest.approx(np.mean(baseline))
    for (own, task), test, (_, fold) in zip(seen, 2 * tests, folds.iterrows(), strict=True):
        X, y = own.X, own.y
        train = ~test
        if fold["rows"] == "clean":
            design = np.c_[np.ones(train.sum()), X[train]]
            hat = design @ np.linalg.pinv(design)
            residuals, leverage, rank = y[train] - hat @ y[train], np.diag(hat), design.shape[1]
            variance = residuals @ residuals / (len(residuals) - rank)
            train[~test] = residuals**2 * leverage / (rank * variance * (1 - leverage) ** 2) <= 4 / len(residuals)
        assert np.array_equal(task.rows, train)
        errors = y[test] - Lasso().fit(X[train], y[train]).predict(X[test])
        assert fold["held_out_median_squared_error"] == pytest.approx(np.median(errors**2))


def test_scikit_learn_regressors_join_the_table(shrink, table, root):
    plugin = ["--plugin", root / "examples/components.py", "--jobs", 1]
    shrink("select", "data.csv", "--target", "price", "--methods", "pls,pcr,l2_distance", *plugin)
    fits = {fit["method"]: fit for fit in shrink.summary("results/data")["fits"]}
    assert len(fits["pls"]["selected"]) == len(fits["pcr"]["selected"]) == 6
    predicted = fits["pls"]["intercept"] + pd.get_dummies(table, prefix_sep="=").mul(
        pd.Series(fits["pls"]["coef"])
    ).sum(axis=1)
    assert np.median((table["price"] - predicted) ** 2) == pytest.approx(fits["pls"]["median_squared_error"])


@pytest.mark.parametrize(
    ("options", "words"),
    [(["--target", "prise"], "price"), (["--target", "price", "--methods", "hubert"], "did you mean 'huber'")],
)
def test_a_misspelt_name_gets_the_nearest(shrink, table, options, words):
    assert words in shrink.refuses("select", "data.csv", *options)


def test_another_target_gets_its_own_folder_and_a_lopsided_one_a_note(shrink, table):
    table.assign(rare=table["a"] > 1).to_csv("data.csv", index=False)
    for target in "price", "rare", "PRICE":
        printed = shrink("select", "data.csv", "--target", target, "--methods", "lasso").stdout
        assert ("two values" in " ".join(printed.split())) == (target == "rare")
    assert [shrink.summary(folder)["target"] for folder in sorted(Path("results").iterdir())] == ["price", "rare"]


QUICK = {"subsamples": 4, "paths": False}


def select(frame, methods="huber", settings=None, **options):
    return shrinkcli.select(frame, "price", methods=methods, set=QUICK | (settings or {}), jobs=1, **options)


def outliers_of(result):
    return next(own for own in contents.tables(result) if own.title == "Outliers")


def test_a_frame_gives_the_files_result_and_writes_nothing(shrink, table):
    from_frame, from_file = select(table.set_axis([f"house {k}" for k in range(120)])), select("data.csv")
    assert from_frame.summary["fits"] == from_file.summary["fits"]
    assert [path.name for path in Path().iterdir()] == ["data.csv"]
    listed = outliers_of(from_frame)
    for _, name, observed, fitted, _ in listed.rows:
        assert observed == table["price"][int(name.removeprefix("house "))]
        assert fitted == pytest.approx(observed - 60, abs=0.6)
    assert {"residuals", "leverage", "stability", "held_out_error"} <= set(from_frame.figures())


def test_a_workbooks_outliers_are_found_by_their_row_in_the_sheet(shrink, table):
    table.rename(columns={"=b": "b"}).to_excel("data.xlsx", index=False)
    listed = outliers_of(select("data.xlsx", settings={"repeats": 0}))
    assert listed.header[0] == "Sheet row" and {row[0] for row in listed.rows} == {11, 51}


def test_methods_are_compared_fold_by_fold(shrink, table):
    result = select(table, "lasso,huber")
    errors = result.tables["folds"].pivot(index="fold", columns="method", values="held_out_mean_absolute_error")
    lasso, huber, tuned = result.summary["held_out"]["methods"]
    assert lasso["minus_baseline"] - huber["minus_baseline"] == pytest.approx(
        (errors.lasso - errors.huber).mean(), 1e-4
    )
    assert huber["minus_baseline_ci"][1] < 0 == huber["minus_model"] < lasso["minus_model"]
    assert tuned["method"] == "lasso_cv" and result.summary["conclusion"]["method"] == "huber"


def test_keep_forces_a_variable_in_but_does_not_make_it_firm(shrink, table):
    summary = select(table, "lasso,lts,group_lasso,quantile,composite_quantile", {"repeats": 0}, keep="NOISE").summary
    assert all("noise" in fit["selected"] for fit in summary["fits"])
    conclusion = summary["conclusion"]
    assert (
        conclusion["kept"] == ["noise"] and "noise" in conclusion["model"]["coef"] and "noise" not in conclusion["firm"]
    )
    assert "did you mean 'noise'" in shrink.refuses("select", "data.csv", "--target", "price", "--keep", "nose")


def test_the_group_lasso_takes_a_categorys_levels_together(shrink, table):
    (fit,) = select(table.drop([9, 49]), "group_lasso", {"conclusion": False, "subsamples": 0}).summary["fits"]
    assert sum(name.startswith("town=") for name in fit["coef"]) == 2


def test_missing_and_groups_reach_the_reader(shrink, table):
    table.assign(a=table["a"].mask(table.index % 10 == 0, -999), site=table.index % 12).to_csv("data.csv", index=False)
    command = ["select", "data.csv", "--target", "price", "--methods", "huber", "--set", "subsamples=2", "--out", "out"]
    assert "--missing -999" in shrink.refuses(*command)
    shrink(*command, "--missing", "-999", "--groups", "site", "--jobs", 1)
    assert pd.read_csv("out/columns.csv", index_col="Column")["Missing"]["a"] == 12
    assert shrink.summary()["row_count"] == 108 and shrink.summary()["dependence"] == {"kind": "groups", "units": 12}
    assert "too few" in shrink.refuses(*command, "--missing", "none", "--groups", "town")


def test_predict_codes_new_rows_as_the_old(shrink, table):
    model = select(table, out="out").summary["conclusion"]["model"]
    Path("new.csv").write_text("town,=b,a\nnorth,1,2\nwest,0,\neast,0,0\n")
    shrink("predict", "out", "new.csv", "--out", "p.csv")
    predicted = pd.read_csv("p.csv")["prediction"]
    assert predicted.tolist() == pytest.approx([8, np.nan, 0], abs=0.25, nan_ok=True)
    assert predicted[2] == pytest.approx(model["intercept"] + model["coef"].get("town=east", 0), rel=1e-12)
    new = pd.read_csv("new.csv").set_axis(list("xyz"))
    assert shrinkcli.predict("out", new).to_dict() == pytest.approx(
        dict(zip("xyz", predicted, strict=True)), nan_ok=True
    )
    shrink("predict", "out", "new.csv", "--out", "p.csv")
    assert "other than predictions" in shrink.refuses("predict", "out", "new.csv", "--out", "new.csv")
    for text, words in ("town,a\nnorth,1\n", "'=b'"), ("town,a,=b\nsouth,1,1\n", "has not seen"):
        Path("new.csv").write_text(text)
        assert words in shrink.refuses("predict", "out", "new.csv", "--out", "p.csv")
    select(table, settings={"conclusion": False}, out="bare")
    assert "no model" in shrink.refuses("predict", "bare", "data.csv")


def test_prediction_intervals_cover_new_rows_and_far_rows_are_marked(shrink):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((4600, 2)), columns=["a", "b"])
    frame["price"] = np.exp(3 * frame["a"] - frame["b"] + 0.2 * rng.standard_t(4, 4600))
    result, new = select(frame[:600], log=True, out="out"), frame[600:]
    found = shrinkcli.predict(result, new, intervals=True)
    assert new["price"].between(found["low"], found["high"]).mean() == pytest.approx(0.95, abs=0.02)
    assert (found["outside"] == "").all() and found["prediction"].equals(shrinkcli.predict(result, new))
    Path("new.csv").write_text("a,b\n1.1,0\n40,0\n-2,3\n")
    assert "2 rows" in shrink("predict", "out", "new.csv").stderr
    assert pd.read_csv("predictions.csv")["outside"].fillna("").tolist() == ["", "a", "a, b"]


def test_a_yes_or_no_is_predicted_as_a_probability_with_the_plausible_outcomes():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.standard_normal((4400, 2)), columns=["a", "b"])
    frame["price"] = np.where(2 * frame["a"] + rng.logistic(size=4400) > 2, "yes", "no")
    result, new = select(frame[:1000], "lasso"), frame[1000:]
    found = shrinkcli.predict(result, new, intervals=True)
    assert found["prediction"].min() == 0 and found["prediction"].max() <= 1
    assert set(zip(found["low"], found["high"], strict=True)) == {(0, 0), (0, 1), (1, 1)}
    covered = (1 * (new["price"] == "yes")).between(found["low"], found["high"]).groupby(new["price"]).mean()
    assert covered.tolist() == pytest.approx([0.95, 0.95], abs=0.03)
    assert shrinkcli.predict(result, new[:2].assign(a=[np.nan, 0]), intervals=True).iloc[0, :3].isna().all()
    assert "residuals" not in result.figures()


def test_a_large_tables_folds_train_on_a_sample_and_score_every_row(table, monkeypatch):
    monkeypatch.setattr("shrinkcli.inference.data.Data.enough_rows", 100)
    summary = select(table[["a", "=b", "price"]]).summary
    assert summary["sampled_rows"] == 100 and summary["held_out"]["model"]["error"] > 2 * 60 / 120


def test_a_result_of_format_2_redraws_predicts_the_same_and_reruns(shrink, root):
    shutil.copytree(root / "tests/data/format2/select", ".", dirs_exist_ok=True)
    before = pd.read_csv("predictions.csv")
    shrink("predict", "result", "table.csv")
    after = pd.read_csv("predictions.csv")
    assert after[list(before)].equals(before) and after[["low", "high", "outside"]].isna().all(axis=None)
    assert {"stability", "leverage"} < set(shrinkcli.load("result").figures())
    shrink("plot", "result")
    assert "Firm: a and town" in Path("result/report.html").read_text(encoding="utf-8")
    shrink("run", "result/config.yaml", "--out", "again", "--jobs", 1)
    assert shrink.summary("again")["conclusion"]["firm"] == ["a", "town"]


def test_log_fits_the_logarithm_and_predicts_in_the_targets_unit(shrink, table):
    clean = table.drop([9, 49])
    result = select(clean.assign(price=np.exp(clean["price"] / 4)), log=True)
    assert result.summary["conclusion"]["model"]["coef"]["a"] == pytest.approx(0.75, abs=0.02)
    assert np.log(shrinkcli.predict(result, clean)).to_numpy() == pytest.approx(clean["price"] / 4, abs=0.16)
    narrow = select(clean.assign(price=np.exp(clean["price"] / 40)), settings={"repeats": 0}, log=True)
    assert [own.figure("residuals").axes[0].get_xscale() for own in (result, narrow)] == ["log", "linear"]
    assert "above 0" in shrink.refuses("select", "data.csv", "--target", "price", "--log")


def test_a_plain_run_after_one_with_log_gets_a_readable_folder(shrink, table):
    table.assign(price=np.exp(table["a"])).to_csv("data.csv", index=False)
    for options in ["--log"], [], []:
        shrink("select", "data.csv", "--target", "price", "--methods", "lasso", "--jobs", 1, *options)
    assert sorted(folder.name for folder in Path("results").iterdir()) == ["data", "data-linear"]


@pytest.mark.parametrize(("column", "factor"), [("a", 1e60), ("a", 1e-60), ("price", 1e60)])
def test_a_column_of_an_extreme_size_is_refused_by_name(table, column, factor):
    with pytest.raises(ValueError, match=f"the values of '{column}' reach"):
        select(table.assign(**{column: table[column] * factor}))


def test_a_missing_value_may_be_a_numpy_number(table):
    table.loc[:9, "a"] = -999
    assert select(table, missing=np.int64(-999)).summary["row_count"] == 110


def test_names_that_look_like_numbers_stay_text(shrink, table):
    table.rename(columns={"a": "001", "=b": "1.10", "noise": "1.1"}).to_csv("data.csv", index=False)
    config = {"kind": "selection", "data": {"type": "file", "path": "data.csv", "target": "price"}} | QUICK
    methods = {1: {"type": "huber"}, "1.1": {"type": "lad"}, "1.10": {"type": "lasso"}}
    shrink("run", shrink.config(base=config, methods=methods, paths=True), "--out", "out", "--jobs", 1)
    result = shrinkcli.load("out")
    assert result.summary["conclusion"]["method"] in ("1", "1.1") and {"001", "1.10"} < set(
        result.summary["conclusion"]["firm"]
    )
    assert list(result.by_method("paths")) == list(result.tables["selection"]["Method"]) == ["1", "1.1", "1.10"]
    assert {"001", "1.10"} < set(result.tables["model"]["Variable"]) and "coefficient_paths" in result.figures()


def test_the_seed_reaches_the_built_in_estimators(shrink, table):
    def alpha(seed):
        settings = {"seed": seed, "methods.lasso.alpha": "cv", "conclusion": False, "subsamples": 0, "repeats": 0}
        return select(table.drop([9, 49]), "lasso", settings).summary["fits"][0]["alpha"]

    assert alpha(2) == alpha(2) and len({alpha(seed) for seed in range(4)}) > 1


def failing(monkeypatch, cls, when):
    fit, calls = cls.fit, []

    def fit_or_fail(self, X, y):
        calls.append(len(y))
        if when(calls):
            raise ConvergenceError("gave up")
        return fit(self, X, y)

    monkeypatch.setattr(cls, "fit", fit_or_fail)


def test_a_method_that_fails_costs_only_that_cell(shrink, table, monkeypatch):
    failing(monkeypatch, LADLasso, lambda calls: calls[-1] == 120)
    failing(monkeypatch, HuberLasso, lambda calls: calls[-1] in (60, 96) and calls.count(calls[-1]) == 2)
    options = ["--methods", "lad,huber", "--set", "subsamples=4", "--jobs", 1, "--out", "out"]
    done = shrink("select", "data.csv", "--target", "price", *options, code=1)
    summary, places = shrink.summary(), [("lad", "the fit on all rows"), ("huber", "fold 2"), ("huber", "half 2")]
    assert [(failure["method"], failure["place"]) for failure in summary["failures"]] == places
    assert pd.read_csv("out/stability.csv")["share"][0] == 0.75 and summary["conclusion"]["method"] == "huber"
    assert pd.read_csv("out/folds.csv")["fold_size"].isna().sum() == 1 and "failed" in done.stderr
    assert "selection_map" in shrinkcli.load("out").figures()


def test_a_failed_run_of_an_ensemble_is_left_out(shrink, monkeypatch):
    failing(monkeypatch, LADLasso, lambda calls: calls[-1] == 100 and calls.count(100) == 2)
    methods = {"lad": {"type": "lad"}, "lasso": {"type": "lasso"}}
    claims = [{"says": "LAD wins.", "type": "below", "metric": "model_error_db", "method": "lad", "than": "lasso"}]
    config = shrink.config(base={"kind": "regression_ensemble", "runs": 4}, methods=methods, claims=claims)
    assert "lad failed in run 2" in shrink("run", config, "--out", "out", "--jobs", 1, code=1).stderr
    summary = shrink.summary()
    assert summary["methods"]["lad"]["true_selected"] == 3 and summary["claims"][0]["verdict"] == "undecided"
    assert pd.read_csv("out/runs.csv")["model_error"].isna().sum() == 1
