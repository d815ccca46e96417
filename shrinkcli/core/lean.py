"""Subroutines that cost less to compile and to call than `subroutine` alone makes them."""

from typing import Any

from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from shrinkcli.core.jit import Function, kernel, subroutine


class _LinkOnlyLibrary(JITCodeLibrary):
    """Leaves optimisation and machine code to the kernel that links it.

    numba would otherwise repeat both for a subroutine at every level of calls above it.
    """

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


def lean(function: Function) -> Function:
    """Compile a subroutine that makes no array, and so can skip atomic reference counts on its arguments."""
    compiled: Any = subroutine(function)
    compiled.targetoptions.update(_nrt=False, forceinline=False)
    compiled._compiler.pipeline_class = _LinkOnlyCompiler
    return compiled


def inlined(function: Function) -> Function:
    """Compile a lean subroutine that is too short to be worth a call, or has only one caller."""
    compiled: Any = lean(function)
    compiled.targetoptions["forceinline"] = True
    return compiled


def lean_kernel(function: Function) -> Function:
    """Compile a kernel that makes and returns no array."""
    compiled: Any = kernel(function)
    compiled.targetoptions["_nrt"] = False
    return compiled
