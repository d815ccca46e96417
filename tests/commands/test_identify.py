import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy import signal

from shrinkcli.sources.scenarios.g168 import echo_path

PLANT = np.array([1, 0.5, 0.25, 0])


def record(x, plant=PLANT, noise=0.01):
    echo = signal.lfilter(plant, 1, x)
    d = echo + noise * echo.std() * np.random.default_rng(1).standard_normal(len(x))
    soundfile.write("in.wav", x, 8000, "FLOAT")
    soundfile.write("echo.wav", d, 8000, "FLOAT")
    return d


def white(samples):
    return 0.1 * np.random.default_rng(0).standard_normal(samples)


def weights(shrink, *arguments, taps=4):
    shrink("identify", *arguments, "--taps", taps, "--out", "out")
    return pd.read_csv("out/weights.csv", index_col="tap")


@pytest.mark.skipif(not shutil.which("espeak-ng"), reason="needs espeak-ng")
def test_an_echo_path_from_speech(shrink):
    text = (
        "A quiet harbour lies behind the hills. Six fishing boats come in at dawn, and gulls follow each of them. " * 2
    )
    subprocess.run(["espeak-ng", "-w", "speech.wav", text], check=True)
    speech, rate = soundfile.read("speech.wav")
    plant = echo_path(1)
    d = record(signal.resample_poly(speech, 8000, rate), plant)
    found = weights(shrink, "in.wav", "echo.wav", taps=64)
    for method in found:
        assert 10 * np.log10(np.sum((found[method] - plant) ** 2) / (plant @ plant)) < -25
    residual, _ = soundfile.read("out/residual_rls.wav")
    assert len(residual) == len(d) and residual[8000:].std() == pytest.approx(0.01 * d.std(), rel=0.1)
    shrink("check", "out")


def test_level_format_and_silence_change_nothing(shrink, no_figures):
    x = white(40_000)
    d = record(x)
    plain = weights(shrink, "in.wav", "echo.wav")
    assert plain["rls"].to_numpy() == pytest.approx(PLANT, abs=1e-3)
    np.savetxt("in.csv", 1e-6 * x, header="volts", comments="")
    soundfile.write("echo.flac", d, 8000, "PCM_24")
    assert 1e-6 * weights(shrink, "in.csv", "echo.flac").to_numpy() == pytest.approx(plain.to_numpy(), abs=1e-5)
    soundfile.write("both.wav", np.pad(np.c_[x, d], [(50_000, 0), (0, 0)]), 8000, "FLOAT")
    padded = weights(shrink, "both.wav", "both.wav", "--channel", 1, "--output-channel", 2)
    assert padded.to_numpy() == pytest.approx(plain.to_numpy(), abs=1e-7)


@pytest.mark.parametrize(
    ("output", "rate", "options", "words"),
    [
        (white(100), 16_000, [], "8000 Hz and echo.wav at 16000 Hz"),
        (white(200).reshape(100, 2), 8000, [], "--channel"),
        (np.zeros(100), 8000, [], "silent"),
        (white(100), 8000, ["--methods", "oracle_rls"], "true plant"),
    ],
)
def test_refusals(shrink, output, rate, options, words):
    record(white(100))
    soundfile.write("echo.wav", output, rate)
    assert words in shrink.refuses("identify", "in.wav", "echo.wav", "--taps", 4, *options)
