"""The coordinates in which the group lasso is solved.

The unpenalised columns are projected out, the penalty's weights move into the columns, and each group is rotated so
that its columns are orthogonal. That leaves ½‖y − Xβ‖² + λ Σ ‖β_g‖₂, with the same minimum.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from shrinkcli.core.arrays import Floats, Indices
from shrinkcli.core.block_descent import ROUNDING

_DEPENDENT = 1e-11  # a singular value this far below the largest is zero
_NEARLY_DEPENDENT = 1e-6  # the same without a penalty, which would fit the noise of data stored in single precision
_PROBES = 4
_SAME = 1e-9  # groups whose signatures agree this closely are the same


class Rotated(NamedTuple):
    """Some groups in the new coordinates, one after another."""

    rows: Floats  # Xᵀ, or in Gram form XᵀX
    origin: Floats  # y, or in Gram form Xᵀy
    widths: Indices  # the number of columns in each group
    curvatures: Floats  # each column's sum of squares
    sizes: Floats  # each column's length if nothing in it had cancelled, which sets its rounding error


class _Batch(NamedTuple):
    """Rotated groups of one size. Their coefficients are `rotations` times those in the new coordinates."""

    indices: Indices  # groups × columns
    rotations: Floats  # groups × columns × directions
    place: slice  # in the new coordinates


class GroupBasis:
    """Numbers the groups that can enter from 0, and rotates them on demand, so that the coordinates grow."""

    def __init__(self, columns: Floats, y: Floats, labels: Indices, weights: Floats) -> None:
        self._columns, self._y, self._weights, self._free = columns, y, weights, np.flatnonzero(weights == 0)
        left, values, right = np.linalg.svd(columns[self._free], full_matrices=False)
        kept = values > _DEPENDENT * values.max(initial=0.0)
        self._span, self._to_free = right[kept], (left[:, kept] / values[kept]).T
        self._loadings = columns @ self._span.T
        self.target = y - (self._span @ y) @ self._span
        self._correlation = columns @ self.target

        penalised = np.flatnonzero(weights)
        self._order = penalised[labels[penalised].argsort(kind="stable")]  # the columns, group by group
        self._firsts = np.flatnonzero(np.diff(labels[self._order], prepend=labels.min() - 1))
        self._counts = np.diff(self._firsts, append=len(penalised))
        is_distinct, sizes = self._distinct_groups()
        norms = self._norms(self._correlation[:, None])[:, 0]
        self.entry_penalties = np.where(norms > ROUNDING * sizes * math.sqrt(y @ y), norms, 0.0)[is_distinct]
        self._order, self._counts = self._order[is_distinct.repeat(self._counts)], self._counts[is_distinct]
        self._firsts, self.size = self._counts.cumsum() - self._counts, len(self._order)
        self._batches: list[_Batch] = []

    def correlation_norms(self, residuals: Floats) -> Floats:
        """‖X_gᵀr‖, as groups × residuals."""
        return self._norms(self._columns @ residuals.T)

    def gram_form(self) -> Rotated:
        """Rotate all the groups."""
        gram = self._columns @ self._columns.T
        squares = gram.diagonal().copy()
        gram -= self._loadings @ self._loadings.T
        half, (origin, sizes) = np.empty((self.size, len(gram))), np.empty((2, self.size))
        for indices in self._by_size(np.arange(len(self._firsts))):
            scales = 1 / self._weights[indices][..., None]
            within = scales * gram[indices[..., None], indices[:, None]] * scales.mT
            _, rotations, place = self._add_batch(indices, scales * np.linalg.eigh(within)[1])
            half[place] = (rotations.mT @ gram[indices]).reshape(indices.size, -1)
            origin[place] = (self._correlation[indices][:, None] @ rotations).ravel()
            sizes[place] = np.sqrt(squares[indices][:, None] @ rotations**2).ravel()
        rows = np.vstack([(b.rotations.mT @ half.T[b.indices]).reshape(-1, self.size) for b in self._batches])
        return Rotated(rows, origin, np.sort(self._counts), np.maximum(rows.diagonal(), 1e-15 * sizes**2), sizes)

    def data_form(self, groups: Indices) -> Rotated:
        """Rotate some more groups."""
        n, rows, sizes = len(self._y), [], []
        for indices in self._by_size(groups):
            block, scales = self._columns[indices], 1 / self._weights[indices][..., None]
            squares = np.vecdot(block, block)
            block -= np.dot(self._loadings[indices.ravel()], self._span).reshape(block.shape)
            if indices.shape[1] > n:
                vectors = np.linalg.svd(scales * block, full_matrices=False)[0]
            else:
                vectors = np.linalg.eigh(scales * (block @ block.mT) * scales.mT)[1]
            rotations = self._add_batch(indices, scales * vectors).rotations
            rows.append((rotations.mT @ block).reshape(-1, n))
            sizes.append(np.sqrt(squares[:, None] @ rotations**2).ravel())
        new, size = np.vstack(rows), np.concatenate(sizes)
        curvatures = np.maximum(np.vecdot(new, new), 1e-30 * size**2)  # not zero, even along a dependent direction
        return Rotated(new, self.target, np.sort(self._counts[groups]).clip(max=n), curvatures, size)

    def restored(self, solutions: Floats) -> Floats:
        """Turn solutions in the new coordinates, one to a row, into coefficients of all the columns."""
        count, coefs = len(solutions), np.zeros((len(solutions), len(self._columns)))
        for indices, rotations, place in self._batches:
            by_group = solutions[:, place].reshape(count, len(indices), rotations.shape[2]).transpose(1, 2, 0)
            coefs[:, indices.ravel()] = (rotations @ by_group).reshape(indices.size, count).T
        return self._completed(coefs)

    def least_squares(self) -> Floats:
        """The coefficients at λ = 0. Of all the minimisers, the one whose scaled penalised part is the shortest."""
        coef, order = np.zeros(len(self._columns)), self._order
        projected = self._columns[order] - self._loadings[order] @ self._span
        lengths = np.sqrt(np.vecdot(self._columns, self._columns))[order].clip(min=1e-300)
        coef[order] = np.linalg.lstsq(projected.T / lengths, self.target, rcond=_NEARLY_DEPENDENT)[0] / lengths
        return self._completed(coef)

    def _completed(self, coefs: Floats) -> Floats:
        """Fill in the unpenalised columns' coefficients."""
        coefs[..., self._free] = (self._span @ self._y - coefs @ self._loadings) @ self._to_free
        return coefs

    def _distinct_groups(self) -> tuple[np.ndarray, Floats]:
        """Mark the groups that can matter, and estimate each group's Frobenius norm.

        A group that the unpenalised columns explain stays zero. So does one that repeats an earlier group, such as a
        category's names after its codes: either could carry the effect, and rounding must not choose. Two groups are
        the same if they have the same ‖X_gᵀv‖ for every v, and a few random v tell.
        """
        probes = np.random.default_rng(0).uniform(-1, 1, (len(self._y), _PROBES))
        products = self._columns @ probes
        sizes = self._norms(products).max(axis=1)
        signatures = self._norms(products - self._loadings @ (self._span @ probes))
        is_distinct = signatures.max(axis=1) > _DEPENDENT * sizes
        order = signatures[:, 0].argsort()
        ranked = signatures[order]
        repeats = (np.abs(np.diff(ranked, axis=0)) <= _SAME * ranked[1:].max(axis=1, keepdims=True)).all(axis=1)
        if repeats.any():
            earliest = np.minimum.reduceat(order, np.flatnonzero(np.append(True, ~repeats)))
            is_distinct &= np.isin(np.arange(len(order)), earliest)
        return is_distinct, sizes

    def _norms(self, correlations: Floats) -> Floats:
        scaled = correlations[self._order] / self._weights[self._order, None]
        return np.sqrt(np.add.reduceat(scaled * scaled, self._firsts))

    def _by_size(self, groups: Indices) -> Iterator[Indices]:
        """Yield the columns of these groups, as a groups × columns array for each size, from the smallest."""
        counts = self._counts[groups]
        for count in np.unique(counts):
            yield self._order[self._firsts[groups[counts == count], None] + np.arange(count)]

    def _add_batch(self, indices: Indices, rotations: Floats) -> _Batch:
        first = self._batches[-1].place.stop if self._batches else 0
        self._batches.append(_Batch(indices, rotations, slice(first, first + len(indices) * rotations.shape[2])))
        return self._batches[-1]
