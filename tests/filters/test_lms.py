"""The LMS family against its update equations."""

import numpy as np
import padasip
import pytest
from numpy.testing import assert_allclose

from shrinkcli.filters import APA, IPNLMS, LMS, NLMS, RZALMS, ZALMS
from tests.filters.signals import autoregressive, delay_line, echo_path, respond


def problem(taps):
    rng = np.random.default_rng(taps)
    x = autoregressive(rng, 400, 0.5)
    return delay_line(x, taps), respond(rng, x, echo_path(taps))


def proportionate(w, x, e):
    gains = 0.7 / (2 * len(w)) + 1.3 * np.abs(w) / (2 * np.abs(w).sum() or 1)
    return 0.4 * e * gains * x / (x @ (gains * x) + 0.1 * 0.7 / (2 * len(w)))


@pytest.mark.parametrize("taps", [1, 19, 64])
@pytest.mark.parametrize(
    ("cls", "settings", "change"),
    [
        (NLMS, {"step": 0.4, "delta": 0.1}, lambda w, x, e: 0.4 * e * x / (0.1 + x @ x)),
        (IPNLMS, {"step": 0.4, "delta": 0.1, "proportion": -1}, lambda w, x, e: 0.4 * e * x / (0.1 + x @ x)),
        (IPNLMS, {"step": 0.4, "delta": 0.1, "proportion": 0.3}, proportionate),
        (ZALMS, {"step": 0.01, "attraction": 1e-4}, lambda w, x, e: 0.01 * e * x - 1e-4 * np.sign(w)),
        (
            RZALMS,
            {"step": 0.01, "attraction": 1e-4, "sharpness": 20},
            lambda w, x, e: 0.01 * e * x - 1e-4 * np.sign(w) / (1 + 20 * np.abs(w)),
        ),
    ],
)
def test_follows_its_equation(cls, settings, change, taps):
    X, d = problem(taps)
    expected = [np.zeros(taps)]
    for x, desired in zip(X, d, strict=True):
        w = expected[-1]
        expected.append(w + change(w, x, desired - x @ w))
    assert_allclose(cls(**settings).run(X, d, keep_weights=True).weights, expected[1:], atol=1e-12)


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


@pytest.mark.parametrize("cls", [LMS, NLMS, IPNLMS, APA, ZALMS, RZALMS])
def test_the_longest_filter_runs(cls):
    X, d = problem(1)
    longest = cls(taps=65_536)
    longest.run(X[:20, 0], d[:20])
    assert np.count_nonzero(longest.weights) == 20


def test_complex_nlms_with_step_one_fits_the_last_sample():
    X, d = problem(5)
    X, d = X[10:] + 1j * X[:9:-1], d[10:] - 2j * d[:9:-1]
    weights = NLMS(step=1, delta=1e-14).run(X, d, keep_weights=True).weights
    assert_allclose((X * weights).sum(axis=1), d, atol=1e-10)
