"""Regressors as a config names them: the built-in estimators, and any of scikit-learn's kind."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field

from shrinkcli.common.errors import SettingError
from shrinkcli.common.seeds import stream
from shrinkcli.config.settings import Choice, ChosenFrom, Name
from shrinkcli.regression import ESTIMATORS, ShrinkageRegressor

RegressionMethods = Annotated[dict[Name, Annotated[Choice[Any], ChosenFrom(ESTIMATORS)]], Field(min_length=1)]

# Up to this many cells, a fit spends more of its time in Python than in kernels.
SMALL_TABLE = 300_000

PAPER_METHODS: dict[str, dict[str, Any]] = {
    "lasso": {"type": "lasso", "label": "Lasso"},
    "lad": {"type": "lad", "label": "LAD"},
    "adaptive_lad": {"type": "lad", "label": "Adaptive LAD", "adaptive": True},
    "huber": {"type": "huber", "label": "Huber", "adaptive": True},
    "lts": {"type": "sparse_lts", "label": "Sparse LTS"},
    "mte": {"type": "mte", "label": "MTE", "adaptive": True},
}


def seeded_regressor(name: str, method: Choice[Any], seed: int) -> Any:
    """A new regressor whose random draws follow the config's seed."""
    regressor = method.build()
    if not hasattr(regressor, "get_params"):
        raise SettingError(f"methods.{name}", "not a scikit-learn regressor; subclass sklearn.base.BaseEstimator")
    # Left at None, a regressor would give other digits each time.
    unseeded = [key for key, value in regressor.get_params().items() if key.endswith("random_state") and value is None]
    if unseeded:
        drawn = int(np.random.SeedSequence(stream(seed, 0, name)).generate_state(1)[0])
        regressor.set_params(**dict.fromkeys(unseeded, drawn))
    elif isinstance(regressor, ShrinkageRegressor) and regressor.random_state is not None:
        # A stored config spells out every default, so both count. The default seed, 1, changes nothing.
        regressor.random_state = (regressor.random_state + 1_000_003 * (seed - 1)) % 2**32
    return regressor
