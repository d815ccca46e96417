"""The exact group lasso with row weights, warm-started from one solve to the next.

Tall data is solved from its Gram matrix. On wide data the descent sees only a working set of groups, and one product
with all the columns checks several solutions of a path at once.
"""

import math

import numpy as np

from shrinkcli.core.arrays import Floats, Indices, aligned_zeros, padded
from shrinkcli.core.block_descent import MEMORY, ROUNDING, Blocks, Iterate, descend_path
from shrinkcli.core.errors import ConvergenceError
from shrinkcli.core.group_basis import GroupBasis
from shrinkcli.core.group_newton import newton

# How far a group's optimality condition may be out, relative to λ: in any model, and in one with more than a
# coefficient for every two rows. The objective is out by about the square.
_Tolerances = tuple[float, float]
_EXACT = 1e-10, 1e-10
_WIDE_PATH = 1e-10, 1e-6  # each further digit of a crowded model would add a third to the path's time
_ROUGH = 1e-3, 1e-3  # on the way to a distant λ
_CHECKED_AT_ONCE = 10


class GroupLassoSolver:
    """Minimises ½ Σ wᵢ(yᵢ − xᵢᵀβ)² + λ Σ_g ‖weights_g ∘ β_g‖₂, where `columns` is Xᵀ and w is `row_weights`.

    `groups` has an integer label for each column. A column whose weight is 0 is unpenalised. Columns may be
    dependent, within groups and between them. `entry_penalty` is the λ below which a group enters.
    """

    def __init__(
        self, columns: Floats, y: Floats, groups: Indices, weights: Floats, row_weights: Floats | None = None
    ) -> None:
        if row_weights is not None:
            columns, y = columns * np.sqrt(row_weights), y * np.sqrt(row_weights)
        self._columns, self._y, self._basis = columns, y, GroupBasis(columns, y, groups, weights)
        self._scores = self._basis.entry_penalties  # proportional to each group's ‖X_gᵀr‖ at the last check
        self.entry_penalty = float(self._scores.max(initial=0.0))
        self._null_squares = float(self._basis.target @ self._basis.target)
        self._is_gram, self._is_member = self._basis.size <= len(y), np.zeros(len(self._scores), bool)
        self._buffer, empty = aligned_zeros(0, 0), np.empty(0)
        self._blocks = Blocks(self._buffer, empty, False, np.zeros(1, np.intp), empty, empty, math.sqrt(y @ y))
        self._iterate = _new_iterate(self._blocks, empty, empty, np.zeros(2), empty)

    def solve(self, penalties: Floats, most: int | None = None) -> tuple[Floats, Floats]:
        """Return a minimiser for each of the falling λ, one to a row, and the minima.

        It may stop after a solution with more than `most` nonzero penalised coefficients.
        """
        positive = penalties[penalties > 0]
        solutions, squares = self._path(positive, len(self._columns) if most is None else most)
        coefs, zeros = self._basis.restored(solutions), len(penalties) - len(positive)
        if zeros and len(coefs) == len(positive):
            coefs = np.vstack([coefs, *[self._basis.least_squares()] * zeros])
            squares = np.append(squares, np.zeros(zeros))  # computed below
        for k in np.flatnonzero(squares <= 1e-7 * self._blocks.y_norm**2):  # it may have lost too many digits
            squares[k] = np.sum((self._y - coefs[k] @ self._columns) ** 2)
        minima, norms = squares / 2, np.sqrt(np.add.reduceat(solutions**2, self._blocks.starts[:-1], axis=1))
        minima[: len(norms)] += penalties[: len(norms)] * norms.sum(axis=1)
        return coefs, minima

    def _path(self, penalties: Floats, most: int) -> tuple[Floats, Floats]:
        """Return the solutions in the basis's coordinates, and their sums of squared residuals."""
        pieces, done = [], int(np.count_nonzero(penalties >= self.entry_penalty))
        squares = np.full(len(penalties), self._null_squares)
        tolerances = _EXACT if self._is_gram or len(penalties) == 1 else _WIDE_PATH
        if done < len(penalties) and not self._is_gram:
            self._approach(penalties[done])
        while done < len(penalties):
            piece, states = self._advance(penalties[done:], tolerances, most)
            rows, done = slice(done, done + len(piece)), done + len(piece)
            if self._is_gram:
                squares[rows] -= np.vecdot(piece, states + self._blocks.origin)
            else:
                squares[rows] = np.vecdot(states, states)
            pieces.append((rows, piece))
            if np.count_nonzero(piece[-1:]) > most:
                break
        solutions = np.zeros((done, len(self._iterate.coef)))
        for rows, piece in pieces:
            solutions[rows, : piece.shape[1]] = piece
        return solutions, squares[:done]

    def _approach(self, penalty: float) -> None:
        """Reach a distant λ by rough solves on the way, so that the working set stays small."""
        lowest = max(penalty, ROUNDING * self.entry_penalty)
        while (step := 0.6 * (self._iterate.penalties[0] or self.entry_penalty)) > lowest:
            while not len(self._advance(np.array([step]), _ROUGH, len(self._columns))[0]):
                pass

    def _advance(self, penalties: Floats, tolerances: _Tolerances, most: int) -> tuple[Floats, Floats]:
        """Solve for the first few λ. Return the solutions and states before the first that needs another group."""
        self._grow()
        if self._is_member.all():
            return self._descend(penalties, tolerances, most)
        solutions, states = self._descend(penalties[:_CHECKED_AT_ONCE], tolerances, most)
        scores = self._basis.correlation_norms(states[:, : len(self._y)]) / penalties[: len(states)]
        scores[self._is_member] = scores[self._is_member].clip(max=1)
        good = int(np.count_nonzero(np.logical_and.accumulate(scores.max(axis=0) <= 1 + tolerances[0])))
        self._scores = scores[:, min(good, len(states) - 1) :].max(axis=1)
        if good < len(states):
            self._iterate.coef[:], self._iterate.penalties[:] = solutions[good], (penalties[good], 0.0)
            self._iterate.scores[:] = 1.0
        return solutions[:good], states[:good]

    def _grow(self) -> None:
        """Add to the working set the groups with the highest correlations, or on tall data all groups."""
        blocks, iterate, nonzero = self._blocks, self._iterate, np.count_nonzero(self._nonzero_groups())
        highest = np.argsort(-self._scores, kind="stable")[: None if self._is_gram else nonzero + nonzero // 2 + 30]
        if not len(groups := highest[~self._is_member[highest]]):
            return
        self._is_member[groups] = True
        new = self._basis.gram_form() if self._is_gram else self._basis.data_form(groups)
        old, length, ends = blocks.starts[-1], len(new.origin), new.widths.cumsum()
        count = old + len(new.rows)
        if count > len(self._buffer):
            self._buffer = aligned_zeros(min(3 * count, self._basis.size), padded(length))
            self._buffer[:old, : blocks.rows.shape[1]] = blocks.rows
        self._buffer[old:count, :length] = new.rows
        self._blocks = blocks._replace(
            rows=self._buffer[:count],
            origin=_padded(new.origin),
            is_gram=self._is_gram,
            starts=np.append(blocks.starts, old + ends),
            curvatures=_padded(np.append(blocks.curvatures[:old], new.curvatures)),
            sizes=np.append(blocks.sizes, np.sqrt(np.add.reduceat(new.sizes**2, ends - new.widths))),
        )
        scores = np.append(iterate.scores, np.ones(len(groups)))
        self._iterate = _new_iterate(self._blocks, iterate.coef, iterate.earlier_coef, iterate.penalties, scores)

    def _descend(self, penalties: Floats, tolerances: _Tolerances, most: int) -> tuple[Floats, Floats]:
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


def _padded(values: Floats) -> Floats:
    copy = aligned_zeros(padded(len(values)))
    copy[: len(values)] = values
    return copy


def _new_iterate(blocks: Blocks, coef: Floats, earlier_coef: Floats, penalties: Floats, scores: Floats) -> Iterate:
    size, length, square = len(blocks.curvatures), len(blocks.origin), (MEMORY, MEMORY)
    coefs, states = aligned_zeros(3 + 2 * MEMORY, size), aligned_zeros(1 + MEMORY, length)
    coefs[0, : len(coef)], coefs[1, : len(coef)] = coef, earlier_coef
    return Iterate(
        coefs[0], states[0], coefs[1], penalties, scores, np.empty(len(scores) + 1, np.intp), coefs[2],
        coefs[3 : 3 + MEMORY], states[1:], coefs[3 + MEMORY :], np.empty(square), np.empty(square), np.empty(MEMORY),
    )  # fmt: skip
