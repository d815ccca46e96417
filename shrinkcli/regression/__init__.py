"""Sparse linear regression, from the lasso to losses that resist outliers. All are scikit-learn estimators."""

from sklearn.base import BaseEstimator

from shrinkcli.config.registry import Registry
from shrinkcli.regression.base import Path, ShrinkageRegressor
from shrinkcli.regression.composite_quantile import CompositeQuantileLasso
from shrinkcli.regression.exponential_squared import ExponentialSquaredLasso
from shrinkcli.regression.group_lasso import GroupLasso
from shrinkcli.regression.huber import HuberLasso
from shrinkcli.regression.influence import cooks_distance
from shrinkcli.regression.l2_distance import L2DistanceLasso
from shrinkcli.regression.lad import LADLasso
from shrinkcli.regression.lasso import Lasso
from shrinkcli.regression.mte import MTELasso
from shrinkcli.regression.mte_package import MTEPackage
from shrinkcli.regression.quantile import QuantileLasso
from shrinkcli.regression.sparse_lts import SparseLTS

# Plug-ins may register any scikit-learn regressor.
ESTIMATORS: Registry[BaseEstimator] = Registry(
    "estimator",
    {
        "lasso": Lasso,
        "lad": LADLasso,
        "huber": HuberLasso,
        "sparse_lts": SparseLTS,
        "mte": MTELasso,
        "exponential_squared": ExponentialSquaredLasso,
        "l2_distance": L2DistanceLasso,
        "group_lasso": GroupLasso,
        "quantile": QuantileLasso,
        "composite_quantile": CompositeQuantileLasso,
        "mte_package": MTEPackage,
    },
)
register = ESTIMATORS.register

__all__ = [
    "ESTIMATORS",
    "CompositeQuantileLasso",
    "ExponentialSquaredLasso",
    "GroupLasso",
    "HuberLasso",
    "L2DistanceLasso",
    "LADLasso",
    "Lasso",
    "MTELasso",
    "MTEPackage",
    "Path",
    "QuantileLasso",
    "ShrinkageRegressor",
    "SparseLTS",
    "cooks_distance",
    "register",
]
