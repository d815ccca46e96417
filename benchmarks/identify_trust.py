"""How often `trusted` is wrong, on random recordings: python -m benchmarks.identify_trust [--seed N] [--each N]."""

import argparse
import collections
import time
import zlib
from typing import NamedTuple

import numpy as np

from benchmarks import recordings as made
from shrinkcli.response.estimate import estimate_response
from shrinkcli.response.signals import Signal
from shrinkcli.response.verdict import Verdict

INPUTS = [made.speech] * 3 * made.HAS_SPEECH + [made.music, made.white, made.coloured, made.band_limited, made.bursts]
TALKER = made.speech if made.HAS_SPEECH else made.music


class Scene(NamedTuple):
    source: object
    path: object
    rate: int
    x: np.ndarray
    response: np.ndarray
    delay: int
    snr_db: float
    noise: object

    def output(self, rng, **changes):
        scene = self._replace(**changes)
        echo = made.echo_of(scene.x, scene.response, scene.delay)
        return made.with_noise(rng, echo, scene.snr_db, scene.noise)

    def __str__(self):
        names = " ".join(part.__name__ for part in (self.source, self.path, self.noise))
        return f"{names} {self.rate} Hz n={len(self.x)} L={len(self.response)} delay={self.delay} snr={self.snr_db}"


def room(rng, samples):
    return made.room(rng, int(min(rng.uniform(300, 5000), samples / 20)))


def line(rng, samples):
    return made.line_echo(rng)


def sparse(rng, samples):
    return made.sparse_path(rng, int(min(rng.uniform(32, 2000), samples / 20)))


def resonance(rng, samples):
    return made.resonance(rng)


def scene_of(rng, inputs=INPUTS, paths=(room, line, sparse, resonance), snrs=(5, 10, 20, 30, 40, 60)):
    rate = int(rng.choice([8000, 8000, 16000, 44100]))
    samples = int(min(rate * rng.choice([2, 5, 10, 30]), 300_000))
    source, path = rng.choice(inputs), rng.choice(paths)
    delay = int(rng.choice([0, 0, rng.integers(500), rng.integers(samples // 10)]))
    noise = rng.choice([made.white, made.white, made.coloured])
    return Scene(source, path, rate, source(rng, samples, rate), path(rng, samples), delay, rng.choice(snrs), noise)


def plain(rng, scene):
    return scene.x, scene.output(rng)


def excerpt_on_offsets(rng, scene):
    cut = len(scene.x) // 7
    return scene.x[cut:] + 2.5, scene.output(rng)[cut:] + 20


def output_leads(rng, scene):
    return scene.x, scene.output(rng)[scene.delay + int(rng.integers(20, len(scene.x) // 10)) :]


def double_talk(rng, scene):
    count = int(len(scene.x) * rng.uniform(0.1, 0.4))
    start = int(rng.integers(len(scene.x) - count))
    return scene.x, made.with_talk(scene.output(rng), TALKER(rng, count, scene.rate), start)


def clicks(rng, scene):
    d = scene.output(rng)
    return scene.x, d + 30 * d.std() * rng.standard_normal(len(d)) * (rng.random(len(d)) < 10 ** rng.uniform(-4, -2))


def mild_distortion(rng, scene):
    """A loudspeaker that compresses its highest peak by a tenth."""
    peak = np.abs(scene.x).max()
    return scene.x, scene.output(rng, x=np.tanh(0.58 * scene.x / peak) * peak / 0.58)


def hum(rng, scene):
    """Up to five harmonics of a mains frequency that wanders by 0.02 Hz, from 30 dB below the echo to 10 dB above."""
    d, time = scene.output(rng), np.arange(len(scene.x)) / scene.rate
    phase = 2 * np.pi * (rng.choice([50, 60]) * time + 0.1 * np.sin(time / 5 + rng.uniform(0, 6)))
    tones = sum(np.sin(k * phase + rng.uniform(0, 6)) / k for k in range(1, rng.integers(2, 7)))
    return scene.x, d + d.std() * 10 ** rng.uniform(-1.5, 0.5) * made.unit(tones)


def trend(rng, scene):
    """An offset that settles as the equipment warms up."""
    d, curve = scene.output(rng), np.exp(-np.linspace(0, rng.uniform(0.1, 3), len(scene.x)))
    return scene.x, d + d.std() * 10 ** rng.uniform(-1, 1) * made.unit(curve)


def swapped(rng, scene):
    return scene.output(rng, delay=scene.delay + 5), scene.x


def unrelated(rng, scene):
    return scene.x, scene.output(rng, x=scene.source(rng, len(scene.x), scene.rate))


def drifting(rng, scene):
    ppm = max(10 ** rng.uniform(1, 3), 1e6 / len(scene.x))  # at least one sample in all
    return scene.x, made.drifted(scene.output(rng), rng.choice([-1, 1]) * ppm)


def moving(rng, scene):
    changes = [
        {"response": scene.path(rng, len(scene.x)), "delay": scene.delay + 1},
        {"delay": scene.delay + int(rng.choice([3, 30, 300]))},
        {"response": scene.response * rng.choice([0.5, 0.7, 1.5, -1])},
    ]
    energy = np.cumsum(made.echo_of(scene.x, scene.response, scene.delay) ** 2)
    at = np.searchsorted(energy, rng.uniform(0.15, 0.85) * energy[-1])
    return scene.x, np.r_[scene.output(rng)[:at], scene.output(rng, **changes[rng.integers(3)])[at:]]


def cut_short(rng, scene):
    """At least 3 % of the taps' energy lies outside any placing of the taps."""
    energy = np.cumsum(np.r_[0, scene.response**2])
    taps = next(n for n in range(len(energy) - 1, 0, -1) if n == 1 or max(energy[n:] - energy[:-n]) < 0.97 * energy[-1])
    return *plain(rng, scene), max(1, int(taps * rng.uniform(0.3, 1)))


def steady_tones(rng, scene):
    t = np.arange(len(scene.x))
    x = sum(np.sin(rng.uniform(0.05, 3) * t + rng.uniform(0, 6)) for _ in range(rng.integers(1, 6)))
    return x, scene.output(rng, x=x)


GOOD = [plain, excerpt_on_offsets, output_leads, double_talk, clicks, mild_distortion, hum, trend]
BAD = {
    swapped: "swapped",
    unrelated: "unexplained",
    drifting: "drift",
    moving: "path_change",
    cut_short: "cut_short",
    steady_tones: "narrow_band",
}


def trial(kind, seed, number):
    rng = np.random.default_rng([seed, number, zlib.crc32(kind.__name__.encode())])
    scene = scene_of(rng, [*INPUTS, made.sweep] if kind is plain else INPUTS)
    x, d, *taps = kind(rng, scene)
    estimate = estimate_response(Signal(x), Signal(d), *taps)
    return scene, estimate, Verdict(estimate, scene.rate)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=4)
    parser.add_argument("--each", type=int, default=30, help="bad recordings of each kind; good ones are twice as many")
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    for kind in [kind for kind in [*GOOD, *BAD] if options.only in kind.__name__]:
        causes, start = collections.Counter(), time.process_time()
        for number in range(options.each * (2 if kind in GOOD else 1)):
            scene, _, verdict = trial(kind, options.seed, number)
            cause = verdict.doubts[0].cause if verdict.doubts else "trusted"
            causes[cause] += 1
            if cause != BAD.get(kind, "trusted"):
                print(f"  {kind.__name__} {number}: {cause}; {scene}", flush=True)
        print(f"{kind.__name__}: {dict(causes)} in {time.process_time() - start:.0f} s", flush=True)


if __name__ == "__main__":
    main()
