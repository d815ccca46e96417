"""Default settings at any signal level, and when forgetting pauses."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from shrinkcli.filters import APA, FILTERS, IPNLMS, L1RLS, LMS, NLMS, RLS, Lasso, Ridge
from tests.filters.oracles import lasso_violation, normal_equations
from tests.filters.signals import autoregressive, delay_line, echo_path, respond, speech

TAPS = 20
PLANT = echo_path(TAPS)
SETTINGS = {
    "subset": {"zeros": 2},
    "conceptual_lasso": {"fraction": 0.99},
    "ridge": {"fraction": 0.99},
    "constrained": {"constraints": np.ones((TAPS, 1)), "response": [PLANT.sum()]},
}
WITHOUT_UNIT = [name for name, cls in FILTERS.items() if not issubclass(cls, LMS)]


def noise(rng, *stretches):
    return np.concatenate([level * rng.standard_normal(samples) for level, samples in stretches])


INPUTS = {
    "white": lambda rng: noise(rng, (1, 1500)),
    "signs": lambda rng: rng.choice([-1.0, 1.0], 1500),
    "silent opening": lambda rng: noise(rng, (0, 500), (1, 1500)),
    "faint opening": lambda rng: noise(rng, (1e-5, 500), (1, 1500)),
    "vanishing opening": lambda rng: noise(rng, (1e-40, 500), (1, 1500)),
    "fade-in": lambda rng: noise(rng, (1, 2500)) * np.minimum(np.logspace(-8, 12, 2500), 1),
    "pulse": lambda rng: noise(rng, (1, 3000)) * np.exp(-((np.minimum(np.arange(3000) - 1400, 0) / 50) ** 2)),
    "pauses": lambda rng: noise(rng, (1, 500), (1e-5, 3000), (1, 200), (0, 3000), (1, 1500)),
    "tone": lambda rng: np.r_[np.sin(0.3 * np.arange(4000)), noise(rng, (1, 1500))],
    "sensors": lambda rng: rng.standard_normal((1500, TAPS)) * (rng.random((1500, TAPS)) < 0.5),
}


def build(name, **settings):
    adaptive_filter = FILTERS[name](taps=TAPS, **SETTINGS.get(name, {}), **settings)
    adaptive_filter.reveal(PLANT)
    return adaptive_filter


def misalignment(weights, plant=PLANT):
    return 10 * np.log10(np.sum((weights - plant) ** 2, axis=-1) / np.sum(plant**2))


@pytest.mark.parametrize("kind", INPUTS)
@pytest.mark.parametrize("name", WITHOUT_UNIT)
def test_the_level_changes_no_weight(name, kind):
    rng = np.random.default_rng(0)
    x = INPUTS[kind](rng)
    d = respond(rng, x, PLANT, 0.01)
    for settings in [{}, {"forgetting": 0.99}] if hasattr(build(name), "forgetting") else [{}]:
        expected = build(name, **settings).run(x, d, keep_weights=True).weights
        assert misalignment(expected[-1]) < -20
        for level in 1e-6, 1e7:
            weights = build(name, **settings).run(level * x, level * d, keep_weights=True).weights
            # The pulse rises from below 1e-50, where input counts as silence, so its level shifts the steps of δ.
            assert_allclose(weights[-1000:], expected[-1000:], atol=1e-4 if kind == "pulse" else 1e-8)
            if kind not in ("vanishing opening", "pulse"):
                assert (np.abs(weights - expected).max(axis=1) <= 1e-6 * np.abs(expected).max(axis=1)).all()


@pytest.mark.parametrize("name", ["rls", "lasso", "nlms", "apa"])
def test_blocks_change_no_digit_while_delta_rises(name):
    rng = np.random.default_rng(1)
    x = INPUTS["fade-in"](rng)[:1200]
    d, streaming = respond(rng, x, PLANT), build(name)
    errors = [streaming.run(x[k : k + 7], d[k : k + 7]).error for k in range(0, len(x), 7)]
    assert_array_equal(np.concatenate(errors), build(name).run(x, d).error)


@pytest.mark.parametrize("kind", ["white", "faint opening", "fade-in", "sensors"])
def test_the_automatic_delta_is_a_small_diagonal_that_the_exact_filters_share(kind):
    rng = np.random.default_rng(2)
    x = INPUTS[kind](rng)
    X, d = delay_line(x, TAPS) if x.ndim == 1 else x, respond(rng, x, PLANT)
    rls, lasso, ridge = RLS(), Lasso(fraction=0.8), Ridge(fraction=0.8)
    for each in rls, lasso, ridge:
        each.run(X, d)
    deltas = X.T @ (d - X @ rls.weights) / rls.weights  # from the normal equations
    assert ((deltas > -1e-9) & (deltas < 0.3)).all()  # a slow fade-in needs none
    R, p = X.T @ X + np.diag(deltas), X.T @ d
    assert lasso_violation(R, p, lasso.weights) < 1e-10
    multipliers = (p - R @ ridge.weights) / ridge.weights
    assert_allclose(multipliers, multipliers[0], rtol=1e-7)


def test_a_column_in_a_small_unit_is_not_swamped():
    rng = np.random.default_rng(3)
    units = np.array([1e5, 1, 1e-4, 1])
    X = rng.standard_normal((1000, 4)) * units
    for forgetting in 1, 0.95:
        rls = RLS(forgetting=forgetting)
        rls.run(X, X @ (1 / units))
        assert_allclose(rls.weights * units, 1, atol=3e-3 if forgetting == 1 else 1e-10)


@pytest.mark.parametrize("delta", ["auto", 1e-2])
@pytest.mark.parametrize("pole", [0, 0.99])
@pytest.mark.parametrize("levels", [(1e-3, 1e-3), (1, 1e-5), (1e4, 1e-3)], ids=str)
def test_forgetting_goes_on_as_in_the_textbook_however_quiet_the_input(levels, pole, delta):
    rng = np.random.default_rng(4)
    X = delay_line(autoregressive(rng, 7000, pole) * np.repeat(levels, [1000, 6000]), TAPS)
    d = X @ PLANT * np.repeat([1, -1], [6000, 1000])
    weights = RLS(forgetting=0.99, delta=delta).run(X, d, keep_weights=True).weights
    expected = [np.linalg.solve(R, p) for R, p in list(normal_equations(X, d, forgetting=0.99))[6000::50]]
    assert_allclose(weights[6000::50], expected, atol=1e-5)
    assert misalignment(weights[-1], -PLANT) < -70


@pytest.mark.parametrize("delta", ["auto", 1e-2])
@pytest.mark.parametrize("cls", [RLS, L1RLS, Lasso])
@pytest.mark.parametrize("gap", ["silence", "tone", "constant", "decay"])
def test_forgetting_pauses_without_excitation_and_then_resumes(gap, cls, delta):
    rng, time = np.random.default_rng(5), np.arange(30_000)
    middle = {"silence": 0 * time, "tone": np.sin(0.3 * time), "constant": 1 + 0 * time, "decay": 0.5**time}[gap]
    x = np.r_[rng.standard_normal(500), middle, rng.standard_normal(1500)]
    d = respond(rng, x, PLANT, 0.001)
    d[-1000:] *= -1
    trace = cls(taps=TAPS, forgetting=0.98, delta=delta).run(x, d, keep_weights=True)
    assert np.abs(trace.weights).max() < (20 if (cls, delta) == (L1RLS, 1e-2) else 2) * np.abs(PLANT).max()
    assert misalignment(trace.weights[-1], -PLANT) < -15


@pytest.mark.parametrize("seed", range(3))
def test_the_lasso_solves_raw_16_bit_samples(seed):
    rng = np.random.default_rng(seed)
    x = (3000 * rng.standard_normal(600)).astype(np.int16)
    lasso = Lasso(taps=128, fraction=0.9)
    lasso.run(x, respond(rng, x, echo_path(128), 30))
    assert misalignment(lasso.weights, echo_path(128)) < -20


@pytest.mark.parametrize("cls", [NLMS, IPNLMS, APA])
def test_the_noise_in_pauses_of_speech_does_not_throw_the_weights(cls):
    x = speech()
    if x is None:
        pytest.skip("espeak-ng is not installed")
    plant = echo_path()
    d = respond(np.random.default_rng(6), x, plant)
    default, fixed = (
        misalignment(cls(taps=64, delta=delta).run(x, d, keep_weights=True).weights[40_000:], plant)
        for delta in ("auto", 1e-3)
    )
    assert default.max() < -10
    assert default.mean() < fixed.mean() - 5


@pytest.mark.parametrize("decibels", [40, 60, 80])
def test_one_loud_click_does_not_shrink_converged_weights(decibels):
    rng = np.random.default_rng(0)
    plant, x = rng.standard_normal(TAPS), rng.standard_normal(4000)
    x[2000] = 10 ** (decibels / 20)
    rls = FILTERS["rls"](taps=TAPS)
    rls.run(x, np.convolve(x, plant)[: len(x)] + 0.05 * rng.standard_normal(len(x)))
    assert np.sum((rls.weights - plant) ** 2) < 10 ** (-(decibels + 15) / 10) * (plant @ plant)
