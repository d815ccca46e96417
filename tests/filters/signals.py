"""Inputs for the filters' tests and benchmarks."""

import io
import shutil
import subprocess
from importlib.resources import files

import numpy as np
import soundfile
from numpy.lib.stride_tricks import sliding_window_view
from scipy.signal import lfilter, resample_poly

NOISE = 1e-3**0.5
SENTENCES = (
    "The line was quiet for a moment, and then her own voice came back from the far end. "
    "She waited. Nobody had told the engineers that six thousand miles of cable would answer."
)


def autoregressive(rng, samples, pole):
    """Gaussian AR(1) noise of variance 1."""
    return lfilter([np.sqrt(1 - pole**2)], [1, -pole], rng.standard_normal(samples), zi=[pole * rng.normal()])[0]


def speech():
    """About ten seconds at 8 kHz and unit power, or None without espeak-ng."""
    if not shutil.which("espeak-ng"):
        return None
    wave = subprocess.run(["espeak-ng", "--stdout", SENTENCES], capture_output=True, check=True).stdout
    signal, rate = soundfile.read(io.BytesIO(wave))
    signal = resample_poly(signal, 8000, rate)
    return signal / signal.std()


def delay_line(signal, taps):
    """The samples × taps matrix that a signal gives, from an empty line."""
    return sliding_window_view(np.r_[np.zeros(taps - 1), signal], taps)[:, ::-1].copy()


def echo_path(taps=64):
    """G.168 model 1, cut or padded with zeros."""
    with (files("shrinkcli") / "sources/data/g168_echo_paths.csv").open() as file:
        table = np.genfromtxt(file, delimiter=",", names=True)
    model = table[table["model"] == 1]
    return np.r_[model["value"] * model["gain"], np.zeros(taps)][:taps]


def respond(rng, X, plant, noise=NOISE):
    """The plant's output with white noise, for a signal or a matrix."""
    clean = np.convolve(X, plant)[: len(X)] if X.ndim == 1 else X @ plant
    return clean + noise * rng.standard_normal(len(X))


def faulty_sensors(rng, samples=1000):
    """The paper's first experiment: X and d."""
    X = rng.standard_normal((samples, 50))
    X[:, [9, 19, 21, 38, 39]] *= NOISE
    return X, respond(rng, X, rng.random(50))
