import subprocess
import sys

import pytest

START = """
import sys
from shrinkcli.cli.deferred_imports import defer_imports
defer_imports()
import shrinkcli.regression
assert "scipy.stats.distributions" not in sys.modules
"""


@pytest.mark.parametrize(
    "use",
    [
        "import scipy.stats; found = scipy.stats.norm.cdf(0)",
        "from scipy import stats; found = stats.norm.cdf(0)",
        "from scipy.stats import *; found = norm.cdf(0)",
        "from scipy.stats.mstats import gmean; found = gmean([0.25, 1])",
        "import numpy; numpy.testing.assert_equal(1, 1); found = 0.5",
        "from sklearn.impute import SimpleImputer; found = SimpleImputer().fit([[0.5]]).statistics_[0]",
    ],
)
def test_a_plug_in_can_use_a_deferred_module(use, root):
    ended = subprocess.run([sys.executable, "-c", f"{START}{use}\nprint(found)"], cwd=root, capture_output=True)
    assert ended.returncode == 0, ended.stderr.decode()
    assert float(ended.stdout) == pytest.approx(0.5)
