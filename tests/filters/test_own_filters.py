"""A user's filter, in each of the ways that one may be written."""

import dataclasses
import inspect

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from shrinkcli.filters import FILTERS, RLS, ZALMS, Filter, register
from tests.filters.signals import respond

RNG = np.random.default_rng(0)
X = RNG.standard_normal((200, 3))
D = respond(RNG, X, np.array([1, 0, -0.5]))


class Plain(Filter):
    step: float = 0.1

    def update(self, x, d):
        self.weights += self.step * (d - x @ self.weights) * x


@dataclasses.dataclass
class Decorated(Filter):
    step: float = 0.1
    errors: list = dataclasses.field(default_factory=list)

    def update(self, x, d):
        self.errors.append(d - x @ self.weights)
        self.weights = self.weights + self.step * self.errors[-1] * x


class OwnInit(Filter):
    def __init__(self, step=0.1):
        self.step = step

    def start(self, taps):
        self.alias = self.weights

    def update(self, x, d):
        x *= self.step * (d - x @ self.alias)
        self.alias += x


class Inherited(OwnInit):
    pass


class OverBuiltIn(RLS):
    step: float = 0.1
    update = Plain.update


@pytest.mark.parametrize("cls", [Plain, Decorated, OwnInit, Inherited, OverBuiltIn])
def test_it_runs_like_the_built_in_lms(cls):
    assert "step" in inspect.signature(cls).parameters
    expected = ZALMS(step=0.05, attraction=0).run(X, D, keep_weights=True)
    own = cls(step=0.05)
    own.run(X[:70], D[:70])
    trace = own.run(X[70:], D[70:], keep_weights=True)
    assert_allclose(trace.error, expected.error[70:], atol=1e-12)
    assert_allclose(trace.weights, expected.weights[70:], atol=1e-12)


def test_its_zeros_are_counted():
    class FirstTap(Filter):
        def update(self, x, d):
            self.weights[0] = 1

    assert_array_equal(FirstTap(taps=5).run(D, D).zeros, 4)


def test_its_exception_propagates():
    class Broken(Filter):
        def update(self, x, d):
            raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        Broken().run(X, D)


def test_weights_of_another_shape_are_refused():
    class Column(Filter):
        def update(self, x, d):
            self.weights = x[:, None]

    with pytest.raises(ValueError, match=r"weights must keep the shape \(3,\), but became \(3, 1\)"):
        Column().run(X, D)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("cls", [Plain, ZALMS])
def test_divergence_shows_in_the_trace(cls):
    diverging = cls(step=1e3)
    diverging.run(X, D)
    assert not np.isfinite(diverging.run(X, D).error).any()


def test_random_numbers_follow_the_seed():
    class Dithered(Filter):
        def update(self, x, d):
            self.weights = self.rng.standard_normal(len(x))

    def output(dithered, seed):
        dithered.rng_seed = seed
        return dithered.run(X, D).output

    used = Dithered()
    used.rng.random()
    first = output(used, [1, 2])
    assert_array_equal(first, output(Dithered(), [1, 2]))
    assert not np.array_equal(first, output(Dithered(), [1, 3]))
    used.reset()
    assert_array_equal(used.run(X, D).output, first)


def test_register_gives_it_a_name():
    assert register("plain_for_this_test")(Plain) is Plain
    assert FILTERS.pop("plain_for_this_test") is Plain
    with pytest.raises(ValueError, match="built-in"):
        register("rls")
