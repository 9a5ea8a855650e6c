"""Numba settings, and the hash that ids and fingerprints are built on."""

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


@kernel
def mix(first: Any, second: Any) -> np.uint64:
    """Hash two integers with the SplitMix64 finalizer. Stored ids and models depend on every bit of it."""
    value = np.uint64(first) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(second) + np.uint64(1)
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@inner_kernel
def find_slot(table: np.ndarray, value: np.uint64) -> int:
    """Where a non-zero hash is, or belongs, in an open-addressing table whose size is a power of two."""
    slot = as_int(value >> np.uint64(32)) & (len(table) - 1)
    while table[slot] != 0 and table[slot] != value:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@kernel
def hash_table(entries: int) -> np.ndarray:
    """An empty table for `find_slot`, at most half full with this many entries."""
    size = 4
    while size < 2 * entries:
        size *= 2
    return np.zeros(size, np.uint64)
