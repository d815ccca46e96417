"""A block of samples on its way through a filter: checked, laid out for a kernel, and recorded."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from shrinkcli.core.arrays import Array
from shrinkcli.core.compiler.jit import inlined
from shrinkcli.core.vectors import copy_and_dots, count_nonzero
from shrinkcli.filters.gauge import Gauge, read_sample


class Batch(NamedTuple):
    """Sample k's inputs are the `taps` numbers from `inputs[first + k·stride]` on.

    That covers the rows of a matrix, and a delay line over a reversed signal without a copy for each sample.
    """

    inputs: Array
    first: int
    stride: int
    taps: int
    desired: Array
    x: Array  # the current sample's inputs, padded to whole lanes
    weights: Array  # padded too
    output: Array
    zeros: Array
    kept_weights: Array  # has no rows unless they were asked for
    gauge: Gauge  # if it has a plant, it is read in place of those two


def as_numbers(name: str, values: ArrayLike) -> Array:
    """Convert to finite float64 or complex128 in C order, or say why not."""
    try:
        array = np.asarray(values)
    except ValueError:
        raise ValueError(f"{name} must have rows of one length") from None
    if array.dtype.kind not in "biufc" or np.ma.is_masked(values):
        raise ValueError(f"{name} must hold only numbers")
    array = np.asarray(array, complex if array.dtype.kind == "c" else float, order="C")
    if not np.isfinite(array).all():
        place = ", ".join(map(str, np.argwhere(~np.isfinite(array))[0]))
        raise ValueError(f"{name} must be finite, but {name}[{place}] is NaN or infinite")
    # To numba a read-only array is another type, which would compile each kernel again.
    return array if array.flags.writeable and array.flags.aligned else array.copy()


@inlined
def begin_with_energy(batch: Batch, k: int) -> tuple[Any, float]:
    """Load sample k into `batch.x` and record the output. Return the a priori error, and ‖x‖²."""
    start = batch.first + k * batch.stride
    batch.output[k], energy = copy_and_dots(batch.x, batch.inputs, start, batch.weights, batch.taps)
    return batch.desired[k] - batch.output[k], energy


@inlined
def begin_sample(batch: Batch, k: int) -> Any:
    return begin_with_energy(batch, k)[0]


@inlined
def end_sample(batch: Batch, k: int) -> None:
    """Record the weights that sample k led to."""
    if len(batch.gauge.plants):
        read_sample(batch.gauge, k, batch.weights)
        return
    batch.zeros[k] = batch.taps - count_nonzero(batch.weights, len(batch.weights))
    if len(batch.kept_weights):
        row = batch.kept_weights[k]
        for tap in range(len(row)):
            row[tap] = batch.weights[tap]
