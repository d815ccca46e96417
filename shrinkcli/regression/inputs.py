"""Checks of the arrays that users pass to an estimator."""

from collections import Counter
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils.validation import check_array, check_is_fitted, check_X_y, validate_data

from shrinkcli.core.arrays import Floats, Indices

_MOST_CELLS = 10**9  # 8 GB once dense
_MOST_REPEATS = 10


def _is_plain(array: Any, dimensions: int) -> bool:
    """scikit-learn's checks take longer than a small fit, so arrays that need no conversion skip them."""
    return type(array) is np.ndarray and array.dtype == np.float64 and array.ndim == dimensions and array.size > 0


def predicted(model: Any, X: Any) -> Floats:
    """By a linear model's `coef_` and `intercept_`."""
    is_unnamed = hasattr(model, "coef_") and not hasattr(model, "feature_names_in_")
    if not (is_unnamed and _is_plain(X, 2) and X.shape[1:] == model.coef_.shape and np.isfinite(X).all()):
        check_is_fitted(model)
        refuse_lossy(X)
        X = validate_data(model, X, reset=False, accept_sparse="csr", dtype=np.float64)
    return np.asarray(X @ model.coef_ + model.intercept_)


def dense_arrays(X: Any, y: Any, estimator: Any = None) -> tuple[Floats, Floats]:
    if _is_plain(X, 2) and _is_plain(y, 1) and len(y) == len(X):
        return X, y
    refuse_lossy(X, y=y)
    X, y = check_X_y(X, y, accept_sparse="csr", dtype=np.float64, y_numeric=True, estimator=estimator)
    if sparse.issparse(X):
        if X.shape[0] * X.shape[1] > _MOST_CELLS:
            raise ValueError(f"a sparse X is made dense, so it may have {_MOST_CELLS:,} cells, not {X.shape}")
        X = X.toarray()
    return X, y.astype(np.float64)


def refuse_lossy(X: Any, **by_row: Any) -> None:
    """Converting to plain arrays would lose a mask, and the labels that pair the rows of two pandas objects."""
    for name, array in {"X": X, **by_row}.items():
        if isinstance(array, np.ma.MaskedArray) and np.ma.is_masked(array):
            raise ValueError(f"{name} has masked values, which are missing like NaN; fill them or drop their rows")
        are_labelled = hasattr(X, "iloc") and hasattr(array, "iloc")
        if are_labelled and not X.index.equals(array.index) and Counter(X.index) == Counter(array.index):
            raise ValueError(
                f"X and {name} have the same index in different orders; "
                f"pass {name}.loc[X.index] to match rows by label, or {name}.to_numpy() to match them by position"
            )


def by_column(name: str, given: Any, X: Any) -> Any:
    """Put a dict or a Series in the order of X's columns. Anything else is in that order already."""
    if not hasattr(given, "keys"):
        return given
    labels, columns = list(given.keys()), list(getattr(X, "columns", range(np.shape(X)[1])))
    if not (unmatched := set(labels) ^ set(columns)):
        return [given[column] for column in columns]
    if labels == list(range(len(columns))):
        return [given[position] for position in labels]
    raise ValueError(f"{name} must be labelled as the columns of X are, but only one has {min(unmatched, key=str)!r}")


def checked_weights(sample_weight: Any, X: Floats, y: Floats) -> Floats | None:
    if sample_weight is None:
        return None
    given = np.full(len(y), sample_weight) if np.isscalar(sample_weight) else sample_weight
    weights = non_negative("sample_weight", given, len(y), "rows")
    if not weights.any():
        raise ValueError("sample_weight is zero for every row")
    check_X_y(X, y)  # a row of weight 0 never reaches the design's own check for NaN
    return weights / weights.max()


def as_counts(weights: Floats) -> Indices | None:
    """How often each row is repeated, if the weights plainly say that and are not merely relative.

    They do if most rows have the smallest weight, and the rest have small whole multiples of it.
    """
    multiples = weights / weights[weights > 0].min()
    if multiples.max() > _MOST_REPEATS + 0.5:
        return None
    counts = multiples.round().astype(np.intp)
    are_counts = np.allclose(counts, multiples, rtol=1e-9, atol=0) and np.median(counts[counts > 0]) == 1
    return counts if are_counts else None


def non_negative(name: str, given: Any, length: int | None = None, each: str = "") -> Floats:
    """A list of numbers ≥ 0, and with `length` one for each row or column."""
    refuse_lossy(None, **{name: given})
    values = check_array(np.atleast_1d(np.asarray(given)), ensure_2d=False, dtype=np.float64, input_name=name)
    if values.ndim != 1 or length not in (None, len(values)):
        wanted = "be a flat list" if length is None else f"have one number for each of the {length} {each}"
        raise ValueError(f"{name} must {wanted}, but has the shape {values.shape}")
    if values.min() < 0:
        raise ValueError(f"{name} must be at least 0, not {values.min():g}")
    return values
