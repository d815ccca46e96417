"""The fitted response of `shrink identify`: its accuracy, time and memory, beside a plain SciPy script."""

import time

import numpy as np
import soundfile
from scipy import linalg, signal

from benchmarks import recordings as made
from benchmarks.harness import Row, best_seconds, rows_of
from benchmarks.shell import SCRATCH, shrink
from shrinkcli.response.estimate import estimate_response
from shrinkcli.response.signals import Signal

RATE, SECONDS, TAPS, SNR_DB = 16_000, 20, 6912, 35
SCIPY = "SciPy script"


def scipy_script(x, d, taps):
    """What a user might write. It is told the length, and that there is no delay."""
    lags = slice(len(x) - 1, len(x) - 1 + taps)
    return linalg.solve_toeplitz(signal.correlate(x, x, method="fft")[lags], signal.correlate(d, x, method="fft")[lags])


def ours(x, d, taps=None):
    return estimate_response(Signal(x), Signal(d), taps)


def error_of(estimate, response):
    return made.misalignment_db(estimate.fit.model.first, estimate.weights, response)


def accuracy_row(job, size, ours_db, peer_name, peer_db, margin_db, note=""):
    """Misalignment in parts per million of the response's energy, so that a ratio of 10 is 10 dB."""
    mine, theirs = (1e6 * 10 ** (value / 10) for value in (ours_db, peer_db))
    note = f"{ours_db:.1f} dB against {peer_db:.1f} dB{note}"
    return Row(job, size, mine, peer_name, theirs, "ppm", 10 ** (margin_db / 10), note=note)


def rooms(job, full):
    """Each figure is the median over rooms and speakers."""
    errors, seconds = [], []
    for seed in range(100, 115 if full else 105):
        rng = np.random.default_rng(seed)
        # The recording ends in silence, since the script assumes that no echo is cut off.
        x, room = np.pad(made.speech(rng, SECONDS * RATE - TAPS, RATE), (0, TAPS)), made.room(rng, TAPS)
        clean = made.with_noise(rng, made.echo_of(x, room), SNR_DB)
        talk = made.with_talk(clean, made.speech(rng, 3 * RATE, RATE), int(rng.integers(2, 15)) * RATE)
        errors.append([error_of(ours(x, d), room) for d in (clean, talk)])
        errors[-1] += [made.misalignment_db(0, scipy_script(x, d, TAPS), room) for d in (clean, talk)]
        seconds.append([best_seconds(lambda fit=fit: fit(x, clean), budget=0.1) for fit in (ours, told_the_length)])  # noqa: B023
    (clean, talk, _, script_talk), (mine, theirs) = np.median(errors, axis=0), np.median(seconds, axis=0)
    size, worst = f"{TAPS:,} taps, {SECONDS} s of speech", np.max(errors, axis=0)
    script = f"; the worst {worst[0]:.1f} dB; the script {np.median(errors, axis=0)[2]:.1f} dB"
    yield accuracy_row(f"{job}, misalignment", size, clean, "the target", -35, 0, script)
    loss = f"; the worst loss {max(row[1] - row[0] for row in errors):.1f} dB"
    yield accuracy_row(f"{job}, with double talk", size, talk, "without it", clean, -3, loss)
    yield accuracy_row(f"{job}, with double talk", size, talk, SCIPY, script_talk, 10)
    yield Row(f"{job}, time", size, mine, "the target", 3, "s", 1, note="with the search for the length, and all tests")
    yield Row(f"{job}, time", size, mine, SCIPY, theirs, "s", 0, note="the script is told the length and tests nothing")


def told_the_length(x, d):
    return scipy_script(x, d, TAPS)


def longest(job, full):
    rng = np.random.default_rng(100)
    x, room = np.pad(made.white(rng, 1_000_000), (0, 65_536)), made.room(rng, 65_536)
    d = made.with_noise(rng, made.echo_of(x, room), SNR_DB)
    start = time.process_time()
    estimate = ours(x, d, len(room))
    middle = time.process_time()
    theirs = made.misalignment_db(0, scipy_script(x, d, len(room)), room)
    note = f"{error_of(estimate, room):.1f} dB against {theirs:.1f} dB"
    yield Row(job, "65,536 taps, white", middle - start, SCIPY, time.process_time() - middle, "s", 0, note=note)


def growth(job, full):
    rng, costs, minutes = np.random.default_rng(100), [], (2, 60 if full else 10)
    path = made.line_echo(rng)
    for length in minutes:
        with (
            soundfile.SoundFile(SCRATCH / "in.wav", "w", 8000, 1) as first,
            soundfile.SoundFile(SCRATCH / "echo.wav", "w", 8000, 1) as second,
        ):
            for _ in range(length):
                x = np.pad(0.05 * made.coloured(rng, 60 * 8000 - len(path)), (0, len(path)))
                first.write(x)
                second.write(made.with_noise(rng, made.echo_of(x, path), SNR_DB))
        costs.append(shrink("identify", "in.wav", "echo.wav", "--methods", "nlms", "--no-figures"))
    (short, long), size, peer = costs, f"{minutes[1]} min at 8 kHz", f"{minutes[0]} min"
    yield Row(f"{job}, memory", size, long.megabytes, peer, short.megabytes, "MB", 0.9, "CLI")
    yield Row(
        f"{job}, time a minute", size, long.computing / minutes[1], peer, short.computing / minutes[0], "s", 0.9, "CLI"
    )


JOBS = {"A room's response": rooms, "The longest response": longest, "A longer recording": growth}


def rows(full, only):
    return rows_of(JOBS if made.HAS_SPEECH else JOBS | {"A room's response": lambda *_: ()}, full, only)
