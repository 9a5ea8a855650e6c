"""Min-max similarity of fingerprints to every training polymer, through an inverted index.

For each channel, the similarity of two polymers is Σ min(a, b) / Σ max(a, b) over their amounts of each key:
Tanimoto's measure for counts. Taking square roots first gives rare groups a say beside common ones. Amounts
are held as 16-bit integers, so the sums are exact and fill a SIMD register.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from polylib.features.table import CHANNEL_SHIFT, Features
from polylib.hashing import find_slot, hash_table
from polylib.jit import as_int, kernel, vector_kernel
from polylib.models.records import record

_DENSE_SHARE = 1 / 16  # a key that more polymers have than this is quicker as a full row
_LARGEST_TOTAL = 60_000  # of a training polymer's amounts in one channel, which leaves room in 16 bits


@record
class Postings:
    """For each fingerprint key, the polymers that have it and how much."""

    channels: NDArray[np.int64]
    polymers: int
    scale: float  # from the root of an amount to its integer
    keys: NDArray[np.uint32]
    lengths: NDArray[np.int32]  # how many entries each key has in the two arrays below
    owners: NDArray[np.unsignedinteger]
    amounts: NDArray[np.uint16]


def build_index(
    features: Features, channels: Sequence[int] | None = None, scale: float | None = None
) -> Postings:
    """Another index's `scale` gives its rounding."""
    entry_channels = features.keys >> CHANNEL_SHIFT
    used = np.unique(entry_channels) if channels is None else np.array(channels)
    entries = np.flatnonzero(np.isin(entry_channels, used))
    entries = entries[np.argsort(features.keys[entries], kind="stable")]
    owners, amounts = features.owners[entries], np.sqrt(features.amounts[entries])
    if scale is None:
        largest = np.bincount(owners * 16 + entry_channels[entries], amounts, 1).max(initial=1.0)
        scale = float(np.float32(_LARGEST_TOTAL / largest))
    keys, starts = np.unique(features.keys[entries], return_index=True)
    return Postings(
        channels=used.astype(np.int64),
        polymers=len(features),
        scale=scale,
        keys=keys,
        lengths=np.diff(starts, append=len(entries)).astype(np.int32),
        owners=owners.astype(np.uint16 if len(features) < 2**16 else np.uint32),
        amounts=np.maximum((amounts * np.float32(scale)).astype(np.uint16), 1),
    )


class Index:
    """Postings, laid out for queries."""

    def __init__(self, postings: Postings) -> None:
        self.polymers, self.channels = postings.polymers, len(postings.channels)
        keys, lengths, amounts = postings.keys, postings.lengths, postings.amounts
        owners, entry_keys = postings.owners.astype(np.uint32), np.repeat(np.arange(len(keys)), lengths)
        places = np.full(16, -1, np.int64)
        places[postings.channels] = np.arange(self.channels)
        cells = places[keys >> CHANNEL_SHIFT][entry_keys] * self.polymers + owners
        totals = np.bincount(cells, amounts, self.channels * self.polymers).astype(np.float32)

        common = lengths > max(_DENSE_SHARE * self.polymers, 8)
        dense_rows = np.where(common, np.cumsum(common) - 1, -1)
        dense = np.zeros((common.sum(), self.polymers), np.uint16)
        in_dense = common[entry_keys]
        dense[dense_rows[entry_keys[in_dense]], owners[in_dense]] = amounts[in_dense]
        starts = np.concatenate(([0], np.cumsum(lengths)))
        self._lookup = (*_hash_keys(keys), places, np.float32(postings.scale))
        self._postings = (dense_rows, dense, starts, owners, amounts, totals.reshape(-1, self.polymers))

    def compare(
        self, features: Features, first: int, weights: NDArray[np.float32], out: NDArray[np.float32]
    ) -> NDArray[np.int64]:
        """Fill each row of `out` with the channels' weighted similarities, from polymer `first` on.

        Returns, for each, a bit for every channel in which it has a key that no training polymer has.
        """
        query = (features.offsets, features.keys, features.counts, features.size)
        return _compare(*query, first, *self._lookup, *self._postings, weights, out)


@kernel
def _hash_keys(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    table = hash_table(len(keys))
    numbers = np.full(len(table), -1, np.int32)
    for number, key in enumerate(keys):
        slot = find_slot(table, _spread_key(key))
        table[slot], numbers[slot] = _spread_key(key), number
    return table, numbers


@kernel
def _spread_key(key: np.uint32) -> np.uint64:
    return (np.uint64(key) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)


@vector_kernel
def _compare(
    offsets: np.ndarray,
    keys: np.ndarray,
    counts: np.ndarray,
    sizes: np.ndarray,
    first: int,
    table: np.ndarray,
    numbers: np.ndarray,
    places: np.ndarray,
    scale: np.float32,
    dense_rows: np.ndarray,
    dense: np.ndarray,
    starts: np.ndarray,
    owners: np.ndarray,
    amounts: np.ndarray,
    totals: np.ndarray,
    weights: np.ndarray,
    out: np.ndarray,
) -> np.ndarray:
    channels, polymers = totals.shape
    shared, own = np.zeros((channels, polymers), np.uint16), np.zeros(channels, np.float32)
    unseen = np.zeros(len(out), np.int64)
    for row in range(len(out)):
        for entry in range(offsets[first + row], offsets[first + row + 1]):
            channel = places[keys[entry] >> CHANNEL_SHIFT]
            if channel < 0 or weights[channel] == 0:
                continue
            exact = _amount(counts[entry], sizes[first + row], scale)
            own[channel] += exact
            amount = np.uint16(min(exact, 65_535))
            number = numbers[find_slot(table, _spread_key(keys[entry]))]
            if number < 0:
                unseen[row] |= 1 << channel
            elif dense_rows[number] >= 0:
                place = dense_rows[number]
                for other in range(polymers):
                    shared[channel, other] += min(amount, dense[place, other])
            else:
                # Unsigned indices spare the check for a negative one, which is much of this loop.
                for posting in range(np.uint64(starts[number]), np.uint64(starts[number + 1])):
                    shared[np.uint64(channel), owners[posting]] += min(amount, amounts[posting])
        for other in range(polymers):
            out[row, other] = 0
        for channel in range(channels):
            weight, total = weights[channel], own[channel]
            if total:
                for other in range(polymers):
                    both = np.float32(shared[channel, other])
                    out[row, other] += weight * both / (total + totals[channel, other] - both)
                    shared[channel, other] = 0
                own[channel] = 0
    return unseen


@kernel
def _amount(count: np.uint16, size: np.int32, scale: np.float32) -> int:
    """As `build_index` rounds it, bit for bit, so that a polymer's similarity to itself is exactly 1."""
    return max(as_int(np.sqrt(np.float32(count) / np.float32(size)) * scale), 1)
