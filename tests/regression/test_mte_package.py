import numpy as np
import pytest

from shrinkcli.regression import MTEPackage
from shrinkcli.sources.boston import Boston


# From the same procedure written in R, on quantreg's rq and R's optimize.
@pytest.mark.parametrize(
    ("loss", "left_out", "error", "converged"),
    [("lad", [3, 5, 9], 4.125951, True), ("huber", [3], 3.855459, False), ("mte", [2, 3, 4], 3.411355, False)],
)
def test_boston_as_in_r(loss, left_out, error, converged):
    table = Boston().load()
    fit = MTEPackage(loss).fit(table.X, table.y)
    assert ((np.flatnonzero(fit.coef_ == 0) + 1).tolist(), fit.converged_) == (left_out, converged)
    assert np.median((table.y - fit.predict(table.X)) ** 2) == pytest.approx(error, rel=1e-5)


def test_bostons_transforms_give_harrison_and_rubinfelds_fit():
    """Their basic equation has an R² of 0.81."""
    table = Boston(transforms=True, log_target=True, unit_range=True).load()
    assert (table.X.min(axis=0) == 0).all() and (table.X.max(axis=0) == 1).all()
    _, (squares,), *_ = np.linalg.lstsq(np.column_stack([np.ones(506), table.X]), table.y, rcond=None)
    assert 1 - squares / (506 * table.y.var()) == pytest.approx(0.81, abs=0.005)
    assert Boston().load().X.max() == 711
