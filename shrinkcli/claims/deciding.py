"""Finds the one or two settings that decide whether a claim holds.

A condition is a set of values of one axis, and a rule is one condition, or two that must both be met. The best rule is
the one that explains most of the variance of the outcome. It is reported only if it explains a quarter of it, and each
of its conditions passes Fisher's exact test at 5 %, with Bonferroni's correction for the conditions that were tried.
On a whole grid, a rule without an exception needs no test: it is a description, not an inference.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from shrinkcli.claims.grid import Axis
from shrinkcli.common.wording import listed

_LEAST_EXPLAINED, _LEAST_GAIN, _SIGNIFICANCE = 0.25, 0.1, 0.05
_MOST_LEVELS_FOR_SUBSETS, _MOST_CUTS, _MOST_VALUES_NAMED = 6, 50, 6


class Condition(NamedTuple):
    axis: int
    levels: tuple[int, ...]


def meets(rule: Sequence[Condition], levels: np.ndarray) -> np.ndarray:
    return np.all([np.isin(levels[:, one.axis], one.levels) for one in rule], axis=0)


def deciding_rule(axes: Sequence[Axis], levels: np.ndarray, holds: np.ndarray, whole_grid: bool) -> list[Condition]:
    """`levels` is points × axes, and `holds` has both outcomes. The rule is empty if none decides."""
    if whole_grid:
        for index, column in enumerate(levels.T):
            if not set(column[holds]) & set(column[~holds]):
                return [Condition(index, tuple(np.unique(column[holds]).tolist()))]
    conditions = [one for index, axis in enumerate(axes) for one in _conditions(index, axis, levels[:, index])]
    if not conditions:
        return []
    met = np.array([meets([one], levels) for one in conditions])
    # Entry i, j is the rule of both conditions, so the diagonal has the rules of one.
    as_numbers = met.astype(float)
    correlation = _correlation(as_numbers @ as_numbers.T, (as_numbers * holds) @ as_numbers.T, holds)
    single = int(np.argmax(np.diag(correlation)))
    on_axis = np.array([one.axis for one in conditions])
    explained = np.where(on_axis[:, np.newaxis] < on_axis, correlation**2, 0)
    first, second = np.unravel_index(np.argmax(explained), explained.shape)

    def matters(condition: np.ndarray, among: np.ndarray) -> bool:
        return _fisher(condition[among], holds[among]) * len(conditions) <= _SIGNIFICANCE

    pair, by_pair, by_single = (
        [conditions[first], conditions[second]],
        explained[first, second],
        correlation[single, single] ** 2,
    )
    if whole_grid and by_pair > 1 - 1e-9:
        return pair
    needs_both = by_pair >= max(_LEAST_EXPLAINED, by_single + _LEAST_GAIN)
    if needs_both and matters(met[first], met[second]) and matters(met[second], met[first]):
        return pair
    if by_single >= _LEAST_EXPLAINED and matters(met[single], np.ones(len(holds), dtype=bool)):
        return [conditions[single]]
    return []


def condition_text(axis: Axis, levels: Sequence[int]) -> str:
    """As in "the pole is at least 0.7"."""
    others = [level for level in range(len(axis.steps)) if level not in levels]
    if (numbers := axis.numbers) and len(levels) > 1:
        least, most = min(levels, key=numbers.__getitem__), max(levels, key=numbers.__getitem__)
        if not any(numbers[least] < numbers[other] < numbers[most] for other in others):
            if numbers[most] == max(numbers):
                return f"{axis.name} is at least {axis.value_name(least)}"
            if numbers[least] == min(numbers):
                return f"{axis.name} is at most {axis.value_name(most)}"
            return f"{axis.name} is from {axis.value_name(least)} to {axis.value_name(most)}"
    if len(others) == 1 and len(levels) > 2:
        return f"{axis.name} is not {axis.value_name(others[0])}"
    names = [axis.value_name(level) for level in levels]
    if len(names) > _MOST_VALUES_NAMED:
        names[_MOST_VALUES_NAMED - 1 :] = [f"one of {len(names) - _MOST_VALUES_NAMED + 1} more values"]
    return f"{axis.name} is {listed(names, 'or')}"


def _conditions(index: int, axis: Axis, column: np.ndarray) -> Iterator[Condition]:
    """Each comes with its opposite, so that a rule can say where a claim fails as well as where it holds."""
    seen: list[int] = np.unique(column).tolist()
    subsets: list[Sequence[int]]
    if len(seen) <= _MOST_LEVELS_FOR_SUBSETS:
        subsets = [(seen[0], *rest) for size in range(len(seen) - 1) for rest in combinations(seen[1:], size)]
    elif numbers := axis.numbers:
        seen = sorted(range(len(numbers)), key=numbers.__getitem__)
        subsets = [seen[:cut] for cut in range(1, len(seen), -(-len(seen) // _MOST_CUTS))]
    else:
        subsets = [[level] for level in seen[:_MOST_CUTS]]
    for subset in subsets:
        yield Condition(index, tuple(subset))
        yield Condition(index, tuple(sorted(set(seen) - set(subset))))


def _correlation(inside: np.ndarray, holding: np.ndarray, holds: np.ndarray) -> np.ndarray:
    """Pearson's correlation of meeting a rule with holding, from the counts; rounded, so that ties are exact."""
    count, total = len(holds), holds.sum()
    spread = np.sqrt(inside * (count - inside) * total * (count - total))
    return np.round((count * holding - inside * total) / np.maximum(spread, 1), 12)


def _fisher(met: np.ndarray, holds: np.ndarray) -> float:
    """The smaller tail of the hypergeometric distribution. Each condition has an opposite, which pays for the other."""
    from scipy.stats import hypergeom  # here, because every run imports this module

    both, margins = (met & holds).sum(), (len(holds), met.sum(), holds.sum())
    return float(min(hypergeom.cdf(both, *margins), hypergeom.sf(both - 1, *margins)))
