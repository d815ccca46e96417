"""The layer over numba and LLVM: decorators, vector intrinsics and the kernel cache."""
