"""The hash that ids and fingerprints are built on, and a table of such hashes."""

from typing import Any

import numpy as np

from polylib.jit import as_int, inner_kernel, kernel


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
