"""Which points of a sweep match a paper's printed numbers, and how often the same points match decoys.

Enough points match anything. A decoy is a number that the paper might as well have printed: for a set of variables,
each set with one of them swapped for another; for a value, those from 1.5 to 5 tolerances away. A decoy paper has a
decoy in place of each printed number.
"""

import math
import random
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from shrinkcli.claims.claims import REPRODUCED, Claim, Effect
from shrinkcli.claims.evidence import Scope
from shrinkcli.claims.grid import Point
from shrinkcli.claims.on_metrics import Near
from shrinkcli.claims.on_variables import SetEquals

_DECOY_OFFSETS = np.array([sign * half / 2 for sign in (-1, 1) for half in range(3, 11)])
_EXACT_OFFSETS = np.array([sign * step for sign in (-1, 1) for step in range(1, 6)])
_DECOY_PAPERS, _BEST_POINTS = 2000, 3


class Decoys(NamedTuple):
    total: int
    matches: list[np.ndarray]
    """For each decoy that is matched at all, a mask of the points that match it."""

    @property
    def rate(self) -> float | None:
        return len(self.matches) / self.total if self.total else None


def value_decoys(value: float, tolerance: float, intervals: np.ndarray) -> Decoys:
    """As for the printed value, a point matches if its whole interval is within the tolerance."""
    # Only a count is matched exactly, and no point could match a decoy between two counts.
    decoys = value + (tolerance * _DECOY_OFFSETS if tolerance else _EXACT_OFFSETS)
    if value > 0 and not np.any(intervals < 0):  # a count or an error, for which a negative decoy would be a straw man
        decoys = decoys[decoys >= 0]
    effects = [Effect("", decoy - tolerance, decoy + tolerance) for decoy in decoys]
    masks = [np.array([bool(effect.holds(*interval)) for interval in intervals]) for effect in effects]
    return Decoys(len(decoys), [mask for mask in masks if mask.any()])


def set_decoys(printed: frozenset[str], variables: int, found: Sequence[frozenset[str] | None]) -> Decoys:
    swapped = [one for one in dict.fromkeys(found) if one and len(one) == len(printed) and len(one - printed) == 1]
    masks = [np.array([one == decoy for one in found]) for decoy in swapped]
    return Decoys(len(printed) * (variables - len(printed)), masks)


def most_matched_in_decoy_papers(decoys: Sequence[Decoys], points: int) -> np.ndarray:
    """For each of many decoy papers, the most numbers that one point matches."""
    draw, most = random.Random(0).random, np.zeros(_DECOY_PAPERS, dtype=int)
    for paper in range(_DECOY_PAPERS):
        matched = np.zeros(points, dtype=int)
        for own in decoys:
            if not own.total:  # a number that has no decoy could not have been missed
                matched += 1
            elif (drawn := int(draw() * own.total)) < len(own.matches):
                matched += own.matches[drawn]
        most[paper] = matched.max()
    return most


def printed_matches(
    claims: Sequence[Claim],
    judged: Sequence[list[dict[str, Any]]],
    rows: Sequence[list[dict[str, Any]]],
    published: dict[str, Any],
    scope: Scope,
    points: Sequence[Point],
) -> dict[str, Any]:
    """`judged` is claims × points, and `rows` has each point's rows of sweep.csv. Points count from 1."""
    holds = np.array([[one["verdict"] == REPRODUCED for one in own] for own in judged])
    numbers: list[dict[str, Any]] = []
    decoys = []
    for index, claim in enumerate(claims):
        extra: dict[str, Any] = {}
        if isinstance(claim, Near) and claim.printed:
            intervals = np.array([one.get("ci") or [one.get("value")] * 2 for one in judged[index]], dtype=float)
            decoys.append(value_decoys(claim.value or 0.0, claim.tolerance, intervals))
        elif isinstance(claim, SetEquals) and claim.printed:
            ((method, fitted_on),) = claim.subjects()
            printed = frozenset(
                published[method][fitted_on]["selected"] if claim.variables is None else claim.variables
            )
            found = [_selected(own, method, fitted_on) for own in rows]
            decoys.append(set_decoys(printed, len(scope.variables), found))
            others = {one for one in found if one is not None and len(one) == len(printed)} - {printed}
            extra["any_set_rate"] = len(others) / max(1, math.comb(len(scope.variables), len(printed)) - 1)
        else:
            continue
        matching = (np.flatnonzero(holds[index]) + 1).tolist()
        numbers.append({"claim": index, "says": claim.says, "points": matching, "decoy_rate": decoys[-1].rate} | extra)

    matched = holds[[number["claim"] for number in numbers]].sum(axis=0)
    agreeing = holds[[not claim.ours for claim in claims]].sum(axis=0)
    ranked = sorted(range(len(points)), key=lambda index: (-matched[index], -agreeing[index]))
    best = [index for index in ranked if matched[index] and not points[index].name][:_BEST_POINTS]
    by_decoys = most_matched_in_decoy_papers(decoys, len(points))
    return {
        "numbers": numbers,
        "unexplained": [number["says"] for number in numbers if not number["points"]],
        "best": [
            {
                "point": index + 1,
                "name": points[index].name,
                "searched": points[index].searched,
                "matched": int(matched[index]),
                "claims_reproduced": int(agreeing[index]),
                "decoy_rate": float(np.mean(by_decoys >= matched[index])),
            }
            for index in ranked
            if index in best or points[index].name
        ],
    }


def _selected(rows: list[dict[str, Any]], method: str, fitted_on: str) -> frozenset[str] | None:
    own = (row for row in rows if (row["method"], row.get("fitted_on")) == (method, fitted_on) and "selected" in row)
    return next((frozenset(row["selected"]) for row in own), None)
