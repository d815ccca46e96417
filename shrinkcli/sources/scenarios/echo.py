"""The output of a delay line through weights that hold still or move."""

import numpy as np

from shrinkcli.core.compiler.jit import lean_kernel


def echo_of(line: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The line starts taps − 1 samples early. The weights are one row, or a row for each sample."""
    output = np.zeros(len(line) - weights.shape[1] + 1, np.promote_types(line.dtype, weights.dtype))
    _add_echo(line, weights, output)
    return output


@lean_kernel
def _add_echo(line: np.ndarray, weights: np.ndarray, output: np.ndarray) -> None:
    last = weights.shape[1] - 1
    if len(weights) > 1:
        for k in range(len(output)):
            total = output[k]
            for tap in range(last + 1):
                total += weights[k, tap] * line[np.uint64(k + last - tap)]  # unsigned, so that it vectorises
            output[k] = total
    else:
        for tap in range(last + 1):
            weight, delayed = weights[0, tap], line[last - tap :]
            if weight != 0:  # most plants are sparse
                for k in range(len(output)):
                    output[k] += weight * delayed[k]
