"""Sparse linear regression, from the lasso to losses that resist outliers. All are scikit-learn estimators."""

from typing import TYPE_CHECKING

from shrinkcli.config.registry import BuiltIn, Registry

if TYPE_CHECKING:
    from sklearn.base import BaseEstimator

    from shrinkcli.regression.base import Path as Path
    from shrinkcli.regression.base import ShrinkageRegressor as ShrinkageRegressor
    from shrinkcli.regression.influence import cooks_distance as cooks_distance

# Plug-ins may register any scikit-learn regressor.
ESTIMATORS: Registry["BaseEstimator"] = Registry(
    "estimator",
    {
        "lasso": BuiltIn(
            "lasso:Lasso", "Least squares with an L1 penalty: efficient on clean data, but one outlier can ruin it."
        ),
        "lad": BuiltIn("lad:LADLasso", "Least absolute deviations with an L1 penalty: resists outliers in y."),
        "huber": BuiltIn(
            "huber:HuberLasso",
            "Huber's loss with an L1 penalty: nearly as efficient as the lasso, and resists outliers in y.",
        ),
        "sparse_lts": BuiltIn(
            "sparse_lts:SparseLTS",
            "Least trimmed squares with an L1 penalty: resists outliers in the columns as well as in y.",
        ),
        "mte": BuiltIn(
            "mte:MTELasso",
            "Maximum tangent likelihood with an L1 penalty: least squares that ignores rows far from the fit.",
        ),
        "exponential_squared": BuiltIn(
            "exponential_squared:ExponentialSquaredLasso",
            "The exponential squared loss with an L1 penalty: the L2 distance, widened to be efficient on clean data.",
        ),
        "l2_distance": BuiltIn(
            "l2_distance:L2DistanceLasso",
            "The L2 distance between the residuals' density and the normal, with an L1 penalty: very resistant.",
        ),
        "group_lasso": BuiltIn(
            "group_lasso:GroupLasso",
            "Least squares that selects whole groups of columns, such as the levels of a category.",
        ),
        "quantile": BuiltIn(
            "quantile:QuantileLasso",
            "Quantile regression with an L1 penalty: predicts a quantile of y, and resists outliers in y.",
        ),
        "composite_quantile": BuiltIn(
            "composite_quantile:CompositeQuantileLasso",
            "One set of slopes for several quantiles: resists outliers in y at little cost in efficiency.",
        ),
        "mte_package": BuiltIn(
            "mte_package:MTEPackage",
            "The default procedure of the R package MTE 1.0.0, for the regression paper; it finds no optimum.",
        ),
        "least_squares": BuiltIn("baselines:LeastSquares", "Least squares on every column, without a penalty."),
        "ridge": BuiltIn(
            "baselines:Ridge", "Least squares with an L2 penalty: shrinks every coefficient, and selects no variables."
        ),
        "elastic_net": BuiltIn(
            "baselines:ElasticNet",
            "Least squares with both an L1 and an L2 penalty: tends to select correlated variables together.",
        ),
        "oracle": BuiltIn(
            "baselines:Oracle", "Least squares, or another estimator, on the true variables of a simulated table."
        ),
    },
    package=__name__,
)
register = ESTIMATORS.register

__getattr__, __dir__, __all__ = ESTIMATORS.exports("base:Path", "base:ShrinkageRegressor", "influence:cooks_distance")
__all__ += ["ESTIMATORS", "register"]
