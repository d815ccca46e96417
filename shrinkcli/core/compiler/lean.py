"""Every use of numba's private interfaces, and the decorators that are built on them. Try each new numba against it.

What the hooks buy:

- `_Compiler` optimises a function once instead of twice, and pauses the garbage collector. That saves a sixth of
  the compile time.
- `_LinkOnlyCompiler` optimises a subroutine once, inside the kernel that calls it. The lasso filter compiles in 4.4 s
  instead of 10.7 s. Leaving out the wrappers that nothing calls saves compile time too.
- `_WholeProgramCompiler` lets LLVM drop the arguments that a subroutine does not use. A named tuple of arrays is over
  a hundred of them, and without them the lasso filter runs a quarter faster.
- A lean subroutine is compiled for an argument's type, and not again for each literal value.
- `_nrt=False` drops the atomic reference counts on array arguments. The lasso filter runs twice as fast.
- `AttributeTemplate` and `assigned_types` let methods.py compile a user's plain method.
- `_KernelCache` replaces numba's cache, which watches only the kernel's own file, fails on a damaged entry, and keeps
  an index that concurrent writers can leave pointing at the code for another CPU or signature. It also loads
  a kernel without importing numba's compiler tables, which would double the time that numba takes to start.
"""

import contextlib
import gc
import pickle
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar, cast

import llvmlite.binding
import numba
import numpy as np
from numba.core import serialize
from numba.core.caching import NullCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult
from numba.core.runtime import rtsys
from numba.core.types import unliteral
from numba.core.typing.templates import AttributeTemplate as AttributeTemplate
from platformdirs import user_cache_dir

from shrinkcli.core.compiler import kernel_cache

Function = TypeVar("Function", bound=Callable[..., Any])

# Enough to vectorise sums; full fastmath would assume NaN away.
_OPTIONS: dict[str, Any] = {
    "nogil": True,
    "fastmath": {"reassoc", "contract"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}
# Every other setting of numba's is taken to change the machine code.
_RUN_TIME_SETTINGS = {"CACHE_DIR", "NUMBA_NUM_THREADS", "NUMBA_DEFAULT_NUM_THREADS"}


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk, unless it is a closure."""
    compiled: Any = numba.njit(**_OPTIONS)(function)
    # A closure's code depends on values that no source file holds.
    if not function.__closure__ and compiled is not function:  # NUMBA_DISABLE_JIT returns the function itself
        compiled._cache = _KernelCache(function, compiled.targetoptions)
        compiled._compiler.pipeline_class = _Compiler
    return compiled


def lean_kernel(function: Function) -> Function:
    """Compile a kernel that makes and returns no array."""
    compiled: Any = _with_options(kernel(function), _nrt=False)
    if compiled is not function:
        compiled._compiler.pipeline_class = _WholeProgramCompiler
    return compiled


def subroutine(function: Function) -> Function:
    """Compile a function that only kernels call. It has no Python entry point, which saves compile time."""
    options: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}
    return cast(Function, numba.njit(**options)(function))


def lean(function: Function) -> Function:
    """Compile a subroutine that makes no array, and so can skip atomic reference counts on its arguments."""
    compiled: Any = _with_options(subroutine(function), _nrt=False, forceinline=False)
    if compiled is not function:
        compiled._compiler.pipeline_class = _LinkOnlyCompiler
        template = compiled.get_call_template
        compiled.get_call_template = lambda kinds, keywords: template(tuple(map(unliteral, kinds)), keywords)
    return compiled


def inlined(function: Function) -> Function:
    """Compile a lean subroutine that is too short to be worth a call, or has only one caller."""
    return _with_options(lean(function), forceinline=True)


def load_closure(compiled: Any, signature: tuple[Any, ...]) -> bool:
    """Keep a closure's kernel on disk after all, and return whether this signature's code was there.

    The closure's qualified name must identify every value that its code depends on.
    """
    compiled._cache = _KernelCache(compiled.py_func, compiled.targetoptions)
    if found := compiled._cache.load_overload(signature, compiled.targetctx):
        compiled.add_overload(found)
    return found is not None


def assigned_types(dispatcher: Any) -> Iterator[tuple[str, Any]]:
    """Each attribute that a compiled function assigns, with the type of the value before numba converts it."""
    for compiled in dispatcher.overloads.values():
        for block in compiled.type_annotation.blocks.values():
            for statement in block.find_insts(numba.core.ir.SetAttr):
                yield statement.attr, unliteral(compiled.type_annotation.typemap[statement.value.name])


def _with_options(compiled: Function, **options: bool) -> Function:
    getattr(compiled, "targetoptions", {}).update(options)
    return compiled


class _Library(JITCodeLibrary):
    # It shrinks the code that passes named tuples on. In a kernel's own loops, it would come too early to vectorise.
    combines_instructions = False

    def _optimize_functions(self, module: Any) -> None:
        """Only tidy up, since the whole module is optimised later. numba would do that first for each function too."""
        module.data_layout = self._codegen._data_layout
        passes = llvmlite.binding.create_new_module_pass_manager()
        passes.add_sroa_pass()
        if self.combines_instructions:
            passes.add_instruction_combine_pass()
        passes.add_simplify_cfg_pass()
        passes.run(module, self._codegen._pass_builder())


class _Compiler(Compiler):
    library = _Library

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        collecting = gc.isenabled()
        gc.disable()  # compiling makes millions of objects, and little garbage
        try:
            return super().compile_extra(function)
        finally:
            if collecting:
                gc.enable()


class _LinkOnlyLibrary(_Library):
    """Leaves optimisation and machine code to the kernel that links it.

    numba would otherwise repeat both for a subroutine at every level of calls above it.
    """

    combines_instructions = True

    def _optimize_final_module(self) -> None:
        self._shared_module = self._final_module.clone()
        for module, linkage in (
            (self._shared_module, "linkonce_odr"),
            (self._final_module, "available_externally"),
        ):
            for function in module.functions:
                if not function.is_declaration:
                    function.linkage = linkage


class _LinkOnlyCompiler(Compiler):
    def compile_extra(self, function: Any) -> Any:
        self.state.library = _LinkOnlyLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


class _WholeProgramLibrary(_Library):
    """Makes a kernel's subroutines private to it, which lets LLVM drop the arguments that they do not use."""

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr":
                function.linkage = "private"  # the JIT would let another kernel link to an internal symbol
        # numba would optimise twice, to prune reference counts, and unroll our short loops as far as the CPU likes.
        options = llvmlite.binding.create_pipeline_tuning_options(speed_level=int(numba.config.OPT))  # type: ignore[attr-defined]
        features = self._codegen._tm_features
        machine = llvmlite.binding.Target.from_default_triple().create_target_machine(cpu="generic", features=features)
        builder = llvmlite.binding.create_pass_builder(machine, options)
        builder.getModulePassManager().run(self._final_module, builder)


class _WholeProgramCompiler(_Compiler):
    library = _WholeProgramLibrary


class _KernelCache(NullCache):
    """Keeps one kernel's machine code in the files of kernel_cache.py."""

    def __init__(self, function: Any, options: dict[str, Any]) -> None:
        self._function, self._options = function, options
        kernel_cache.watch(function.__code__.co_filename)

    def load_overload(self, signature: Any, target_context: Any) -> Any:
        if self._function.__module__.startswith("shrinkcli.") and not self._function.__closure__:
            rtsys.initialize(target_context)  # the allocator is all that our own machine code needs
        else:
            target_context.refresh()
        with contextlib.suppress(Exception):  # whatever is wrong with an entry, compiling mends it
            key = self._key(signature, target_context.codegen())
            if key and (payload := kernel_cache.load(_cache_folder(), key)):
                argument_types, parts = pickle.loads(payload)
                if argument_types == signature:  # two named tuples can print alike
                    return CompileResult._rebuild(target_context, *parts)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.lifted or compiled.library.has_dynamic_globals:  # it holds addresses in this process
            return
        with contextlib.suppress(Exception):
            if key := self._key(signature, compiled.codegen):
                kernel_cache.store(_cache_folder(), key, serialize.dumps((signature, compiled._reduce())))

    def _key(self, signature: Any, codegen: Any) -> str | None:
        """Describe all that the machine code depends on."""
        function = self._function
        source = kernel_cache.source_digest(function.__code__.co_filename)
        if source is None:
            return None
        name = function.__module__, function.__qualname__, function.__code__.co_firstlineno
        options = {key: sorted(value) if isinstance(value, set) else value for key, value in self._options.items()}
        settings = {key: value for key, value in vars(numba.config).items() if key.isupper()}
        relevant = sorted((key, repr(value)) for key, value in settings.items() if key not in _RUN_TIME_SETTINGS)
        versions = sys.version, sys.flags.optimize, numba.__version__, llvmlite.__version__, np.__version__
        return repr((source, name, str(signature), codegen.magic_tuple(), options, relevant, versions))


def _cache_folder() -> Path:
    config: Any = numba.config  # its attributes appear only at run time
    return Path(config.CACHE_DIR or user_cache_dir("shrink"), "kernels")
