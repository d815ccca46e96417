from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.linear_model import LinearRegression

import shrinkcli
from shrinkcli.claims.evidence import Measure
from shrinkcli.regression import ESTIMATORS
from shrinkcli.sources.simulated_table import SimulatedTable

PLAIN = {"type": "least_squares", "fit_intercept": False}
STUDY = {"kind": "regression_ensemble", "runs": 6, "data": {"rows": 30, "columns": 6}, "methods": {"full": PLAIN}}


def run(**changes):
    return shrinkcli.run(STUDY | changes, jobs=1, progress=False)


@pytest.mark.parametrize(
    ("settings", "covariance"),
    [
        ({"columns": 3, "correlation_pattern": "equal", "variance": 2}, 1 + np.eye(3)),
        ({"columns": 3, "correlation_pattern": "equal", "correlation": -0.4}, 1.4 * np.eye(3) - 0.4),
        ({"covariance": [[2, -1], [-1, 1]]}, [[2, -1], [-1, 1]]),
        ({"covariance": [[1, 1], [1, 1]]}, np.ones((2, 2))),
    ],
)
def test_columns_have_the_covariance_asked_for(settings, covariance):
    sample = SimulatedTable(coefficients=[1], **settings).clean(np.random.default_rng(0), 40_000)
    assert np.cov(sample.X.T) == pytest.approx(np.array(covariance), abs=0.05)


def test_errors_follow_their_law_and_leverage_points_their_shift():
    outliers = {"outlier_share": 0.2, "shift": 0, "leverage": 1, "leverage_shift": 10}
    table = SimulatedTable(rows=5000, noise=2, distribution={"name": "laplace"}, **outliers)
    X, y, signal = table.contaminated(np.random.default_rng(0))
    assert stats.kstest(y - signal, stats.laplace(scale=2).cdf).pvalue > 0.01
    far = X[X.mean(axis=1) > 5]
    assert (len(far), far.mean(), far.var()) == pytest.approx((1000, 10, 2), rel=0.05)


@pytest.mark.parametrize(
    ("changes", "key"),
    [
        ({"data": {"coefficients": [1], "covariance": [[1, 2], [2, 1]]}}, "data.covariance"),
        ({"data": {"coefficients": [1], "covariance": [[1, 0], [0.5, 1]]}}, "data.covariance"),
        ({"data": {"coefficients": [1], "covariance": [[1, 0], [0]]}}, "data.covariance"),
        ({"data": {"coefficients": [1], "covariance": [[1]], "correlation": 0.9}}, "data.correlation"),
        ({"data": {"correlation_pattern": "equal", "correlation": -0.1}}, "data.correlation"),
        ({"data": {"degrees_of_freedom": 3, "distribution": {"name": "laplace"}}}, "data.distribution"),
        ({"data": {"distribution": {"name": "t"}}}, "data.distribution.df"),
        ({"methods": {"o": {"type": "oracle", "estimator": {"type": "lad", "alfa": 0}}}}, "methods.o.estimator.alfa"),
        ({"sweep": {"seed": [1, 2]}, "sweep_options": {"table": ["correct"]}}, "sweep_options.table"),
    ],
)
def test_a_bad_design_is_refused_by_its_key(shrink, changes, key):
    assert f" {key}: " in shrink.refuses("run", shrink.config(base=STUDY | changes))


def test_least_squares_and_the_oracle_have_their_textbook_errors():
    methods = {
        "full": PLAIN,
        "oracle": {"type": "oracle", "fit_intercept": False},
        "centred": {"type": "least_squares"},
    }
    result = run(runs=250, data={"rows": 30, "columns": 6, "noise": 2}, methods=methods)
    found, runs = result.summary["methods"], result.by_method("runs")
    for name, p in ("full", 6), ("oracle", 3):
        # The model error over σ² is p/(n − p + 1) times an F variable.
        law, own = stats.f(p, 31 - p, scale=p / (31 - p)), found[name]
        assert abs(own["median_model_error"] - 4 * law.median()) < 3 * own["median_model_error_se"]
        assert own["median_relative_model_error"] == pytest.approx(own["median_model_error"] / 4)
        assert own["model_error"] == pytest.approx(4 * law.mean(), rel=0.15)
        assert own["mean_squared_error"] == pytest.approx(4 + own["model_error"], rel=0.01)
        assert own["mean_absolute_error"] == pytest.approx(np.sqrt(own["mean_squared_error"] * 2 / np.pi), rel=0.01)
    assert [found[name]["correct_fit"] for name in ("full", "oracle")] == [0, 1] and found["full"]["over_fit"] == 1
    constant_part = runs["centred"]["model_error"] - runs["centred"]["slope_error"]
    assert constant_part.mean() == pytest.approx(4 / 30 * (1 + 6 / 22), rel=0.25)


def test_the_shares_of_fits_follow_the_selected_sets():
    data = {"rows": 30, "columns": 6, "coefficients": [2, 0.3]}
    result = run(runs=40, data=data, methods={"lasso": {"type": "lasso", "alpha": 0.2}})
    own, runs = result.summary["methods"]["lasso"], result.tables["runs"]
    whole, extra = runs["true_selected"] == 2, runs["false_selected"] > 0
    shares = [(~whole).mean(), (whole & ~extra).mean(), (whole & extra).mean()]
    assert [own["under_fit"], own["correct_fit"], own["over_fit"]] == pytest.approx(shares) and min(shares) > 0
    assert (own["wrong_zeros"], own["right_zeros"]) == pytest.approx(
        (2 - own["true_selected"], 4 - own["false_selected"])
    )


@pytest.mark.parametrize("coefficients", [[3, 0, 2], [0]])
def test_the_oracle_can_be_a_users_estimator(shrink, coefficients):
    ESTIMATORS.register("mine")(LinearRegression)
    data = {"rows": 30, "columns": 6, "coefficients": coefficients}
    own, theirs = (
        run(data=data, methods={"a": {"type": "oracle", "estimator": estimator}}).summary["methods"]["a"]
        for estimator in (None, {"type": "mine"})
    )
    assert own["model_error"] == pytest.approx(theirs["model_error"]) and theirs["correct_fit"] == 1


def test_round_off_does_not_rank_exact_fits():
    claims = [{"says": "", "type": "below", "metric": "model_error", "method": a, "than": b} for a, b in ("ab", "ba")]
    result = run(runs=40, data={"noise": 0}, methods={"a": PLAIN, "b": {"type": "oracle"}}, claims=claims)
    assert [claim["verdict"] for claim in result.summary["claims"]] == ["not reproduced"] * 2


def test_a_medians_standard_error_is_the_bootstraps():
    rng = np.random.default_rng(0)
    values = rng.lognormal(size=51)
    resampled = np.median(rng.choice(values, (20_000, 51)), axis=1)
    assert Measure.median_of(values).standard_error == pytest.approx(resampled.std(), rel=0.02)


def test_intervals_of_medians_and_of_their_paired_differences_cover():
    rng, covered = np.random.default_rng(0), []
    for _ in range(1000):
        shared, *own = rng.standard_normal((3, 100))
        first, second = (Measure.median_of(np.exp(shared + 0.5 * part)) for part in own)
        covered.append(
            [low < truth < high for truth, (low, high) in [(1, first.interval), (0, (first - second).interval)]]
        )
    alone, paired = np.mean(covered, axis=0)
    assert 0.93 < alone < 0.97 and 0.93 < paired < 0.99


@pytest.mark.parametrize(
    ("metrics", "header", "rows"),
    [([], ["n", "method", "median_model_error"], 4), (["model_error"], ["n", "full", "full_low", "full_high", "b"], 2)],
)
def test_a_sweep_writes_its_table_for_a_paper(shrink, no_figures, metrics, header, rows):
    methods = {"full": PLAIN, "b": {"type": "oracle", "label": "R&D"}}
    options = {"table": metrics, "names": {"data.rows": "n"}}
    shrink.run("--jobs", 1, base=STUDY, methods=methods, sweep={"data.rows": [20, 40]}, sweep_options=options)
    table, sweep = pd.read_csv("out/table.csv"), pd.read_csv("out/sweep.csv")
    assert list(table)[: len(header)] == header and len(table) == rows
    metric = (metrics or ["median_model_error"])[0]
    assert table["b" if metrics else metric].iloc[-1] == sweep[metric].iloc[-1]
    latex, markdown = (Path(f"out/table.{ending}").read_text(encoding="utf-8") for ending in ("tex", "md"))
    assert r"R\&D" in latex and latex.count(r"\\") == rows + 1 == markdown.count("\n") - 1
    shrink("check", "out", "--sample", 1, "--jobs", 1)
