import numpy as np
import pandas as pd
import pytest
from scipy.linalg import toeplitz

import shrinkcli
from shrinkcli.common.seeds import run_generator, stream
from shrinkcli.filters import ZALMS
from shrinkcli.sources.scenarios import FaultySensors, SparsePlant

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


@pytest.mark.parametrize("keys", [{}, {"complex": True}, {"fading": 0.999}, {"change_at": 2100}])
def test_a_kernels_readings_match_its_weights(keys):
    """Two runs are measured at once, and each has two blocks."""
    scenario, runs, samples = {"taps": 13, "nonzero": 3, "snr_db": 20} | keys, 64, 2200
    config = {"kind": "ensemble", "runs": runs, "samples": samples, "zero_threshold": 0.004}
    config |= {"scenario": {"type": "sparse_plant"} | scenario, "methods": {"za": {"type": "za_lms", "step": 0.02}}}
    tables = shrinkcli.run(config, progress=False).tables
    values = []
    for run in range(runs):
        x, d, plants = zip(*SparsePlant(**scenario).draw(np.random.default_rng(stream(1, run)), samples), strict=True)
        plants = np.vstack([np.broadcast_to(plant, (len(own), 13)) for plant, own in zip(plants, d, strict=True)])
        trace = ZALMS(taps=13, step=0.02).run(np.hstack(x), np.hstack(d), keep_weights=True)
        zero, energy = abs(trace.weights) <= 0.004, np.sum(abs(plants) ** 2, axis=1)
        clean = np.sum(toeplitz(np.hstack(x), np.r_[x[0][0], np.zeros(12)]) * plants, axis=1)
        values.append(
            {
                "misalignment": np.sum(abs(trace.weights - plants) ** 2, axis=1) / energy,
                "zeros": zero.sum(axis=1),
                "support_recovery": np.mean(zero == (abs(plants) <= 0.004), axis=1),
                "near_zeros": np.sum(abs(trace.weights) < 0.01, axis=1),
                "zeroed_energy": np.sum(zero * abs(plants) ** 2, axis=1) / energy,
                "excess_mse": abs(clean - trace.output) ** 2,
            }
        )
    for name in values[0]:
        expected = [one[name][samples * 4 // 5 :].mean() for one in values]
        assert tables["runs"][name].to_numpy() == pytest.approx(expected, rel=1e-5), name
    assert tables["curves"]["zeros"].to_numpy() == pytest.approx(np.mean([one["zeros"] for one in values], 0), rel=1e-5)


@pytest.mark.parametrize("seed", [0, 7, 2**32, 2**70 + 5])
def test_a_runs_generator_is_that_of_its_stream(seed):
    children = [rng.spawn(2)[1] for rng in (run_generator(seed, 0), np.random.default_rng(stream(seed, 0)))]
    assert children[0].random() == children[1].random()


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
