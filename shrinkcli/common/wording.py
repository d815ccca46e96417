"""Numbers, metrics and lists as they stand in a sentence or a table's cell."""

import math
from collections.abc import Sequence
from typing import Any

from shrinkcli.common.metrics import level_of, metric_of
from shrinkcli.common.text import one_line


def number(value: float) -> str:
    value = round(value, 12) + 0.0  # no negative zero
    if abs(value) >= 100:
        return f"{value:.0f}" if abs(value) < 1e9 else f"{value:.3g}"
    return f"{value:.2f}" if abs(value) >= 0.1 else f"{value:.2g}"


def amount(metric: str, value: float, interval: Sequence[float]) -> str:
    """A value with its unit, and its interval in brackets if it has one."""
    start, end = interval
    unit = " samples" if level_of(metric) else " dB" if metric.endswith("_db") else ""
    text = (lambda count: f"{count:z.0f}") if unit == " samples" else number
    return text(value) + unit + (f" [{text(start)}, {text(end)}]" if end - start > 1e-9 else "")


def show(value: Any) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return ""
    if isinstance(value, float):
        return f"{value:.0f}" if 1e3 <= abs(value) < 1e9 else f"{value:.4g}"
    return one_line(str(value))


def with_interval(summary: dict[str, Any], metric: str) -> str:
    """A metric of a summary, as `value ± half the interval`."""
    value, (_, high) = summary.get(metric), summary.get(f"{metric}_ci", (None, None))
    if value is None:
        return next((word for word in ("failed", "diverged") if summary.get(word)), "")
    if metric.endswith("error"):  # in the user's units, so of any size
        if high in (None, value):
            return show(value)
        if not 1e-5 < high - value < 1e6:
            return f"{show(value)} ± {high - value:.2g}"
        decimals = max(0, 1 - math.floor(math.log10(high - value)))  # two digits of the margin
    elif level_of(metric):
        return f"{value:.0f}" + ("" if high in (None, value) else f" ± {math.ceil(high - value)}")
    else:
        decimals = 3 if "share" in metric_of(metric).unit else 2
    return f"{value:z.{decimals}f}" + ("" if high in (None, value) else f" ± {high - value:.{decimals}f}")


def metric_label(name: str) -> str:
    metric = metric_of(name)
    return f"{metric.label} ({metric.unit})" if metric.unit else metric.label


def listed(items: Sequence[str], word: str = "and") -> str:
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else "".join(items)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def percent(share: float) -> str:
    """Only none is 0 %, and only all is 100 %."""
    return f"{share:.0%}"[:-1] + " %" if share in (0, 1) else f"{min(max(round(100 * share), 1), 99)} %"
