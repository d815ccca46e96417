"""A fitted response."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from shrinkcli.response.convolution import Convolution, Lags, Reader
from shrinkcli.response.pair import Pair
from shrinkcli.response.signals import Floats


class Prediction(NamedTuple):
    """Of the output's rows from `start` to `stop`."""

    start: int
    stop: int
    echo: Floats
    residual: Floats


class Model(NamedTuple):
    """d[t] ≈ intercept + Σ weights[i]·x[t − first − i], for signals of mean 0 and power 1."""

    first: int
    weights: Floats
    intercept: float = 0.0
    converged: bool = True

    @property
    def lags(self) -> Lags:
        return Lags(self.first, self.first + len(self.weights))

    def on(self, lags: Lags) -> "Model":
        """The same weights, cut or padded with zeros."""
        whole = self.lags.joined(lags)
        weights = np.pad(self.weights, (self.first - whole.first, whole.stop - self.lags.stop))
        return Model(lags.first, weights[lags.first - whole.first : lags.stop - whole.first], self.intercept)

    def predictions(self, pair: Pair, start: int, stop: int, output: Reader | None = None) -> Iterator[Prediction]:
        """A chunk at a time. The residual is that of the pair's output, unless another is given."""
        for chunk, echo in Convolution(pair.x.read, self.lags, start, stop).times(self.weights):
            d = (output or pair.d.read)(chunk.start, chunk.stop)
            yield Prediction(chunk.start, chunk.stop, echo, d - self.intercept - echo)
