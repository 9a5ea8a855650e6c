"""Fingerprint keys: making them from hashes, and counting them."""

import numpy as np

from polylib.features.table import CHANNEL_SHIFT
from polylib.hashing import find_slot, hash_table
from polylib.jit import as_int, kernel


@kernel
def key_of(channel: int, label: np.uint64) -> np.uint32:
    """Never 0, which stands for no key."""
    return np.uint32(channel << CHANNEL_SHIFT | max(as_int(label >> np.uint64(64 - CHANNEL_SHIFT)), 1))


@kernel
def tally(found: np.ndarray, keys: np.ndarray, counts: np.ndarray) -> int:
    """Write each distinct non-zero key of `found` and its count, in order of appearance; return how many."""
    table = hash_table(len(found))
    places, distinct = np.empty(len(table), np.int32), 0
    for key in found:
        if key == 0:
            continue
        label = np.uint64(key) << np.uint64(32)
        slot = find_slot(table, label)
        if table[slot] == 0:
            table[slot], places[slot], keys[distinct], counts[distinct] = label, distinct, key, 0
            distinct += 1
        counts[places[slot]] += 1
    return distinct
