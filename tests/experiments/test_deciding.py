"""The statistical promises of a sweep's verdict, by simulation."""

import numpy as np
import pytest
from scipy import stats

from shrinkcli.claims.claims import Effect
from shrinkcli.claims.deciding import _fisher, condition_text, deciding_rule
from shrinkcli.claims.decoys import Decoys, most_matched_in_decoy_papers, set_decoys, value_decoys
from shrinkcli.claims.grid import Grid
from shrinkcli.claims.verdicts import overall_verdict

SWEEP = {
    "a": [0, 0.5, 0.9, 0.99],
    "b": ["x", "y", "z"],
    "c": [1, 2],
    "d": [1, 2, 3],
    "e": [4, 3, 2, 1],
    "f": list(range(9)),
}
TRIALS = 200


def named_axes(chance_of_holding, sample=100):
    """For each of many sampled sweeps with a random outcome, the keys that are said to decide."""
    rng, named = np.random.default_rng(0), []
    for seed in range(TRIALS):
        grid = Grid({"sweep": SWEEP, "seed": seed, "sweep_options": {"sample": sample}})
        levels = np.array([point.levels for point in grid.points()])
        holds = rng.random(len(levels)) < chance_of_holding(*levels.T)
        rule = deciding_rule(grid.axes, levels, holds, whole_grid=False) if 0 < holds.sum() < len(holds) else []
        named.append("".join(grid.axes[condition.axis].key for condition in rule))
    return named


@pytest.mark.parametrize(("chance", "sample"), [(0.5, 100), (0.05, 100), (0.5, 20)])
def test_no_setting_is_named_where_none_decides(chance, sample):
    assert named_axes(lambda *_: chance, sample).count("") >= 0.95 * TRIALS


@pytest.mark.parametrize(
    ("chance", "keys"),
    [
        (lambda a, *_: np.where(a >= 2, 0.9, 0.1), "a"),
        (lambda *levels: np.where(levels[5] < 3, 0.9, 0.1), "f"),
        (lambda a, b, *_: np.where((a >= 2) & (b != 1), 0.95, 0.05), "ab"),
        (lambda a, b, c, *_: np.where((b == 0) | (c == 1), 0.95, 0.05), "bc"),
    ],
)
def test_the_settings_that_decide_are_named(chance, keys):
    assert named_axes(chance).count(keys) >= 0.93 * TRIALS


def test_the_exact_test_is_scipys():
    met, holds = np.random.default_rng(1).random((2, 60)) < 0.4
    table = stats.contingency.crosstab(met, holds).count
    tails = [stats.fisher_exact(table, alternative=side).pvalue for side in ("less", "greater")]
    assert _fisher(met, holds) == pytest.approx(min(tails))


@pytest.mark.parametrize(
    ("axis", "levels", "text"),
    [(0, [2, 3], "a is at least 0.9"), (4, [2, 3], "e is at most 2"), (0, [1, 2], "a is from 0.5 to 0.9"),
     (0, [0, 3], "a is 0 or 0.99"), (0, [0, 1, 3], "a is not 0.9"), (1, [1], "b is y")],
)  # fmt: skip
def test_conditions_in_words(axis, levels, text):
    assert condition_text(Grid({"sweep": SWEEP, "seed": 1}).axes[axis], levels) == text


@pytest.mark.parametrize(
    ("letters", "verdict", "measured"),
    [
        ("yyyyyy", "reproduced", "It holds at all 6 points."),
        ("nnnnn?", "undecided", "It fails at 5 of 6 points and is undecided at 1."),
        ("nnnnyy", "depends", "It holds at 2 of 6 points and fails at 4. It holds only where d is 3."),
        ("yyyyyn", "depends", "It holds at 5 of 6 points and fails at 1. It fails only where d is 3 and c is 2."),
        ("nnyy?y", "depends", "It holds at 3 of the 4 points where d is at least 2, and at none of the other 2."),
        ("ynnyyn", "depends", "No rule on one or two settings accounts for the difference."),
    ],
)
def test_a_sweeps_verdict(letters, verdict, measured):
    grid = Grid({"sweep": {"d": [1, 2, 3], "c": [1, 2]}, "seed": 1})
    words = {"y": "reproduced", "n": "not reproduced", "?": "undecided"}
    found = overall_verdict(
        grid, grid.points(), Effect("", 0, 1), [{"says": "", "verdict": words[one]} for one in letters]
    )
    assert (found["verdict"], found["share"]) == (verdict, letters.count("y") / 6)
    assert found["measured"].endswith(measured)


def test_a_point_off_the_grid_is_on_neither_side_of_a_rule():
    options = {"include": {"between": {"at": {"d": 3.5}}}}
    grid = Grid({"sweep": {"d": [1, 2, 3, 4, 5]}, "seed": 1, "sweep_options": options})
    judged = [{"says": "", "verdict": "not " * (point.settings["d"] < 3) + "reproduced"} for point in grid.points()]
    sentence = overall_verdict(grid, grid.points(), Effect("", 0, 1), judged)["deciding"]["sentence"]
    assert sentence == "It holds at all 3 points where d is at least 3, and at none of the other 2 on the grid."


def test_the_decoys_of_an_exact_count_are_counts():
    assert value_decoys(7, 0, np.array([range(20), range(20)], dtype=float).T).rate == 1


def test_a_grid_that_covers_a_range_matches_every_decoy_and_a_narrow_one_none():
    def rate(values):
        return value_decoys(15, 2, np.array([values, values], dtype=float).T).rate

    assert (rate(range(40)), rate([14.5, 15, 15.5]), rate([15, 25])) == (1, 0, 3 / 16)


def test_a_sets_decoys_are_one_swap_away():
    found = [frozenset(letters) for letters in ["abc", "abd", "abd", "ade", "ab", "xbc"]]
    decoys = set_decoys(frozenset("abc"), 6, found)
    assert decoys.total == 9 and [mask.nonzero()[0].tolist() for mask in decoys.matches] == [[1, 2], [5]]


def test_a_paper_of_chance_numbers_is_seldom_called_better_than_its_decoys():
    """Each number is one of 17 that the points match equally by chance, so the rate must be a valid p-value."""
    rng, rates = np.random.default_rng(0), []
    for _ in range(60):
        masks = rng.random((8, 17, 40)) < 0.1
        most = most_matched_in_decoy_papers([Decoys(16, list(own[1:])) for own in masks], 40)
        rates.append(np.mean(most >= masks[:, 0].sum(axis=0).max()))
    assert np.mean(np.array(rates) <= 0.1) <= 0.15 and np.mean(rates) < 0.9
