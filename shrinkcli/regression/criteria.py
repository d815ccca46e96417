"""Choosing alpha by an information criterion: BIC (Schwarz, 1978) or extended BIC (Chen and Chen, 2008).

The criterion judges supports, the sets of selected columns, each by its unpenalised refit. Judging the shrunken fits
would buy useless variables, only to shrink the useful ones less. For k of p columns it is

    D + k·ln n·n/(n − k − 2) + 2·ln C(p, k)

with the refit's deviance D from scoring.py. BIC leaves out the last term. The factor n/(n − k − 2) is our own addition
for small tables, after the one in AICc (Hurvich and Tsai, 1989). With row weights, n is Kish's effective sample size.
"""

import math
from typing import Literal, NamedTuple

import numpy as np

from shrinkcli.core.arrays import Floats, Indices
from shrinkcli.regression.design import Design
from shrinkcli.regression.path import Grid, first_best
from shrinkcli.regression.problem import Problem, Solution
from shrinkcli.regression.scoring import Scoring, SquaredScoring, supports_of

_MOST_DECADES = 40
_NO_PENALTY = 1e-6  # of the penalty at which the first variable enters
_NARROW = 1.1  # the ratio of alphas to which a support's lower end is found
_NARROWEST = 1.02  # and its upper end, if several variables entered there at once
_MOST_BISECTIONS = 5
_TIE = 1e-8


class Criterion(NamedTuple):
    """What chose alpha, its value at each alpha that it judged, and the number of variables there."""

    name: Literal["ebic", "bic", "cv"]
    alphas: Floats
    values: Floats
    sizes: Indices


class Tuned(NamedTuple):
    solution: Solution
    criterion: Criterion | None = None
    refit: Solution | None = None
    needed: Indices | None = None  # the features to tune on anew, if the path has forced useless ones on the solution


def by_criterion(problem: Problem, scoring: Scoring, name: Literal["ebic", "bic"]) -> Tuned:
    """Lower alpha until no larger support can win. Of the best support's solutions, take the least shrunken."""
    walk = _Walk(problem, scoring, name)
    walk.descend()
    walk.narrow()
    tuned = walk.best()
    # If most of y is one value, a robust loss can leave that constant only with many variables at once.
    if not isinstance(scoring, SquaredScoring) and 2 * problem.design.ties > problem.design.n:
        return tuned._replace(needed=walk.eliminate_backwards(tuned.solution))
    return tuned


def small_sample_factor(rows: float, parameters: int) -> float:
    """Each variable gains more than χ² suggests when few degrees of freedom are left, as in Hurvich and Tsai's AICc."""
    return rows / max(rows - parameters - 2, 0.5)


class _Support(NamedTuple):
    size: int
    terms: int  # of the penalty
    refit: Solution
    value: float


class _Walk:
    """The solutions seen so far along a path, by falling alpha, and the criterion of each distinct support."""

    def __init__(self, problem: Problem, scoring: Scoring, name: Literal["ebic", "bic"]) -> None:
        self._problem, self._design, self._name = problem, problem.design, name
        self._refitter, self._grid, self._step = scoring.refitter(problem), Grid(problem), 1
        self._rows, (self._most_terms, self._most) = problem.design.effective_rows, _largest_support(problem.design)
        self._supports: list[_Support] = []
        self._index_of: dict[bytes, int] = {}
        self._visits: list[tuple[Solution, int]] = []  # each with the index of its support
        self._best = 0
        # No support fits better than all columns do. That refit is a local search, so a new best model renews it.
        self._full: Solution | None = None
        self._full_started_from = -1

    def descend(self) -> None:
        """Go on down the grid, until no support can win or they are too large to compete."""
        problem, grid = self._problem, self._grid
        while self._step < grid.length * _MOST_DECADES // grid.decades:
            if self._visits and problem.may_stop_at(self._visits[-1][0].alpha) and self._has_best_support():
                return
            alphas = grid.alphas(self._step, self._step + problem.batch)
            self._step += problem.batch
            solutions = problem.path(alphas, self._most)
            if not self._add(solutions if self._visits else [grid.first, *solutions]):
                return

    def _has_best_support(self) -> bool:
        """Whether no smaller alpha can give a better support, or a less shrunken fit with the best one."""
        design, last = self._design, self._visits[-1][1]
        if self._is_unpenalised():
            return True
        if self._best == last and not self._has_settled():
            return False
        size, terms = self._supports[last][:2]
        if size == design.p:
            return True
        # ln C(p, k) falls again past p/2, so the cheapest larger support is the next or the largest.
        every = design.penalty.candidates
        price = min(self._price(size + 1, min(terms + 1, every)), self._price(design.p, every))
        to_win = (self._supports[self._best].value - price) / self._rows
        if design.is_wide:  # any deviance can be reached, down to that of an exact fit
            return to_win <= 2 * math.log(design.resolution)
        return (self._full is None or self._full.objective >= to_win) and self._full_refit().objective >= to_win

    def _has_settled(self) -> bool:
        """Whether the fit lies within a small part of a standard error of where it was at twice the alpha."""
        design = self._design
        residuals = np.abs(design.residuals(self._visits[-1][0].coef))
        noise = float(np.partition(residuals, 3 * design.n // 4)[3 * design.n // 4]) / math.sqrt(design.n)
        return self._last_move() <= 0.2 * noise + design.resolution

    def _is_unpenalised(self) -> bool:
        """Whether the penalty has ceased to matter. With ties in y, LAD can leave columns at zero even then."""
        weights, alpha = self._design.weights, self._visits[-1][0].alpha
        if alpha * weights.max() < self._problem.least_penalty:
            return True
        lightest = weights.min(initial=np.inf, where=weights > 0)
        is_tiny = alpha * weights.max() < _NO_PENALTY * self._grid.top * lightest
        return bool(is_tiny) and self._last_move() <= self._design.resolution

    def _last_move(self) -> float:
        """The largest change in a coefficient since alpha was twice as large."""
        last = self._visits[-1][0]
        earlier = next((solution for solution, _ in reversed(self._visits) if solution.alpha >= 2 * last.alpha), None)
        return math.inf if earlier is None else float(np.abs(last.coef - earlier.coef).max())

    def narrow(self) -> None:
        """Bisect the grid's gaps on both sides of the best support, which can hide a better or less shrunken fit."""
        for _ in range(_MOST_BISECTIONS):
            run = [k for k, (_, index) in enumerate(self._visits) if index == self._best]
            for upper in (run[-1], run[0] - 1):
                if run[0] and upper < len(self._visits) - 1:
                    (above, _), (below, _) = self._visits[upper : upper + 2]
                    if upper != run[-1] and below.size <= above.size + 1:
                        continue  # one variable entered here, so the gap hides no support
                    width = _NARROW if upper == run[-1] else _NARROWEST
                    if width < above.alpha / below.alpha < 2:
                        self._add([self._problem.solve(math.sqrt(above.alpha * below.alpha))])
                        self._visits.sort(key=lambda visit: -visit[0].alpha)
                        break
            else:
                return

    def best(self) -> Tuned:
        best, run = self._supports[self._best], [solution for solution, index in self._visits if index == self._best]
        visits = [(each.alpha, self._supports[k].value, self._supports[k].size) for each, k in self._visits]
        criterion = Criterion(self._name, *map(np.array, zip(*visits, strict=True)))
        # Alpha has no effect on a model without penalised terms, which keeps the alpha at which the path starts.
        return Tuned(run[-1 if best.terms else 0], criterion, best.refit)

    def eliminate_backwards(self, solution: Solution) -> Indices | None:
        """Drop each of the best support's variables that is not worth its price. List the rest, if any was dropped."""
        design, (size, terms, refit, value) = self._design, self._supports[self._best]
        mask = supports_of(design, [solution])[0]
        for j in sorted(np.flatnonzero(mask & (design.weights > 0)), key=lambda j: abs(refit.coef[j])):
            smaller = mask & (np.arange(len(mask)) != j)
            trial = self._refitter([solution._replace(coef=refit.coef * smaller)], smaller[None])[0]
            if (trial_value := self._value(trial, size - 1, terms - 1)) < value:
                mask, size, terms, value = smaller, size - 1, terms - 1, trial_value
        return design.scaling.features[mask[1:]] if size < self._supports[self._best].size else None

    def _add(self, solutions: list[Solution]) -> bool:
        """Judge the solutions whose supports are small enough to compete. Return whether the last one is."""
        masks, starts = supports_of(self._design, solutions), {}
        sizes, terms = masks.sum(axis=1) - 1, self._design.penalty.selected(masks)
        competes = (sizes <= self._most) & (terms <= self._most_terms)
        for k in np.flatnonzero(competes).tolist():
            index = self._index_of.setdefault(masks[k].tobytes(), len(self._index_of))
            self._visits.append((solutions[k], index))
            if index >= len(self._supports) or self._problem.is_random:  # where a repeated support is a new start
                starts[index] = k
        if starts:
            chosen = list(starts.values())
            refits = self._refitter([solutions[k] for k in chosen], masks[chosen])
            for index, refit, size, count in zip(
                starts, refits, sizes[chosen].tolist(), terms[chosen].tolist(), strict=True
            ):
                support = _Support(size, count, refit, self._value(refit, size, count))
                if index == len(self._supports):
                    self._supports.append(support)
                elif support.value < self._supports[index].value - _TIE * self._rows:
                    self._supports[index] = support
            self._best = first_best(np.array([support.value for support in self._supports]), _TIE * self._rows)
        return bool(competes[-1])

    def _value(self, refit: Solution, size: int, terms: int) -> float:
        # A group can hold dependent columns, as a category does with a column for every level. They cost nothing.
        parameters = size if self._design.penalty.is_separable else int(np.count_nonzero(refit.coef[1:]))
        return self._rows * refit.objective + self._price(parameters, terms)

    def _price(self, parameters: int, terms: int) -> float:
        price = parameters * math.log(max(self._rows, 2.0)) * small_sample_factor(self._rows, parameters)
        return price + (2 * math.log(math.comb(self._design.penalty.candidates, terms)) if self._name == "ebic" else 0)

    def _full_refit(self) -> Solution:
        last = self._supports[self._visits[-1][1]]
        if last.size == self._design.p:
            return last.refit
        if self._full is None or self._full_started_from != self._best:
            start = self._visits[-1][0]._replace(coef=self._supports[self._best].refit.coef)
            self._full = self._refitter([start], np.ones((1, self._design.p + 1), bool))[0]
            self._full_started_from = self._best
        return self._full


def _largest_support(design: Design) -> tuple[int, int]:
    """The most penalised terms, and columns, that compete. Otherwise a fit that interpolates would win on wide data."""
    n, penalty = design.n, design.penalty
    terms = int(n / math.log(max(n, 3))) if design.is_wide else design.p
    columns = penalty.forced + min(terms * int(penalty.widths.max()), n // 2) if design.is_wide else design.p
    return terms, max(min(columns, n - 2), penalty.forced)
