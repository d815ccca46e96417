"""Regressors as a config names them: the built-in estimators, and any of scikit-learn's kind."""

from contextlib import suppress
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from shrinkcli.errors import SettingError, blaming
from shrinkcli.experiments.monte_carlo import stream
from shrinkcli.regression import ESTIMATORS
from shrinkcli.settings import Choice, ChosenFrom, Name

RegressionMethods = Annotated[dict[Name, Annotated[Choice[Any], ChosenFrom(ESTIMATORS)]], Field(min_length=1)]

# Up to this many cells, a fit spends more of its time in Python than in kernels.
SMALL_TABLE = 300_000

PAPER_METHODS: dict[str, dict[str, Any]] = {
    "lasso": {"type": "lasso"},
    "lad": {"type": "lad"},
    "adaptive_lad": {"type": "lad", "adaptive": True},
    "huber": {"type": "huber", "adaptive": True},
    "lts": {"type": "sparse_lts"},
    "mte": {"type": "mte", "adaptive": True},
}


def fit_method(name: str, method: Choice[Any], X: np.ndarray, y: np.ndarray, seed: int) -> Any:
    regressor = method.build()
    if not hasattr(regressor, "get_params"):
        raise SettingError(f"methods.{name}", "not a scikit-learn regressor; subclass sklearn.base.BaseEstimator")
    # Left at None, a user's regressor would give other digits each time.
    unseeded = [key for key, value in regressor.get_params().items() if key.endswith("random_state") and value is None]
    regressor.set_params(
        **dict.fromkeys(unseeded, int(np.random.SeedSequence(stream(seed, 0, name)).generate_state(1)[0]))
    )
    with blaming(f"methods.{name}"):
        regressor.fit(X, y)
    return regressor


def warm_up(methods: dict[str, Choice[Any]]) -> None:
    table = np.random.default_rng(0).standard_normal((30, 3))
    for method in methods.values():
        with suppress(ValueError, ArithmeticError):  # the real fit will say so, with its place
            method.build().fit(table[:, 1:], table[:, 0])


def predictions(regressor: Any, X: np.ndarray) -> np.ndarray:
    return np.ravel(regressor.predict(X))


def coefficients(regressor: Any, columns: int) -> np.ndarray:
    """NaN for a regressor that has none, which then counts as using every column."""
    found = np.ravel(getattr(regressor, "coef_", []))
    return found if len(found) == columns else np.full(columns, np.nan)
