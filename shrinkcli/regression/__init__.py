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
        "lasso": ("lasso:Lasso", "Least squares with an L1 penalty; one outlier can ruin it."),
        "lad": ("lad:LADLasso", "The lasso with least absolute deviations, which resists outliers in y."),
        "huber": ("huber:HuberLasso", "The lasso with Huber's loss, which resists outliers in y."),
        "sparse_lts": ("sparse_lts:SparseLTS", "Sparse least trimmed squares, which resists outliers in X and y."),
        "mte": ("mte:MTELasso", "The lasso by maximum tangent likelihood, which ignores rows far from the fit."),
        "exponential_squared": ("exponential_squared:ExponentialSquaredLasso", "The lasso with that bounded loss."),
        "l2_distance": ("l2_distance:L2DistanceLasso", "The lasso by the L2 distance, which is very resistant."),
        "group_lasso": ("group_lasso:GroupLasso", "The lasso that selects whole groups of columns."),
        "quantile": ("quantile:QuantileLasso", "The lasso for a quantile of y."),
        "composite_quantile": ("composite_quantile:CompositeQuantileLasso", "One lasso fit for several quantiles."),
        "mte_package": ("mte_package:MTEPackage", "The procedure of the R package MTE 1.0.0; it finds no optimum."),
        "least_squares": ("baselines:LeastSquares", "Least squares on every column, without a penalty."),
        "ridge": ("baselines:Ridge", "Least squares with an L2 penalty, which selects no variables."),
        "elastic_net": ("baselines:ElasticNet", "Least squares with both an L1 and an L2 penalty."),
        "oracle": ("baselines:Oracle", "Least squares, or another estimator, on the true variables."),
    },
    package=__name__,
)
register = ESTIMATORS.register

__getattr__, __dir__, __all__ = ESTIMATORS.exports("base:Path", "base:ShrinkageRegressor", "influence:cooks_distance")
__all__ += ["ESTIMATORS", "register"]
