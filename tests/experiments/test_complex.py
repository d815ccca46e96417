"""Complex ensembles against the textbook steady states (Sayed, Adaptive Filters, 2008, part IV)."""

import numpy as np
import pytest

import shrinkcli
from shrinkcli.common.seeds import stream
from shrinkcli.filters import Filter, Subset, register
from shrinkcli.sources.scenarios import SparsePlant

TAPS, NOISE = 8, 0.01
SENSORS = {"type": "faulty_sensors", "sensors": TAPS, "faulty": [], "complex": True, "noise_variance": NOISE}


def run(scenario, methods, **more):
    config = {"kind": "ensemble", "runs": 100, "samples": 1500, "scenario": scenario, "methods": methods}
    return shrinkcli.run(config | more, jobs=1, progress=False)


def excess_mse(result):
    return {name: 10 ** (own["excess_mse_db"] / 10) for name, own in result.summary["methods"].items()}


def test_steady_states_on_independent_regressors():
    methods = {
        "lms": {"type": "lms", "step": 0.1},
        "nlms": {"type": "nlms", "step": 0.5, "delta": 1e-9},
        "forgetful": {"type": "rls", "forgetting": 0.995},
        "rls": {"type": "rls", "delta": 1e-6},
    }
    result = run(SENSORS, methods, theory="rls")
    expected = {
        "lms": NOISE * 0.1 * TAPS / (2 - 0.1 * (TAPS + 1)),  # real input has TAPS + 2, which gives 10 % more
        "nlms": NOISE * 0.5 / (2 - 0.5) * TAPS / (TAPS - 1),
        "forgetful": NOISE * TAPS * 0.005 / 1.995,
        "rls": NOISE * TAPS / 1350,
    }
    found = excess_mse(result)
    assert found == pytest.approx(expected, rel=0.08)
    assert [found["lms"], found["nlms"]] == pytest.approx([expected["lms"], expected["nlms"]], rel=0.03)
    theory = result.tables["theory"].set_index("sample")["mse_db"]
    assert theory[20] == pytest.approx(10 * np.log10(NOISE * (1 + TAPS / (20 - TAPS - 1))))


@pytest.mark.parametrize("movement", [{"fading": 0.9999}, {"drift_variance": 2e-4 / 4}])
def test_tracking_adds_the_textbook_lag(movement):
    scenario = {"type": "sparse_plant", "taps": TAPS, "nonzero": 4, "complex": True, "noise_variance": NOISE}
    methods = {"lms": {"type": "lms", "step": 0.02}, "rls": {"type": "rls", "forgetting": 0.98}}
    expected = {
        "lms": (0.02 * NOISE * TAPS + 2e-4 / 0.02) / (2 - 0.02 * (TAPS + 1)),
        "rls": (0.02 * NOISE * TAPS + 2e-4 / 0.02) / (2 - 0.02 * TAPS),
    }
    assert excess_mse(run(scenario | movement, methods)) == pytest.approx(expected, rel=0.1)


def test_metrics_and_tables_match_a_filter_run_by_hand():
    settings = {"taps": TAPS, "nonzero": 3, "complex": True}
    result = run({"type": "sparse_plant"} | settings, {"sss": {"type": "subset", "zeros": 6}}, runs=1, samples=100)
    ((x, d, plant),) = SparsePlant(**settings).draw(np.random.default_rng(stream(1, 0)), 100)
    trace = Subset(taps=TAPS, zeros=6).run(x, d, keep_weights=True)
    weights, own = trace.weights[80:], result.summary["methods"]["sss"]
    expected = {
        "mse_db": 10 * np.log10(np.mean(np.abs(trace.error[80:]) ** 2)),
        "msd_db": 10 * np.log10(np.sum(np.abs(weights - plant) ** 2) / 20),
        "zeros": 6,
        "support_recovery": np.mean((weights == 0) == (plant == 0)),
        "zeroed_energy": np.mean((weights == 0) @ np.abs(plant) ** 2),
    }
    assert {name: own[name] for name in expected} == pytest.approx(expected, rel=1e-5)
    stored = result.tables["plant"]
    assert (stored["weight"] * np.exp(1j * stored["phase"])).to_numpy() == pytest.approx(plant, abs=1e-6)
    figures = result.figures()
    assert figures["plant"].axes[0].get_ylabel().startswith("Magnitude")
    assert figures["final_taps"].get_supylabel().startswith("Magnitude")


def test_a_plug_in_takes_them_only_if_it_says_so(shrink):
    @register("mine")
    class Mine(Filter):
        def update(self, x, d):
            self.weights += 0.1 * (d - x @ self.weights) * x.conj()

    methods = {"lms": {"type": "lms", "step": 0.1}, "own": {"type": "mine"}}
    assert "methods.own: mine takes no complex" in shrink.refuses(
        "run", shrink.config(scenario=SENSORS, methods=methods)
    )
    Mine.supports_complex = True
    found = excess_mse(run(SENSORS, methods, runs=2, samples=100))
    assert found["own"] == pytest.approx(found["lms"])
