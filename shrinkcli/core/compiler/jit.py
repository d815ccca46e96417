"""The decorators that compile a function. They are written in lean.py, beside the numba hooks that they need.

Compiled code may call compiled functions, and read constants, only from core/ and from its own subpackage. Those are
the folders whose contents the kernel cache watches.
"""

from shrinkcli.core.compiler.lean import Function, inlined, kernel, lean, lean_kernel, load_closure, subroutine

__all__ = ["Function", "inlined", "kernel", "lean", "lean_kernel", "load_closure", "subroutine"]
