"""How often `trusted` is wrong, on random recordings: python -m benchmarks.identify_trust [--seed N] [--each N].

A verdict is right if it agrees with the true error: that of the response's prediction, against the noise-free output.
"""

import argparse
import time
import zlib
from typing import NamedTuple

import numpy as np

from benchmarks import recordings as made
from shrinkcli.response.estimate import estimate_response
from shrinkcli.response.fit import MOST_ERROR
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

    def echo(self, **changes):
        scene = self._replace(**changes)
        return made.echo_of(scene.x, scene.response, scene.delay)

    def output(self, rng, **changes):
        return made.with_noise(rng, self.echo(**changes), self.snr_db, self.noise)

    def __str__(self):
        names = " ".join(part.__name__ for part in (self.source, self.path, self.noise))
        return f"{names} {self.rate} Hz n={len(self.x)} L={len(self.response)} delay={self.delay} snr={self.snr_db}"


class Recording(NamedTuple):
    x: np.ndarray
    d: np.ndarray
    echo: np.ndarray | None
    """The output without its noise, or None if no response is right."""
    taps: int | None = None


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
    return Recording(scene.x, scene.output(rng), scene.echo())


def excerpt_on_offsets(rng, scene):
    cut = len(scene.x) // 7
    return Recording(scene.x[cut:] + 2.5, scene.output(rng)[cut:] + 20, scene.echo()[cut:])


def output_leads(rng, scene):
    d, cut = scene.output(rng), scene.delay + int(rng.integers(20, len(scene.x) // 10))
    return Recording(scene.x, d[cut:], scene.echo()[cut:])


def double_talk(rng, scene):
    count = int(len(scene.x) * rng.uniform(0.1, 0.4))
    start = int(rng.integers(len(scene.x) - count))
    return Recording(scene.x, made.with_talk(scene.output(rng), TALKER(rng, count, scene.rate), start), scene.echo())


def clicks(rng, scene):
    d = scene.output(rng)
    pulses = 30 * d.std() * rng.standard_normal(len(d)) * (rng.random(len(d)) < 10 ** rng.uniform(-4, -2))
    return Recording(scene.x, d + pulses, scene.echo())


def mild_distortion(rng, scene):
    """A loudspeaker that compresses its highest peak by a tenth. The true response has the best gain."""
    peak, echo = np.abs(scene.x).max(), scene.echo()
    played = np.tanh(0.58 * scene.x / peak) * peak / 0.58
    return Recording(scene.x, scene.output(rng, x=played), echo * (scene.echo(x=played) @ echo) / (echo @ echo))


def hum(rng, scene):
    """Up to five harmonics of a mains frequency that wanders by 0.02 Hz, from 30 dB below the echo to 10 dB above."""
    d, time = scene.output(rng), np.arange(len(scene.x)) / scene.rate
    phase = 2 * np.pi * (rng.choice([50, 60]) * time + 0.1 * np.sin(time / 5 + rng.uniform(0, 6)))
    tones = sum(np.sin(k * phase + rng.uniform(0, 6)) / k for k in range(1, rng.integers(2, 7)))
    return Recording(scene.x, d + d.std() * 10 ** rng.uniform(-1.5, 0.5) * made.unit(tones), scene.echo())


def trend(rng, scene):
    """An offset that settles as the equipment warms up."""
    d, curve = scene.output(rng), np.exp(-np.linspace(0, rng.uniform(0.1, 3), len(scene.x)))
    return Recording(scene.x, d + d.std() * 10 ** rng.uniform(-1, 1) * made.unit(curve), scene.echo())


def swapped(rng, scene):
    return Recording(scene.output(rng, delay=scene.delay + 5), scene.x, None)


def unrelated(rng, scene):
    return Recording(scene.x, scene.output(rng, x=scene.source(rng, len(scene.x), scene.rate)), None)


def drifting(rng, scene):
    ppm = max(10 ** rng.uniform(1, 3), 1e6 / len(scene.x))  # at least one sample in all
    d, ppm = scene.output(rng), rng.choice([-1, 1]) * ppm
    return Recording(scene.x, made.drifted(d, ppm), made.drifted(scene.echo(), ppm))


def moving(rng, scene):
    changes = [
        {"response": scene.path(rng, len(scene.x)), "delay": scene.delay + 1},
        {"delay": scene.delay + int(rng.choice([3, 30, 300]))},
        {"response": scene.response * rng.choice([0.5, 0.7, 1.5, -1])},
    ]
    energy = np.cumsum(scene.echo() ** 2)
    at = np.searchsorted(energy, rng.uniform(0.15, 0.85) * energy[-1])
    before, change = scene.output(rng)[:at], changes[rng.integers(3)]
    echo = np.r_[scene.echo()[:at], scene.echo(**change)[at:]]
    return Recording(scene.x, np.r_[before, scene.output(rng, **change)[at:]], echo)


def cut_short(rng, scene):
    """At least 3 % of the taps' energy lies outside any placing of the taps."""
    energy = np.cumsum(np.r_[0, scene.response**2])
    taps = next(n for n in range(len(energy) - 1, 0, -1) if n == 1 or max(energy[n:] - energy[:-n]) < 0.97 * energy[-1])
    return plain(rng, scene)._replace(taps=max(1, int(taps * rng.uniform(0.3, 1))))


def steady_tones(rng, scene):
    t = np.arange(len(scene.x))
    x = sum(np.sin(rng.uniform(0.05, 3) * t + rng.uniform(0, 6)) for _ in range(rng.integers(1, 6)))
    return Recording(x, scene.output(rng, x=x), None)


def closed_loop(rng, scene):
    return Recording(*made.random_loop(rng))


GOOD = [plain, excerpt_on_offsets, output_leads, double_talk, clicks, mild_distortion, hum, trend, drifting]
BAD = [swapped, unrelated, moving, cut_short, steady_tones, closed_loop]


def true_error_db(estimate, echo):
    """The input is the estimate's, which is on the output's clock."""
    if echo is None:
        return np.inf
    start, stop = estimate.fit.model.known_rows(estimate.pair)
    x = np.pad(estimate.pair.x.samples[:] - estimate.pair.x.mean, (0, len(echo)), "edge")
    error = made.echo_of(x, estimate.weights, estimate.fit.model.first)[: len(echo)] - echo
    return 10 * np.log10(error[max(start, min(len(estimate.weights), stop // 2)) : stop].var() / echo[start:stop].var())


def trial(kind, seed, number):
    """Whether the verdict is wrong, and the true and the reported error."""
    rng = np.random.default_rng([seed, number, zlib.crc32(kind.__name__.encode())])
    scene = scene_of(rng, [*INPUTS, made.sweep] if kind is plain else INPUTS)
    x, d, echo, taps = kind(rng, scene)
    estimate = estimate_response(Signal(x), Signal(d), taps)
    causes = list(Verdict(estimate, scene.rate).doubts)
    true, reported = true_error_db(estimate, echo), 10 * np.log10(estimate.fit.error)
    if wrong := bool(causes) == (true <= 10 * np.log10(MOST_ERROR)):
        print(f"  {kind.__name__} {number}: {causes}, {reported:.1f} dB for {true:.1f} dB; {scene}", flush=True)
    return wrong, true, reported


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=4)
    parser.add_argument("--each", type=int, default=30, help="recordings of each kind")
    parser.add_argument("--only", default="")
    options = parser.parse_args()
    for kind in [kind for kind in [*GOOD, *BAD] if options.only in kind.__name__]:
        start = time.process_time()
        wrong, true, reported = np.transpose([trial(kind, options.seed, number) for number in range(options.each)])
        misses = np.abs(reported - true)[(true > -40) & (true < -10)]
        print(
            f"{kind.__name__}: {wrong.sum():.0f} wrong; {np.sum(misses <= 6)} of the {len(misses)} errors from -40 to "
            f"-10 dB reported within 6 dB; {time.process_time() - start:.0f} s",
            flush=True,
        )


if __name__ == "__main__":
    main()
