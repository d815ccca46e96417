"""Sparse linear regression, from the lasso to losses that resist outliers. All are scikit-learn estimators."""

from typing import TYPE_CHECKING

from shrinkcli.config.registry import Registry

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

    from shrinkcli.regression.base import Path as Path
    from shrinkcli.regression.base import ShrinkageRegressor as ShrinkageRegressor
    from shrinkcli.regression.influence import cooks_distance as cooks_distance

# Plug-ins may register any scikit-learn regressor.
ESTIMATORS: Registry["BaseEstimator"] = Registry(
    "estimator",
    {
        "lasso": "lasso:Lasso",
        "lad": "lad:LADLasso",
        "huber": "huber:HuberLasso",
        "sparse_lts": "sparse_lts:SparseLTS",
        "mte": "mte:MTELasso",
        "exponential_squared": "exponential_squared:ExponentialSquaredLasso",
        "l2_distance": "l2_distance:L2DistanceLasso",
        "group_lasso": "group_lasso:GroupLasso",
        "quantile": "quantile:QuantileLasso",
        "composite_quantile": "composite_quantile:CompositeQuantileLasso",
        "mte_package": "mte_package:MTEPackage",
        "least_squares": "baselines:LeastSquares",
        "ridge": "baselines:Ridge",
        "elastic_net": "baselines:ElasticNet",
        "oracle": "baselines:Oracle",
    },
    package=__name__,
)
register = ESTIMATORS.register

__getattr__, __dir__, __all__ = ESTIMATORS.exports("base:Path", "base:ShrinkageRegressor", "influence:cooks_distance")
__all__ += ["ESTIMATORS", "register"]
