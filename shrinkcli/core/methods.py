"""Compile a user's plain method, which reads and assigns attributes of `self`, from its bytecode alone.

In compiled code `self` points at a tuple of those attributes' values. A kernel gets the pointer from `attach`, and
turns it back into a tuple with `detach`. The methods and functions that the method calls are compiled with it.
"""

import builtins
import dis
import functools
import hashlib
import inspect
import itertools
import marshal
import re
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba import extending, types
from numba.core import cgutils

from shrinkcli.core.compiler.lean import AttributeTemplate, assigned_types

# A wrong index in a user's code must raise, and division by zero gives infinity as it does in NumPy.
_OPTIONS: dict[str, Any] = {
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "forceinline": True,
    "boundscheck": True,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract", "arcp"},
}
_VALUES = bool | int | float | complex | str | tuple | np.generic | np.ndarray | np.random.Generator | None
_CONSTANTS = bool | int | float | complex | str | bytes | np.generic | None
_LIBRARIES = {"numpy", "math", "cmath", "operator"}  # their releases are in the kernel cache's key
_serial_numbers = itertools.count()
_overload_method: Any = extending.overload_method
_intrinsic: Any = extending.intrinsic  # numba supplies the first argument, which a type checker cannot know


class Method:
    """A method and all that it uses. Two are equal if they would compile to the same code."""

    def __init__(self, cls: type, name: str) -> None:
        self.name = name
        self.functions: dict[str, FunctionType] = {}  # the method, and the others of the class that it calls
        self.attributes: list[str] = []  # of self, or of any other object
        self.assigned: set[str] = set()
        self.is_self_contained = True
        """Whether the digest covers all that it uses, so that its code may be kept for another process."""
        self._hash = hashlib.sha256()
        self._add_method(cls, name)
        self.digest = self._hash.hexdigest()[:32]

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Method) and self.digest == other.digest

    def values_of(self, instance: Any) -> dict[str, Any]:
        """The instance's attributes that the code names."""
        values = {name: getattr(instance, name) for name in self.attributes if hasattr(instance, name)}
        for name, value in values.items():
            if not isinstance(value, _VALUES):
                raise TypeError(f"self.{name} is a {type(value).__name__}; keep state in numbers and NumPy arrays")
        return values

    def _add_method(self, cls: type, name: str) -> None:
        function = self.functions[name] = getattr(cls, name)
        self._describe((name, function), [])
        if "super" in function.__code__.co_names:
            raise TypeError("it calls super(); move the shared lines into a method of their own")
        self.assigned.update(_names(function.__code__, "STORE_ATTR"))
        for attribute in _names(function.__code__, "LOAD_ATTR", "LOAD_METHOD", "STORE_ATTR"):
            if attribute not in self.functions and attribute not in self.attributes:
                member = inspect.getattr_static(cls, attribute, None)
                if isinstance(member, property):  # its value would be frozen for a whole block
                    raise TypeError(f"self.{attribute} is a property; make it a method")
                if isinstance(member, FunctionType):
                    self._add_method(cls, attribute)
                else:
                    self.attributes.append(attribute)

    def _describe(self, value: Any, seen: list[Any]) -> None:
        """Add a value to the digest. A function comes with the outside values that it names, as numba freezes those."""
        text, parts = repr(type(value)), list[Any]()
        if isinstance(value, tuple):
            text, parts = f"{text} {getattr(value, '_fields', len(value))}", list(value)
        elif isinstance(value, np.ndarray):
            text += f"{value.dtype} {value.shape} {value.strides} {hashlib.sha256(value.tobytes()).hexdigest()}"
        elif not _is_plain_function(value):
            text += repr(value)
            self.is_self_contained &= isinstance(value, _CONSTANTS) or _is_library(value)
        elif value in seen:
            text += str(seen.index(value))
        else:
            seen.append(value)
            code = marshal.dumps(value.__code__, 2)  # later versions depend on reference counts
            outside, names = _outside_values(value), _names(value.__code__, "LOAD_ATTR", "LOAD_METHOD")
            modules = [one for one in outside.values() if isinstance(one, ModuleType) and not _is_library(one)]
            members = repr([vars(module).get(name) for module in modules for name in names])
            parts = [hashlib.sha256(code).hexdigest(), value.__defaults__, tuple(outside.items()), members]
        self._hash.update(f"{text}\n".encode())
        for part in parts:
            self._describe(part, seen)


@functools.lru_cache(maxsize=1024)
def _names(code: CodeType, *operations: str) -> tuple[str, ...]:
    """The names that these bytecode operations use, also in nested functions."""
    names = [instruction.argval for instruction in dis.get_instructions(code) if instruction.opname in operations]
    nested = [_names(constant, *operations) for constant in code.co_consts if isinstance(constant, CodeType)]
    return tuple(dict.fromkeys(itertools.chain(names, *nested)))


def _outside_values(function: FunctionType) -> dict[str, Any]:
    code, known = function.__code__, function.__globals__
    names = _names(code, "LOAD_GLOBAL")
    cells = zip(code.co_freevars, function.__closure__ or (), strict=True)
    return {name: known[name] for name in names if name in known} | {name: cell.cell_contents for name, cell in cells}


def _is_library(value: Any) -> bool:
    home = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    return str(home).partition(".")[0] in _LIBRARIES


def _is_plain_function(value: Any) -> bool:
    return isinstance(value, FunctionType) and not str(value.__module__).startswith(("numpy.", "numba."))


def _dispatcher(function: FunctionType, digest: str, made: dict[FunctionType, Any]) -> Any:
    """Compile a copy of the function, in which the plain functions that it names are compiled too."""
    if function not in made:
        code = function.__code__
        names = {"__builtins__": vars(builtins), "__name__": __name__}
        cells = tuple(CellType() for _ in code.co_freevars)
        copy = FunctionType(code, names, code.co_name, function.__defaults__, cells)
        # Code from the cache is linked by name, and must not meet another function under its own.
        copy.__qualname__ = f"{code.co_name}_{digest}_{len(made)}"
        made[function] = numba.njit(**_OPTIONS)(copy)
        for name, value in _outside_values(function).items():
            names[name] = _dispatcher(value, digest, made) if _is_plain_function(value) else value
        for name, cell in zip(code.co_freevars, cells, strict=True):
            cell.cell_contents = names[name]
    return made[function]


class Self(types.Type):
    """The numba type of `self`. Each has a subclass of its own, which carries its methods."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields, self.values = fields, types.Tuple(list(fields.values()))
        super().__init__(type(self).__name__)


def compile_method(method: Method, digest: str, fields: dict[str, Any], *arguments: Any) -> Self:
    """Compile a method for these types of attributes and arguments. Return the type of `self` on which to call it.

    Python lets an attribute start as 0 and become 0.5, where numba would round it. So widen it, and compile again.
    `digest` identifies the method with those types.
    """
    while True:
        kind, made = type(f"self_{next(_serial_numbers)}_{digest}", (Self,), {}), {}  # type: Any, Any
        _register(kind)
        dispatchers = {name: _dispatcher(function, digest, made) for name, function in method.functions.items()}
        for name, dispatcher in dispatchers.items():
            _overload_method(kind, name, jit_options={"forceinline": True})(_call(dispatcher))
        self, wider = kind(fields), dict(fields)
        dispatchers[method.name].compile((self, *arguments))
        for dispatcher in made.values():
            for name, assigned in assigned_types(dispatcher):
                if isinstance(assigned, types.Number) and isinstance(wider.get(name), types.Number | types.Boolean):
                    wider[name] = numba.from_dtype(np.promote_types(str(wider[name]), str(assigned)))
        if wider == fields:
            return self
        fields = wider


def explain(error: Exception) -> str:
    """Put a failure to compile in one line: the innermost reason in numba's report, and the line that it is about."""
    if isinstance(error, AssertionError):  # all that numba says of such an assignment
        return "an attribute is assigned a value of another type or number of dimensions than it started with"
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    text = re.sub(r"Failed in \w+ mode pipeline.*|Overload in function.*", "", text)
    reason = next((line.strip() for line in text.splitlines() if line.strip()), type(error).__name__)
    if calls := re.findall(r">>> (.*)", text):
        reason = f"numba has no {calls[0]}"
    reason = re.sub(r"(?<=of type )self_\w+", "self", reason).rstrip(".:")
    lines = re.findall(r'File "(?!.*numba).*", line (\d+)', text)
    return f"{reason}, at line {lines[0]}" if lines else reason


def _call(dispatcher: Any) -> Any:
    return lambda self, *arguments: lambda self, *arguments: dispatcher(self, *arguments)


def _register(kind: Any) -> None:
    """Teach numba to read and assign the attributes of one type of `self`."""

    @extending.register_model(kind)
    def model(manager: Any, self: Self) -> Any:
        return extending.models.PrimitiveModel(manager, self, manager[self.values].get_value_type().as_pointer())

    @extending.infer_getattr
    class Attributes(AttributeTemplate):
        key = kind

        def generic_resolve(_, self: Self, name: str) -> Any:  # type: ignore[override]
            return self.fields.get(name)

    def slot(builder: Any, self: Self, pointer: Any, name: str) -> Any:
        return cgutils.gep_inbounds(builder, pointer, 0, list(self.fields).index(name))

    @extending.lower_getattr_generic(kind)
    def read(context: Any, builder: Any, self: Self, pointer: Any, name: str) -> Any:
        value = builder.load(slot(builder, self, pointer, name))
        context.nrt.incref(builder, self.fields[name], value)
        return value

    @extending.lower_setattr_generic(kind)
    def assign(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
        self, place = signature.args[0], slot(builder, signature.args[0], arguments[0], name)
        context.nrt.incref(builder, self.fields[name], arguments[1])
        context.nrt.decref(builder, self.fields[name], builder.load(place))
        builder.store(arguments[1], place)


@_intrinsic
def attach(_: Any, kind: Any, values: Any) -> Any:
    """Make `self` from its attributes' values. It lasts until the kernel returns."""
    self = kind.instance_type

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        context.nrt.incref(builder, self.values, arguments[1])
        return cgutils.alloca_once_value(builder, arguments[1])

    return self(kind, self.values), emit


@_intrinsic
def borrowed(_: Any, value: Any) -> Any:
    """An array, or a tuple with arrays, without reference counts. The original must outlive it."""

    def strip(context: Any, builder: Any, kind: Any, item: Any) -> Any:
        if isinstance(kind, types.Array):
            array = context.make_array(kind)(context, builder, item)
            array.meminfo = array.meminfo.type(None)
            return array._getvalue()
        for index, member in enumerate(getattr(kind, "types", ())):
            item = builder.insert_value(
                item, strip(context, builder, member, builder.extract_value(item, index)), index
            )
        return item

    return value(value), lambda context, builder, signature, arguments: strip(context, builder, value, arguments[0])


@_intrinsic
def detach(_: Any, self: Any) -> Any:
    """The values that the attributes have now. After this, `self` must not be used."""
    return self.values(self), lambda context, builder, signature, arguments: builder.load(arguments[0])
