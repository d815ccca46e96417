"""What every registered filter promises. A new one is tested here as soon as it is registered."""

import copy
import dataclasses
import pickle
import threading
import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from shrinkcli.filters import FILTERS
from tests.filters.signals import delay_line, respond

PLANT = np.array([1, 0.5, 0.25, 0, 0, -0.4, 0])
TAPS = len(PLANT)
# Only for settings that have no default, or that reach another part of a kernel.
SETTINGS = {
    "subset": [{"zeros": 3}],
    "lasso": [{}, {"fraction": 0.99}, {"oracle_fraction": 0.99}],
    "conceptual_lasso": [{"fraction": 0.99}],
    "ridge": [{"fraction": 0.99}],
    "constrained": [{"constraints": [[1.0]] * TAPS, "response": [PLANT.sum()]}],
}
CASES = [(name, options) for name in FILTERS for options in SETTINGS.get(name, [{}])]


@pytest.fixture(params=CASES, ids=lambda case: "-".join([case[0], *case[1]]), scope="module")
def make(request):
    name, options = request.param

    def build(**changes):
        cls = FILTERS[name]
        known = {field.name for field in dataclasses.fields(cls)}
        wanted = {"taps": TAPS, "forgetting": 0.99, **options, **changes}
        adaptive_filter = cls(**{key: value for key, value in wanted.items() if key in known})
        adaptive_filter.reveal(PLANT)
        return adaptive_filter

    return build


def stream(samples=300, noise=0.01):
    rng = np.random.default_rng(1)
    x = rng.standard_normal(samples)
    return x, respond(rng, x, PLANT, noise)


def assert_same(first, second):
    for field in "output", "error", "zeros", "weights":
        assert_array_equal(getattr(first, field), getattr(second, field))


def test_finds_the_plant_with_the_newest_tap_first(make):
    adaptive_filter = make()
    adaptive_filter.run(*stream(3000))
    assert_allclose(adaptive_filter.weights, PLANT, atol=0.03)


def test_trace_is_a_priori_and_counts_true_zeros(make):
    x, d = stream()
    adaptive_filter = make()
    trace = adaptive_filter.run(x, d, keep_weights=True)
    before = np.vstack([np.zeros(TAPS), trace.weights[:-1]])
    assert_allclose(trace.output, np.vecdot(delay_line(x, TAPS), before), atol=1e-12)
    assert_array_equal(trace.error, d - trace.output)
    assert_array_equal(trace.zeros, (trace.weights == 0).sum(axis=1))
    assert_array_equal(adaptive_filter.weights, trace.weights[-1])
    assert make().run(x, d).weights is None


def test_signal_equals_its_delay_line(make):
    x, d = stream()
    assert_same(make().run(x, d, True), make(taps=None).run(delay_line(x, TAPS), d, True))


@settings(max_examples=10, deadline=None, derandomize=True, database=None)
@given(cuts=st.lists(st.integers(0, 300), max_size=12).map(sorted), as_matrix=st.booleans())
def test_blocks_change_no_digit(make, cuts, as_matrix):
    x, d = stream()
    X = delay_line(x, TAPS) if as_matrix else x
    whole, adaptive_filter = make().run(X, d, True), make()
    parts = [adaptive_filter.run(*block, True) for block in zip(np.split(X, cuts), np.split(d, cuts), strict=True)]
    for field in "error", "zeros", "weights":
        assert_array_equal(np.concatenate([getattr(part, field) for part in parts]), getattr(whole, field))


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda thing: pickle.loads(pickle.dumps(thing))])
def test_a_copy_goes_on_alone(make, clone):
    x, d = stream()
    original = make()
    original.run(x[:100], d[:100])
    assert_same(clone(original).run(x[100:], d[100:], True), original.run(x[100:], d[100:], True))


def test_reset_starts_again(make):
    adaptive_filter = make()
    first = adaptive_filter.run(*stream(), True)
    adaptive_filter.reset()
    assert_array_equal(adaptive_filter.weights, np.zeros(TAPS))
    assert_same(adaptive_filter.run(*stream(), True), first)


def test_any_container_gives_the_float64_result(make):
    x, d = (np.round(3 * values) for values in stream(60))
    X = delay_line(x, TAPS)
    expected, frozen = make().run(X, d, True), X.copy()
    frozen.flags.writeable = False
    strided = np.repeat(X, 2, axis=0)[::2]
    for variant in (
        X.astype(np.int16),
        X.astype(np.float32),
        X.tolist(),
        np.asfortranarray(X),
        strided,
        frozen,
    ):
        assert_same(make().run(variant, np.repeat(d, 2)[::2], True), expected)
    assert_array_equal(X, frozen)


def test_a_refused_call_changes_nothing(make):
    x, d = stream()
    adaptive_filter, untroubled = make(taps=None), make(taps=None)
    X = delay_line(x, TAPS)
    for each in adaptive_filter, untroubled:
        each.run(X[:50], d[:50])
    refused = [
        (np.r_[X[:9], [[np.nan] * TAPS]], d[:10], r"X\[9, 0\] is NaN"),
        (X[:2], [1, np.inf], r"d\[1\] is NaN or infinite"),
        (X[:10], d[:9], "d must have one value for each"),
        (X[:10], d[:10, None], "d must have one value for each"),
        (X[:10, :5], d[:10], "5 columns|plant has"),
        (X[None], d[:1], "X must be a signal or a matrix"),
        (x, d, "taps must be set"),
        ([["1"] * TAPS], [1], "X must hold only numbers"),
        ([[1, 2], [3]], [1, 2], "X must have rows of one length"),
        (1j * X[:10], d[:10], "must be real"),
    ]
    for inputs, desired, message in refused:
        with pytest.raises(ValueError, match=message):
            adaptive_filter.run(inputs, desired)
    assert_same(adaptive_filter.run(X[50:], d[50:], True), untroubled.run(X[50:], d[50:], True))


def test_complex_signals_are_conjugated_rightly_or_refused(make):
    rng = np.random.default_rng(2)
    x = rng.standard_normal(2000) + 1j * rng.standard_normal(2000)
    plant = PLANT + 1j * np.array([1, -1, 0, 0, 0, 0, 0])
    adaptive_filter = make()
    if adaptive_filter.supports_complex:
        adaptive_filter.run(x, respond(rng, x, plant, 0))
        assert_allclose(adaptive_filter.weights, plant, atol=0.02)  # some shrink by 1 %
    else:
        with pytest.raises(ValueError, match="does not take complex"):
            adaptive_filter.run(x.real, x)


@pytest.mark.parametrize("before", [0, 500], ids=["at the start", "in the middle"])
def test_silence_does_no_harm(make, before):
    rng = np.random.default_rng(3)
    x = np.r_[rng.standard_normal(before), np.zeros(8000), rng.standard_normal(2000)]
    d = respond(rng, x, PLANT, 0.01 if before else 0)
    trace = make(forgetting=0.9).run(x, d, keep_weights=True)
    assert np.abs(trace.error).max() < 2 * np.abs(d).max()
    assert np.mean(trace.error[-200:] ** 2) < 0.1 * np.var(d[-200:])
    if not before:  # a constraint, if there is one, is all that moves the weights
        assert_allclose(trace.weights[:8000], getattr(make(), "response", [0])[0] / TAPS, rtol=1e-12)


def test_a_steady_tone_does_no_harm(make):
    rng = np.random.default_rng(4)
    x = np.r_[np.sqrt(2) * np.sin(0.3 * np.arange(20_000)), rng.standard_normal(500)]
    d = respond(rng, x, PLANT, 0.01)
    assert np.abs(make(forgetting=0.98).run(x, d).error).max() < 2 * np.abs(d).max()


def test_a_signal_is_never_spread_into_a_matrix(make):
    x, d = stream(20_000)
    make().run(x[:1], d[:1])
    tracemalloc.start()
    make().run(x, d)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < TAPS * x.nbytes


def test_threads_do_not_share_state(make):
    x, d = stream(3000)
    traces = []
    threads = [threading.Thread(target=lambda: traces.append(make().run(x, d, True))) for _ in range(2)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert_same(*traces)


def test_too_many_taps_are_refused_with_the_memory(make):
    limit = 8192 if hasattr(make(), "forgetting") else 65_536
    with pytest.raises(ValueError, match=rf"taps must be at most {limit}, not {limit + 1}, which would need [\d,]+ MB"):
        make(taps=limit + 1)
    with pytest.raises(ValueError, match="taps must be at most"):
        make(taps=None).run(np.empty((0, limit + 1)), [])


@pytest.mark.parametrize("name", FILTERS)
def test_state_bytes_matches_the_memory_held(name):
    taps = 400
    options = {
        **SETTINGS.get(name, [{}])[0],
        **({"constraints": np.ones((taps, 1))} if name == "constrained" else {}),
    }
    warm, adaptive_filter = (FILTERS[name](taps=taps, **options) for _ in range(2))
    for each in warm, adaptive_filter:
        each.reveal(np.ones(taps))
    warm.run([1], [1])
    tracemalloc.start()
    adaptive_filter.run([], [])
    checked = tracemalloc.get_traced_memory()[0]
    adaptive_filter.run([1], [1])
    held = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert checked < 50_000
    assert held <= adaptive_filter.state_bytes(taps) < held + 200_000
