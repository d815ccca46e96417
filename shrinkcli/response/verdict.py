"""Says in plain words whether a response can be trusted, and what else its user should know."""

from collections.abc import Iterator

import numpy as np

from shrinkcli.response.estimate import Estimate
from shrinkcli.response.fit import MOST_ERROR, RELATED

_WHOLE_BAND = 0.99


class Verdict:
    """`rate` is in Hz. Without it, times are in samples and frequencies in cycles per sample."""

    def __init__(self, estimate: Estimate, rate: float | None) -> None:
        self._estimate, self.rate = estimate, rate
        self.whole_band = bool(np.mean(estimate.determined) >= _WHOLE_BAND)
        edges = np.flatnonzero(np.diff(np.r_[0, estimate.determined, 0])).reshape(-1, 2) - [0, 1]
        self.bands: list[list[float]] = (edges * (rate or 1) / 2 / (len(estimate.determined) - 1)).tolist()
        """The ranges of frequencies that the input determines."""
        cause = self._cause()
        self.doubts = {cause: self._explanation(cause)} if cause else {}
        """Each in words, by its cause, which is a word for scripts."""

    def notes(self) -> Iterator[str]:
        estimate, pair = self._estimate, self._estimate.pair
        if estimate.fit.lasso == "failed":
            yield "The lasso did not converge on this input, so the response is the least-squares one."
        if estimate.spikes:
            yield f"Spikes far beyond any response were removed from the output: {estimate.spikes:,} of its samples."
        if estimate.drift:
            yield (
                f"The two clocks differ by {_rounded(abs(estimate.drift) * 1e6)} ppm, so that the delay "
                f"{'grows' if estimate.drift > 0 else 'shrinks'}. The input was resampled to the output's clock, and "
                "the lags are those at the start."
            )
        if self.doubts:
            return
        if estimate.delay < 0:
            yield (
                f"The output leads the input by {self._duration(-estimate.delay)}. That is fine if its "
                "recording started later. If both started together, the input and the output are swapped."
            )
        if estimate.delay == 0 and abs(estimate.weights.sum()) < (1 + RELATED) * abs(estimate.weights).max():
            yield "The output follows within one sample. If a controller set the input from it, this is its inverse."
        if self.bands and not self.whole_band:
            unit = "Hz" if self.rate else "cycles per sample"
            yield (
                f"The input determines the response only at {np.mean(estimate.determined):.0%} of the frequencies, "
                f"between {_rounded(self.bands[0][0])} and {_rounded(self.bands[-1][1])} {unit}. The response holds "
                "for inputs like this one, but its single taps may differ from the true ones. Use white noise or a "
                "sweep to measure the rest."
            )
        if pair.period and estimate.fit.method != "ARX":
            yield f"The input repeats every {self._duration(pair.period)}, so lags that far apart cannot be told apart."

    def _cause(self) -> str | None:
        fit = self._estimate.fit
        if fit.pair.is_narrow:
            return "narrow_band"
        if self._estimate.swapped:
            return "swapped"
        if not fit.model.converged:
            return "not_converged"
        if fit.error <= MOST_ERROR:
            return None
        return "unexplained" if fit.shares["imprecise"] > RELATED else max(fit.errors, key=fit.errors.__getitem__)

    def _explanation(self, cause: str) -> str:
        fit = self._estimate.fit
        when = f"{_rounded(fit.change_row / self.rate)} s" if self.rate else f"sample {_rounded(fit.change_row)}"
        return {
            "narrow_band": "The input has too little bandwidth, as a few steady tones have, to fix the delay or the "
            "taps. Use noise or a sweep, or resample both signals to a lower rate.",
            "swapped": "The input and the output seem to be swapped: the output comes first, and the response in the "
            "other direction is the more plausible one. Give them in the other order.",
            "not_converged": "The fit did not converge, so these taps are only its last attempt. Use an input with a "
            "wider band, or give fewer taps with --taps.",
            "unexplained": "The input explains little more of the output than chance would. The recordings may be "
            "unrelated, very noisy or too short.",
            "imprecise": "Most of its error is from noise. Record for longer, or with a stronger input.",
            "path_change": f"Most of its error is from a system that changes, most clearly at about {when}. Strong "
            "distortion looks the same. Identify each part by itself, or see how the adaptive filters track it.",
            "cut_short": f"Most of its error is from the taps that --taps {fit.model.lags.taps} leaves out. Leave out "
            "--taps, or raise it.",
            "too_long": "Most of its error is from a tail that has not died out. Record for longer, with an input that "
            "does not repeat, or at a lower rate. If the output is a running sum, give its differences instead.",
            "feedback": "Part of it comes with or before the input, as when a controller sets the input from the "
            "output. Open the loop, or give the set point as the input. If there is no such loop, add --open-loop.",
            "other_input": f"Most of its error is from {self._estimate.other_input}, which moves with the input and "
            "may reach the output too. Vary the two independently, or remove it from the file if it is no input.",
        }[cause]

    def _duration(self, samples: int) -> str:
        seconds = f" ({_rounded(samples / self.rate)} s)" if self.rate else ""
        return f"{samples:,} sample{'s' * (samples != 1)}{seconds}"


def _rounded(value: float) -> str:
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 1000 else f"{rounded:g}"
