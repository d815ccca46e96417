"""The exact group lasso with row weights, warm-started from one solve to the next.

The unpenalised columns are projected out, and each group is rotated so that its columns are orthogonal, which changes
neither the loss nor the penalty. Tall data is solved from its Gram matrix. On wide data the descent sees only a
working set of groups, and one product with all the columns checks several solutions of a path at once.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from shrinkcli.core.block_descent import MEMORY, ROUNDING, Blocks, Iterate, descend_path
from shrinkcli.core.columns import Floats, Indices
from shrinkcli.core.errors import ConvergenceError
from shrinkcli.core.group_newton import newton
from shrinkcli.core.lanes import aligned_zeros, padded

# How far a group's optimality condition may be out, relative to the penalty. The objective is out by about the square.
_TOLERANCE = 1e-10
_CROWDED_TOLERANCE = (
    1e-6  # along a path on wide data, once there is a coefficient for every two rows: digits cost most there
)
_ROUGH_TOLERANCE = 1e-3  # on the way to a distant penalty
_CHECKED_AT_ONCE = 10
_PROBES = 4
_SAME = 1e-9  # groups whose signatures agree this closely are the same
_DEPENDENT = 1e-11  # a singular value this far below the largest is zero


class _Batch(NamedTuple):
    """Groups of one size in the working set. Their coefficients are `rotations` times the descent's."""

    indices: Indices  # groups × columns
    rotations: Floats  # groups × columns × directions
    place: slice  # among the descent's coefficients


class GroupLassoSolver:
    """Minimises ½ Σ wᵢ(yᵢ − xᵢᵀβ)² + λ Σ_g ‖weights_g ∘ β_g‖₂, where `columns` is Xᵀ and w is `row_weights`.

    `groups` has an integer label for each column. A column whose weight is 0 is unpenalised. Columns may be
    dependent, within groups and between them.
    """

    def __init__(
        self, columns: Floats, y: Floats, groups: Indices, weights: Floats, row_weights: Floats | None = None
    ) -> None:
        if row_weights is not None:
            columns, y = columns * np.sqrt(row_weights), y * np.sqrt(row_weights)
        self._columns, self._y, self._weights = columns, y, weights
        self._free, penalised = np.flatnonzero(weights == 0), np.flatnonzero(weights)
        self._order = penalised[groups[penalised].argsort(kind="stable")]
        self._firsts = np.flatnonzero(np.diff(groups[self._order], prepend=groups.min() - 1))
        self._counts = np.diff(self._firsts, append=len(penalised))

        left, values, right = np.linalg.svd(columns[self._free], full_matrices=False)
        kept = values > _DEPENDENT * values.max(initial=0.0)
        self._span, self._to_free = right[kept], (left[:, kept] / values[kept]).T
        self._loadings = columns @ self._span.T
        self._target = y - (self._span @ y) @ self._span
        self._correlation = columns @ self._target

        is_distinct, sizes = self._distinct_groups()
        scores = self._group_norms(self._correlation[:, None])[:, 0]
        # Proportional to each group's ‖X_gᵀr‖ at the last check.
        self._scores = np.where(scores > ROUNDING * sizes * math.sqrt(y @ y), scores, 0.0)[is_distinct]
        self._order, self._counts = self._order[is_distinct.repeat(self._counts)], self._counts[is_distinct]
        self._firsts = self._counts.cumsum() - self._counts
        self.entry_penalty = float(self._scores.max(initial=0.0))
        """The λ below which a group enters."""

        self._is_gram = len(self._order) <= len(y)
        self._is_member = np.zeros(len(self._firsts), bool)
        self._batches: list[_Batch] = []
        origin, nothing = _padded_copy(self._target, len(y)), np.empty(0)
        self._buffer = aligned_zeros(0, len(origin))
        self._blocks = Blocks(self._buffer, origin, False, np.zeros(1, np.intp), nothing, nothing, math.sqrt(y @ y))
        self._iterate = _new_iterate(self._blocks, nothing, nothing, np.zeros(2), nothing)

    def solve(self, penalties: Floats, most: int | None = None) -> tuple[Floats, Floats]:
        """Return a minimiser for each of the falling λ, one to a row, and the minima.

        It may stop after a solution with more than `most` nonzero penalised coefficients.
        """
        positive = penalties[penalties > 0]
        coefs, squares, norms = self._solve_positive(positive, len(self._columns) if most is None else most)
        if len(coefs) == len(positive) < len(penalties):
            zeros = len(penalties) - len(positive)
            coefs, squares = np.vstack([coefs, *[self._least_squares()] * zeros]), np.append(squares, np.zeros(zeros))
        coefs[:, self._free] = (self._span @ self._y - coefs @ self._loadings) @ self._to_free
        for k in np.flatnonzero(squares <= 1e-7 * self._blocks.y_norm**2):  # it may have lost too many digits
            squares[k] = np.sum((self._y - coefs[k] @ self._columns) ** 2)
        squares[: len(norms)] += 2 * penalties[: len(norms)] * norms
        return coefs, squares / 2

    def _solve_positive(self, penalties: Floats, most: int) -> tuple[Floats, Floats, Floats]:
        """Return the penalised coefficients, the sums of squared residuals and the sums of group norms."""
        pieces, done = [], np.count_nonzero(penalties >= self.entry_penalty)
        squares = [np.full(done, self._target @ self._target)]
        tolerances = _TOLERANCE, _TOLERANCE if self._is_gram or len(penalties) == 1 else _CROWDED_TOLERANCE
        if done < len(penalties):
            self._approach(penalties[done])
        while done < len(penalties):
            rotated, piece_squares = self._advance(penalties[done:], tolerances, most)
            pieces.append((done, rotated))
            squares.append(piece_squares)
            done += len(rotated)
            if len(rotated) and np.count_nonzero(rotated[-1]) > most:
                break
        solutions, coefs = np.zeros((done, len(self._iterate.coef))), np.zeros((done, len(self._columns)))
        for first, rotated in pieces:
            solutions[first : first + len(rotated), : rotated.shape[1]] = rotated
        for indices, rotations, place in self._batches:
            by_group = solutions[:, place].reshape(done, len(indices), rotations.shape[2]).transpose(1, 2, 0)
            coefs[:, indices.ravel()] = (rotations @ by_group).reshape(indices.size, done).T
        norms = np.sqrt(np.add.reduceat(solutions**2, self._blocks.starts[:-1], axis=1)).sum(axis=1)
        return coefs, np.concatenate(squares), norms

    def _approach(self, penalty: float) -> None:
        """On wide data, reach a distant penalty by rough solves on the way, so that the working set stays small."""
        while not self._is_gram and (step := 0.6 * (self._iterate.penalties[0] or self.entry_penalty)) > penalty:
            if step < ROUNDING * self.entry_penalty:
                return
            while not len(self._advance(np.array([step]), (_ROUGH_TOLERANCE, _ROUGH_TOLERANCE), len(self._columns))[0]):
                pass

    def _advance(self, penalties: Floats, tolerances: tuple[float, float], most: int) -> tuple[Floats, Floats]:
        """Solve for the first few penalties. Return the solutions up to the first that needs another group."""
        if not self._is_member.all():
            self._admit(np.arange(len(self._firsts)) if self._is_gram else self._likeliest())
        if self._is_member.all():
            rotated, states = self._descend(penalties, tolerances, most)
            if self._is_gram:
                return rotated, self._target @ self._target - np.vecdot(rotated, states + self._blocks.origin)
            return rotated, np.vecdot(states, states)

        rotated, states = self._descend(penalties[:_CHECKED_AT_ONCE], tolerances, most)
        scores = self._group_norms(self._columns @ states[:, : len(self._y)].T) / penalties[: len(states)]
        scores[self._is_member] = scores[self._is_member].clip(max=1)
        good = np.count_nonzero(np.logical_and.accumulate(scores.max(axis=0) <= 1 + tolerances[0]))
        self._scores = scores[:, min(good, len(states) - 1) :].max(axis=1)
        if good < len(states):
            self._iterate.coef[:], self._iterate.penalties[:] = rotated[good], (penalties[good], 0.0)
            self._iterate.scores[:] = 1.0
        return rotated[:good], np.vecdot(states[:good], states[:good])

    def _likeliest(self) -> Indices:
        """The groups with the highest correlations that the working set lacks. They leave it room to grow."""
        nonzero = np.count_nonzero(self._nonzero_groups())
        highest = np.argsort(-self._scores, kind="stable")[: nonzero + nonzero // 2 + 30]
        return highest[~self._is_member[highest]]

    def _descend(self, penalties: Floats, tolerances: tuple[float, float], most: int) -> tuple[Floats, Floats]:
        """Solve on the working set, and turn to Newton's method wherever the descent stalls."""
        blocks, iterate, done, attempts = self._blocks, self._iterate, 0, 0
        coefs, states = np.empty((len(penalties), len(iterate.coef))), np.empty((len(penalties), len(iterate.state)))
        while True:
            solved, stalled = descend_path(
                blocks, iterate, penalties[done:], tolerances, most, coefs[done:], states[done:]
            )
            done, attempts = done + solved, 1 if solved else attempts + 1
            if not stalled:
                return coefs[:done], states[:done]
            if attempts > 20:
                raise ConvergenceError("the group lasso did not reach an optimum; are some columns nearly identical?")
            self._newton(penalties[done])

    def _newton(self, penalty: float) -> None:
        blocks, iterate = self._blocks, self._iterate
        chosen, widths = self._nonzero_groups() | (iterate.scores >= 1), np.diff(blocks.starts)
        used = np.flatnonzero(chosen.repeat(widths))
        rows = blocks.rows[used]
        gram, rhs = (rows[:, used], blocks.origin[used]) if self._is_gram else (rows @ rows.T, rows @ blocks.origin)
        iterate.coef[used] = newton(gram, rhs, np.append(0, widths[chosen].cumsum()), penalty, iterate.coef[used])

    def _nonzero_groups(self) -> np.ndarray:
        return np.logical_or.reduceat(self._iterate.coef != 0, self._blocks.starts[:-1])

    def _distinct_groups(self) -> tuple[np.ndarray, Floats]:
        """Mark the groups that can matter, and estimate each group's Frobenius norm.

        A group that the unpenalised columns explain stays zero. So does one that repeats an earlier group, such as a
        category's names after its codes: either could carry the effect, and rounding must not choose. Two groups are
        the same if they have the same ‖X_gᵀv‖ for every v, and a few random v tell.
        """
        probes = np.random.default_rng(0).uniform(-1, 1, (len(self._y), _PROBES))
        products = self._columns @ probes
        sizes = self._group_norms(products).max(axis=1)
        signatures = self._group_norms(products - self._loadings @ (self._span @ probes))
        is_distinct = signatures.max(axis=1) > _DEPENDENT * sizes
        order = signatures[:, 0].argsort()
        ranked = signatures[order]
        repeats = (np.abs(np.diff(ranked, axis=0)) <= _SAME * ranked[1:].max(axis=1, keepdims=True)).all(axis=1)
        if repeats.any():
            earliest = np.minimum.reduceat(order, np.flatnonzero(np.append(True, ~repeats)))
            is_distinct &= np.isin(np.arange(len(order)), earliest)
        return is_distinct, sizes

    def _group_norms(self, correlations: Floats) -> Floats:
        scaled = correlations[self._order] / self._weights[self._order, None]
        return np.sqrt(np.add.reduceat(scaled * scaled, self._firsts))

    def _by_size(self, groups: Indices) -> Iterator[Indices]:
        """Yield the columns of these groups, as a groups × columns array for each size."""
        counts = self._counts[groups]
        for count in np.unique(counts):
            yield self._order[self._firsts[groups[counts == count], None] + np.arange(count)]

    def _admit(self, groups: Indices) -> None:
        """Add groups to the working set."""
        if not len(groups):
            return
        self._is_member[groups] = True
        old, blocks, iterate = len(self._batches), self._blocks, self._iterate
        rows, origin, curvatures, sizes = (self._gram_form if self._is_gram else self._data_form)(groups)
        widths = np.concatenate([np.full(len(b.indices), b.rotations.shape[2]) for b in self._batches[old:]])
        starts = np.append(blocks.starts, blocks.starts[-1] + widths.cumsum())
        # Along a dependent direction the correlation is only rounding error, and the curvature must not be zero.
        curvatures = np.append(blocks.curvatures[: blocks.starts[-1]], np.maximum(curvatures, 1e-30 * sizes**2))
        sizes = np.sqrt(np.add.reduceat(sizes**2, widths.cumsum() - widths))
        self._blocks = Blocks(
            rows, origin, self._is_gram, starts, _padded_copy(curvatures, starts[-1]), np.append(blocks.sizes, sizes),
            blocks.y_norm,
        )  # fmt: skip
        scores = np.append(iterate.scores, np.ones(len(widths)))
        self._iterate = _new_iterate(self._blocks, iterate.coef, iterate.earlier_coef, iterate.penalties, scores)

    def _add_batch(self, indices: Indices, rotations: Floats, squares: Floats) -> tuple[slice, Floats]:
        """Return the batch's place, and how long its rotated columns would be if nothing in them cancelled."""
        first = self._batches[-1].place.stop if self._batches else 0
        self._batches.append(_Batch(indices, rotations, slice(first, first + len(indices) * rotations.shape[2])))
        return self._batches[-1].place, np.sqrt(squares[:, None] @ rotations**2).ravel()

    def _gram_form(self, groups: Indices) -> tuple[Floats, Floats, Floats, Floats]:
        """Rotate all the groups. Return XᵀX, Xᵀy, and each column's curvature and size."""
        gram, count = self._columns @ self._columns.T, len(self._order)
        squares = gram.diagonal().copy()
        gram -= self._loadings @ self._loadings.T
        half, origin, sizes = np.empty((count, len(gram))), aligned_zeros(padded(count)), np.empty(count)
        for indices in self._by_size(groups):
            scales = 1 / self._weights[indices][..., None]
            within = scales * gram[indices[..., None], indices[:, None]] * scales.mT
            rotations = scales * np.linalg.eigh(within)[1]
            place, sizes[place] = self._add_batch(indices, rotations, squares[indices])
            half[place] = (rotations.mT @ gram[indices]).reshape(indices.size, -1)
            origin[place] = (self._correlation[indices][:, None] @ rotations).ravel()
        rows = aligned_zeros(count, padded(count))
        for indices, rotations, place in self._batches:
            rows[place, :count] = (rotations.mT @ half.T[indices]).reshape(indices.size, -1)
        return rows, origin, np.maximum(rows.diagonal(), 1e-15 * sizes**2), sizes

    def _data_form(self, groups: Indices) -> tuple[Floats, Floats, Floats, Floats]:
        """Rotate these groups. Return the working set's Xᵀ, y, and each new column's curvature and size."""
        old, n, sizes = self._blocks.starts[-1], len(self._y), []
        count = old + np.minimum(self._counts[groups], n).sum()
        if count > len(self._buffer):
            self._buffer = aligned_zeros(min(3 * count, len(self._order)), padded(n))
            self._buffer[:old] = self._blocks.rows
        for indices in self._by_size(groups):
            block, scales = self._columns[indices], 1 / self._weights[indices][..., None]
            squares = np.vecdot(block, block)
            block -= np.dot(self._loadings[indices.ravel()], self._span).reshape(block.shape)
            if indices.shape[1] > n:
                rotations = scales * np.linalg.svd(scales * block, full_matrices=False)[0]
            else:
                rotations = scales * np.linalg.eigh(scales * (block @ block.mT) * scales.mT)[1]
            place, batch_sizes = self._add_batch(indices, rotations, squares)
            self._buffer[place, :n] = (rotations.mT @ block).reshape(-1, n)
            sizes.append(batch_sizes)
        new = self._buffer[old:count]
        return self._buffer[:count], self._blocks.origin, np.vecdot(new, new), np.concatenate(sizes)

    def _least_squares(self) -> Floats:
        """The penalised columns' coefficients at λ = 0: of all the minimisers, the shortest."""
        coef, order = np.zeros(len(self._columns)), self._order
        projected = self._columns[order] - self._loadings[order] @ self._span
        coef[order] = np.linalg.lstsq(projected.T, self._target, rcond=_DEPENDENT)[0]
        return coef


def _padded_copy(values: Floats, size: int) -> Floats:
    copy = aligned_zeros(padded(size))
    copy[: len(values)] = values
    return copy


def _new_iterate(blocks: Blocks, coef: Floats, earlier_coef: Floats, penalties: Floats, scores: Floats) -> Iterate:
    size, length = len(blocks.curvatures), len(blocks.origin)
    coefs, states, small = aligned_zeros(3 + 2 * MEMORY, size), aligned_zeros(1 + MEMORY, length), (MEMORY, MEMORY)
    coefs[0, : len(coef)], coefs[1, : len(coef)] = coef, earlier_coef
    return Iterate(
        coefs[0], states[0], coefs[1], penalties, scores, np.empty(len(scores) + 1, np.intp), coefs[2],
        coefs[3 : 3 + MEMORY], states[1:], coefs[3 + MEMORY :], np.empty(small), np.empty(small), np.empty(MEMORY),
    )  # fmt: skip
