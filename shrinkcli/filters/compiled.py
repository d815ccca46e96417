"""Run a user's own `update` as compiled code, for a filter with `compiled = True`.

The code is kept on disk under a digest of its bytecode and of every function and value that it names. One that uses
something else whose contents could change unseen, such as a module of the user's, is compiled in each process.
"""

import functools
import hashlib
import threading
from typing import Any

import numba
import numpy as np
from numba.extending import overload

from shrinkcli.core.arrays import Array
from shrinkcli.core.compiler.jit import kernel, load_closure
from shrinkcli.core.methods import Method, attach, borrowed, compile_method, detach, explain
from shrinkcli.core.vectors import copy_from
from shrinkcli.filters.batch import Batch, begin_sample, end_sample

_RETURNED = "update must assign self.weights, not return them"
_compiling = threading.Lock()  # so that threads wait for one kernel, instead of each making its own


def run_compiled(adaptive_filter: Any, batch: Batch) -> None:
    """Fill in the batch's trace, and bring the filter's attributes up to date."""
    adaptive_filter.weights = np.ascontiguousarray(adaptive_filter.weights, batch.x.dtype)
    name = type(adaptive_filter).__name__
    try:
        method = Method(type(adaptive_filter), "update")
        values = method.values_of(adaptive_filter) | {"weights": adaptive_filter.weights}
        if missing := sorted(method.assigned - values.keys()):
            raise TypeError(f"self.{missing[0]} has no value yet; give it one in start()")
        arguments = batch, tuple(values.values())
        with _compiling:
            run = _kernel(method, tuple(values), tuple(map(numba.typeof, arguments)))
    except Exception as error:  # numba raises many kinds
        advice = "Change that, or remove `compiled = True`"
        raise ValueError(f"{name}.update cannot be compiled: {explain(error)}. {advice}") from error
    try:
        updated = run(*arguments)
    except (ArithmeticError, ValueError):
        raise
    except Exception as error:  # compiled code leaves no traceback to find the line by
        advice = "Remove `compiled = True` to see the line"
        raise ValueError(f"{name}.update raised {type(error).__name__}: {error}. {advice}") from error
    for attribute, value in zip(values, updated, strict=True):
        if attribute in method.assigned:
            setattr(adaptive_filter, attribute, value)


@functools.lru_cache(maxsize=64)
def _kernel(method: Method, names: tuple[str, ...], signature: tuple[Any, ...]) -> Any:
    fields = dict(zip(names, signature[1], strict=True))
    # One buffer can serve as every sample's x, unless the filter might keep it.
    may_keep_x = any(
        isinstance(fields[name], numba.types.Array | numba.types.BaseTuple) for name in method.assigned - {"weights"}
    )

    def run(owner: Batch, values: Any) -> Any:
        batch = borrowed(owner)
        self, x = attach(self_type, values), batch.x[: batch.taps]
        for k in range(len(batch.desired)):
            begin_sample(batch, k)
            check_returned(self.update(x.copy() if may_keep_x else x, batch.desired[k]), self.weights)
            if len(self.weights) != len(x):
                raise ValueError("weights must keep their shape, one for each tap")
            if self.weights.ctypes.data == x.ctypes.data:
                self.weights = x.copy()
            copy_from(batch.weights, self.weights, 0, batch.taps)
            end_sample(batch, k)
        return detach(self)

    digest = hashlib.sha256(repr((method.digest, names, signature)).encode()).hexdigest()[:32]
    run.__qualname__ = f"run_{digest}"
    compiled: Any = kernel(run)
    if not (method.is_self_contained and load_closure(compiled, signature)):
        number = fields["weights"].dtype
        self_type = compile_method(method, digest, fields, number[::1], number)
        compiled.compile(signature)
    return compiled


def check_returned(returned: Any, weights: Array) -> None:
    """Refuse new weights that `update` returned instead of assigning them."""
    if np.shape(returned) == weights.shape and not np.array_equal(returned, weights, equal_nan=True):
        raise ValueError(_RETURNED)


@overload(check_returned, strict=False)
def _check_returned_in_kernel(returned: Any, weights: Any) -> Any:
    def check(returned: Any, weights: Any) -> None:
        if returned.shape == weights.shape and (np.abs(returned - weights) > 0).any():
            raise ValueError(_RETURNED)

    return check if getattr(returned, "ndim", 0) == 1 else lambda returned, weights: None
