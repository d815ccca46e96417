"""The penalties. Like every solver's β, each of their arrays starts with the intercept's entry."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from shrinkcli.core.arrays import Floats, Indices


@dataclass(frozen=True)
class Penalty:
    """The lasso's penalty, Σ weightⱼ·|βⱼ|. A *term* is what it selects or drops as a whole: here, one column."""

    factors: Floats  # 0 for the intercept and for a column that is forced in
    units: Floats  # what a coefficient of a scaled column is multiplied by before it is penalised
    candidates: int = 0  # the terms that could be selected, counted before any pilot fit left some out

    # Whether a column that others can stand in for may be left out without changing the optimum.
    is_separable: ClassVar[bool] = True

    @cached_property
    def weights(self) -> Floats:
        return self.factors * self.units

    @cached_property
    def forced(self) -> int:
        """The number of columns that are not penalised, apart from the intercept."""
        return int(np.count_nonzero(self.factors[1:] == 0))

    @property
    def widths(self) -> Indices:
        """For each entry, the number of columns in its term."""
        return np.ones(len(self.factors), np.intp)

    def __call__(self, coef: Floats) -> float:
        return float(self.weights @ np.abs(coef))

    def dual_norm(self, gradient: Floats) -> float:
        """The smallest alpha at which no penalised term enters against this gradient of the loss."""
        pull = np.divide(gradient, self.weights, out=np.zeros(len(gradient)), where=self.weights > 0)
        return float(self._term_norms(pull).max())

    def selected(self, coefs: np.ndarray) -> np.ndarray:
        """The number of penalised terms that are not zero, along the last axis."""
        return ((coefs != 0) & (self.factors > 0)).sum(axis=-1)

    def keep(self, kept: Indices) -> Self:
        """Keep these entries, of which the first is the intercept's."""
        return replace(self, factors=self.factors[kept], units=self.units[kept])

    def counted(self) -> Self:
        """Count the terms, and each group's columns, once constant columns and copies have been left out."""
        return replace(self, candidates=int(self.selected(self.factors)))

    def adapted_to(self, pilot: Floats, power: float) -> tuple[Self, Indices]:
        """Divide each term's weight by a power of its size in a pilot fit. Also list the features not zero there."""
        sizes = np.where(self.factors > 0, self._term_norms(self.units * pilot) ** power, 1.0)
        return replace(self, factors=self.factors / np.where(sizes > 0, sizes, 1.0)), np.flatnonzero(sizes[1:])

    def _term_norms(self, vector: Floats) -> Floats:
        """For each entry, the Euclidean norm of its term."""
        return np.abs(vector)


@dataclass(frozen=True, kw_only=True)
class GroupPenalty(Penalty):
    """Σ ‖weights ∘ β‖₂ over groups of columns. The weights include √p for a group of p columns."""

    groups: Indices  # a label for each entry; one that is not penalised has a label to itself

    is_separable: ClassVar[bool] = False

    @classmethod
    def over(cls, labels: ArrayLike, factors: Floats) -> Self:
        """`labels` names each column's group, with numbers or text."""
        names, p = np.asarray(labels, dtype=object), len(factors) - 1
        if names.shape != (p,):
            raise ValueError(f"groups must be a flat list with one label for each of the {p} columns, as in [0, 0, 1]")
        codes = np.append(0, np.unique(names.astype(str), return_inverse=True)[1])
        return cls(factors, np.ones(p + 1), groups=np.where(factors > 0, codes, p + np.arange(p + 1)))

    @property
    def widths(self) -> Indices:
        return np.bincount(self.groups)[self.groups]

    def __call__(self, coef: Floats) -> float:
        return float(np.sqrt(np.bincount(self.groups, (self.weights * coef) ** 2)).sum())

    def selected(self, coefs: np.ndarray) -> np.ndarray:
        used = (coefs != 0) & (self.factors > 0)
        return np.reshape([len(np.unique(self.groups[row])) for row in np.atleast_2d(used)], coefs.shape[:-1])

    def keep(self, kept: Indices) -> Self:
        return replace(super().keep(kept), groups=self.groups[kept])

    def counted(self) -> Self:
        return replace(super().counted(), factors=self.factors * np.sqrt(self.widths))

    def _term_norms(self, vector: Floats) -> Floats:
        return np.sqrt(np.bincount(self.groups, vector**2))[self.groups]
