"""A claim's verdict as a reader gets it. Over a sweep, "depends" would not tell 4 % of the points from 67 %."""

from collections import Counter
from typing import Any, NamedTuple

from shrinkcli.claims.claims import DEPENDS, NOT_REPRODUCED, REPRODUCED, UNDECIDED
from shrinkcli.common.wording import percent

# The least per cent of the points for each phrase, and the verdict whose colour it takes.
_HOW_OFTEN = [
    (100, "always holds", REPRODUCED),
    (90, "nearly always holds", REPRODUCED),
    (60, "usually holds", REPRODUCED),
    (40, "holds about half the time", DEPENDS),
    (20, "sometimes holds", DEPENDS),
    (1, "rarely holds", NOT_REPRODUCED),
    (0, "never holds", NOT_REPRODUCED),
]


class Worded(NamedTuple):
    words: str
    tone: str
    """The verdict whose colour it takes."""
    share: str = ""

    def __str__(self) -> str:
        return f"{self.words} ({self.share})" if self.share else self.words


def worded(claim: dict[str, Any]) -> Worded:
    """A judged claim, of one run or of a sweep."""
    if not (points := claim.get("points")):
        return Worded(claim["verdict"], claim["verdict"])
    counts = Counter(point["verdict"] for point in points)
    sides = [(verb, counts[one]) for verb, one in [("holds", REPRODUCED), ("fails", NOT_REPRODUCED)] if counts[one]]
    # Format 1 also called a claim undecided that has both sides.
    if claim["verdict"] == UNDECIDED and len(sides) < 2:
        return Worded(UNDECIDED, UNDECIDED, "".join(f"{verb} at {percent(n / len(points))}" for verb, n in sides))
    # An undecided point is no failure, so a low share must not pass for one.
    if counts[UNDECIDED] >= max(counts[REPRODUCED], counts[NOT_REPRODUCED]):
        return Worded(f"often {UNDECIDED}", UNDECIDED, percent(counts[UNDECIDED] / len(points)))
    if counts[UNDECIDED] and not counts[REPRODUCED]:
        return Worded("never clearly holds", NOT_REPRODUCED)
    # By the share as it is printed, so that one figure never has two phrases.
    share = percent(counts[REPRODUCED] / len(points))
    words, tone = next(step[1:] for step in _HOW_OFTEN if int(share.removesuffix("%")) >= step[0])
    return Worded(words, tone, share if len(counts) > 1 else "")
