"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from polylib.kernel_cache import KernelCache

Function = TypeVar("Function", bound=Callable[..., Any])

# In a kernel, `int` would leave a small or unsigned integer as it is.
as_int = cast(Callable[[Any], int], np.int64)


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. Without the GIL, a busy worker still answers its scheduler."""
    return _compiled(function)


def inner_kernel(function: Function) -> Function:
    """A kernel that makes no array. It can skip reference counting, which is most of a small call's cost."""
    return _compiled(function, _nrt=False)


def vector_kernel(function: Function) -> Function:
    """A kernel whose floating-point loops may be reordered into SIMD instructions."""
    return _compiled(function, fastmath=True)


def is_compiled(kernel: Any) -> bool:
    """Whether a kernel's first call will be quick, since it is in this process or in the cache."""
    return bool(kernel.signatures) or not kernel._cache.is_empty


def _compiled(function: Function, **options: bool) -> Function:
    dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(function)
    dispatcher._cache = KernelCache(dispatcher)
    return cast(Function, dispatcher)
