"""Regression data with a known sparse model, and outliers of a chosen kind."""

from functools import cached_property
from typing import Any, Literal, NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from shrinkcli.common.errors import SettingError
from shrinkcli.common.limits import MAX_SIMULATED_CELLS, require_at_most
from shrinkcli.config.settings import Settings
from shrinkcli.sources.laws import Law


class Sample(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    signal: np.ndarray
    """y without noise or outliers."""


class SimulatedTable(Settings):
    """Gaussian columns, a sparse linear model, and a share of outlying rows."""

    rows: int = Field(100, ge=10)
    """The number of rows to fit."""
    columns: int = Field(20, ge=1)
    """The number of predictors. With `covariance`, it defaults to the matrix's size."""
    coefficients: list[float] = Field([3, 1.5, 0, 0, 2], min_length=1)
    """The first coefficients; the others are 0."""
    correlation: float = Field(0.5, gt=-1, lt=1)
    """The correlation of neighbouring columns."""
    correlation_pattern: Literal["ar1", "equal"] = "ar1"
    """With `ar1`, columns i and j have `correlation` to the power |i − j|. With `equal`, every pair has it."""
    variance: float = Field(1.0, gt=0)
    """The variance of each column."""
    covariance: list[list[float]] | None = None
    """The columns' whole covariance matrix, in place of `correlation`, its pattern and `variance`."""
    noise: float = Field(1.0, ge=0)
    """The scale of the errors."""
    distribution: Law | None = None
    """The law of the errors, which `noise` multiplies. Defaults to the standard normal."""
    degrees_of_freedom: float | None = Field(None, ge=1)
    """Gives the errors Student's heavy tails, in place of `distribution`."""
    outlier_share: float = Field(0.0, ge=0, le=1)
    """The share of rows that are outliers."""
    shift: float = 20.0
    """Added to an outlier's response."""
    leverage: float = Field(0.0, ge=0)
    """The standard deviation of errors in an outlier's predictors, which make it a bad leverage point."""
    leverage_shift: float = 0.0
    """Added to each of an outlier's predictors, which also makes it a bad leverage point."""

    @model_validator(mode="before")
    @classmethod
    def _count_columns(cls, given: Any) -> Any:
        matrix = given.get("covariance") if isinstance(given, dict) else None
        return {"columns": len(matrix)} | given if matrix and isinstance(matrix, list) else given

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if len(self.coefficients) > self.columns:
            raise SettingError("coefficients", f"there are more of them than the {self.columns} columns")
        cells = self.rows * self.columns
        require_at_most("rows", cells, MAX_SIMULATED_CELLS, 40.0 * cells, "cells")
        if self.distribution and self.degrees_of_freedom:
            raise SettingError("distribution", "excludes 'degrees_of_freedom'; remove one of the two")
        if self.correlation_pattern == "equal" and 1 + (self.columns - 1) * self.correlation <= 0:
            raise SettingError("correlation", f"{self.columns} columns can share one only above -1/{self.columns - 1}")
        if self.covariance is not None:
            for key in "correlation", "correlation_pattern", "variance":
                if getattr(self, key) != type(self).model_fields[key].default:
                    raise SettingError(key, "has no effect beside 'covariance'; remove one of the two")
            if [len(row) for row in self.covariance] != [self.columns] * self.columns:
                raise SettingError("covariance", f"should have {self.columns} rows of {self.columns} numbers")
            if not np.allclose(self._root.T @ self._root, self.covariance, atol=1e-9 * np.abs(self.covariance).max()):
                raise SettingError("covariance", "should be symmetric, and have no negative eigenvalue")
        return self

    @cached_property
    def truth(self) -> np.ndarray:
        return np.pad(self.coefficients, (0, self.columns - len(self.coefficients)))

    def clean(self, rng: np.random.Generator, rows: int) -> Sample:
        X = self._correlated(rng.standard_normal((rows, self.columns)))
        errors = self.distribution.draw(rng, rows) if self.distribution else rng.standard_normal(rows)
        if self.degrees_of_freedom:
            errors /= np.sqrt(rng.chisquare(self.degrees_of_freedom, rows) / self.degrees_of_freedom)
        signal = X @ self.truth
        return Sample(X, signal + self.noise * errors, signal)

    def contaminated(self, rng: np.random.Generator) -> Sample:
        outlier_rng, sample_rng = rng.spawn(2)
        sample = self.clean(sample_rng, self.rows)
        outliers = outlier_rng.permutation(self.rows)[: round(self.outlier_share * self.rows)]
        sample.y[outliers] += self.shift
        scatter = outlier_rng.standard_normal((len(outliers), self.columns))
        sample.X[outliers] += self.leverage_shift + self.leverage * scatter
        return sample

    def _correlated(self, X: np.ndarray) -> np.ndarray:
        if self.covariance is not None:
            return X @ self._root
        if self.correlation_pattern == "equal":
            own, shared = np.sqrt([1 - self.correlation, 1 + (self.columns - 1) * self.correlation])
            X = own * X + (shared - own) * X.mean(axis=1, keepdims=True)
        elif self.correlation:
            for column in range(1, self.columns):
                X[:, column] = self.correlation * X[:, column - 1] + np.sqrt(1 - self.correlation**2) * X[:, column]
        X *= np.sqrt(self.variance)
        return X

    @cached_property
    def _root(self) -> np.ndarray:
        """The symmetric square root of the covariance, which a singular one has too."""
        values, vectors = np.linalg.eigh(np.array(self.covariance))
        return np.asarray(vectors * np.sqrt(np.maximum(values, 0)) @ vectors.T)
