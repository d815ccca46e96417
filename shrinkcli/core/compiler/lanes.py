"""The vector instructions that vectors.py and the other kernels of core/ are written in.

LLVM's own vector loops start at 16 or 32 elements and finish one element at a time, which is slow on the short
rows of a triangle.

A "lanes" value is WIDTH consecutive reals: eight with AVX-512, and otherwise four. For a complex array it is one
number, so one kernel serves both: step through an array by `lane_count(array)`, and give it a length that
`arrays.padded` returned. In arithmetic, one real stands for that value in every lane. A comparison gives an integer
with a bit for each lane. With NUMBA_BOUNDSCHECK=1, every load and store checks its first and its last lane.
"""

import functools
from collections.abc import Callable
from typing import Any

import numba
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, register_model


def _has_avx512() -> bool:
    """Whether numba compiles for AVX-512. NUMBA_CPU_FEATURES and NUMBA_ENABLE_AVX override the host."""
    config: Any = numba.config
    if config.CPU_FEATURES is not None:
        return "+avx512f" in config.CPU_FEATURES.split(",")
    try:
        return bool(config.ENABLE_AVX and binding.get_host_cpu_features().get("avx512f"))
    except RuntimeError:  # LLVM cannot list every CPU's features
        return False


WIDTH = 8 if _has_avx512() else 4
STRIP = 8  # how many independent sums keep the multipliers busy
STACK_SIZE = 64
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_MASK = ir.VectorType(ir.IntType(1), WIDTH)
_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
_Lowering = tuple[Any, Callable[..., Any]]
_intrinsic: Any = intrinsic  # numba supplies the first argument, which a type checker cannot know


class _Lanes(types.Type):
    """The numba type of WIDTH reals in a register."""


_LANES = _Lanes("lanes")
register_model(_Lanes)(lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR))


def _lanes_of(array: Any) -> Any:
    return _LANES if array.dtype == types.float64 else array.dtype


def _count(lanes: Any) -> int:
    return WIDTH if lanes == _LANES else 1


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _shuffle(builder: Any, first: Any, second: Any, order: Any) -> Any:
    """Pick lanes by number. Those of `second` come after those of `first`."""
    return builder.shuffle_vector(first, second, ir.VectorType(_INT32, WIDTH)(list(order)))


def _spread(builder: Any, value: Any) -> Any:
    """Put a number in every lane. Leave lanes as they are."""
    if isinstance(value.type, ir.VectorType):
        return value
    first = builder.insert_element(ir.VectorType(value.type, WIDTH)(None), value, _INT32(0))
    return _shuffle(builder, first, first, [0] * WIDTH)


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, count: Any = None) -> Any:
    """Point at the lanes that start at array[index], of which `count` are used."""
    if isinstance(kind, types.CPointer):
        return builder.bitcast(builder.gep(array, [index]), context.get_value_type(_lanes_of(kind)).as_pointer())
    array = context.make_array(kind)(context, builder, array)
    indices = index if isinstance(index, list) else cgutils.unpack_tuple(builder, index) if kind.ndim > 1 else [index]
    if context.enable_boundscheck:
        last = builder.add(indices[-1], builder.sub(count or _INT64(_count(_lanes_of(kind))), _INT64(1)))
        for checked in indices, [*indices[:-1], last]:
            cgutils.get_item_pointer(context, builder, kind, array, checked, boundscheck=True)
    first = cgutils.get_item_pointer(context, builder, kind, array, indices)
    return builder.bitcast(first, context.get_value_type(_lanes_of(kind)).as_pointer())


def _first_lanes(builder: Any, count: Any) -> Any:
    return builder.icmp_signed("<", ir.VectorType(_INT64, WIDTH)(list(range(WIDTH))), _spread(builder, count))


@_intrinsic
def lane_count(_: Any, array: Any) -> _Lowering:
    """How many of the array's elements one lanes value holds."""
    return types.intp(array), lambda *_: _INT64(_count(_lanes_of(array)))


@_intrinsic
def zero_lanes(_: Any, array: Any) -> _Lowering:
    """Zeros of the kind that `load` gives for this array."""
    return _lanes_of(array)(array), lambda context, *_: context.get_constant_null(_lanes_of(array))


@_intrinsic
def stack_vector(_: Any, array: Any) -> _Lowering:
    """Point at room for STACK_SIZE numbers of the array's type, until the caller returns. Nothing can alias them."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        room = cgutils.alloca_once(builder, context.get_data_type(array.dtype), STACK_SIZE)
        room.align = 64
        return room

    return types.CPointer(array.dtype)(array), emit


@_intrinsic
def load(_: Any, array: Any, index: Any) -> _Lowering:
    """Read lanes from a C-contiguous array, at an integer or a (row, column) pair."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, array, *arguments), align=8)

    return _lanes_of(array)(array, index), emit


@_intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> _Lowering:
    """Write lanes where `load` would read them."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, array, *arguments[:2]), align=8)

    return types.void(array, index, _lanes_of(array)), emit


@_intrinsic
def prefetch(_: Any, matrix: Any, row: Any, column: Any) -> _Lowering:
    """Ask for an entry to be brought into the cache. It need not be within the matrix."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        array = context.make_array(matrix)(context, builder, arguments[0])
        entry = builder.bitcast(
            cgutils.get_item_pointer(context, builder, matrix, array, arguments[1:]), cgutils.voidptr_t
        )
        _call(builder, "llvm.prefetch.p0", ir.VoidType(), entry, _INT32(0), _INT32(3), _INT32(1))

    return types.void(matrix, types.intp, types.intp), emit


@_intrinsic
def load_first(_: Any, array: Any, index: Any, count: Any) -> _Lowering:
    """Read only the first `count` lanes, at least one, and make the rest 0. It is for the end of an unpadded array."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, array, *arguments)
        if _lanes_of(array) != _LANES:
            return builder.load(address)
        mask = _first_lanes(builder, arguments[2])
        return _call(builder, f"llvm.masked.load.v{WIDTH}f64.p0", _VECTOR, address, _INT32(8), mask, _VECTOR(None))

    return _lanes_of(array)(array, index, types.intp), emit


@_intrinsic
def store_squares(_: Any, reals: Any, index: Any, lanes: Any) -> _Lowering:
    """Write each lane's squared magnitude to a real array, also for a complex number."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, reals, arguments[0], arguments[1], _INT64(_count(lanes)))
        parts = [arguments[2]] if lanes == _LANES else cgutils.unpack_tuple(builder, arguments[2], 2)
        squares = functools.reduce(builder.fadd, [builder.fmul(part, part) for part in parts])
        builder.store(squares, builder.bitcast(address, squares.type.as_pointer()), align=8)

    return types.void(reals, index, lanes), emit


@_intrinsic
def store_first(_: Any, array: Any, index: Any, count: Any, lanes: Any) -> _Lowering:
    """Write the real lanes that `load_first` would read."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address, mask = _address(context, builder, array, *arguments[:3]), _first_lanes(builder, arguments[2])
        _call(builder, f"llvm.masked.store.v{WIDTH}f64.p0", ir.VoidType(), arguments[3], address, _INT32(8), mask)

    return types.void(array, index, types.intp, _LANES), emit


def _operation(on_lanes: Callable[..., Any], on_numbers: Any, *operands: Any, result: Any = None) -> _Lowering:
    """Lower an operation to `on_lanes(builder, *operands)`, or for complex arrays to the function `on_numbers`."""
    if _LANES not in operands:
        return (result or types.complex128)(*operands), lambda c, b, s, a: c.compile_internal(b, on_numbers, s, a)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return on_lanes(builder, *(_spread(builder, argument) for argument in arguments))

    return (result or _LANES)(*(kind if kind == _LANES else types.float64 for kind in operands)), emit


def _fused(builder: Any, first: Any, second: Any, addend: Any) -> Any:
    return _call(builder, f"llvm.fmuladd.v{WIDTH}f64", _VECTOR, first, second, addend)


def _multiply_add(first: Any, second: Any, addend: Any) -> Any:
    return first * second + addend


def _bits(builder: Any, mask: Any) -> Any:
    return builder.zext(builder.bitcast(mask, ir.IntType(WIDTH)), _INT64)


@_intrinsic
def fma(_: Any, first: Any, second: Any, addend: Any) -> _Lowering:
    """first·second + addend."""
    return _operation(_fused, _multiply_add, first, second, addend)


@_intrinsic
def plus(_: Any, first: Any, second: Any) -> _Lowering:
    return _operation(ir.IRBuilder.fadd, lambda a, b: a + b, first, second)


@_intrinsic
def times(_: Any, first: Any, second: Any) -> _Lowering:
    return _operation(ir.IRBuilder.fmul, lambda a, b: a * b, first, second)


@_intrinsic
def over(_: Any, numerator: Any, denominator: Any) -> _Lowering:
    """numerator/denominator, where the denominator's value is real."""
    return _operation(ir.IRBuilder.fdiv, lambda a, b: a * b.real**-1.0, numerator, denominator)


@_intrinsic
def conjugate(_: Any, lanes: Any) -> _Lowering:
    return _operation(lambda builder, real: real, lambda z: z.conjugate(), lanes)


@_intrinsic
def magnitude(_: Any, lanes: Any) -> _Lowering:
    """The absolute value of real lanes."""
    return _operation(lambda builder, real: _call(builder, f"llvm.fabs.v{WIDTH}f64", _VECTOR, real), None, lanes)


@_intrinsic
def above(_: Any, first: Any, second: Any) -> _Lowering:
    """The real lanes in which first > second."""
    return _operation(lambda b, *pair: _bits(b, b.fcmp_ordered(">", *pair)), None, first, second, result=types.intp)


@_intrinsic
def nonzero(_: Any, lanes: Any) -> _Lowering:
    """The lanes that are not 0."""

    def on_lanes(builder: Any, real: Any) -> Any:
        return _bits(builder, builder.fcmp_unordered("!=", real, _VECTOR(None)))

    return _operation(on_lanes, lambda z: z != 0, lanes, result=types.intp)


@_intrinsic
def flushed(_: Any, lanes: Any, least: Any) -> _Lowering:
    """0 in each lane whose magnitude is below `least`."""

    def on_lanes(builder: Any, real: Any, limit: Any) -> Any:
        size = _call(builder, f"llvm.fabs.v{WIDTH}f64", _VECTOR, real)
        return builder.select(builder.fcmp_ordered("<", size, limit), _VECTOR(None), real)

    return _operation(on_lanes, lambda z, limit: z * (abs(z.real) + abs(z.imag) >= 2 * limit), lanes, least)


@_intrinsic
def where(_: Any, bits: Any, chosen: Any, otherwise: Any) -> _Lowering:
    """Real lanes: `chosen` where a comparison held, and `otherwise` elsewhere."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        mask = builder.bitcast(builder.trunc(arguments[0], ir.IntType(WIDTH)), _MASK)
        return builder.select(mask, _spread(builder, arguments[1]), _spread(builder, arguments[2]))

    return _LANES(types.intp, chosen, otherwise), emit


@_intrinsic
def count_bits(_: Any, bits: Any) -> _Lowering:
    return types.intp(types.intp), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])


@_intrinsic
def lowest_bit(_: Any, bits: Any) -> _Lowering:
    """The position of the first bit that is set."""
    return types.intp(types.intp), lambda _, builder, __, arguments: builder.cttz(arguments[0], cgutils.true_bit)


@_intrinsic
def lane(_: Any, lanes: Any, index: Any) -> _Lowering:
    """One lane's number."""
    if lanes != _LANES:
        return lanes(lanes, index), lambda context, builder, signature, arguments: arguments[0]
    return types.float64(lanes, types.intp), lambda _, builder, __, arguments: builder.extract_element(*arguments)


@_intrinsic
def total(_: Any, lanes: Any) -> _Lowering:
    """The sum of the lanes."""
    if lanes != _LANES:
        return lanes(lanes), lambda context, builder, signature, arguments: arguments[0]

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums, distance = arguments[0], WIDTH
        while distance := distance // 2:
            sums = builder.fadd(sums, _shuffle(builder, sums, sums, (i ^ distance for i in range(WIDTH))))
        return builder.extract_element(sums, _INT32(0))

    return types.float64(lanes), emit


def _shifted(builder: Any, filler: Any, lanes: Any, distance: int) -> Any:
    return _shuffle(builder, filler, lanes, range(WIDTH - distance, 2 * WIDTH - distance))


@_intrinsic
def shift_in(_: Any, first: Any, lanes: Any) -> _Lowering:
    """Move each lane up by one, and put a real number in the first."""
    return _operation(lambda builder, a, b: _shifted(builder, a, b, 1), lambda a, b: a, first, lanes)


@_intrinsic
def running_total(_: Any, lanes: Any) -> _Lowering:
    """In each lane, the sum of the lanes up to it."""

    def on_lanes(builder: Any, sums: Any) -> Any:
        for level in range(WIDTH.bit_length() - 1):
            sums = builder.fadd(sums, _shifted(builder, _VECTOR(None), sums, 1 << level))
        return sums

    return _operation(on_lanes, lambda z: z, lanes)


@_intrinsic
def dot_rows(_: Any, matrix: Any, top: Any, vectors: Any, size: Any) -> _Lowering:
    """In each lane i, the product of a vector with row top + i. A tuple of vectors gives a tuple, and shares loads."""
    lanes, several = _lanes_of(matrix), isinstance(vectors, types.UniTuple)
    result = types.UniTuple(lanes, len(vectors)) if several else lanes

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind, arrays = (
            (vectors.dtype, cgutils.unpack_tuple(builder, arguments[2])) if several else (vectors, [arguments[2]])
        )
        zero, height = context.get_constant_null(lanes), _count(lanes)
        sums = [[cgutils.alloca_once_value(builder, zero) for _ in range(height)] for _ in arrays]
        kinds, emit_fma = _operation(_fused, _multiply_add, lanes, lanes, lanes)
        with cgutils.for_range_slice(builder, _INT64(0), arguments[3], _INT64(height)) as (column, _):
            factors = [builder.load(_address(context, builder, kind, array, column), align=8) for array in arrays]
            for offset, partials in enumerate(zip(*sums, strict=True)):
                place = [builder.add(arguments[1], _INT64(offset)), column]
                entries = builder.load(_address(context, builder, matrix, arguments[0], place), align=8)
                for factor, partial in zip(factors, partials, strict=True):
                    builder.store(emit_fma(context, builder, kinds, [entries, factor, builder.load(partial)]), partial)
        totals = [_transposed_totals(builder, [builder.load(partial) for partial in own]) for own in sums]
        return context.make_tuple(builder, result, totals) if several else totals[0]

    return result(matrix, types.intp, vectors, types.intp), emit


@_intrinsic
def subtract_strip(
    _: Any, matrix: Any, chosen: Any, factors: Any, first: Any, stop: Any, out: Any, start: Any, last: Any
) -> _Lowering:
    """out −= Σ factors[a]·matrix[chosen[a]] for first ≤ a < stop, on STRIP real lanes values from `start` on.

    Any that would begin past `last` repeat the one at `last`.
    """

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        def entry(position: int, index: Any) -> Any:
            kind = signature.args[position]
            array = context.make_array(kind)(context, builder, arguments[position])
            return builder.load(cgutils.get_item_pointer(context, builder, kind, array, [index], boundscheck=checked))

        checked = context.enable_boundscheck
        columns = [builder.add(arguments[6], _INT64(i * WIDTH)) for i in range(STRIP)]
        columns = [_call(builder, "llvm.smin.i64", _INT64, column, arguments[7]) for column in columns]
        targets = [_address(context, builder, out, arguments[5], column) for column in columns]
        sums = [cgutils.alloca_once_value(builder, builder.load(target, align=8)) for target in targets]
        with cgutils.for_range_slice(builder, arguments[3], arguments[4], _INT64(1)) as (a, _):
            row, factor = entry(1, a), _spread(builder, builder.fneg(entry(2, a)))
            for column, partial in zip(columns, sums, strict=True):
                entries = builder.load(_address(context, builder, matrix, arguments[0], [row, column]), align=8)
                builder.store(_fused(builder, factor, entries, builder.load(partial)), partial)
        for target, partial in zip(targets, sums, strict=True):
            builder.store(builder.load(partial), target, align=8)

    return types.void(matrix, chosen, factors, types.intp, types.intp, out, types.intp, types.intp), emit


def _transposed_totals(builder: Any, vectors: list[Any]) -> Any:
    """Lanes that hold the total of each vector. Each round adds neighbours, and merges two vectors into one."""
    distance = 1
    while len(vectors) > 1:
        lower = [i - distance + WIDTH if i & distance else i for i in range(WIDTH)]
        upper = [i + distance for i in lower]
        pairs = zip(vectors[::2], vectors[1::2], strict=True)
        vectors = [builder.fadd(_shuffle(builder, *pair, lower), _shuffle(builder, *pair, upper)) for pair in pairs]
        distance *= 2
    return vectors[0]
