"""A claim's verdict over all the points of a sweep."""

from collections import Counter
from typing import Any

import numpy as np

from shrinkcli.claims.claims import DEPENDS, NOT_REPRODUCED, REPRODUCED, UNDECIDED, Effect
from shrinkcli.claims.deciding import condition_text, deciding_rule, meets
from shrinkcli.claims.grid import OFF_GRID, Grid, Point
from shrinkcli.common.wording import counted, listed

# Among many points, some interval will always straddle a claim's bound.
_MOST_UNDECIDED_SHARE = 0.1


def overall_verdict(grid: Grid, points: list[Point], effect: Effect, judged: list[dict[str, Any]]) -> dict[str, Any]:
    verdicts = np.array([claim["verdict"] for claim in judged])
    counts = Counter(verdicts.tolist())
    flips = bool(counts[REPRODUCED] and counts[NOT_REPRODUCED])
    settings, sentence = _deciding(grid, points, verdicts) if flips else ([], "")
    if flips:
        verdict = DEPENDS
    elif counts[UNDECIDED] > _MOST_UNDECIDED_SHARE * len(points):
        verdict = UNDECIDED
    else:
        verdict = REPRODUCED if counts[REPRODUCED] else NOT_REPRODUCED
    left_out = {"says", "measured"} if grid.options.readings else {"says"}  # readings are many, and read as a whole
    return {
        "says": judged[0]["says"],
        "verdict": verdict,
        "measured": f"{_tally(grid, counts)} {sentence}".strip(),
        "flips": flips,
        "share": counts[REPRODUCED] / len(points),
        "deciding": {"settings": settings, "sentence": sentence},
        "effect": {
            "name": effect.name,
            "holds": [round(end, 12) + 0.0 if np.isfinite(end) else None for end in effect[1:]],
        },
        "points": [{key: value for key, value in claim.items() if key not in left_out} for claim in judged],
    }


def _tally(grid: Grid, counts: Counter[str]) -> str:
    at, total = grid.preposition, counts.total()
    verbs = {REPRODUCED: "holds", NOT_REPRODUCED: "fails", UNDECIDED: "is undecided"}
    (verb, count), *others = [(verb, counts[verdict]) for verdict, verb in verbs.items() if counts[verdict]]
    if not others:
        return f"It {verb} {at} {f'all {counted(total, grid.noun)}' if total > 1 else f'the one {grid.noun}'}."
    first = f"{verb} {at} {count:,} of {counted(total, grid.noun)}"
    return f"It {listed([first, *(f'{verb} {at} {count:,}' for verb, count in others)])}."


def _deciding(grid: Grid, points: list[Point], verdicts: np.ndarray) -> tuple[list[str], str]:
    """The keys of the deciding axes, and a sentence with the counts on each side of their rule."""
    levels, holds = np.array([point.levels for point in points]), verdicts == REPRODUCED
    # A point that was found by looking at the results would bias the tests.
    fair = np.array([not (point.searched and grid.is_sampled) and OFF_GRID not in point.levels for point in points])
    used = fair & (verdicts != UNDECIDED)
    at, noun = grid.preposition, grid.noun
    if len(set(holds[used])) < 2:
        odd = verdicts == (NOT_REPRODUCED if holds[used].any() else REPRODUCED)
        names = [f"“{point.name}”" for point, differs in zip(points, odd, strict=True) if differs and point.name]
        return [], f"It {'fails' if holds[used].any() else 'holds'} only {at} {listed(names)}."
    rule = deciding_rule(grid.axes, levels[used], holds[used], not grid.is_sampled)
    if not rule:
        return [], "No rule on one or two settings accounts for the difference."
    inside = meets(rule, levels)
    holds_inside = holds[inside & used].mean() > holds[~inside & used].mean()
    verb, outcome = ("holds", holds) if holds_inside else ("fails", verdicts == NOT_REPRODUCED)
    where = " and ".join(condition_text(grid.axes[one.axis], one.levels) for one in rule)
    settings = [grid.axes[one.axis].key for one in rule]
    if np.array_equal(outcome, inside):
        return settings, f"It {verb} only where {where}."
    # A value off the grid is on neither side of a rule.
    on_grid = np.all(levels[:, [one.axis for one in rule]] != OFF_GRID, axis=1)
    outside, count = on_grid & ~inside, int(inside.sum())
    part = "all" if outcome[inside].all() and count > 2 else f"{outcome[inside].sum():,} of the"
    return settings, (
        f"It {verb} {at} {part} {counted(count, noun)} where {where}, and {at} "
        f"{outcome[outside].sum() or 'none'} of the other {outside.sum():,}{'' if on_grid.all() else ' on the grid'}."
    )
