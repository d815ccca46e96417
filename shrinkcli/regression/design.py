"""The scaled data that the solvers see, and the way back to the user's units."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal

import numpy as np

from shrinkcli.core.arrays import Floats, Indices, aligned_empty
from shrinkcli.core.columns import residuals
from shrinkcli.core.compiler.jit import kernel, lean
from shrinkcli.core.lad import typical_size
from shrinkcli.regression.penalties import Penalty
from shrinkcli.regression.spreads import mads, row_quantiles, trimmed_deviations

_EPSILON = float(np.finfo(float).eps)
_LARGEST = 1e50
_COPY = 1e-6  # columns that agree this closely are copies, as after rounding to single precision

Standardize = bool | Literal["robust", "trimmed"]


@dataclass(frozen=True)
class Scaling:
    """Which features take part, how they are centred, scaled and penalised. It holds no rows."""

    n_rows: int
    n_features: int
    features: Indices
    centres: Floats
    spreads: Floats
    penalty: Penalty
    y_centre: float
    intercept: bool

    def apply(self, X: Floats, y: Floats) -> "Design":
        columns = _transposed(X, self.features if len(self.features) < self.n_features else slice(None))
        columns[0] = self.intercept
        _rescale(columns[1:], self.centres, self.spreads)
        return Design(columns, y - self.y_centre, self, np.ones(len(y)))

    def keep(self, kept: Indices) -> "Scaling":
        """Keep the intercept and the features at these positions."""
        return replace(
            self,
            features=self.features[kept],
            centres=self.centres[kept],
            spreads=self.spreads[kept],
            penalty=self.penalty.keep(np.append(0, kept + 1)),
        )

    def in_data_units(self, coefs: Floats) -> tuple[Floats, Floats]:
        """Turn solvers' β, one to a row, into slopes and intercepts."""
        slopes = coefs[:, 1:] / self.spreads
        intercepts = self.y_centre + coefs[:, 0] - slopes @ self.centres
        if len(self.features) == self.n_features:
            return slopes, intercepts
        every = np.zeros((len(coefs), self.n_features))
        every[:, self.features] = slopes
        return every, intercepts


@dataclass(frozen=True)
class Design:
    """`columns` is Xᵀ. Its first row is the intercept's: ones, or zeros in a model that has none."""

    columns: Floats
    y: Floats
    scaling: Scaling
    row_weights: Floats  # positive, with a mean of 1

    @property
    def n(self) -> int:
        return len(self.y)

    @property
    def p(self) -> int:
        return len(self.columns) - 1

    @property
    def is_wide(self) -> bool:
        """Whether a fit of all columns and an intercept would use up half the rows' degrees of freedom.

        A fold is treated like its table while it has any left, so that cross-validation judges the same procedure.
        """
        return max(self.n, self.scaling.n_rows) <= 2 * (self.p + 1) or self.n <= self.p + 1

    @property
    def can_interpolate(self) -> bool:
        return self.p >= self.n

    @cached_property
    def is_weighted(self) -> bool:
        return bool((self.row_weights != 1).any())

    @property
    def effective_rows(self) -> float:
        """Kish's effective sample size: n for equal weights, and less for unequal ones."""
        return self.n**2 / float(self.row_weights @ self.row_weights)

    @property
    def penalty(self) -> Penalty:
        return self.scaling.penalty

    @property
    def weights(self) -> Floats:
        """The penalty's weight on each coefficient."""
        return self.scaling.penalty.weights

    @cached_property
    def y_scale(self) -> float:
        """A typical size of the centred y, which neither outliers nor ties distort."""
        return typical_size(self.y)

    @cached_property
    def ties(self) -> int:
        """The most rows with one y, among the half that is nearest its centre. Tied outliers lie further out."""
        sizes = np.abs(self.y)
        central = self.y[sizes <= _lower_median(sizes)]
        return int(np.unique(central, return_counts=True)[1].max())

    @property
    def resolution(self) -> float:
        """A residual below this is rounding error."""
        return 1e-10 * self.y_scale + 8 * _EPSILON * abs(self.scaling.y_centre)

    def residuals(self, coef: Floats) -> Floats:
        return residuals(self.columns, self.y, coef)

    def entry_alpha(self, score: Floats) -> float:
        """The alpha below which a penalised variable enters a fit with none, whose loss has the gradient −Xᵀ·score."""
        return self.penalty.dual_norm(self.columns @ score) * (1 + 1e-8)

    def on_rows(self, rows: Indices) -> "Design":
        columns = self.columns.take(rows, axis=1, out=aligned_empty(self.p + 1, len(rows)), mode="clip")
        row_weights = self.row_weights[rows]
        return Design(columns, self.y[rows], self.scaling, row_weights / row_weights.mean())

    def on_features(self, kept: Indices) -> "Design":
        if len(kept) == self.p:
            return self
        return Design(self.columns[np.append(0, kept + 1)], self.y, self.scaling.keep(kept), self.row_weights)

    def unpenalised(self) -> "Design":
        """The intercept and the columns that are forced in."""
        return self.on_features(np.flatnonzero(self.weights[1:] == 0))

    def with_penalty(self, penalty: Penalty) -> "Design":
        return replace(self, scaling=replace(self.scaling, penalty=penalty))

    def adapted_to(self, pilot: Floats, power: float) -> "Design":
        """Divide the penalty's weights by a power of the pilot's sizes, and leave out features where it is 0."""
        penalty, kept = self.penalty.adapted_to(pilot, power)
        return self.with_penalty(penalty).on_features(kept)


def make_design(
    X: Floats,
    y: Floats,
    standardize: Standardize,
    intercept: bool,
    median_centres: bool,
    penalty: Penalty | None = None,
    row_weights: Floats | None = None,
) -> Design:
    """Scale the data, and leave out constant columns and copies of other columns.

    The solvers always get columns of about unit size; `standardize=False` is a weight on the penalty.
    """
    n, p = X.shape
    penalty = penalty or Penalty(np.append(0.0, np.ones(p)), np.ones(p + 1))
    row_weights = np.ones(n) if row_weights is None else row_weights / row_weights.mean()
    columns = _transposed(X, slice(None))
    columns[0] = intercept
    body, centres, spreads = columns[1:], np.empty(p), np.empty(p)
    _moments(body, row_weights, intercept, centres, spreads)
    check_range("X", spreads + np.abs(centres))
    check_range("y", np.abs(y).max())
    useful = spreads > 4 * _EPSILON * np.abs(centres)
    if intercept and (median_centres or isinstance(standardize, str)):
        centres = row_quantiles(body.copy(), row_weights, 0.5)
    if isinstance(standardize, str):
        resistant = (mads if standardize == "robust" else trimmed_deviations)(body, centres, row_weights)
        spreads = np.where(resistant > 4 * _EPSILON * np.abs(centres), resistant, spreads)
    spreads[~useful] = 1.0
    _rescale(body, centres, spreads)

    if not standardize:
        penalty = replace(penalty, units=np.append(1.0, 1 / spreads))
    signatures, alone = _signatures(body), penalty.widths[1:] == 1  # a copy within a larger group changes the optimum
    distinct = useful & alone
    _drop_copies(body, signatures, signatures.argsort(), penalty.weights[1:], distinct)
    useful &= distinct | ~alone
    y_centre = _lower_median(y) if intercept else 0.0
    scaling = Scaling(n, p, np.arange(p), centres, spreads, penalty, y_centre, intercept)
    design = Design(columns, y - y_centre, scaling, row_weights).on_features(np.flatnonzero(useful))
    return design.with_penalty(design.penalty.counted())


def check_range(name: str, sizes: Floats | float) -> None:
    """Refuse NaN, and columns of a size whose squares would overflow or vanish."""
    if not np.all((sizes == 0) | ((sizes > 1 / _LARGEST) & (sizes < _LARGEST))):
        raise ValueError(f"{name} contains NaN or infinity, or has a size outside {1 / _LARGEST:g} to {_LARGEST:g}")


def _lower_median(values: Floats) -> float:
    middle = (len(values) - 1) // 2
    return float(np.partition(values, middle)[middle])


def _transposed(X: Floats, features: Indices | slice) -> Floats:
    """Copy some columns of X to the rows after the first, in blocks that fit the cache."""
    columns = aligned_empty(X[:1, features].size + 1, len(X))
    for first in range(0, len(X), 512):
        columns[1:, first : first + 512] = X[first : first + 512, features].T
    return columns


@kernel
def _moments(body: Floats, weights: Floats, centre: bool, means: Floats, deviations: Floats) -> None:
    p, n = body.shape
    for j in range(p):
        column, total, squares = body[j], 0.0, 0.0
        origin = column[0] if centre else 0.0  # makes the mean of a constant column exact
        for i in range(n if centre else 0):
            total += weights[i] * (column[i] - origin)
        means[j] = mean = origin + total / n
        for i in range(n):
            squares += weights[i] * (column[i] - mean) ** 2
        deviations[j] = np.sqrt(squares / n)


@kernel
def _rescale(body: Floats, centres: Floats, spreads: Floats) -> None:
    for j in range(len(body)):
        column, centre, factor = body[j], centres[j], 1 / spreads[j]
        for i in range(len(column)):
            column[i] = (column[i] - centre) * factor


def _signatures(body: Floats) -> Floats:
    """The size of each column's product with one fixed, irregular vector: copies sort together."""
    return np.abs(body @ ((np.arange(1, body.shape[1] + 1) ** 2 * 2654435761 & 0xFFFFFF) / 0x1000000 - 0.5))


@kernel
def _drop_copies(body: Floats, signatures: Floats, order: Indices, weights: Floats, useful: np.ndarray) -> None:
    """Of columns that are equal up to sign, keep the least penalised, then the first.

    That leaves the optimum as it is. Otherwise rounding would decide which copy is selected.
    """
    for rank in range(len(order)):
        for other in order[rank + 1 :]:
            one = order[rank]
            if not useful[one] or signatures[other] - signatures[one] > _COPY * (body.shape[1] + signatures[one]):
                break
            if useful[other] and _are_copies(body[one], body[other]):
                first, second = min(one, other), max(one, other)
                useful[first if weights[second] < weights[first] * (1 - _COPY) else second] = False


@lean
def _are_copies(left: Floats, right: Floats) -> bool:
    same = opposite = True
    for i in range(len(left)):
        tolerance = _COPY * (1 + abs(left[i]))
        same &= abs(left[i] - right[i]) <= tolerance
        opposite &= abs(left[i] + right[i]) <= tolerance
        if not (same or opposite):
            return False
    return True
