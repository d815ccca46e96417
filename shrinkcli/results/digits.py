"""Rounding to the digits that mean something, so that another CPU's round-off does not show in a result."""

from typing import Any

import numpy as np

from shrinkcli.config.dotted import mapped
from shrinkcli.results.files import plain

DIGITS = 7


class Exact(float):
    """A number of a summary that is stored whole, such as a coefficient that later predictions use."""


def rounded_data(data: Any) -> Any:
    """Strict JSON with its numbers rounded."""
    return mapped(plain(data), lambda x: float(x if isinstance(x, Exact) else f"{x:z.{DIGITS}g}"), float)


def rounded(values: np.ndarray) -> np.ndarray:
    """Round to significant digits. Zero, NaN and infinity stay."""
    with np.errstate(all="ignore"):
        shift = DIGITS - 1 - np.floor(np.log10(np.abs(values)))
        # Only whole powers of ten are exact, so divide by one where multiplying by its inverse would not be.
        power = 10.0 ** np.abs(shift)
        near = np.where(shift >= 0, np.round(values * power) / power, np.round(values / power) * power)
    return np.where(np.isfinite(near), near, values) + 0.0
