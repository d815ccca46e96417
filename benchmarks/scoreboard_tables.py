"""The simulated tables of the scoreboard."""

import zlib
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

STRONG = (3, 1.5, 2)
_CORRELATION = 0.5


class Sample(NamedTuple):
    X: np.ndarray
    y: np.ndarray
    coef: np.ndarray


@dataclass(frozen=True)
class Scenario:
    """Normal columns with AR(0.5) correlation, effects on columns drawn at random, and errors with σ = 1.

    `errors` is "normal"; "t3"; "outliers", which adds `shift` to a tenth of y; or "leverage", which also adds a
    quarter of it to those rows' columns. "far leverage" moves a fifth of the rows by half of it in the columns and
    by minus it in y. "clusters" is normal, but each useless column has two tight clusters, of 70 and 30 % of the rows.
    "ties" is normal, but y then says only whether a row is among the highest 28 %.
    """

    n: int
    p: int
    effects: tuple[float, ...] = STRONG
    errors: str = "normal"
    shift: float = 20.0

    def __str__(self):
        sizes = sorted({abs(effect) for effect in self.effects})
        effects = f"{len(self.effects)} of {sizes[0]:g}" if sizes else "none"
        effects += f" to {sizes[-1]:g}" if len(sizes) > 1 else ""
        return f"{self.n} × {self.p} | {effects} | {self.errors}" + ("" if self.shift == 20 else f" of {self.shift:g}")

    def samples(self, count):
        return [self._sample(np.random.default_rng([zlib.crc32(str(self).encode()), k])) for k in range(count)]

    def _sample(self, random):
        X, coef, bad = random.normal(size=(self.n, self.p)), np.zeros(self.p), self.n // 10
        for j in range(1, self.p):
            X[:, j] = _CORRELATION * X[:, j - 1] + np.sqrt(1 - _CORRELATION**2) * X[:, j]
        coef[random.choice(self.p, len(self.effects), replace=False)] = self.effects
        if self.errors == "clusters":
            X[:, coef == 0] = (X / 10 + 2.1 * (X > 0.52))[:, coef == 0]
        y = X @ coef + (random.standard_t(3, self.n) if self.errors == "t3" else random.normal(size=self.n))
        if self.errors == "ties":
            y = 1.0 * (y > np.quantile(y, 0.72))
        if self.errors in ("outliers", "leverage"):
            y[:bad] += self.shift
        if self.errors == "leverage":
            X[:bad] += self.shift / 4
        if self.errors == "far leverage":
            X[: 2 * bad] += self.shift / 2
            y[: 2 * bad] -= self.shift
        return Sample(X, y, coef)


def prediction_error(model, truth):
    """The root mean squared error on new, clean rows, in units of σ."""
    wrong = np.flatnonzero(model.coef_ != truth)
    gap = (model.coef_ - truth)[wrong]
    return np.sqrt(1 + model.intercept_**2 + gap @ _CORRELATION ** np.abs(wrong[:, None] - wrong) @ gap)
