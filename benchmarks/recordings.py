"""Simulated recordings, good and bad, for the tests and benchmarks of `shrink identify`."""

import functools
import io
import shutil
import subprocess

import numpy as np
import soundfile
from scipy import signal

from shrinkcli.sources.scenarios.g168 import echo_path

HAS_SPEECH = bool(shutil.which("espeak-ng"))
_TEXT = (
    "quiet harbour behind hills six fishing boats come dawn gulls follow each market opens early farmers bring "
    "cheese apples bread children watch yellow train cross the bridge a old judge reads his paper while rain "
    "washes thick dust from every window she thought of music and long voyages through southern seas"
)
_WORDS = _TEXT.split()
_VOICES = ["en", "en-us", "en+f3", "en+m3", "en-us+f2", "en+m7", "en+f4"]


@functools.lru_cache(maxsize=32)
def _spoken(seed, words):
    rng = np.random.default_rng(seed)
    text = " ".join(word + rng.choice(["", ",", "."], p=[0.85, 0.07, 0.08]) for word in rng.choice(_WORDS, words))
    command = ["espeak-ng", "--stdout", "-v", rng.choice(_VOICES), "-p", str(rng.integers(30, 70)), text]
    return soundfile.read(io.BytesIO(subprocess.run(command, check=True, capture_output=True).stdout))


def speech(rng, samples, rate):
    spoken, own_rate = _spoken(int(rng.integers(2**31)), int(4 * samples / rate) + 4)
    return unit(np.resize(signal.resample_poly(spoken, rate, own_rate), samples))


def music(rng, samples, rate):
    """Three voices of decaying notes with harmonics."""
    x = np.zeros(samples)
    for _ in range(3):
        start = 0
        while start < samples:
            t = np.arange(min(int(rng.choice([0.125, 0.25, 0.5]) * rate), samples - start)) / rate
            pitch = 110 * 2 ** (rng.integers(36) / 12)
            partials = [k for k in range(1, 9) if k * pitch < rate / 2]
            note = sum(np.sin(2 * np.pi * k * pitch * t + rng.uniform(0, 6)) / k for k in partials)
            x[start : start + len(t)] += note * np.exp(-5 * t) * np.minimum(np.minimum(t, t[::-1]) / 0.005, 1)
            start += len(t)
    return unit(x)


def white(rng, samples, rate=None):
    return rng.standard_normal(samples)


def coloured(rng, samples, rate=None):
    return unit(signal.lfilter([1], [1, -rng.choice([0.8, 0.95, 0.99])], white(rng, samples)))


def band_limited(rng, samples, rate=None):
    return unit(signal.sosfilt(signal.butter(10, rng.uniform(0.3, 0.8), output="sos"), white(rng, samples)))


def bursts(rng, samples, rate):
    """Coloured noise with pauses of digital silence."""
    gate = np.repeat(np.r_[1, rng.random(19) < 0.5], -(-samples // 20))[:samples]
    return unit(coloured(rng, samples) * gate)


def sweep(rng, samples, rate):
    t = np.arange(samples * 4 // 5) / rate
    swept = signal.chirp(t, 20, t[-1], 0.49 * rate, rng.choice(["linear", "logarithmic"]), phi=-90)
    return unit(np.pad(swept * signal.windows.tukey(len(t), 0.01), (0, samples - len(t))))


def room(rng, taps):
    """A direct sound, early reflections, and a tail that decays by 60 dB."""
    response = 0.1 * rng.standard_normal(taps) * 10 ** (-3 * np.arange(taps) / taps)
    direct = min(40, taps // 8)
    response[:direct], response[direct] = 0, 1
    response[rng.integers(direct + 1, taps // 4, 6)] += rng.uniform(-0.5, 0.5, 6)
    return response / np.linalg.norm(response)


def line_echo(rng):
    return np.array(echo_path(int(rng.integers(1, 9))))


def sparse_path(rng, taps, nonzero=8):
    response = np.zeros(taps)
    response[rng.choice(taps, nonzero, replace=False)] = rng.standard_normal(nonzero)
    return response


def resonance(rng):
    radius, angle = rng.uniform(0.8, 0.98), rng.uniform(0.1, 1.5)
    return signal.lfilter([1], [1, -2 * radius * np.cos(angle), radius**2], signal.unit_impulse(600))


def echo_of(x, response, delay=0):
    echo = np.pad(signal.oaconvolve(x, response), (max(delay, 0), max(-delay, 0)))
    return echo[max(-delay, 0) :][: len(x)]


def with_noise(rng, echo, snr_db, noise=white):
    return echo + noise(rng, len(echo)) * echo.std() * 10 ** (-snr_db / 20)


def with_talk(d, talk, start):
    """Double talk as loud as the echo."""
    return d + d.std() * np.pad(talk, (start, len(d)))[: len(d)]


def drifted(d, ppm):
    """The signal as a clock that is this much faster samples it."""
    fine = signal.resample_poly(d, 8, 1, window=("kaiser", 9.0))
    return np.interp(8 * np.arange(len(d)) / (1 + ppm * 1e-6), np.arange(len(fine)), fine)


def ringing(frequencies, radius):
    """Lightly damped modes, at so many cycles per sample."""
    lags = np.arange(int(12 / (1 - radius)))
    return sum(radius**lags * np.sin(2 * np.pi * frequency * lags) for frequency in frequencies)


def multisine(rng, period, top):
    """One period, with random phases at every line up to `top` cycles per sample."""
    frequencies = np.fft.rfftfreq(period)
    return unit(
        np.fft.irfft(np.exp(2j * np.pi * rng.random(len(frequencies))) * (frequencies <= top) * (frequencies > 0))
    )


def closed_loop(rng, samples, set_point):
    """u and y, where y = 0.2·z⁻¹/(1 − 0.8·z⁻¹)·u + AR(0.9) noise and u = 2·(r − y), for white r of this size."""
    r, noise = set_point * white(rng, samples), signal.lfilter([1], [1, -0.9], white(rng, samples))
    u = signal.lfilter([2, -1.6], [1, -0.4], r - noise)
    return u, r - u / 2


def random_loop(rng):
    """u, y and the plant's part of y, under a stable P, PI or PID controller. The plant's gain has either sign."""
    samples, multiply = int(10 ** rng.uniform(2.7, 4.3)), np.polynomial.polynomial.polymul
    while True:
        poles, gain = (
            np.poly(rng.uniform(0.3, 0.95, rng.integers(1, 3))),
            rng.choice([-1, 1]) * 10 ** rng.uniform(-1, 1),
        )
        zeros = np.r_[np.zeros(rng.integers(1, 5)), gain * poles.sum()]
        integral, derivative = rng.uniform(0, [0.3, 2]) * (rng.integers(3) > np.array([0, 1]))
        law = np.array([1 + integral + derivative, -1 - 2 * derivative, derivative]) if integral else np.ones(1)
        law = np.r_[np.zeros(rng.choice([0, 0, 0, 1, 2])), law * 10 ** rng.uniform(-0.7, 0.7) / gain]
        loop = np.polynomial.polynomial.polyadd(multiply(poles, [1, -bool(integral)]), multiply(zeros, law))
        if np.abs(np.roots(loop)).max() < 0.995:
            break
    colour = [1, -rng.choice([0, 0.5, 0.9, 0.99])]
    disturbance, steps = signal.lfilter([1], colour, white(rng, samples)), white(rng, 12)
    shapes = (
        white(rng, samples),
        signal.lfilter([1], colour, white(rng, samples)),
        steps[np.arange(samples) * 12 // samples],
    )
    set_point = shapes[rng.integers(3)] * 10 ** rng.uniform(-2, 2)
    u = signal.lfilter(multiply(law, poles), loop, set_point - disturbance)
    driven = signal.lfilter(zeros, poles, u)
    return u, driven + disturbance, driven


def misalignment_db(first, weights, response, delay=0):
    start, stop = min(first, delay), max(first + len(weights), delay + len(response))
    error = np.zeros(stop - start)
    error[first - start : first - start + len(weights)] = weights
    error[delay - start : delay - start + len(response)] -= response
    return 10 * np.log10(max(error @ error / (response @ response), 1e-30))


def unit(x):
    return x / x.std()
