"""The vector instructions that vectors.py and the other kernels of core/ are written in.

LLVM's own vector loops start at 16 or 32 elements and finish one element at a time, which is slow on the short
rows of a triangle.

A "lanes" value is WIDTH consecutive numbers: eight with AVX-512, and otherwise four. Complex ones are held as their
real and their imaginary parts, so one kernel serves both: step through an array by WIDTH, and give it a length that
`arrays.padded` returned. In arithmetic, one number stands for that value in every lane. A comparison gives an integer
with a bit for each lane. With NUMBA_BOUNDSCHECK=1, every load and store checks its first and its last lane.
"""

import functools
import itertools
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
STACK_SIZE = 64
_VECTOR = ir.VectorType(ir.DoubleType(), WIDTH)
_MASK = ir.VectorType(ir.IntType(1), WIDTH)
_INT32, _INT64 = ir.IntType(32), ir.IntType(64)
# Complex lanes hold their numbers in this order. It parts them with no move between a register's halves, and so makes
# complex RLS nearly twice as fast.
_ORDER = [place // 2 + place % 2 * WIDTH // 2 for place in range(WIDTH)]
_PLACES = [_ORDER.index(number) for number in range(WIDTH)]
_Lowering = tuple[Any, Callable[..., Any]]
_Parts = list[Any]  # a vector of real parts and, for complex numbers, one of imaginary parts
_intrinsic: Any = intrinsic  # numba supplies the first argument, which a type checker cannot know


class _Lanes(types.Type):
    """The numba type of WIDTH numbers in registers."""


_LANES, _COMPLEX_LANES = _Lanes("lanes"), _Lanes("complex_lanes")
register_model(_Lanes)(
    lambda manager, kind: models.PrimitiveModel(manager, kind, _VECTOR if kind == _LANES else ir.ArrayType(_VECTOR, 2))
)


def _lanes_of(array: Any) -> Any:
    return _LANES if array.dtype == types.float64 else _COMPLEX_LANES


def _number_in(kind: Any) -> Any:
    return types.complex128 if kind == _COMPLEX_LANES or isinstance(kind, types.Complex) else types.float64


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _shuffle(builder: Any, first: Any, second: Any, order: Any) -> Any:
    """Pick lanes by number. Those of `second` come after those of `first`."""
    return builder.shuffle_vector(first, second, ir.Constant(ir.VectorType(_INT32, len(order)), list(order)))


def _spread(builder: Any, value: Any) -> Any:
    """Put a number in every lane. Leave lanes as they are."""
    if isinstance(value.type, ir.VectorType):
        return value
    first = builder.insert_element(ir.VectorType(value.type, WIDTH)(None), value, _INT32(0))
    return _shuffle(builder, first, first, [0] * WIDTH)


def _parts(builder: Any, value: Any) -> _Parts:
    """Of lanes, or of one number in every lane."""
    is_complex = isinstance(value.type, ir.Aggregate) and not isinstance(value.type, ir.VectorType)
    return [_spread(builder, part) for part in (cgutils.unpack_tuple(builder, value, 2) if is_complex else [value])]


def _joined(builder: Any, parts: _Parts) -> Any:
    return parts[0] if len(parts) == 1 else cgutils.pack_array(builder, parts)


def _reordered(builder: Any, parts: _Parts, order: list[int]) -> _Parts:
    return [_shuffle(builder, part, part, order) for part in parts]


def _number(builder: Any, parts: _Parts, index: Any) -> Any:
    reals = [builder.extract_element(part, index) for part in parts]
    return reals[0] if len(reals) == 1 else cgutils.pack_struct(builder, reals)


def _address(context: Any, builder: Any, kind: Any, array: Any, index: Any, count: Any = None) -> Any:
    """Point at the reals of the lanes that start at array[index], of which `count` are used."""
    pointer = ir.VectorType(ir.DoubleType(), WIDTH * kind.dtype.bitwidth // 64).as_pointer()
    if isinstance(kind, types.CPointer):
        return builder.bitcast(builder.gep(array, [index]), pointer)
    array = context.make_array(kind)(context, builder, array)
    indices = index if isinstance(index, list) else cgutils.unpack_tuple(builder, index) if kind.ndim > 1 else [index]
    if context.enable_boundscheck:
        last = builder.add(indices[-1], builder.sub(count or _INT64(WIDTH), _INT64(1)))
        for checked in indices, [*indices[:-1], last]:
            cgutils.get_item_pointer(context, builder, kind, array, checked, boundscheck=True)
    return builder.bitcast(cgutils.get_item_pointer(context, builder, kind, array, indices), pointer)


def _from_memory(builder: Any, reals: Any) -> _Parts:
    """In memory, the parts of complex numbers alternate."""
    if reals.type == _VECTOR:
        return [reals]
    return [_shuffle(builder, reals, reals, [2 * i + part for i in _ORDER]) for part in range(2)]


def _first_lanes(builder: Any, count: Any, parts: int = 1) -> Any:
    """A mask for the reals of the first `count` numbers."""
    mask = builder.icmp_signed("<", ir.VectorType(_INT64, WIDTH)(list(range(WIDTH))), _spread(builder, count))
    return _shuffle(builder, mask, mask, [i // parts for i in range(parts * WIDTH)])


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
        reals = builder.load(_address(context, builder, array, *arguments), align=8)
        return _joined(builder, _from_memory(builder, reals))

    return _lanes_of(array)(array, index), emit


@_intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> _Lowering:
    """Write lanes where `load` would read them."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        reals, *imaginary = _parts(builder, arguments[2])
        if imaginary:
            reals = _shuffle(builder, reals, imaginary[0], [at + part for at in _PLACES for part in (0, WIDTH)])
        builder.store(reals, _address(context, builder, array, *arguments[:2]), align=8)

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
        reals = address.type.pointee
        mask = _first_lanes(builder, arguments[2], reals.count // WIDTH)
        loaded = _call(builder, f"llvm.masked.load.v{reals.count}f64.p0", reals, address, _INT32(8), mask, reals(None))
        return _joined(builder, _from_memory(builder, loaded))

    return _lanes_of(array)(array, index, types.intp), emit


@_intrinsic
def store_first(_: Any, array: Any, index: Any, count: Any, lanes: Any) -> _Lowering:
    """Write the real lanes that `load_first` would read."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address, mask = _address(context, builder, array, *arguments[:3]), _first_lanes(builder, arguments[2])
        _call(builder, f"llvm.masked.store.v{WIDTH}f64.p0", ir.VoidType(), arguments[3], address, _INT32(8), mask)

    return types.void(array, index, types.intp, _LANES), emit


def _operation(on_parts: Callable[..., Any], *operands: Any, result: Any = None) -> _Lowering:
    """Lower an operation to `on_parts(builder, *parts of each operand)`, which gives parts unless `result` is a number.

    The result defaults to lanes, which are complex if an operand is.
    """
    is_complex = types.complex128 in map(_number_in, operands)
    result = result or (_COMPLEX_LANES if is_complex else _LANES)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        parts = [_parts(builder, argument) for argument in arguments]
        if is_complex:
            pairs = zip(parts, operands, strict=True)
            parts = [_reordered(builder, own, _ORDER) if kind == _LANES else own for own, kind in pairs]
        value = on_parts(builder, *parts)
        if is_complex and result == _LANES:
            value = _reordered(builder, value, _PLACES)
        return _joined(builder, value) if isinstance(result, _Lanes) else value

    return result(*(kind if isinstance(kind, _Lanes) else _number_in(kind) for kind in operands)), emit


def _fused(builder: Any, first: Any, second: Any, addend: Any) -> Any:
    return _call(builder, f"llvm.fmuladd.v{WIDTH}f64", _VECTOR, first, second, addend)


def _product(builder: Any, first: _Parts, second: _Parts, addend: _Parts | None = None) -> _Parts:
    sums = dict(enumerate(addend or []))
    for (i, left), (j, right) in itertools.product(enumerate(first), enumerate(second)):
        part, factors = i ^ j, (builder.fneg(left) if i and j else left, right)
        sums[part] = _fused(builder, *factors, sums[part]) if part in sums else builder.fmul(*factors)
    return list(sums.values())


def _absolute(builder: Any, reals: Any) -> Any:
    return _call(builder, f"llvm.fabs.v{WIDTH}f64", _VECTOR, reals)


def _bits(builder: Any, mask: Any) -> Any:
    return builder.zext(builder.bitcast(mask, ir.IntType(WIDTH)), _INT64)


@_intrinsic
def fma(_: Any, first: Any, second: Any, addend: Any) -> _Lowering:
    """first·second + addend."""
    return _operation(_product, first, second, addend)


@_intrinsic
def plus(_: Any, first: Any, second: Any) -> _Lowering:
    def on_parts(builder: Any, *parts: _Parts) -> _Parts:
        return [builder.fadd(*pair) for pair in itertools.zip_longest(*parts, fillvalue=_VECTOR(None))]

    return _operation(on_parts, first, second)


@_intrinsic
def real_part(_: Any, lanes: Any) -> _Lowering:
    return _operation(lambda builder, parts: parts[:1], lanes, result=_LANES)


@_intrinsic
def times(_: Any, first: Any, second: Any) -> _Lowering:
    return _operation(_product, first, second)


@_intrinsic
def over(_: Any, numerator: Any, denominator: Any) -> _Lowering:
    """numerator/denominator, where the denominator's value is real."""
    return _operation(lambda b, top, bottom: [b.fdiv(part, bottom[0]) for part in top], numerator, denominator)


@_intrinsic
def conjugate(_: Any, lanes: Any) -> _Lowering:
    return _operation(lambda builder, parts: [parts[0], *map(builder.fneg, parts[1:])], lanes)


def _squares(builder: Any, parts: _Parts) -> _Parts:
    return functools.reduce(lambda sums, part: _product(builder, [part], [part], sums), parts, [])


@_intrinsic
def squared(_: Any, lanes: Any) -> _Lowering:
    """Real lanes: the squared magnitudes."""
    return _operation(_squares, lanes, result=_LANES)


@_intrinsic
def magnitude(_: Any, lanes: Any) -> _Lowering:
    """Real lanes: the absolute values. That of a complex number is 0 below 1e-162, where its square underflows."""

    def on_parts(builder: Any, parts: _Parts) -> _Parts:
        if len(parts) == 1:
            return [_absolute(builder, *parts)]
        return [_call(builder, f"llvm.sqrt.v{WIDTH}f64", _VECTOR, *_squares(builder, parts))]

    return _operation(on_parts, lanes, result=_LANES)


@_intrinsic
def above(_: Any, first: Any, second: Any) -> _Lowering:
    """The real lanes in which first > second."""
    return _operation(lambda b, x, y: _bits(b, b.fcmp_ordered(">", *x, *y)), first, second, result=types.intp)


@_intrinsic
def nonzero(_: Any, lanes: Any) -> _Lowering:
    """The lanes that are not 0. Those of complex lanes are only to be counted."""

    def on_parts(builder: Any, parts: _Parts) -> Any:
        masks = [builder.fcmp_unordered("!=", part, _VECTOR(None)) for part in parts]
        return _bits(builder, functools.reduce(builder.or_, masks))

    return _operation(on_parts, lanes, result=types.intp)


@_intrinsic
def flushed(_: Any, lanes: Any, least: Any) -> _Lowering:
    """0 in each lane whose parts are all smaller than `least`."""

    def on_parts(builder: Any, parts: _Parts, limit: _Parts) -> _Parts:
        masks = [builder.fcmp_ordered("<", _absolute(builder, part), *limit) for part in parts]
        return [builder.select(functools.reduce(builder.and_, masks), _VECTOR(None), part) for part in parts]

    return _operation(on_parts, lanes, least)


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

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        parts = _parts(builder, arguments[0])
        return _number(builder, parts if lanes == _LANES else _reordered(builder, parts, _PLACES), arguments[1])

    return _number_in(lanes)(lanes, types.intp), emit


@_intrinsic
def total(_: Any, lanes: Any) -> _Lowering:
    """The sum of the lanes."""

    def on_parts(builder: Any, parts: _Parts) -> Any:
        distance = WIDTH
        while distance := distance // 2:
            order = [i ^ distance for i in range(WIDTH)]
            parts = [builder.fadd(sums, _shuffle(builder, sums, sums, order)) for sums in parts]
        return _number(builder, parts, _INT32(0))

    return _operation(on_parts, lanes, result=_number_in(lanes))


def _shifted(builder: Any, filler: Any, lanes: Any, distance: int) -> Any:
    return _shuffle(builder, filler, lanes, range(WIDTH - distance, 2 * WIDTH - distance))


@_intrinsic
def shift_in(_: Any, first: Any, lanes: Any) -> _Lowering:
    """Move each real lane up by one, and put a number in the first."""
    return _operation(lambda builder, a, b: [_shifted(builder, a[0], b[0], 1)], first, lanes)


@_intrinsic
def running_total(_: Any, lanes: Any) -> _Lowering:
    """In each real lane, the sum of the lanes up to it."""

    def on_parts(builder: Any, parts: _Parts) -> _Parts:
        (sums,) = parts
        for level in range(WIDTH.bit_length() - 1):
            sums = builder.fadd(sums, _shifted(builder, _VECTOR(None), sums, 1 << level))
        return [sums]

    return _operation(on_parts, lanes)


@_intrinsic
def dot_rows(_: Any, matrix: Any, top: Any, vector: Any, size: Any) -> _Lowering:
    """In each lane i, the product of a vector with row top + i."""
    lanes = _lanes_of(matrix)

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        sums = [cgutils.alloca_once_value(builder, context.get_constant_null(lanes)) for _ in range(WIDTH)]

        def read(*place: Any) -> _Parts:
            return _from_memory(builder, builder.load(_address(context, builder, *place), align=8))

        with cgutils.for_range_slice(builder, _INT64(0), arguments[3], _INT64(WIDTH)) as (column, _):
            factor = read(vector, arguments[2], column)
            for offset, partial in enumerate(sums):
                entries = read(matrix, arguments[0], [builder.add(arguments[1], _INT64(offset)), column])
                added = _product(builder, entries, factor, _parts(builder, builder.load(partial)))
                builder.store(_joined(builder, added), partial)
        order = range(WIDTH) if lanes == _LANES else _ORDER
        by_part = zip(*(_parts(builder, builder.load(sums[row])) for row in order), strict=True)
        return _joined(builder, [_transposed_totals(builder, list(vectors)) for vectors in by_part])

    return lanes(matrix, types.intp, vector, types.intp), emit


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
