"""Explicit vector instructions for kernels.

LLVM's own vector loops start at 16 elements and finish one element at a time, which is slow on the short rows
of a triangle.

A "lanes" value is four consecutive reals. For a complex array it is one number, so one kernel serves both:
step through an array by `lane_count(array)`, and give it a length that `padded` returned.
"""

import ctypes
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model
from numpy.typing import NDArray

WIDTH = 4
_CACHE_LINE = 64
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_Lowering = tuple[Any, Callable[..., Any]]
_intrinsic: Any = intrinsic  # numba supplies the first argument, which a type checker cannot know


def padded(size: int) -> int:
    """Round a length up to whole vectors."""
    return -(-size // WIDTH) * WIDTH


def aligned_zeros(*shape: int, dtype: Any = np.float64) -> NDArray[Any]:
    return _aligned(np.zeros, shape, dtype)


def aligned_empty(*shape: int) -> NDArray[Any]:
    return _aligned(np.empty, shape, np.float64)


def _aligned(allocate: Callable[..., NDArray[Any]], shape: tuple[int, ...], dtype: Any) -> NDArray[Any]:
    """An array that starts on a cache line, so that no load straddles two. Only speed depends on it."""
    spare = allocate(math.prod(shape) * np.dtype(dtype).itemsize + _CACHE_LINE, np.uint8)
    return np.ndarray(shape, dtype, spare, -ctypes.addressof(ctypes.c_char.from_buffer(spare.data)) % _CACHE_LINE)


class _Lanes(types.Type):
    """The numba type of four reals in a register."""


_LANES = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _lanes_of(array: Any) -> Any:
    return _LANES if array.dtype == types.float64 else array.dtype


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Point at the lanes that start at arguments[0][arguments[1]]."""
    kind, index = signature.args[0], arguments[1]
    array = context.make_array(kind)(context, builder, arguments[0])
    indices = cgutils.unpack_tuple(builder, index) if kind.ndim > 1 else [index]
    first = cgutils.get_item_pointer(context, builder, kind, array, indices)
    return builder.bitcast(first, context.get_value_type(_lanes_of(kind)).as_pointer())


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), order))


@_intrinsic
def lane_count(_: Any, array: Any) -> _Lowering:
    """How many of the array's elements one lanes value holds."""
    count = WIDTH if _lanes_of(array) == _LANES else 1
    return types.intp(array), lambda context, *_: context.get_constant(types.intp, count)


@_intrinsic
def zero_lanes(_: Any, array: Any) -> _Lowering:
    """Zeros of the kind that `load` gives for this array."""
    return _lanes_of(array)(array), lambda context, *_: context.get_constant_null(_lanes_of(array))


@_intrinsic
def load(_: Any, array: Any, index: Any) -> _Lowering:
    """Read lanes from a C-contiguous array, at an integer or a (row, column) pair."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=8)

    return _lanes_of(array)(array, index), emit


@_intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> _Lowering:
    """Write lanes where `load` would read them."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=8)

    return types.void(array, index, _lanes_of(array)), emit


@_intrinsic
def fma(_: Any, first: Any, second: Any, addend: Any) -> _Lowering:
    """first·second + addend, lane by lane. `first` may be one number."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        left, right, rest = arguments
        if addend != _LANES:
            return context.compile_internal(builder, lambda a, b, c: a * b + c, signature, arguments)
        if first != _LANES:
            left = builder.insert_element(_VECTOR(None), left, ir.IntType(32)(0))
            left = _shuffle(builder, left, [0] * WIDTH)
        kind = ir.FunctionType(_VECTOR, [_VECTOR] * 3)
        fused = cgutils.get_or_insert_function(builder.module, kind, f"llvm.fmuladd.v{WIDTH}f64")
        return builder.call(fused, [left, right, rest])

    return addend(first, second, addend), emit


@_intrinsic
def conjugate(_: Any, lanes: Any) -> _Lowering:
    """The complex conjugate of each lane."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if lanes == _LANES:
            return arguments[0]
        return context.compile_internal(builder, lambda z: z.conjugate(), signature, arguments)

    return lanes(lanes), emit


@_intrinsic
def total(_: Any, lanes: Any) -> _Lowering:
    """The sum of the lanes."""
    if lanes != _LANES:
        return lanes(lanes), lambda context, builder, signature, arguments: arguments[0]

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        halves = builder.fadd(arguments[0], _shuffle(builder, arguments[0], [2, 3, 0, 1]))
        return builder.fadd(*(builder.extract_element(halves, ir.IntType(32)(lane)) for lane in (0, 1)))

    return types.float64(lanes), emit
