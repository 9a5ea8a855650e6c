"""The shape that every feature set gives its numbers."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from polylib.features.sets import FEATURE_VERSIONS

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from polylib.identity.polymers import Polymers

CHANNEL_SHIFT = 28  # a key's top four bits name its channel: the kind of fragment that it stands for
_MIXED_SIZE = 2**13  # a copolymer's counts are for so many atoms, since they must be whole numbers


@dataclass(frozen=True)
class Chains:
    """The periodic chains that some polymers are mixes of. See `polylib.identity.polymers.Mixture`."""

    features: Features
    shares: csr_array
    sequences: NDArray[np.int8]


@dataclass(frozen=True)
class Features:
    """Named descriptors and a sparse fingerprint for n polymers.

    Polymer i has the fingerprint entries ``offsets[i]:offsets[i + 1]``, each key once. Its amount of a key
    is ``counts / size``: a count per atom where ``size`` is the atom count, a plain bit where both are 1.
    """

    descriptors: NDArray[np.float32]  # (n, descriptors); NaN where undefined
    offsets: NDArray[np.int64]  # (n + 1,), starting at 0
    keys: NDArray[np.uint32]
    counts: NDArray[np.uint16]
    size: NDArray[np.int32]  # (n,)
    chains: Chains | None = None  # where some are copolymers; `joined` and the store do not keep them
    # What models have worked out for these polymers, so that two models with a part in common share it.
    memo: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False, compare=False)

    def __len__(self) -> int:
        return len(self.size)

    @property
    def owners(self) -> NDArray[np.int64]:
        """The polymer that each fingerprint entry belongs to."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    @property
    def amounts(self) -> NDArray[np.float32]:
        return np.divide(self.counts, np.repeat(self.size, np.diff(self.offsets)), dtype=np.float32)

    @classmethod
    def joined(cls, pieces: Sequence[Features]) -> Features:
        offsets = np.cumsum(np.concatenate([[0], *(np.diff(piece.offsets) for piece in pieces)]))
        arrays = {
            name: np.concatenate([getattr(piece, name) for piece in pieces])
            for name in ("descriptors", "keys", "counts", "size")
        }
        return cls(offsets=offsets, chains=None, **arrays)

    def take(self, rows: NDArray[np.integer]) -> Features:
        lengths = np.diff(self.offsets)[rows]
        offsets = np.concatenate(([0], np.cumsum(lengths)))
        entries = np.arange(offsets[-1]) + np.repeat(self.offsets[rows] - offsets[:-1], lengths)
        chains = self.chains and Chains(
            self.chains.features, self.chains.shares[rows], self.chains.sequences[rows]
        )
        return Features(
            self.descriptors[rows], offsets, self.keys[entries], self.counts[entries], self.size[rows], chains
        )

    def mixed(self, shares: csr_array) -> Features:
        """A row for each row of `shares`, which weighs these polymers. A row of one polymer is unchanged."""
        from scipy.sparse import csr_array

        vocabulary, columns = np.unique(self.keys, return_inverse=True)
        exact = self.counts / self.size[self.owners]
        amounts = shares @ csr_array((exact, columns, self.offsets), (len(self), len(vocabulary)))
        largest = np.maximum(amounts.max(axis=1).toarray().ravel(), 1)
        size = np.where(
            np.diff(shares.indptr) == 1,
            self.size[shares.indices[shares.indptr[:-1]]],
            np.minimum(_MIXED_SIZE, np.iinfo(np.uint16).max // largest),
        ).astype(np.int32)
        counts = np.rint(amounts.data * size.repeat(np.diff(amounts.indptr))).clip(min=1).astype(np.uint16)
        descriptors = (shares @ self.descriptors).astype(np.float32)
        return Features(
            descriptors, amounts.indptr.astype(np.int64), vocabulary[amounts.indices], counts, size
        )

    def commonest_keys(self, limit: int, channels: int = 16) -> NDArray[np.uint32]:
        """A sorted vocabulary of the keys that most polymers have, from the first so many channels."""
        keys, polymers = np.unique(self.keys[self.keys >> CHANNEL_SHIFT < channels], return_counts=True)
        return np.sort(keys[np.argsort(-polymers, kind="stable")[:limit]])

    def entries_of(self, vocabulary: NDArray[np.uint32]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The fingerprint entries whose key is in a sorted vocabulary, and each one's place in it."""
        entries = np.flatnonzero(self.keys <= vocabulary[-1]) if len(vocabulary) else np.empty(0, np.int64)
        columns = np.searchsorted(vocabulary, self.keys[entries])
        known = vocabulary[columns] == self.keys[entries]
        return entries[known], columns[known]

    def matrix(self, vocabulary: NDArray[np.uint32]) -> NDArray[np.float32]:
        """The descriptors, then the amount of each key of a sorted vocabulary: (n, descriptors + keys)."""
        width = self.descriptors.shape[1]
        matrix = np.zeros((len(self), width + len(vocabulary)), np.float32)
        matrix[:, :width] = self.descriptors
        entries, columns = self.entries_of(vocabulary)
        matrix[self.owners[entries], width + columns] = self.amounts[entries]
        return matrix


@dataclass(frozen=True)
class FeatureSet:
    """A way to describe polymers."""

    name: str
    meanings: Mapping[str, str]  # each descriptor's name, in order, and what it is in a chemist's words
    of_periodic_chains: Callable[[Polymers], Features]
    # For a descriptor that is held as a logarithm or a root, the function that undoes that.
    plain_values: Mapping[str, Callable[[np.ndarray], np.ndarray]] = field(default_factory=dict)

    @property
    def version(self) -> int:
        return FEATURE_VERSIONS[self.name]

    def compute(self, polymers: Polymers) -> Features:
        """A copolymer's features are the mean of its chains', weighted by their atoms."""
        if not polymers.has_copolymers:
            return self.of_periodic_chains(polymers)
        chains, shares, sequences = polymers.mixture()
        features = self.of_periodic_chains(chains)
        return replace(features.mixed(shares), chains=Chains(features, shares, sequences))

    def plain(self, descriptors: NDArray[np.float32]) -> NDArray[np.float32]:
        """The descriptors (n, descriptors) as the quantities that `meanings` names."""
        columns = zip(self.meanings, descriptors.T, strict=True)
        return np.column_stack([self.plain_values.get(name, np.asarray)(column) for name, column in columns])
