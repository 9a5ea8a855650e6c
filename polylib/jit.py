"""How kernels are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

# In a kernel, `int` would leave a small or unsigned integer as it is.
as_int = cast(Callable[[Any], int], np.int64)


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. Without the GIL, a busy worker still answers its scheduler."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def inner_kernel(function: Function) -> Function:
    """A kernel that makes no array. It can skip reference counting, which is most of a small call's cost."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy", _nrt=False)(function))


def vector_kernel(function: Function) -> Function:
    """A kernel whose floating-point loops may be reordered into SIMD instructions."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy", fastmath=True)(function))
