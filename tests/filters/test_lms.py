"""The LMS family against its update equations."""

import numpy as np
import padasip
import pytest
from numpy.testing import assert_allclose

from shrinkcli.filters import APA, IPNLMS, L0LMS, LMS, NLMS, PNLMS, RZALMS, ZALMS
from tests.filters.signals import autoregressive, delay_line, echo_path, respond


def problem(taps, unit=0):
    """With `unit` 1j, the input and the plant are complex."""
    rng = np.random.default_rng(taps)
    x = autoregressive(rng, 400, 0.5)
    x = x + unit * np.roll(x, 200)
    return delay_line(x, taps), respond(rng, x, (1 - unit / 2) * echo_path(taps))


def normalised(gains, x, e, delta):
    return 0.4 * e * gains * x.conj() / (gains @ np.abs(x) ** 2 + delta)


def improved_proportionate(w, x, e):
    gains = 0.7 / (2 * len(w)) + 1.3 * np.abs(w) / (2 * np.abs(w).sum() or 1)
    return normalised(gains, x, e, 0.1 * 0.7 / (2 * len(w)))


def proportionate(w, x, e):
    gains = np.maximum(min(1, 5 / len(w)) * max(0.01, *np.abs(w)), np.abs(w))
    return normalised(gains / gains.mean(), x, e, 0.1)


def plain(w, x, e):
    return normalised(np.ones(len(w)), x, e, 0.1)


NORMALISED, ATTRACTED = {"step": 0.4, "delta": 0.1}, {"step": 0.005, "attraction": 1e-4}


def attracted(pull):
    return lambda w, x, e: 0.005 * e * x.conj() - 1e-4 * pull(w)


@pytest.mark.parametrize("unit", [0, 1j])
@pytest.mark.parametrize("taps", [1, 19, 64])
@pytest.mark.parametrize(
    ("cls", "settings", "change"),
    [
        (LMS, {"step": 0.005}, attracted(np.zeros_like)),
        (NLMS, NORMALISED, plain),
        (IPNLMS, NORMALISED | {"proportion": -1}, plain),
        (IPNLMS, NORMALISED | {"proportion": 0.3}, improved_proportionate),
        (PNLMS, NORMALISED | {"floor": 1, "least_peak": 100}, plain),
        (PNLMS, NORMALISED, proportionate),
        (ZALMS, ATTRACTED, attracted(np.sign)),
        (RZALMS, ATTRACTED | {"sharpness": 20}, attracted(lambda w: np.sign(w) / (1 + 20 * np.abs(w)))),
        (L0LMS, ATTRACTED, attracted(lambda w: np.where(np.abs(w) < 1 / 5, 2 * 5 * np.sign(w) - 2 * 25 * w, 0))),
    ],
)
def test_follows_its_equation(cls, settings, change, taps, unit):
    X, d = problem(taps, unit)
    weights = cls(**settings).run(X, d, keep_weights=True).weights
    # Step by step, as a complex sign would amplify round-off near zero.
    before = np.vstack([np.zeros(taps), weights[:-1]])
    expected = [w + change(w, x, desired - x @ w) for w, x, desired in zip(before, X, d, strict=True)]
    assert_allclose(weights, expected, atol=1e-12)


def test_complex_apa_follows_its_equation():
    (X, d), w = problem(19, 1j), np.zeros(19)
    for k in range(len(d)):
        rows, desired = X[max(0, k - 3) : k + 1], d[max(0, k - 3) : k + 1]
        gram = rows @ rows.conj().T + 0.01 * np.eye(len(rows))
        w = w + 0.7 * rows.conj().T @ np.linalg.solve(gram, desired - rows @ w)
    assert_allclose(APA(step=0.7, delta=0.01).run(X, d, keep_weights=True).weights[-1], w, atol=1e-10)


def test_nlms_agrees_with_padasip():
    X, d = problem(64)
    _, error, _ = padasip.filters.FilterNLMS(64, mu=0.7, eps=1e-3, w="zeros").run(d, X)
    assert_allclose(NLMS(step=0.7, delta=1e-3).run(X, d).error, error, rtol=0, atol=1e-9)


def test_lms_agrees_with_padasip():
    X, d = problem(19)
    _, error, _ = padasip.filters.FilterLMS(19, mu=0.02, w="zeros").run(d, X)
    assert_allclose(LMS(step=0.02).run(X, d).error, error, rtol=0, atol=1e-12)


@pytest.mark.parametrize(("taps", "order"), [(19, 1), (19, 4), (64, 9), (3, 5)])
def test_apa_agrees_with_padasip(taps, order):
    X, d = problem(taps)
    _, error, _ = padasip.filters.FilterAP(taps, order=order, mu=0.7, ifc=0.01, w="zeros").run(d, X)
    assert_allclose(APA(order=order, step=0.7, delta=0.01).run(X, d).error, error, rtol=0, atol=1e-10)


@pytest.mark.parametrize("cls", [LMS, NLMS, IPNLMS, PNLMS, APA, ZALMS, RZALMS, L0LMS])
def test_the_longest_filter_runs(cls):
    X, d = problem(1)
    longest = cls(taps=65_536)
    longest.run(X[:20, 0], d[:20])
    assert np.count_nonzero(longest.weights) == 20
