"""The kernels with bounds checks, and with four lanes on a CPU that has eight, against their usual selves."""

import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose

from shrinkcli import filters, regression
from shrinkcli.core.compiler import lanes
from shrinkcli.core.compiler.jit import kernel
from shrinkcli.core.vectors import dot

FILTERS = [
    (filters.Lasso, {"fraction": 0.8, "forgetting": 0.9}),
    (filters.Lasso, {"forgetting": 0.99}),
    (filters.ConceptualLasso, {"fraction": 0.8}),
    (filters.Ridge, {"fraction": 0.8}),
    (filters.APA, {}),
]
ESTIMATORS = [
    (regression.Lasso, {}),
    (regression.LADLasso, {}),
    (regression.SparseLTS, {}),
    (regression.GroupLasso, {"groups": [0, 0, 0, 0, 0, 1, 1, 2, 2, 2, 3]}),
]


def results(estimators):
    """Sizes that are no whole vectors, on input that raises δ and pauses the forgetting."""
    rng, found = np.random.default_rng(0), []
    x = np.r_[1e-4 * rng.standard_normal(30), rng.standard_normal(150), np.zeros(200), rng.standard_normal(150)]
    d = np.convolve(x, [1, 0, -0.5])[: len(x)] + 0.01 * rng.standard_normal(len(x))
    for taps in 1, 8, 13, 70:
        found += [cls(taps=taps, **settings).run(x, d, True).weights[-1] for cls, settings in FILTERS]
        found += [cls(taps=taps).run(x + 1j * x[::-1], d, True).weights[-1] for cls in (filters.RLS, filters.APA)]
    for rows in 9, 37:
        X = rng.standard_normal((rows, 11))
        y = X[:, 0] - X[:, 5] + 0.1 * rng.standard_normal(rows)
        found += [cls(alpha=0.05, **settings).fit(X, y).coef_ for cls, settings in ESTIMATORS[:estimators]]
    return found


@kernel
def _dot(first, second, size):
    return dot(first, second, size)


@pytest.mark.parametrize("width", sorted({4, lanes.WIDTH}))
def test_kernels_stay_in_their_arrays_and_agree_at_each_width(width, root):
    native = width == lanes.WIDTH
    estimators = len(ESTIMATORS) if native else 1
    # Unoptimised code would compile sooner, but holds addresses, and so cannot be cached.
    settings = {"NUMBA_OPT": "1"} | ({"NUMBA_BOUNDSCHECK": "1"} if native else {"NUMBA_ENABLE_AVX": "0"})
    command = [sys.executable, __file__, str(estimators)]
    checked = subprocess.run(command, cwd=root, env=os.environ | settings, capture_output=True)
    assert checked.returncode == 0, checked.stderr.decode()
    used_width, found = pickle.loads(checked.stdout)
    assert used_width == width
    for each, expected in zip(found, results(estimators), strict=True):
        assert_allclose(each, expected, atol=1e-7)


if __name__ == "__main__":
    if "NUMBA_BOUNDSCHECK" in os.environ:
        with pytest.raises(IndexError):  # the checks are on, and see a load's last lane
            _dot(np.zeros(lanes.WIDTH + 1), np.zeros(lanes.WIDTH + 1), lanes.WIDTH + 1)
    sys.stdout.buffer.write(pickle.dumps((lanes.WIDTH, results(int(sys.argv[1])))))
