"""Choosing alpha by an information criterion: BIC (Schwarz, 1978) or extended BIC (Chen and Chen, 2008).

The criterion judges supports, the sets of selected columns, each by its unpenalised refit. Judging the shrunken fits
would buy useless variables, only to shrink the useful ones less.
"""

import math
from typing import Literal, NamedTuple

import numpy as np

from shrinkcli.core.columns import Floats, Indices
from shrinkcli.regression.design import Design
from shrinkcli.regression.path import Grid, first_best
from shrinkcli.regression.problem import Problem, Solution
from shrinkcli.regression.scoring import Refit, Scoring

_MOST_DECADES = 40
_TIE = 1e-8
GAMMA = 1.0
SMALL = 1.0


class Criterion(NamedTuple):
    """The criterion, or held-out error, at each alpha that tuning tried, and the number of variables there."""

    alphas: Floats
    values: Floats
    sizes: Indices


class Tuned(NamedTuple):
    solution: Solution
    criterion: Criterion | None = None
    refit: Refit | None = None


def by_criterion(problem: Problem, scoring: Scoring, name: Literal["ebic", "bic"]) -> Tuned:
    """Lower alpha until no larger support can win. Of the best support's solutions, take the least shrunken."""
    walk, grid = _Walk(problem, scoring, name == "ebic"), Grid(problem)
    walk.add([grid.first])
    for step in range(1, grid.length * _MOST_DECADES // grid.decades, problem.batch):
        solutions = problem.path(grid.alphas(step, step + problem.batch), walk.most)
        walk.add(solutions)
        if solutions[-1].size > walk.most or (problem.may_stop_at(solutions[-1].alpha) and walk.is_finished()):
            break
    return walk.result()


def supports_of(design: Design, solutions: list[Solution]) -> np.ndarray:
    return (np.array([solution.coef for solution in solutions]) != 0) | (design.weights == 0)


def largest_support(design: Design) -> int:
    """The most variables that compete. Without a limit, a fit that interpolates would win on wide data."""
    n, forced = design.n, design.penalty.forced
    most = forced + int((n - forced) / math.log(max(n, 3))) if design.is_wide else design.p
    return max(min(most, n - 2), forced)


class _Walk:
    """The solutions seen so far along a path, and the criterion of each distinct support."""

    def __init__(self, problem: Problem, scoring: Scoring, is_extended: bool) -> None:
        self._design, self._refitter, self._is_extended = problem.design, scoring.refitter(problem), is_extended
        self.most, self._rows = largest_support(problem.design), problem.design.effective_rows
        self._solutions: list[Solution] = []
        self._support_of: list[int] = []  # for each solution, an index into the next three lists
        self._refits: list[Refit] = []
        self._values: list[float] = []
        self._counts: list[tuple[int, int]] = []  # variables, and the penalty's terms
        self._index_of: dict[bytes, int] = {}
        self._batch_start = 0
        # No support fits better than all columns do. That refit is a local search, so a new best model renews it.
        self._full_deviance, self._full_started_from = math.inf, -1

    def add(self, solutions: list[Solution]) -> None:
        supports = supports_of(self._design, solutions)
        sizes, new = (supports.sum(axis=1) - 1).tolist(), []
        self._batch_start = max(len(self._solutions) - 1, 0)
        for k, solution in enumerate(solutions):
            if sizes[k] <= self.most:
                if (key := supports[k].tobytes()) not in self._index_of:
                    self._index_of[key] = len(self._index_of)
                    new.append(k)
                self._solutions.append(solution)
                self._support_of.append(self._index_of[key])
        if new:
            refits = self._refitter([solutions[k] for k in new], supports[new])
            for k, refit, terms in zip(new, refits, self._design.penalty.selected(supports[new]).tolist(), strict=True):
                self._refits.append(refit)
                self._counts.append((sizes[k], terms))
                self._values.append(self._rows * refit.deviance + self._price(sizes[k], terms))

    def is_finished(self) -> bool:
        best, last = self._best(), self._support_of[-1]
        if best == last and not self._has_settled():
            return False
        size, terms = self._counts[last]
        if size == self._design.p:
            return True
        to_win = (self._values[best] - self._price(size + 1, terms + 1)) / self._rows
        if self._design.is_wide:  # any deviance can be reached, down to that of an exact fit
            return to_win <= 2 * math.log(self._design.resolution)
        if self._full_deviance >= to_win and self._full_started_from != best:
            start = self._solutions[-1]._replace(coef=self._refits[best].coef)
            full = self._refitter([start], np.ones((1, self._design.p + 1), bool))[0]
            self._full_deviance, self._full_started_from = min(full.deviance, self._full_deviance), best
        return self._full_deviance >= to_win

    def result(self) -> Tuned:
        best, support_of = self._best(), np.array(self._support_of)
        alphas = np.array([solution.alpha for solution in self._solutions])
        criterion = Criterion(alphas, np.array(self._values)[support_of], np.array(self._counts)[support_of, 0])
        # Alpha has no effect on a model without penalised terms; it keeps the alpha at which the path starts.
        chosen = np.flatnonzero(support_of == best)[-1 if self._counts[best][1] else 0]
        return Tuned(self._solutions[chosen], criterion, self._refits[best])

    def _best(self) -> int:
        return first_best(np.array(self._values), _TIE * self._rows)

    def _price(self, size: int, terms: int) -> float:
        rows, candidates = max(self._rows, 2.0), self._design.penalty.candidates
        price = size * math.log(rows) * (rows / max(rows - size - 2, 0.5)) ** SMALL
        if self._is_extended:
            terms = min(terms, candidates // 2)  # past its peak, ln C would pay a model to grow
            price += 2 * GAMMA * math.log(math.comb(candidates, terms))
        return price

    def _has_settled(self) -> bool:
        """Whether the last batch moved no coefficient by more than a small part of its standard error."""
        design, last = self._design, self._solutions[-1]
        residuals = np.abs(design.residuals(last.coef))
        noise = float(np.partition(residuals, 3 * design.n // 4)[3 * design.n // 4]) / math.sqrt(design.n)
        movement = np.abs(last.coef - self._solutions[self._batch_start].coef).max()
        return bool(movement <= 0.01 * noise + design.resolution)
