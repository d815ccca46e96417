import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from shrinkcli.experiments.kinds.selection import fitting
from shrinkcli.regression import Lasso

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
    assert printed.count("\nSelection\n") == 1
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
    score = fitting.Fitter.score
    monkeypatch.setattr(fitting.Fitter, "score", lambda self, task: seen.append((self, *task)) or score(self, task))
    options = ["--set", "rows=[all, clean]", "--set", "outliers.rule=cook", "--set", "subsamples=0", "--jobs", 1]
    shrink("select", "data.csv", "--target", "price", "--methods", "lasso", "--out", "out", *options)
    folds = pd.read_csv("out/folds.csv")
    assert np.array_equal(sum(test for *_, test in seen), np.full(120, 2))
    for (fitter, fit, test), (_, fold) in zip(seen, folds.iterrows(), strict=True):
        X, y = fitter.table.X, fitter.table.y
        train = ~test
        if fold["rows"] == "clean":
            design = np.c_[np.ones(train.sum()), X[train]]
            hat = design @ np.linalg.pinv(design)
            residuals, leverage, rank = y[train] - hat @ y[train], np.diag(hat), design.shape[1]
            variance = residuals @ residuals / (len(residuals) - rank)
            train[~test] = residuals**2 * leverage / (rank * variance * (1 - leverage) ** 2) <= 4 / len(residuals)
        assert np.array_equal(fit.rows, train)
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
        assert ("only the lasso suits" in printed) == (target == "rare")
    assert [shrink.summary(folder)["target"] for folder in sorted(Path("results").iterdir())] == ["price", "rare"]
