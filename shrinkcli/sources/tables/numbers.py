"""How people write numbers in cells: decimal marks, thousands separators, signs and units."""

import math
import re
from collections.abc import Iterable
from typing import Literal

import numpy as np
from numpy.typing import NDArray

Mark = Literal[".", ","]
OTHER_MARK: dict[Mark, Mark] = {".": ",", ",": "."}

CURRENCY = re.compile(r"[A-Z]{0,2}[$€£¥₹₩₽₺₪]|Rs\.?|kr\.?|USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|INR")
_TO_ASCII = str.maketrans("−–－＋．，％’\u00a0\u202f\u2009", "---+.,%'   ")


def _number_pattern(mark: Mark) -> re.Pattern[str]:
    return re.compile(
        rf"""(?P<sign>[-+]?) (?:(?P<currency>{CURRENCY.pattern})\ ?)? (?P<inner_sign>[-+]?) (?=[{mark}]?\d)
        (?P<whole> \d* | [1-9]\d{{0,2}} (?P<group>[{OTHER_MARK[mark]}'\ ]) \d{{3}} (?:(?P=group)\d{{3}})* )
        (?:[{mark}](?P<fraction>\d+)|\.(?!\d))? (?P<exponent>[eE][-+]?\d+)? (?P<last_sign>-?)
        (?:\ ?(?!(?i:st|nd|rd|th)$)
           (?P<unit>(?:(?:sq|cu|fl)\.?\ |[^\W\d_]|[%‰°℃]|{CURRENCY.pattern})
                    [^\s\d,;|]{{0,9}}(?:(?<=m)[23])?))?""",
        re.VERBOSE,
    )


_NUMBER = {mark: _number_pattern(mark) for mark in OTHER_MARK}
# A point or comma that cannot be separating thousands, or two that must be.
_TELLING_MARK = re.compile(
    r"""[.,](?: \d{3}(?P<repeated>[.,])\d       # 1,234,567  1.234,567
              | (?:\d\d?|\d{4,})(?!\d) | \d+[eE][-+]?\d  # 1,5  1,2345  1,234e5
              | (?<!\d.)\d | (?<=(?<!\d)0.)\d   # ,538  0,538
              | (?<=[\d'\ ]\d{3}.)\d            # 1234,567  1 234,567
            )""",
    re.VERBOSE,
)


def parse_number(cell: str, mark: Mark) -> tuple[float, str] | None:
    """A cell's finite value and the unit written beside it, or None. 12% is 0.12; (5) and 5- are −5."""
    text = cell.strip().translate(_TO_ASCII)
    if text.startswith("(") and text.endswith(")"):
        text = "-" + text[1:-1]
    if not (match := _NUMBER[mark].fullmatch(text)):
        return None
    sign = match["sign"] + match["inner_sign"] + match["last_sign"]
    if len(sign) > 1:
        return None
    whole = match["whole"].replace(match["group"] or " ", "")
    value = float(f"{sign}{whole}.{match['fraction'] or ''}{match['exponent'] or ''}")
    unit = (match["currency"] or "") + (match["unit"] or "")
    return (value / 100 if unit == "%" else value, unit) if math.isfinite(value) else None


def is_number(cell: str) -> bool:
    return any(parse_number(cell, mark) for mark in OTHER_MARK)


def plain_floats(cells: str) -> NDArray[np.float64]:
    """The fast path: one cell a line, either mark as the decimal one, NaN unless a bare finite number."""
    texts = cells.replace(",", ".").replace("_", "?").split("\n")  # float() would read 1_2 as twelve
    try:
        values = np.array(texts, dtype=np.float64)
    except ValueError:
        value_of = {text: _float_or_nan(text) for text in set(texts)}
        values = np.array([value_of[text] for text in texts])
    values[np.isinf(values)] = np.nan
    return values


def _float_or_nan(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


def proven_mark(texts: Iterable[str]) -> Mark | None:
    """The decimal mark that the first telling number shows. 1.234 and 1,234 show none."""
    for text in texts:
        if ("." in text or "," in text) and (found := _TELLING_MARK.search(text)):
            first: Mark = "." if found[0][0] == "." else ","
            return OTHER_MARK[first] if found["repeated"] else first
    return None
