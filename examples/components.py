"""Partial least squares and principal components: shrink select TABLE --target Y --plugin examples/components.py"""

from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from shrinkcli.regression import register

register("pls")(PLSRegression)


@register("pcr")
class PrincipalComponents(RegressorMixin, BaseEstimator):
    """Least squares on the leading principal components of the standardised columns."""

    def __init__(self, variance: float = 0.9):
        self.variance = variance

    def fit(self, X, y):
        scaler, components, regression = StandardScaler(), PCA(self.variance), LinearRegression()
        self.pipeline_ = make_pipeline(scaler, components, regression).fit(X, y)
        self.coef_ = regression.coef_ @ components.components_ / scaler.scale_
        return self

    def predict(self, X):
        return self.pipeline_.predict(X)
