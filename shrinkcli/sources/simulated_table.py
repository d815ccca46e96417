"""Regression data with a known sparse model, and outliers of a chosen kind."""

from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from shrinkcli.common.errors import SettingError
from shrinkcli.common.limits import MAX_SIMULATED_CELLS, require_at_most
from shrinkcli.config.settings import Settings


class Sample(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    signal: np.ndarray
    """y without noise or outliers."""


class SimulatedTable(Settings):
    """Gaussian columns of variance 1, a sparse linear model, and a share of outlying rows."""

    rows: int = Field(100, ge=10)
    """The number of rows to fit."""
    columns: int = Field(20, ge=1)
    """The number of predictors."""
    coefficients: list[float] = Field([3, 1.5, 0, 0, 2], min_length=1)
    """The first coefficients; the others are 0."""
    correlation: float = Field(0.5, gt=-1, lt=1)
    """Columns i and j have this correlation to the power |i − j|."""
    noise: float = Field(1.0, ge=0)
    """The scale of the errors."""
    degrees_of_freedom: float | None = Field(None, ge=1)
    """Gives the errors Student's heavy tails. They are Gaussian without it."""
    outlier_share: float = Field(0.0, ge=0, le=1)
    """The share of rows that are outliers."""
    shift: float = 20.0
    """Added to an outlier's response."""
    leverage: float = Field(0.0, ge=0)
    """The standard deviation of errors in an outlier's predictors, which make it a bad leverage point."""

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        if len(self.coefficients) > self.columns:
            raise SettingError("coefficients", f"there are more of them than the {self.columns} columns")
        cells = self.rows * self.columns
        require_at_most("rows", cells, MAX_SIMULATED_CELLS, 40.0 * cells, "cells")
        return self

    @property
    def truth(self) -> np.ndarray:
        return np.pad(self.coefficients, (0, self.columns - len(self.coefficients)))

    def clean(self, rng: np.random.Generator, rows: int) -> Sample:
        X = rng.standard_normal((rows, self.columns))
        for column in range(1, self.columns):
            X[:, column] = self.correlation * X[:, column - 1] + np.sqrt(1 - self.correlation**2) * X[:, column]
        errors = rng.standard_normal(rows)
        if self.degrees_of_freedom:
            errors /= np.sqrt(rng.chisquare(self.degrees_of_freedom, rows) / self.degrees_of_freedom)
        signal = X @ self.truth
        return Sample(X, signal + self.noise * errors, signal)

    def contaminated(self, rng: np.random.Generator) -> Sample:
        outlier_rng, sample_rng = rng.spawn(2)
        sample = self.clean(sample_rng, self.rows)
        outliers = outlier_rng.permutation(self.rows)[: round(self.outlier_share * self.rows)]
        sample.y[outliers] += self.shift
        sample.X[outliers] += self.leverage * outlier_rng.standard_normal((len(outliers), self.columns))
        return sample
