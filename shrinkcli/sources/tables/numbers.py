"""How people write numbers in cells: decimal marks, thousands separators, signs and units."""

import math
import re
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic_core import SchemaValidator, core_schema

Mark = Literal[".", ","]
OTHER_MARK: dict[Mark, Mark] = {".": ",", ",": "."}

CURRENCY = re.compile(r"[A-Z]{0,2}[$€£¥₹₩₽₺₪]|Rs\.?|kr\.?|USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|INR")
_TO_ASCII = str.maketrans("−–－＋．，％’\u00a0\u202f\u2009", "---+.,%'   ")


def _number_pattern(mark: Mark) -> re.Pattern[str]:
    return re.compile(
        rf"""(?P<sign>[-+]?) (?:(?P<currency>{CURRENCY.pattern})\ ?)? (?P<inner_sign>[-+]?) (?=[{mark}]?\d)
        (?P<whole> \d* | [1-9]\d{{0,2}} (?P<group>[{OTHER_MARK[mark]}'\ ]) \d{{3}} (?:(?P=group)\d{{3}})*
                       (?![eE][-+]?\d) )
        (?:[{mark}](?P<fraction>\d+)|\.(?!\d))? (?P<exponent>[eE][-+]?\d+)? (?P<last_sign>-?)
        (?:\ ?(?!(?i:st|nd|rd|th)$)
           (?P<unit>(?:(?:sq|cu|fl)\.?\ |[^\W\d_]|[%‰°℃]|{CURRENCY.pattern})
                    [^\s\d,;|]{{0,9}}(?:(?<=m)[23])?))?""",
        re.VERBOSE,
    )


_NUMBER = {mark: _number_pattern(mark) for mark in OTHER_MARK}
# Pydantic turns text into the same floats as Python does, two or three times as fast, and does not stop at a gap.
_FINITE = core_schema.float_schema(allow_inf_nan=False)
_FLOATS = SchemaValidator(
    core_schema.list_schema(core_schema.with_default_schema(_FINITE, default=math.nan, on_error="default"))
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
    texts = cells.replace(",", ".").replace("_", "?").split("\n")  # 1_2 would be read as twelve
    return np.fromiter(_FLOATS.validate_python(texts), np.float64, len(texts))
