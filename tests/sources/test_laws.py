import pickle
import subprocess
import sys

import numpy as np
import pytest

from shrinkcli.common.errors import SettingError
from shrinkcli.config.dotted import merged
from shrinkcli.config.settings import validated
from shrinkcli.sources.laws import Law


@pytest.mark.parametrize(
    ("given", "variance", "power"),
    [
        ({"name": "laplace"}, 2, 2),
        ({"name": "t", "df": 10}, 1.25, 1.25),
        ({"name": "uniform", "loc": -1, "scale": 2}, 1 / 3, 1 / 3),
        ({"name": "expon"}, 1, 2),
    ],
)
def test_a_law_is_drawn_as_it_stands(given, variance, power):
    law = pickle.loads(pickle.dumps(validated(Law, given)))
    errors = law.draw(np.random.default_rng(0), 100_000)
    assert (law.variance, law.power) == pytest.approx((variance, power))
    assert (errors.var(), np.mean(errors**2)) == pytest.approx((variance, power), rel=0.03)
    assert np.array_equal(errors, law.draw(np.random.default_rng(0), 100_000))
    assert law.model_dump() == law.model_dump(exclude_unset=True) == given


@pytest.mark.parametrize("given", [{"name": "cauchy"}, {"name": "t", "df": 2}])
def test_a_heavy_tail_has_no_variance(given):
    assert Law(**given).variance is Law(**given).power is None


@pytest.mark.parametrize(
    ("given", "key", "cause"),
    [
        ({"name": "laplas"}, "name", "'laplace'"),
        ({"name": "poisson", "mu": 1}, "name", "continuous"),
        ({"name": "t"}, "df", "missing"),
        ({"name": "t", "dof": 3}, "dof", "'df'"),
        ({"name": "t", "df": "many"}, "df", "number"),
        ({"name": "t", "df": True}, "df", "number"),
        ({"name": "t", "df": float("nan")}, "df", "finite"),
        ({"name": "t", "df": -1}, "", "range"),
        ({"name": "norm", "scale": 0}, "", "range"),
        ("laplace", "", "'name'"),
    ],
)
def test_a_bad_law_is_refused(given, key, cause):
    with pytest.raises(SettingError, match=cause) as refusal:
        validated(Law, given)
    assert refusal.value.key == key


def test_scipy_stats_waits_for_a_law():
    subprocess.run(
        [sys.executable, "-c", "import sys, shrinkcli.sources.laws; assert 'scipy.stats' not in sys.modules"],
        check=True,
    )


def test_another_law_inherits_no_parameters():
    base = {"distribution": {"name": "t", "df": 3}}
    assert merged(base, {"distribution": {"name": "laplace"}}) == {"distribution": {"name": "laplace"}}
    assert merged(base, {"distribution": {"df": 5}}) == {"distribution": {"name": "t", "df": 5}}
