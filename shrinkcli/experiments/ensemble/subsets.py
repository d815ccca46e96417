"""Subset selection read off an RLS filter's weights.

That lets all of an ensemble's `subset` methods share one RLS, and lets the count of zeros change at each sample.
"""

from typing import Any, Literal

import numpy as np

from shrinkcli.config.settings import Choice, Deferred, Name
from shrinkcli.core.compiler.jit import lean_kernel
from shrinkcli.core.smallest import follow_smallest
from shrinkcli.experiments.ensemble.signals import Signals, output_of


class Match(Deferred):
    """In an ensemble, in place of a `subset` filter's `zeros`: as many zeros as another method has."""

    match: Name
    """The other method."""
    at: Literal["each_sample", "steady_state"] = "each_sample"
    """Follow its count at each sample of each run, or take its mean count in the steady state, rounded."""

    @classmethod
    def serves(cls, type_name: str, key: str) -> bool:
        return (type_name, key) == ("subset", "zeros")

    def candidates(self) -> list[Any]:
        return [0]


def leaders_of(methods: dict[str, Choice[Any]], at: str | None = None) -> dict[str, str]:
    """For each method whose zeros are matched, the method that it follows."""
    matches = {name: method.deferred.get("zeros") for name, method in methods.items()}
    return {name: one.match for name, one in matches.items() if isinstance(one, Match) and at in (None, one.at)}


class SubsetOfRLS:
    def __init__(self, taps: int) -> None:
        self._latest = np.zeros(taps)
        self._zeroed = np.zeros(taps, np.int64)

    def adapt(self, block: Signals, rls_weights: np.ndarray, zeros: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The a priori errors and the weights, given how many to set to 0 at each sample."""
        weights = np.empty((len(rls_weights) + 1, len(self._latest)), rls_weights.dtype)
        weights[0] = self._latest
        sizes = np.abs(rls_weights) if np.iscomplexobj(rls_weights) else rls_weights
        _zero_smallest(rls_weights, sizes.view(np.int64), zeros, self._zeroed, weights[1:])
        self._latest = weights[-1].copy()
        return block.d - output_of(block.inputs, weights[:-1]), weights[1:]


@lean_kernel
def _zero_smallest(
    weights: np.ndarray, sizes: np.ndarray, counts: np.ndarray, zeroed: np.ndarray, kept: np.ndarray
) -> None:
    """The sizes are reals viewed as int64, and `zeroed` has all bits set at each zeroed tap."""
    for k in range(len(weights)):
        row, out = weights[k], kept[k]
        follow_smallest(sizes[k], counts[k], zeroed)
        for tap in range(len(row)):
            out[tap] = 0 if zeroed[tap] else row[tap]
