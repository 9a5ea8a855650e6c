"""How kernels are compiled."""

from collections.abc import Callable
from functools import cached_property, update_wrapper
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

# In a kernel, `int` would leave a small or unsigned integer as it is.
as_int = cast(Callable[[Any], int], np.int64)


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. Without the GIL, a busy worker still answers its scheduler."""
    return cast(Function, Kernel(function))


def inner_kernel(function: Function) -> Function:
    """A kernel that makes no array. It can skip reference counting, which is most of a small call's cost."""
    return cast(Function, Kernel(function, _nrt=False))


def vector_kernel(function: Function) -> Function:
    """A kernel whose floating-point loops may be reordered into SIMD instructions."""
    return cast(Function, Kernel(function, fastmath=True))


def is_compiled(kernel: Any) -> bool:
    """Whether a kernel's first call will be quick, since it is in this process or in the cache."""
    return bool(kernel.for_python.signatures) or not kernel.for_python._cache.is_empty


class Kernel:
    """A function for Numba, which is imported only when a kernel is called."""

    def __init__(self, function: Callable[..., Any], **options: bool) -> None:
        self.function = function
        self.options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, **options}
        update_wrapper(self, function)

    def __call__(self, *arguments: Any) -> Any:
        return self.for_python(*arguments)

    @cached_property
    def for_python(self) -> Any:
        import numba

        from polylib.kernel_cache import KernelCache

        dispatcher = numba.njit(**self.options)(self.function)
        dispatcher._cache = KernelCache(self)
        return dispatcher

    @cached_property
    def _numba_type_(self) -> Any:
        """What another kernel calls. It becomes part of that one, so it needs no cache and no wrapper."""
        import numba

        self._for_kernels = numba.njit(**self.options, no_cpython_wrapper=True)(self.function)
        return numba.types.Dispatcher(self._for_kernels)  # which refers to it only weakly
