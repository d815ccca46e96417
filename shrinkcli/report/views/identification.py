"""The report of an impulse response found from two recordings."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from shrinkcli.common.wording import counted, metric_label, percent, with_interval
from shrinkcli.report.table import TextTable
from shrinkcli.results.data import ResultData

if TYPE_CHECKING:
    from shrinkcli.report.style import Plot

_FITS = {"lasso": "Lasso, which beat least squares", "ARX": "A model with poles (ARX)"}
_LEVELS = {"error_db": "Expected error", "erle_db": "ERLE as recorded", "held_out_erle_db": "Held-out ERLE, weighted"}


def conclusion(result: ResultData) -> Iterator[str | TextTable]:
    if not (response := result.summary.get("response")):  # format 1 has none
        return
    if response["trusted"]:
        where = "" if response["whole_band"] else " at the frequencies that the input determines"
        yield f"The response in response.csv can be trusted{where}."
    yield from (f"Do not trust the response. {problem}" for problem in response["problems"])
    how = (
        "The expected error is that of the response's prediction, over the prediction's power. "
        "ERLE is the output's power over the power that is left unexplained."
    )
    yield TextTable("Response", ["Property", "Value"], _properties(response, result.summary["rate"]), how)


def notes(result: ResultData) -> Iterator[str]:
    yield from result.summary["notes"]
    for name, summary in result.summary["methods"].items():
        if summary["diverged"]:
            yield f"{result.label(name)} diverged, so it has no weights."


def tables(result: ResultData) -> Iterator[TextTable]:
    if methods := result.summary["methods"]:
        how = (
            "ERLE over the last fifth of the time in which there is input, and zeros at the end. "
            "A filter can reach a high ERLE with wrong weights."
        )
        rows = [
            [result.label(name), with_interval(own, "erle_db"), "" if own["zeros"] is None else f"{own['zeros']:,.0f}"]
            for name, own in methods.items()
        ]
        yield TextTable("Adaptive filters", ["Method", metric_label("erle_db"), metric_label("zeros")], rows, how)


def plots(result: ResultData) -> Iterator["Plot"]:
    from shrinkcli.report import response_figures as draw
    from shrinkcli.report.curves import curves_figure, weights_figure
    from shrinkcli.report.style import Plot

    rate, response, weights = result.summary["rate"], result.summary.get("response"), result.tables["weights"]
    curves = {result.label(name): curve for name, curve in result.by_method("curves").items()}
    if response:
        doubt = "" if response["trusted"] else " It cannot be trusted."
        caption = f"The response that was fitted to the whole recording, and its decay from its peak.{doubt}"
        yield Plot("response", caption, draw.response_figure(result.tables["response"], rate))
        caption = (
            "The response's gain with its standard error, and its phase without the bulk delay wherever the gain is "
            "6 dB above that error. "
            f"Any band that the input does not determine is shaded.{doubt}"
        )
        yield Plot("frequency_response", caption, draw.frequency_figure(result.tables["frequency_response"], rate))
        caption = (
            "The output's power over the residual's (ERLE), smoothed over time, and below it the weight that the fit "
            "gave to the samples. Pauses are gaps."
        )
        yield Plot(
            "erle", caption, draw.erle_figure(result.tables["response_curve"], curves, response["changes_at"], rate)
        )
    else:
        caption = "The output's power over the residual's (ERLE). Digital silence is a gap."
        yield Plot("erle", caption, curves_figure(curves, "erle_db", rate=rate))
    # A filter that failed has no weights, and is not to be shown as one that diverged.
    names = [name for name, summary in result.summary["methods"].items() if not summary.get("failed")]
    if names:
        by_label = {result.label(name): weights[name].to_numpy(float) for name in names}
        taps = weights["tap"].to_numpy()
        if response and len(taps) > draw.MOST_STEMS:
            figure = draw.long_weights_figure(taps, by_label)
        else:
            figure = weights_figure(taps, by_label, "Tap (lag in samples)")
        yield Plot("impulse_responses", "The weights that each adaptive filter ends with.", figure)
        figure = curves_figure({label: curves[label] for label in by_label}, "zeros", rate=rate)
        yield Plot("zero_counts", "The number of each adaptive filter's weights that are exactly 0.", figure)


def _properties(response: dict[str, Any], rate: float | None) -> list[list[str]]:
    first, taps, delay = response["first_tap"], response["taps"], response["delay"]
    rows = [
        ["Taps", f"{taps:,}, at lags {first:,} to {first + taps - 1:,}"],
        ["Bulk delay", counted(delay, "sample") + (f" ({_duration(delay / rate)} at {rate:,.7g} Hz)" if rate else "")],
        ["Fit", _FITS.get(response["fit"], "Least squares")],
        *([name, f"{response[key]:.1f} dB"] for key, name in _LEVELS.items() if key in response),
        ["Samples weighted down", percent(response["share_turned_down"])],
    ]
    if response["trusted"] and any(low == 0 for low, _ in response["determined_bands"]):
        rows.append(["Gain at 0 Hz", f"{response['gain']:.4g} (standard error {response['gain_error']:.2g})"])
    return rows


def _duration(seconds: float) -> str:
    return f"{1000 * seconds:.4g} ms" if abs(seconds) < 1 else f"{seconds:,.6g} s"
