"""Numbers, metrics and lists as they stand in a sentence."""

from collections.abc import Sequence

from shrinkcli.common.metrics import level_of, metric_of


def metric_noun(metric: str) -> str:
    return metric_of(metric).noun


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


def listed(items: Sequence[str], word: str = "and") -> str:
    return f"{', '.join(items[:-1])} {word} {items[-1]}" if len(items) > 1 else "".join(items)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def percent(share: float) -> str:
    """Only none is 0 %, and only all is 100 %."""
    return f"{share:.0%}"[:-1] + " %" if share in (0, 1) else f"{min(max(round(100 * share), 1), 99)} %"
