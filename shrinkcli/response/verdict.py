"""Says in plain words whether a response can be trusted, and what else its user should know."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from shrinkcli.response.bands import FEW_TONES, runs_of
from shrinkcli.response.estimate import Estimate
from shrinkcli.response.pair import MAX_TAPS

_LEAST_EXPLAINED, _LEAST_WHITENED_ERLE = 0.25, 1.15
_MOST_ERROR = 0.1
_MOST_CUT_OFF = 1e-3
_MOST_WANDER, _MOST_WANDER_WITHOUT_TREND = 0.4, 0.12  # of the residual's power
_SLOW_INPUT = 2.0  # the input's power at 0 Hz over its mean
_LEAST_BAND, _WHOLE_BAND = 0.05, 0.99
_NOTABLE_OFFSET = 0.1  # of a signal's level
_NOTABLY_TURNED_DOWN = 0.02  # of the rows


class Doubt(NamedTuple):
    cause: str
    """A word for scripts."""
    text: str


class Verdict:
    """`rate` is in Hz. Without it, times are in samples and frequencies in cycles per sample."""

    def __init__(self, estimate: Estimate, rate: float | None) -> None:
        self._estimate, self.rate = estimate, rate
        self._frequency_unit = "Hz" if rate else "cycles per sample"
        self.whole_band = bool(np.mean(estimate.bands.determined) >= _WHOLE_BAND)
        self.explained = max(0.0, 1 - 1 / estimate.fit.held_out_erle)
        # A fault in the recordings also makes the response look long or imprecise, so only that fault is named.
        faults = list(self._faults())
        self.doubts = faults[:1] or list(self._limits())
        # Unrelated recordings that share a word or a note look like a path that holds for a moment. Both are named.
        if [fault.cause for fault in faults] == ["path_change", "unexplained"]:
            self.doubts = faults

    def notes(self) -> Iterator[str]:
        estimate, pair = self._estimate, self._estimate.pair
        if estimate.fit.lasso == "failed":
            yield "The lasso did not converge on this input, so the response is the least-squares one."
        if estimate.spikes:
            yield f"Spikes far beyond any echo were removed from the output: {estimate.spikes:,} of its samples."
        if tones := [_rounded(frequency * (self.rate or 1)) for frequency in estimate.hum]:
            which = f"{len(tones)} from {tones[0]} to {tones[-1]}" if len(tones) > 2 else " and ".join(tones)
            yield (
                "Steady tones that the input lacks, such as hum, were removed from the output: "
                f"{which} {self._frequency_unit}."
            )
        if estimate.trend:
            yield f"A slow trend with an RMS of {estimate.trend:.3g} was removed from the output."
        if max(abs(pair.x.mean) / pair.x.level, abs(estimate.output_offset) / pair.d.level) > _NOTABLE_OFFSET:
            yield (
                f"Offsets were removed: {pair.x.mean:.4g} from the input and {estimate.output_offset:.4g} from the "
                "output."
            )
        if self.doubts:
            return
        if estimate.delay < 0:
            yield (
                f"The output leads the input by {self._duration(-estimate.delay)}. That is fine if its "
                "recording started later. If both started together, the input and the output are swapped."
            )
        if not self.whole_band:
            yield (
                f"The input determines the response only {self._bands()}. At other frequencies the input is too weak "
                "for the noise, so the response there is unknown, and single taps may differ from the true ones. "
                "The response holds for inputs like this one. Play white noise or a sweep to measure the rest."
            )
        if pair.period:
            yield f"The input repeats every {self._duration(pair.period)}, so lags that far apart cannot be told apart."
        if estimate.share_turned_down > _NOTABLY_TURNED_DOWN:
            yield (
                f"{100 * estimate.share_turned_down:.0f} % of the samples were weighted down, as the output has "
                "something there that the input does not explain, such as double talk, clicks or distortion."
            )

    def _faults(self) -> Iterator[Doubt]:
        """What is wrong with the recordings themselves, from the most basic."""
        estimate = self._estimate
        bands, change = estimate.bands, estimate.path_change
        if (
            bands.tones
            and bands.tones < max(FEW_TONES, estimate.extent.lags.taps)
            and self.explained >= _LEAST_EXPLAINED
        ):
            tones = "one steady tone" if bands.tones == 1 else f"{bands.tones} steady tones"
            yield Doubt(
                "narrow_band",
                f"The input is only {tones}. That determines the gain and phase at each tone, but neither the "
                "delay nor the taps. Play noise, speech or a sweep.",
            )
        if estimate.pair.is_one_pulse():
            yield Doubt(
                "one_pulse",
                "The input is a single pulse, so each tap rests on one sample of the output and cannot be tested on "
                "others. Repeat the pulse several times, or play noise or a sweep.",
            )
        elif estimate.pair.is_one_step():
            yield Doubt(
                "one_pulse",
                "The input is a single step, so each tap rests on one moment of the output and cannot be tested on "
                "others. Step up and down several times, or play noise or a sweep.",
            )
        if estimate.drift:
            ratio = estimate.drift.ratio
            yield Doubt(
                "drift",
                f"The clocks drift apart by about {_rounded(abs(ratio) * 1e6)} ppm: the delay "
                f"{'grows' if ratio > 0 else 'shrinks'} by {_rounded(abs(ratio) * estimate.pair.rows)} samples over "
                f"the recording. Record both signals with one clock, or resample the output to {1 / (1 + ratio):.7f} "
                "times as many samples.",
            )
        if estimate.integrator:
            yield Doubt(
                "integrator",
                "The output follows the running sum of the input, as a position follows a speed, so the response does "
                "not die out within the recording. Give the output's differences from one sample to the next. The "
                "response is the running sum of theirs.",
            )
        if estimate.swapped:
            yield Doubt(
                "swapped",
                "The input and the output seem to be swapped: the output comes first, and the response in the "
                "other direction is the more plausible one. Give them in the other order.",
            )
        if change and (estimate.pair.is_correlated or self.explained >= _LEAST_EXPLAINED):
            times = [self._time(row) for row in change.rows]
            when = f"at about {' and again at about '.join(times)}" if times else "throughout the recording"
            if self.explained < _LEAST_EXPLAINED:
                text = f"Either the path changes {when}, or the recordings are unrelated and only share a sound."
            else:
                text = (
                    f"The path changes {when}, so no one response holds for the whole recording. Strong distortion "
                    "and automatic gain control also do this."
                )
            yield Doubt(
                "path_change", f"{text} Identify each part by itself, or see how the adaptive filters track it."
            )
        if self.explained < _LEAST_EXPLAINED and not self._is_cut_short():
            yield Doubt(
                "unexplained",
                f"The input does not explain the output: on stretches that were not fitted, the best response "
                f"predicts {100 * self.explained:.0f} % of its power. The recordings may be unrelated, swapped, very "
                "noisy or too short.",
            )
        elif estimate.fit.whitened_erle < _LEAST_WHITENED_ERLE and not estimate.pair.is_correlated:
            yield Doubt(
                "unexplained",
                "The input does not explain how the output moves from one sample to the next. The two only wander "
                "alike, as unrelated slow signals often do. Record for longer, with an input that changes faster.",
            )

    def _limits(self) -> Iterator[Doubt]:
        """What is wrong with the fit to recordings that have no fault."""
        estimate, pair = self._estimate, self._estimate.pair
        needed, taps = estimate.extent.lags, len(estimate.weights)
        if not estimate.fit.least_squares.converged:
            yield Doubt(
                "not_converged",
                "The fit did not converge, so these taps are only its last attempt. Play a wider band, or give "
                "fewer taps with --taps.",
            )
        if self._is_cut_short() and taps < needed.taps:
            yield Doubt(
                "cut_short",
                f"--taps {taps} cuts the response short: it needs about {needed.taps:,} taps, and those left out make "
                f"{_rounded(100 * min(estimate.share_cut_off, 1))} % of the echo. Leave out --taps, or raise it.",
            )
            return
        if self._output_wanders():  # which also lengthens the response
            yield Doubt(
                "wandering",
                "The output wanders slowly in a way that the response does not predict, and the fit takes part of "
                "that for the input's doing. Give the differences of both signals from one sample to the next, which "
                "have the same response.",
            )
            return
        if self._is_cut_short():
            if needed.taps >= 0.9 * MAX_TAPS:
                why = f"the limit of {MAX_TAPS:,} taps. Resample both signals to a lower rate."
            elif pair.period == pair.most_taps:
                why = f"the input's period of {self._duration(pair.most_taps)}. Play a signal with a longer period."
            else:
                why = f"the {pair.most_taps:,} taps that {pair.rows:,} samples can determine. Record for longer."
            yield Doubt("too_long", f"The response is cut short: it goes on past {why}")
        if estimate.bands.error > _MOST_ERROR:
            yield Doubt(
                "imprecise",
                f"The recording is too short or too noisy for {taps:,} taps: about "
                f"{_rounded(100 * min(estimate.bands.error, 1))} % of the predicted echo is error. Record for longer.",
            )
        elif np.mean(estimate.bands.determined) < _LEAST_BAND:
            yield Doubt(
                "narrow_band",
                f"The input's band is too narrow: it determines the response only {self._bands()}, which does not "
                "fix the taps. Play a wider band, or resample both signals to a lower rate.",
            )

    def _output_wanders(self) -> bool:
        """It misleads the fit only if the input is slow too."""
        pair, weighting = self._estimate.pair, self._estimate.fit.weighting
        is_slow = pair.input_spectrum[0] >= _SLOW_INPUT * pair.input_spectrum.mean()
        most = _MOST_WANDER_WITHOUT_TREND if pair.trend.any() else _MOST_WANDER
        return bool(is_slow and weighting.wander > most)

    def _is_cut_short(self) -> bool:
        return self._estimate.share_cut_off > _MOST_CUT_OFF and self._estimate.whole_erle > 1 / (1 - _LEAST_EXPLAINED)

    def _bands(self) -> str:
        determined = self._estimate.bands.determined
        runs, step = runs_of(determined), (self.rate or 1) / 2 / (len(determined) - 1)
        if not runs:
            return "at single frequencies"
        low, high = runs[0][0], runs[-1][1] - 1
        ends = f"{_rounded(low * step)} to {_rounded(high * step)} {self._frequency_unit}"
        share = np.mean(determined[low : high + 1])
        return f"from {ends}" if share > 0.9 else f"at {100 * share:.0f} % of the frequencies from {ends}"

    def _time(self, row: int) -> str:
        return f"{_rounded(row / self.rate)} s" if self.rate else f"sample {_rounded(row)}"

    def _duration(self, samples: int) -> str:
        seconds = f" ({_rounded(samples / self.rate)} s)" if self.rate else ""
        return f"{samples:,} sample{'s' * (samples != 1)}{seconds}"


def _rounded(value: float) -> str:
    rounded = float(f"{value:.3g}")
    return f"{rounded:,.0f}" if rounded >= 1000 else f"{rounded:g}"
