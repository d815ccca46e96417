"""Whole recordings: the response is right, or the verdict says why not."""

import numpy as np
import pytest
from scipy import signal

from benchmarks import recordings as made
from shrinkcli.response.convolution import Lags
from shrinkcli.response.estimate import estimate_response
from shrinkcli.response.signals import Signal
from shrinkcli.response.verdict import Verdict

RATE, SAMPLES = 8000, 32_000
PATH = np.array(made.echo_path(1))
needs_speech = pytest.mark.skipif(not made.HAS_SPEECH, reason="needs espeak-ng")


@pytest.fixture
def rng():
    return np.random.default_rng(7)


@pytest.fixture(params=[pytest.param(made.speech, marks=needs_speech), made.coloured])
def x(request, rng):
    return request.param(rng, SAMPLES, RATE)


def output(rng, x, path=PATH, delay=0, snr_db=30):
    return made.with_noise(rng, made.echo_of(x, path, delay), snr_db)


def judged(x, d, taps=None):
    estimate = estimate_response(Signal(x), Signal(d), taps)
    return estimate, Verdict(estimate, RATE)


def error_db(x, d, path=PATH, delay=0, taps=None):
    estimate, verdict = judged(x, d, taps)
    assert verdict.doubts == []
    return made.misalignment_db(estimate.fit.model.first, estimate.weights, path, delay)


def doubt(x, d, cause, taps=None):
    estimate, verdict = judged(x, d, taps)
    assert [doubt.cause for doubt in verdict.doubts] == [cause]
    return estimate, verdict.doubts[0].text


@pytest.mark.parametrize("delay", [0, 9000, -3000])
def test_the_delay_is_found_either_way(rng, x, delay):
    assert error_db(x, output(rng, x, delay=delay), delay=delay) < -30


@pytest.mark.parametrize(("x_scale", "d_scale"), [(1e-150, 1e-150), (1e150, 1e140), (1, 1e-9)])
def test_levels_and_offsets_do_not_matter(rng, x_scale, d_scale):
    x = made.white(rng, 4000)
    d = output(rng, x)
    plain, _ = judged(x, d)
    moved, _ = judged((x + 2.5) * x_scale, (d + 20) * d_scale)
    assert moved.weights * (x_scale / d_scale) == pytest.approx(plain.weights, abs=1e-6)


@needs_speech
def test_a_room_with_and_without_double_talk(rng):
    x, room = made.speech(rng, 160_000, RATE), made.room(rng, 3000)
    d = output(rng, x, room, snr_db=35)
    clean = error_db(x, d, room)
    assert clean < -35 and error_db(x, made.with_talk(d, made.speech(rng, 24_000, RATE), 50_000), room) < clean + 3


@pytest.mark.parametrize("size", [10, 80, 9.9e37])
def test_clicks_of_any_size(rng, x, size):
    d = output(rng, x)
    assert error_db(x, d + size * (rng.random(SAMPLES) < 0.002)) < error_db(x, d) + 3


def test_a_second_echo_far_from_the_first(rng):
    x, path = made.white(rng, SAMPLES), np.r_[1, np.zeros(4000), 0.05]
    assert error_db(x, output(rng, x, path), path) < -32


def test_a_sparse_path_gets_the_lasso(rng):
    x, path = made.white(rng, 8000), made.sparse_path(rng, 500)
    estimate, _ = judged(x, output(rng, x, path, snr_db=20), 512)
    # Least squares would give -20 dB + 10·log10(512 / 8000), which is -32 dB.
    assert estimate.fit.lasso == "chosen" and made.misalignment_db(0, estimate.weights, path) < -38


def test_measuring_signals(rng):
    room = made.room(rng, 700)
    for x in made.sweep(rng, SAMPLES, RATE), np.tile(signal.max_len_seq(11)[0] - 0.5, 12):
        estimate, verdict = judged(x, output(rng, x, room, snr_db=40))
        assert not verdict.doubts and made.misalignment_db(estimate.fit.model.first, estimate.weights, room) < -20


def test_swapped_and_unrelated(rng, x):
    doubt(output(rng, x, delay=50), x, "swapped")
    doubt(x, output(rng, np.roll(x[::-1], 5000)), "unexplained")


@pytest.mark.parametrize("ppm", [200, -40])
def test_drift_and_its_size(rng, x, ppm):
    estimate, text = doubt(x, made.drifted(output(rng, x), ppm), "drift")
    assert 1e6 * estimate.drift.ratio == pytest.approx(ppm, rel=0.05) and "ppm" in text


@pytest.mark.parametrize("after", [{"delay": 20}, {"path": 0.7 * PATH}, {"path": made.echo_path(5)}])
def test_a_moving_path_and_its_time(rng, x, after):
    estimate, text = doubt(x, np.r_[output(rng, x)[:20_000], output(rng, x, **after)[20_000:]], "path_change")
    assert estimate.path_change.rows == pytest.approx([20_000], abs=2000) and "at about 2." in text


def test_the_taps_reach_both_paths_for_the_adaptive_filters_to_track(rng, x):
    estimate, _ = doubt(x, np.r_[output(rng, x)[:22_000], output(rng, x, delay=700)[22_000:]], "path_change")
    assert estimate.fit.model.lags.holds(Lags(5, 710))


def test_a_slow_solve_on_a_noisy_recording_keeps_its_ridge(rng, monkeypatch):
    monkeypatch.setattr("shrinkcli.response.least_squares._STALLED", 0)
    x = made.coloured(rng, 8000)
    assert error_db(x, output(rng, x, snr_db=60)) < -60


def test_too_few_taps(rng, x):
    room = made.room(rng, 800)
    assert "--taps 200 cuts" in doubt(x, output(rng, x, room), "cut_short", taps=200)[1]


def test_a_recording_too_short_for_its_response(rng):
    x = made.white(rng, 3000)
    assert judged(x, output(rng, x, made.room(rng, 4000)))[1].doubts


def test_tones_determine_no_taps(rng):
    x = np.sin(0.3 * np.arange(SAMPLES)) + np.sin(1.1 * np.arange(SAMPLES))
    assert "2 steady tones" in doubt(x, output(rng, x), "narrow_band")[1]


def test_a_tone_without_noise_does_not_stall_the_solver():
    x = np.sin(np.pi / 4 * np.arange(8000))
    doubt(x, made.echo_of(x, PATH), "narrow_band")


def test_one_pulse_cannot_be_tested_but_many_can(rng):
    doubt(x := signal.unit_impulse(4000, 100), output(rng, x), "one_pulse")
    x = np.tile(signal.unit_impulse(500, 100), 16)
    assert error_db(x, output(rng, x)) < -35


def test_a_band_limited_input_determines_its_band_and_the_errors_are_as_stated(rng):
    x = signal.oaconvolve(made.white(rng, SAMPLES + 500), signal.firwin(501, 0.5, window=("kaiser", 12)), "valid")
    room = made.room(rng, 400)
    estimate, verdict = judged(x, output(rng, x, room))
    bands, model, unit = estimate.bands, estimate.fit.model, estimate.pair.x.level / estimate.pair.d.level
    assert not verdict.doubts and "only from 0 to 2,0" in next(verdict.notes())
    error = np.abs(np.fft.rfft(model.on(Lags(0, 1024)).weights - np.pad(room, (0, 624)) * unit))
    assert np.mean((error / bands.standard_errors)[:240] ** 2) == pytest.approx(1, abs=0.5)
    assert np.abs(estimate.weights).max() < 2 * np.abs(room).max()


def test_good_recordings_are_trusted():
    """The rates on many more, and on bad ones, come from benchmarks/identify_trust.py."""
    doubted = 0
    for number in range(30):
        rng = np.random.default_rng([5, number])
        x = [made.white, made.coloured, made.bursts][number % 3](rng, 6000, RATE)
        d = made.with_noise(rng, made.echo_of(x, made.line_echo(rng)), rng.choice([10, 40]), made.coloured)
        doubted += bool(judged(x, d)[1].doubts)
    assert doubted <= 1


@pytest.mark.parametrize("gain", [0, 1])
@needs_speech
def test_the_time_of_a_change_to_a_path_that_is_weighted_down(rng, gain):
    x = made.speech(rng, 96_000, 16_000)
    d = np.r_[output(rng, x, PATH, 300, 35)[:55_000], gain * output(rng, x, PATH, 340, 35)[55_000:]]
    (row,) = doubt(x, d, "path_change")[0].path_change.rows
    between = x[slice(*sorted([row, 55_000]))]
    assert between @ between < 0.02 * (x @ x)  # no time can be told from another within a pause


LAG = 0.05 * 0.95 ** np.arange(400)


def test_one_step_cannot_be_tested_but_many_can(rng):
    x = np.repeat([0.0, 1.0], [200, 800])
    assert "single step" in doubt(x, output(rng, x, LAG, snr_db=50), "one_pulse")[1]
    x = np.tile(np.repeat([0.0, 1.0], 250), 10)
    assert error_db(x, output(rng, x, LAG, snr_db=50), LAG) < -20


def test_a_trend_in_the_output_of_a_slow_input(rng):
    x = np.repeat(rng.integers(0, 2, 300), 10).astype(float)
    d = output(rng, x, LAG, snr_db=45)
    trend = np.linspace(0, 0.6, 3000)
    assert error_db(x, d + trend, LAG) < error_db(x, d, LAG) + 3 < -22
    estimate, verdict = judged(x, d + trend)
    assert estimate.trend == pytest.approx(trend.std(), rel=0.02) and "slow trend" in next(verdict.notes())
    doubt(x, d + 0.003 * made.white(rng, 3000).cumsum(), "wandering")


def test_hum_is_removed_though_its_frequency_wanders(rng, x):
    room, time = made.room(rng, 600), np.arange(SAMPLES) / RATE
    d, phase = output(rng, x, room), 2 * np.pi * (50 * time + 0.004 * time**2)
    humming = d + d.std() * (np.sin(phase) + 0.3 * np.sin(3 * phase))
    assert error_db(x, humming, room) < error_db(x, d, room) + 2
    estimate, verdict = judged(x, humming)
    assert np.multiply(estimate.hum, RATE) == pytest.approx([50, 150], abs=0.1) and not estimate.trend
    assert "50 and 150 Hz" in next(verdict.notes()) and not judged(x, d)[0].pair.hum


def test_the_notes_of_music_are_no_hum():
    for rng in map(np.random.default_rng, [5, 10]):
        x = made.music(rng, 88_200, 44_100)
        assert not judged(x, output(rng, x, made.room(rng, 3500), snr_db=20))[0].pair.hum


@pytest.mark.parametrize("snr_db", [40, 300])
def test_an_integrator_is_not_taken_for_a_swapped_pair(rng, snr_db):
    x = made.white(rng, 4000)
    doubt(x, output(rng, x, np.ones(4000), snr_db=snr_db), "integrator")


def test_the_gains_error_covers_the_tail_that_was_trimmed(rng):
    scores = []
    for _ in range(40):
        x = made.white(rng, 1500)
        estimate, _ = judged(x, output(rng, x, LAG))
        scores.append(abs(estimate.weights.sum() - LAG.sum()) / estimate.gain_error)
    assert np.mean(np.array(scores) > 2) <= 0.1 and np.median(scores) > 0.2


def test_unrelated_random_walks_are_not_trusted_and_are_no_tones(rng):
    doubts = [judged(*rng.standard_normal((2, samples)).cumsum(axis=1))[1].doubts for samples in [300, 1000] * 10]
    assert sum(map(bool, doubts)) >= 18 and not any("steady tone" in one.text for own in doubts for one in own)


def test_round_off_is_not_weighted_down(rng, x):
    estimate, _ = judged(x, made.echo_of(x, PATH))
    assert np.mean(estimate.fit.weighting.read(1000, len(x)) < 1) < 0.01


def test_a_fit_that_does_not_converge_is_given_but_not_trusted(rng, monkeypatch):
    monkeypatch.setattr("shrinkcli.response.least_squares._MOST_ITERATIONS", 8)
    monkeypatch.setattr("shrinkcli.response.least_squares._FINE", 0)
    x = made.coloured(rng, 8000)
    doubt(x, output(rng, x), "not_converged")
