"""Windows, levels, steady state, tuning, matched zeros and failures of an ensemble."""

import json

import jsonschema
import numpy as np
import pytest
from scipy import linalg

import shrinkcli
from shrinkcli.common.seeds import stream
from shrinkcli.core.errors import ConvergenceError
from shrinkcli.experiments.ensemble.levels import samples_to_reach
from shrinkcli.experiments.ensemble.steady_state import trend
from shrinkcli.experiments.loading import experiment_from_mapping
from shrinkcli.filters import RLS, Filter, Lasso, Subset, register
from shrinkcli.sources.scenarios import G168, Piecewise

pytestmark = pytest.mark.usefixtures("no_figures")

PLANTS = [{"from": 1, "weights": [0, 1, 0]}, {"from": 101, "weights": [1, 1, 1]}]
STUDY = {
    "kind": "ensemble",
    "runs": 8,
    "samples": 200,
    "scenario": {"type": "piecewise", "plants": PLANTS, "snr_db": 30},
    "methods": {"lms": {"type": "lms", "step": 0.1}},
}
SPARSE = {"type": "sparse_plant", "taps": 8, "nonzero": 3}


def run(**changes):
    return shrinkcli.run(STUDY | changes, jobs=1, progress=False)


def lms(*steps):
    return {"type": "lms", "step": {"tune": list(steps)} if len(steps) > 1 else steps[0]}


def signals(scenario, number, samples):
    x, d, plants = zip(*scenario.draw(np.random.default_rng(stream(1, number)), samples), strict=True)
    rows = [np.broadcast_to(plant, (len(part), plant.shape[-1])) for plant, part in zip(plants, d, strict=True)]
    return np.concatenate(x), np.concatenate(d), np.concatenate(rows)


@pytest.mark.parametrize("drift", [0, 1e-4])
def test_windows_match_a_plain_loop(drift):
    windows = {"a": [1, 1], "b": [90, 110], "c": [100, 200]}
    result = run(runs=3, windows=windows, scenario=STUDY["scenario"] | {"drift_variance": drift})
    measured = {metric: np.zeros((3, 200)) for metric in ("mse_db", "excess_mse_db", "msd_db", "misalignment_db")}
    for number in range(3):
        x, d, plants = signals(Piecewise(plants=PLANTS, snr_db=30, drift_variance=drift), number, 200)
        w = np.zeros(3)
        for k, (u, plant) in enumerate(zip(linalg.toeplitz(x, [x[0], 0, 0]), plants, strict=True)):
            error, excess = d[k] - u @ w, u @ (plant - w)
            w = w + 0.1 * error * u
            deviation = np.sum((w - plant) ** 2)
            for values, value in zip(
                measured.values(), [error**2, excess**2, deviation, deviation / (plant @ plant)], strict=True
            ):
                values[number, k] = value
    for name, (first, last) in list(windows.items())[1:]:
        expected = {metric: 10 * np.log10(values[:, first - 1 : last].mean()) for metric, values in measured.items()}
        found = result.summary["methods"]["lms"]["windows"][name]
        assert {metric: found[metric] for metric in expected} == pytest.approx(expected, abs=1e-4)
    first = result.summary["methods"]["lms"]["windows"]["a"]["msd_db"]
    assert first == pytest.approx(10 * np.log10(measured["msd_db"][:, 0].mean()), abs=1e-4)


def test_lms_reaches_a_level_when_theory_says():
    scenario = {"type": "piecewise", "plants": [{"from": 1, "weights": [1]}, {"from": 601, "weights": [-1]}]}
    levels = {"first": {"below": -20}, "again": {"below": -20, "after": 600}, "deep": {"below": -70}}
    result = run(runs=64, samples=1200, scenario=scenario, methods={"lms": lms(0.01)}, levels=levels)
    found, rate = result.summary["methods"]["lms"], -10 * np.log10(1 - 2 * 0.01 + 3 * 0.01**2)
    for level, fall in ("first", 20), ("again", 20 + 10 * np.log10(4)):
        low, high = found[f"samples_to_{level}_ci"]
        assert low < fall / rate < high < low + 30
    assert found["samples_to_deep"] is None and "never" in repr(result)


@pytest.mark.parametrize("noisy", [False, True])
def test_the_interval_of_a_level_covers(noisy):
    rng, samples = np.random.default_rng(0), np.arange(1, 301)
    rates = rng.normal(0.04, 0.003, (300, 32, 1))
    curves = (np.exp(-rates * samples) + 1e-3) * (rng.chisquare(1, (300, 32, 300)) if noisy else 1)
    truth = 1 + np.argmax(np.exp(-0.04 * samples + (0.003 * samples) ** 2 / 2) + 1e-3 < 0.01)
    found = [samples_to_reach(-20, runs.reshape(16, 2, -1).sum(axis=1), np.full(16, 2)).interval for runs in curves]
    assert 0.89 < np.mean([low <= truth <= high for low, high in found]) < 0.995


def test_convergence_is_detected_with_few_false_alarms():
    steady = {"fast": lms(0.05), "forgetful": {"type": "rls", "forgetting": 0.95}, "creeping": {"type": "rls"}}
    moving = {"nearly": lms(0.007), "slow": lms(0.002), "far too slow": lms(1e-5)}
    ensemble = experiment_from_mapping(STUDY | {"samples": 600, "scenario": SPARSE, "methods": steady | moving})
    simulation = ensemble._simulation(ensemble.methods, range(600), [], {})
    means = simulation.run(simulation.runs).rows[0]
    for runs in 10, 600:
        studies = means.reshape(-1, runs, *means.shape[1:])
        flagged = np.array([[trend(study[:, i, 1], study[:, i, 2]) for i in range(6)] for study in studies])
        assert np.all(np.mean(flagged[:, :3] != 0, axis=0) <= 0.05) and np.mean(flagged[:, 3:] == -1) > 0.97


def test_a_converging_filter_has_no_steady_state_verdict():
    claim = {"says": "lower", "type": "below", "metric": "mse_db", "method": "fast", "than": "slow"}
    methods, claims = {"fast": lms(0.05), "slow": lms(0.002)}, [claim, claim | {"window": "end"}]
    result = run(samples=600, scenario=SPARSE, methods=methods, windows={"end": [481, 600]}, claims=claims)
    assert [claim["verdict"] for claim in result.summary["claims"]] == ["undecided", "reproduced"]
    assert "still converging" in result.summary["claims"][0]["measured"]
    assert [own["converging"] for own in result.summary["methods"].values()] == [False, True]
    assert result.tables["steady_state"]["Remark"].tolist()[1] == "still converging"


def test_a_change_within_the_last_fifth_is_named():
    result = run(samples=110)
    assert "changes at sample 101" in result.notes()[0] and "Steady" not in repr(run(runs=1))


def test_tuning_picks_by_the_chosen_measure_on_other_draws():
    methods = {"lms": lms(5, 0.02, 0.1, 0.3) | {"label": "Step {step}"}}
    study = {"samples": 1000, "scenario": SPARSE | {"taps": 4}, "methods": methods, "windows": {"early": [30, 60]}}
    late = run(**study)
    own, grid = late.summary["methods"]["lms"], late.tables["tuning"]
    assert (own["tuned"], own["tuned_at_edge"], late.label("lms")) == ({"step": 0.02}, {"step": "lowest"}, "Step 0.02")
    assert "edge" in late.notes()[0] and grid["runs_lost"].tolist() == [8, 0, 0, 0]
    fixed = run(**study | {"methods": {"lms": lms(0.02)}}).summary["methods"]["lms"]
    assert own["excess_mse_db"] == fixed["excess_mse_db"] != grid["score"][1]
    assert grid["score"][1] == pytest.approx(own["excess_mse_db"], abs=1.5)
    for tuning in {"window": "early", "metric": "msd_db"}, {"window": "early", "metric": "erle_db"}:
        own = run(**study, tuning=tuning).summary["methods"]["lms"]
        assert own["tuned"] == {"step": 0.1} and "tuned_at_edge" not in own
    fastest = run(**study, levels={"x": {"below": -28}}, tuning={"metric": "samples_to_x"})
    assert fastest.summary["methods"]["lms"]["tuned"] == {"step": 0.1}


def test_tuning_under_cauchy_noise_scores_what_a_filter_can_change():
    scenario = SPARSE | {"distribution": {"name": "cauchy"}, "noise_variance": 1e-6}
    scores = run(samples=2000, scenario=scenario, methods={"lms": lms(0.01, 0.1)}).tables["tuning"]["score"]
    assert scores[0] < scores[1] - 3


def test_each_filter_has_its_own_limit_of_taps():
    long = {"runs": 1, "samples": 50, "scenario": SPARSE | {"taps": 10_000}}
    assert len(run(**long, methods={"nlms": {"type": "nlms"}}).tables["plant"]) == 10_000
    with pytest.raises(ValueError, match=r"methods\.rls.*8192"):
        run(**long, methods={"rls": {"type": "rls"}})


def test_the_end_of_a_settings_range_is_no_edge_and_a_hopeless_grid_is_named():
    rls = {"type": "rls", "forgetting": {"tune": [0.7, 1]}, "delta": {"tune": [0.01]}}
    result = run(scenario=SPARSE, methods={"rls": rls, "wild": lms(5, 9)})
    assert result.summary["methods"]["rls"]["tuned"] == {"forgetting": 1, "delta": 0.01}
    assert not any("edge" in note for note in result.notes()) and "no good point for wild" in result.notes()[-1]


def test_a_tuned_config_fits_the_schema_and_reruns(shrink):
    matched = {"type": "subset", "zeros": {"match": "lms", "at": "steady_state"}}
    config = STUDY | {"methods": {"lms": lms(0.05, 0.1), "matched": matched}, "levels": {"x": {"below": -9}}}
    schema = json.loads(shrink("schema").stdout)
    jsonschema.validate(config, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(STUDY | {"methods": {"lms": {"type": "lms", "step": {"tun": [1]}}}}, schema)
    first = shrink.run(base=config)
    shrink("run", "out/config.yaml", "--out", "again")
    assert shrink.summary("again") == first


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"methods": {"a": lms(0.1, -1)}}, "methods.a.step: should be above 0, not -1"),
        ({"methods": {"a": {"type": "lms", "step": {"tune": []}}}}, "methods.a.step.tune: should be at least 1 long"),
        ({"methods": {"a": {"type": "subset", "zeros": {"tune": [1, 9]}}}}, "at most the number of taps"),
        ({"methods": {"a": {"type": "subset", "zeros": {"match": "b"}}}}, "zeros.match: 'b' is not in"),
        ({"methods": {"a": {"type": "subset", "zeros": {"match": "a"}}}}, "matched too"),
        ({"methods": {"a": {"type": "lms", "label": r"$\el_1$"}}}, r"methods.a.label: .*did you mean 'ell'"),
        ({"windows": {"w": [150, 201]}}, "windows.w: .*200 samples"),
        ({"levels": {"x": {"below": -9, "after": 200}}}, "levels.x.after"),
        ({"tuning": {"window": "w"}}, "tuning.window: 'w' is not in"),
        ({"figures": {"learning_curve": {}}}, "did you mean 'learning_curves'"),
        ({"figures": {"msd": {"methods": ["nlms"]}}}, "figures.msd.methods"),
        ({"figures": {"msd": {"ylim": [5, -5]}}}, "figures.msd.ylim"),
        ({"scenario": SPARSE | {"snr_db": 3, "noise_variance": 1}}, "snr_db: excludes"),
        ({"scenario": {"type": "piecewise", "plants": PLANTS[::-1]}}, "plants.0.from: should be 1"),
        ({"scenario": {"type": "piecewise", "plants": [{"form": 1}]}}, "did you mean 'from'"),
        ({"scenario": {"type": "piecewise", "plants": [{"from": 1, "weights": [0]}]}}, "scenario: every tap"),
        ({"figures": {"msd": {"smooth": 1e20}}}, "figures.msd.smooth"),
        ({"figures": {"msd": {"xlim": [-1e308, 1e308]}}}, "figures.msd.xlim"),
        ({"scenario": SPARSE | {"autoregression": [0.5, 0.5]}}, "scenario.autoregression: is unstable"),
        ({"scenario": SPARSE | {"autoregression": [0.5], "pole": 0.5}}, "pole: excludes"),
        ({"scenario": SPARSE | {"fading": 0.9, "drift_variance": 1}}, "fading: excludes"),
        ({"scenario": SPARSE | {"distribution": {"name": "t", "df": 2}, "snr_db": 9}}, "snr_db: .*variance"),
        ({"samples": 100}, "plants.1.from: sample 101 is past"),
    ],
)
def test_refusals(changes, message):
    with pytest.raises(ValueError, match=message):
        experiment_from_mapping(STUDY | changes)


def test_an_estimator_cannot_be_tuned_by_a_grid():
    methods = {"a": {"type": "lasso", "alpha": {"tune": [1, 2]}}}
    with pytest.raises(ValueError, match=r"methods.a.alpha: only the filters.*sweep"):
        experiment_from_mapping({"kind": "regression_ensemble", "methods": methods})


@pytest.mark.parametrize("threshold", [0, 0.01])
def test_shared_and_matched_subsets_equal_filters_of_their_own(threshold):
    subset = {"type": "subset", "forgetting": 0.999}
    methods = {
        "each": subset | {"zeros": {"match": "lasso"}},
        "steady": subset | {"zeros": {"match": "lasso", "at": "steady_state"}},
        "fixed": {"type": "subset", "zeros": 20},
        "lasso": {"type": "lasso", "fraction": 0.85},
    }
    result = run(runs=1, samples=2300, scenario={"type": "g168"}, methods=methods, zero_threshold=threshold)
    curves, (x, d, _) = result.by_method("curves"), signals(G168(), 0, 2300)
    counts = np.sum(np.abs(Lasso(taps=64, fraction=0.85).run(x, d, keep_weights=True).weights) <= threshold, axis=1)
    assert curves["lasso"]["zeros"].tolist() == counts.tolist()
    count = result.summary["methods"]["steady"]["matched_zeros"]
    assert count == round(counts[1840:].mean())
    weights = RLS(taps=64, forgetting=0.999).run(x, d, keep_weights=True).weights
    weights[np.abs(weights).argsort().argsort() < counts[:, np.newaxis]] = 0
    errors = {
        "each": d - np.r_[0, np.sum(linalg.toeplitz(x, np.r_[x[0], np.zeros(63)])[1:] * weights[:-1], axis=1)],
        "steady": Subset(taps=64, zeros=count, forgetting=0.999).run(x, d).error,
        "fixed": Subset(taps=64, zeros=20).run(x, d).error,
    }
    for name, error in errors.items():
        assert curves[name]["mse_db"].to_numpy() == pytest.approx(20 * np.log10(np.abs(error)), abs=1e-3)


def test_a_filter_that_fails_costs_only_that_run(shrink):
    @register("frail")
    class Frail(Filter):
        chance: float = 1.0

        def start(self, taps):
            self.doomed = self.rng.random() < self.chance

        def update(self, x, d):
            if self.doomed:
                raise ConvergenceError("gave up")

    methods = STUDY["methods"] | {"some": {"type": "frail", "chance": 0.4}, "all": {"type": "frail"}}
    methods["follower"] = {"type": "subset", "zeros": {"match": "all"}}
    claims = [{"says": "lower", "type": "below", "metric": "mse_db", "method": "lms", "than": "some"}]
    config = shrink.config(base=STUDY, methods=methods, claims=claims, levels={"x": {"below": -9}})
    output = shrink("run", config, "--out", "out", "--jobs", 1, code=1).output
    found = shrink.summary()["methods"]
    assert "all failed in run 1 and in 7 more: gave up" in output
    assert 0 < found["some"]["failed"] < 8 and found["some"]["diverged"] == 0 and found["some"]["misalignment_db"] == 0
    assert found["lms"]["mse_db"] == run().summary["methods"]["lms"]["mse_db"] and found["follower"]["failed"] == 8
    assert shrink.summary()["claims"][0]["verdict"] == "undecided"
    table = shrink.files()["steady_state.md"].decode()
    assert "| all | failed | failed |" in table and f"failed in {found['some']['failed']} run" in table


def test_a_filter_that_never_reaches_a_level_is_slower_than_one_that_does():
    claim = {"says": "sooner", "type": "below", "metric": "samples_to_x"}
    pairs = [("fast", "slow"), ("slow", "fast"), ("slow", "slower")]
    study = {
        "scenario": SPARSE,
        "methods": {"fast": lms(0.05), "slow": lms(0.001), "slower": lms(1e-4)},
        "levels": {"x": {"below": -20}},
        "claims": [claim | {"method": method, "than": than} for method, than in pairs],
    }
    judged = run(**study).summary["claims"]
    assert [one["verdict"] for one in judged] == ["reproduced", "not reproduced", "undecided"]
    assert judged[0]["measured"].endswith("and slow never gets there.")
    assert {one["verdict"] for one in run(**study, runs=1).summary["claims"]} == {"undecided"}
    with pytest.raises(ValueError, match="its own stretch"):
        run(**study | {"windows": {"w": [1, 9]}, "claims": [study["claims"][0] | {"window": "w"}]})


def test_a_verdict_tells_a_rising_error_from_a_falling_one():
    claim = {"says": "low", "type": "near", "metric": "mse_db", "method": "lms", "value": 0, "tolerance": 1}
    scenario = {"type": "piecewise", "plants": [PLANTS[0], PLANTS[1] | {"from": 185}]}
    assert "lms is still getting worse" in run(scenario=scenario, claims=[claim]).summary["claims"][0]["measured"]


def test_an_oracle_learns_of_taps_that_leave_zero():
    scenario = SPARSE | {"drift_variance": 1e-4, "drift_zeros": True}
    methods = {name: {"type": name, "forgetting": 0.9} for name in ("oracle_rls", "rls")}
    found = shrinkcli.run(STUDY | {"scenario": scenario, "methods": methods}, progress=False).summary["methods"]
    assert found["oracle_rls"]["msd_db"] == pytest.approx(found["rls"]["msd_db"], abs=0.01)
