"""A user's filter with `compiled = True` does what it does in Python, or says why it cannot."""

import os
import subprocess
import sys

import cloudpickle
import numpy as np
import pytest
from numpy.testing import assert_allclose

from shrinkcli.filters import Filter
from tests.filters.signals import respond

RNG = np.random.default_rng(0)
X = RNG.standard_normal(300)
D = respond(RNG, X, np.array([1, 0, -0.5]))
LEAK = 0.999


def soft_threshold(values, threshold):
    return np.sign(values) * np.maximum(np.abs(values) - threshold, 0)


class Plain(Filter):
    step: float = 0.1
    supports_complex = True

    def update(self, x, d):
        self.weights += LEAK * self.step * (d - x @ self.weights) * x.conj()


class Elaborate(Filter):
    """It has a helper, a method, random numbers, a counter, a whole number that turns real, and a kept x."""

    def start(self, taps):
        self.power, self.count, self.previous, self.errors = 0, 0, np.zeros(taps), np.zeros(4)

    def gain(self, x):
        self.power = 0.9 * self.power + 0.1 * (x @ x)
        return 0.1 / (1 + self.power)

    def update(self, x, d):
        error = self.errors[self.count % 4] = d - x @ self.weights
        moved = self.weights + self.gain(x) * (error + 1e-3 * self.rng.random()) * (x + 0.1 * self.previous)
        self.weights, self.previous = soft_threshold(moved, 1e-3), x
        self.count += 1


def compiled(cls):
    return type(cls.__name__, (cls,), {"compiled": True})


@pytest.mark.parametrize(("cls", "unit"), [(Plain, 1), (Plain, 1j), (Elaborate, 1)])
def test_it_gives_what_python_gives(cls, unit):
    plain, fast = cls(taps=11), compiled(cls)(taps=11)
    for part in slice(100), slice(100, None):
        expected, trace = (each.run(X[part], unit * D[part], keep_weights=True) for each in (plain, fast))
        for field in "error", "zeros", "weights":
            assert_allclose(getattr(trace, field), getattr(expected, field), atol=1e-12)
    for name in "weights", "power", "count", "errors":
        assert_allclose(getattr(fast, name, 0), getattr(plain, name, 0), atol=1e-12)


def test_a_changed_global_is_not_missed(monkeypatch):
    compiled(Plain)(taps=3).run(X, D)
    monkeypatch.setitem(globals(), "LEAK", 0.0)
    assert not compiled(Plain)(taps=3).run(X, D).output.any()


def test_a_class_with_no_source_file_runs_in_another_process():
    cell = {"__name__": "__main__"}
    exec(
        "from shrinkcli.filters import Filter\n"
        "def half(value): return value / 2\n"
        "class Mine(Filter):\n"
        "    compiled = True\n"
        "    def update(self, x, d): self.weights[0] = half(d)\n",
        cell,
    )
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).run([1, 1], [5, 0]).output[1])"
    pickled = cloudpickle.dumps(cell["Mine"](taps=1))
    assert subprocess.run([sys.executable, "-c", script], input=pickled, capture_output=True).stdout.strip() == b"2.5"


PLUG_IN = """
import gains
from shrinkcli.filters import Filter, compiled
GAIN = {gain}
def helper(value): return {factor} * value
class Own(Filter):
    compiled = True
    def update(self, x, d): self.weights[0] = helper(GAIN * (x @ x))
class Borrowing(Own):
    def update(self, x, d): self.weights[0] = gains.GAIN
made, compile_method = [], compiled.compile_method
compiled.compile_method = lambda *arguments: made.append(1) or compile_method(*arguments)
for cls in {classes}:
    print(cls(taps=1).run([1, 1], [0, 0]).output[1], len(made))
"""


def test_code_is_kept_on_disk_and_is_never_stale(tmp_path):
    def printed(classes="[Own]", gain=2.0, factor=3, borrowed=5.0):
        (tmp_path / "gains.py").write_text(f"GAIN = {borrowed}")
        (tmp_path / "mine.py").write_text(PLUG_IN.format(gain=gain, factor=factor, classes=classes))
        settings = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path), "PYTHONPATH": os.pathsep.join(sys.path)}
        return subprocess.check_output([sys.executable, "-B", tmp_path / "mine.py"], env=settings, text=True).split()

    assert printed("[Own, Borrowing]") == ["6.0", "1", "5.0", "2"]
    assert printed("[Own, Borrowing]", borrowed=7.0) == ["6.0", "0", "7.0", "1"]
    assert printed(factor=4) == ["8.0", "1"]


def unsupported(self, x, d):
    self.weights += np.einsum("i,i", x, x)


def unset(self, x, d):
    self.last = d


def listed(self, x, d):
    self.history.append(d)


def reshaped(self, x, d):
    self.weights = x.reshape(-1, 1)


@pytest.mark.parametrize(
    ("update", "cause"),
    [
        (unsupported, rf"numpy\.einsum.*at line {unsupported.__code__.co_firstlineno + 1}\."),
        (unset, "self.last has no value yet"),
        (listed, "self.history is a list"),
        (reshaped, "another type or number of dimensions"),
    ],
)
def test_what_cannot_be_compiled_is_named_in_one_line(update, cause):
    mine = type("Mine", (Filter,), {"compiled": True, "update": update, "history": []})(taps=3)
    with pytest.raises(ValueError, match=rf"^Mine.update cannot be compiled: .*{cause}.*remove `compiled = True`$"):
        mine.run(X, D)


def test_mistakes_at_run_time_raise_as_in_python():
    class Mistaken(Filter):
        compiled = True
        mistake: int = 0

        def update(self, x, d):
            if self.mistake == 0:
                self.weights[3] = d
            if self.mistake == 1:
                self.weights = np.zeros(2)
                return self.weights
            return self.weights + x

    for mistake, message in enumerate(["IndexError.*out of bounds", "keep their shape", "must assign self.weights"]):
        with pytest.raises(ValueError, match=message):
            Mistaken(taps=3, mistake=mistake).run(X, D)
