"""Numbers, metrics and lists as they stand in a sentence."""

from collections.abc import Sequence

_NOUNS = {
    "mse_db": "MSE",
    "msd_db": "mean square deviation",
    "excess_mse_db": "excess MSE",
    "erle_db": "ERLE",
    "zeros": "the number of zeros",
    "near_zeros": "the number of near-zero weights",
    "zeroed_energy": "the share of the plant's energy on zeroed taps",
    "faulty_zeroed": "the share of faulty sensors that are zeroed",
    "size": "the number of variables",
    "fold_size": "the number of variables in a fold",
    "true_selected": "the number of true variables selected",
    "false_selected": "the number of false variables selected",
}


def level_of(metric: str) -> str:
    """The name of the level if the metric counts the samples to reach one, and else empty."""
    return metric.removeprefix("samples_to_") if metric.startswith("samples_to_") else ""


def metric_noun(metric: str) -> str:
    if level := level_of(metric):
        return f"the time to reach the level {level}"
    return _NOUNS.get(metric) or metric.removesuffix("_db").replace("held_out", "held-out").replace("_", " ")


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
