"""A bad setting is refused in one line that starts with its name."""

import numpy as np
import pytest

from shrinkcli import filters
from shrinkcli.filters import IPNLMS, NLMS, RLS, ConceptualLasso, Constrained, Lasso, OracleRLS, Ridge, Subset
from shrinkcli.filters.settings import Positive


@pytest.mark.parametrize(
    ("cls", "settings", "message"),
    [
        (Lasso, {"fraction": 1.5}, "fraction must be at most 1, not 1.5"),
        (Lasso, {"fraction": np.nan}, "fraction must be"),
        (Lasso, {"fraction": "0.8"}, "fraction must be"),
        (Lasso, {"fraction": np.ones((9, 9))}, "fraction must be"),
        (Lasso, {"bound": np.inf}, "bound must be"),
        (Lasso, {"penalty": "automatic"}, "penalty must be a number or 'auto'"),
        (Lasso, {"fraction": 0.8, "bound": 1}, "fraction and bound exclude each other"),
        (Lasso, {"bound": 1, "penalty": "auto"}, "bound and penalty exclude each other"),
        (ConceptualLasso, {}, "fraction or bound or oracle_fraction must be given"),
        (Ridge, {}, "fraction or bound must be given"),
        (RLS, {"taps": 0}, "taps must be at least 1"),
        (RLS, {"taps": 2.5}, "taps must be a whole number"),
        (RLS, {"taps": True}, "taps must be a whole number"),
        (RLS, {"delta": 0}, "delta must be"),
        (RLS, {"delta": None}, "delta must be"),
        (RLS, {"forgetting": 1.01}, "forgetting must be"),
        (Subset, {"zeros": -1}, "zeros must be"),
        (NLMS, {"step": -0.1}, "step must be"),
        (IPNLMS, {"proportion": 1}, "proportion must be below 1"),
        (Constrained, {"constraints": [1, 1], "response": [1]}, "constraints must be a matrix"),
        (Constrained, {"constraints": [[1], [np.nan]], "response": [1]}, "constraints must be finite"),
        (
            Constrained,
            {"constraints": [[1, 2], [2, 4]], "response": [1, 2]},
            "constraints must have linearly",
        ),
        (Constrained, {"constraints": [[1], [1]], "response": [1, 2]}, "response must list a value for each"),
    ],
)
def test_the_constructor_refuses(cls, settings, message):
    with pytest.raises(ValueError, match=f"^{message}") as refusal:
        cls(**settings)
    assert "\n" not in str(refusal.value)


@pytest.mark.parametrize(
    ("adaptive_filter", "message"),
    [
        (Subset(zeros=4), "zeros must be at most the number of taps, 3"),
        (Constrained(constraints=[[1], [1]], response=[1]), "constraints must have a row for each of 3 taps"),
        (RLS(taps=4), "taps is 4, but X has 3 columns"),
    ],
)
def test_an_empty_block_checks_the_width(adaptive_filter, message):
    with pytest.raises(ValueError, match=f"^{message}"):
        adaptive_filter.run(np.empty((0, 3)), [])
    assert len(adaptive_filter.weights) != 3


def test_an_empty_block_does_not_fix_the_width():
    rls = RLS(delta=0.01)
    assert rls.run(np.empty((0, 3)), [], keep_weights=True).weights.shape == (0, 3)
    rls.run(np.eye(2), [1j, 2])
    np.testing.assert_allclose(rls.weights, np.array([1j, 2]) / 1.01)


def test_a_changed_setting_is_checked_and_applied_at_reset():
    rls = RLS()
    rls.run(np.eye(2), [1, 2])
    rls.forgetting = 5
    with pytest.raises(ValueError, match=r"^forgetting must be at most 1"):
        rls.reset()
    constrained = Constrained(constraints=[[1], [1]], response=[1])
    constrained.run(np.eye(2), [1, 2])
    constrained.response = [7]
    constrained.reset()
    constrained.run(np.eye(2), [1, 2])
    assert constrained.weights.sum() == pytest.approx(7)


def test_a_setting_changed_before_the_first_sample_is_checked():
    lasso = Lasso(fraction=0.5)
    lasso.bound = 1
    with pytest.raises(ValueError, match="exclude each other"):
        lasso.run(np.eye(2), [1, 2])


def test_an_annotation_written_as_a_string_is_checked():
    class Postponed(filters.Filter):
        step: "Positive" = 0.1

    with pytest.raises(ValueError, match=r"^step must be above 0"):
        Postponed(step=-1)


def test_numpy_numbers_are_settings_too():
    subset = Subset(taps=np.int32(4), zeros=np.int64(1), delta=np.float32(0.5), forgetting=1)
    assert [type(value) for value in (subset.taps, subset.zeros, subset.delta, subset.forgetting)] == [
        int,
        int,
        float,
        float,
    ]


@pytest.mark.parametrize("oracle", [OracleRLS(), Lasso(oracle_fraction=0.8), ConceptualLasso(oracle_fraction=0.8)])
def test_an_oracle_needs_a_plant_that_fits(oracle):
    assert oracle.needs_plant
    with pytest.raises(ValueError, match="call reveal"):
        oracle.run(np.eye(3), np.ones(3))
    oracle.reveal([1, 2])
    with pytest.raises(ValueError, match="plant has 2 taps, but the filter has 3"):
        oracle.run(np.eye(3), np.ones(3))


def test_every_filter_is_exported():
    assert all(
        getattr(filters, cls.__name__) is cls
        for cls in filters.FILTERS.values()
        if "shrinkcli.filters" in cls.__module__
    )
