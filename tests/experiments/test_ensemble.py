import numpy as np
import pandas as pd
import pytest

from shrinkcli.common.seeds import stream
from shrinkcli.sources.scenarios import FaultySensors

pytestmark = pytest.mark.usefixtures("no_figures")


def test_curves_and_summary_match_batch_least_squares(shrink):
    summary = shrink.run(
        "--set", "methods.rls.delta=0.01", runs=3, samples=50, extra_curves=["erle_db", "support_recovery"]
    )
    errors, distances, powers = np.zeros((3, 3, 50))
    for run in range(3):
        X, d, plant = next(FaultySensors(sensors=8, faulty=[2]).draw(np.random.default_rng(stream(1, run)), 50))
        weights = [np.linalg.solve(0.01 * np.eye(8) + X[:k].T @ X[:k], X[:k].T @ d[:k]) for k in range(51)]
        errors[run], powers[run] = (d - np.sum(X * weights[:-1], axis=1)) ** 2, d**2
        distances[run] = np.sum((weights[1:] - plant) ** 2, axis=1) / (plant @ plant)
    curves = pd.read_csv("out/curves.csv").query("method == 'rls'")
    assert curves["mse_db"].to_numpy() == pytest.approx(10 * np.log10(errors.mean(axis=0)), abs=1e-5)
    assert curves["misalignment_db"].to_numpy() == pytest.approx(10 * np.log10(distances.mean(axis=0)), abs=1e-5)
    assert curves["erle_db"].to_numpy() == pytest.approx(10 * np.log10(powers.sum(0) / errors.sum(0)), abs=1e-5)
    assert summary["methods"]["rls"]["mse_db"] == pytest.approx(10 * np.log10(errors[:, 40:].mean()))
    assert (summary["methods"]["sss"]["zeros"], summary["methods"]["sss"]["support_recovery"]) == (3, 5 / 8)


def test_workers_and_the_order_of_methods_change_no_digit(shrink):
    first = shrink.run("--jobs", 1, out="one", runs=70)
    shrink.run("--jobs", 3, out="three", runs=70)
    assert shrink.files("one") == shrink.files("three")
    assert pd.read_csv("three/runs.csv").query("method == 'rls'")["mse"].nunique() == 70
    others = shrink.run(runs=70, methods={"lasso": {"type": "lasso", "fraction": 0.8}, "rls": {"type": "rls"}})
    assert others["methods"] == {name: first["methods"][name] for name in ("lasso", "rls")}


# From two independent implementations: zeros of the exact LASSO and Table I, then dB.
@pytest.mark.parametrize(
    ("name", "zeros", "levels", "tolerance"),
    [
        ("faulty_sensors", [7.5, 7.5], [-29.75, -3.2, -7.8, -7.8, -21.8], 0.5),
        ("g168_echo", [14.6, 20.7], [-29.67, -19.36, -25.03, -24.86, -29.35], 0.3),
    ],
)
def test_the_papers_steady_state(shrink, name, zeros, levels, tolerance):
    fraction = 0.8 if name == "faulty_sensors" else 0.85
    shrink("run", name, "--out", "out", "--set", f"methods.relaxed={{type: relaxed_lasso, fraction: {fraction}}}")
    methods = shrink.summary()["methods"]
    assert [methods[name]["zeros"] for name in ("lasso", "table1")] == pytest.approx(zeros, abs=0.3)
    found = [methods[name]["mse_db"] for name in ("rls", "sss", "lasso", "table1", "relaxed")]
    assert found == pytest.approx(levels, abs=tolerance)


@pytest.mark.parametrize("forgetting", [1, 0.98])
def test_theory_follows_the_measured_curve(shrink, forgetting):
    scenario = {"type": "faulty_sensors", "sensors": 8, "faulty": []}
    shrink.run(runs=400, scenario=scenario, methods={"r": {"type": "rls", "forgetting": forgetting}}, theory="r")
    both = pd.read_csv("out/curves.csv").merge(pd.read_csv("out/theory.csv"), on="sample").query("sample > 20")
    gap = both["mse_db_x"] - both["mse_db_y"]
    assert abs(gap.mean()) < 0.1 and abs(gap[:15].mean()) < 0.3


def test_a_diverged_filter_leaves_the_others_standing(shrink):
    alone = shrink.run(methods={"rls": {"type": "rls"}})
    methods = {"rls": {"type": "rls"}, "wild": {"type": "za_lms", "step": 5}, "loud": {"type": "nlms", "step": 2.5}}
    assert "wild diverged in 8 of 8 runs" in shrink("run", shrink.config(methods=methods), "--out", "out").stdout
    found = shrink.summary()["methods"]
    assert found["rls"] == alone["methods"]["rls"]
    assert [(found[name]["diverged"], found[name]["mse_db"]) for name in ("wild", "loud")] == [(8, None)] * 2


def test_simulated_regression_separates_robust_from_plain(shrink):
    methods = {"lasso": {"type": "lasso"}, "lad": {"type": "lad", "adaptive": True}}
    base = {"kind": "regression_ensemble", "runs": 10, "data": {"outlier_share": 0.2}, "methods": methods}
    found = shrink.run("--jobs", 1, base=base)["methods"]
    assert found["lad"]["model_error_db"] < found["lasso"]["model_error_db"] - 10
    assert found["lad"]["true_selected"] == 3
    assert shrink.run("--jobs", 2, base=base)["methods"] == found


def test_geometry_marks_the_constrained_optima(shrink):
    shrink("run", "geometry", "--out", "out")
    found = shrink.summary()["methods"]
    assert (found["lasso"]["w1"], found["lasso"]["w2"]) == (0, pytest.approx(4))
    angles = np.linspace(0, 2 * np.pi, 100_000)
    offsets = 4 * np.array([np.cos(angles), np.sin(angles)]).T - [2, 7]
    least = np.sum(offsets @ [[1, 0.6], [0.6, 1]] * offsets, axis=1).min()
    assert (found["ridge"]["squared_norm"], found["ridge"]["excess_error"]) == pytest.approx((16, least))
