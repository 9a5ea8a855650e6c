"""What the analyses are run on."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polylib.features.capped import DESCRIPTOR_NAMES, MORGAN_BITS, capped_features
from polylib.identity.polymers import Polymers
from polylib.models.estimators.matrix import Matrix
from polylib.models.sample import Rows
from polylib.spread import Spread
from polylib.studies.fits import Problem, digest_of
from polylib.studies.interpretable.protocol import Protocol

_CHUNK = 128


@dataclass(frozen=True, eq=False)
class Units:
    """Repeat units as the paper sees them, beside the polymers that they are."""

    names: NDArray[np.str_]
    polymers: Polymers
    matrix: Matrix  # the capped descriptors, then the Morgan bits

    @classmethod
    def describe(
        cls, names: Sequence[str], polymers: Polymers, smiles: Sequence[str], spread: Spread
    ) -> Units:
        chunks = [(smiles[start : start + _CHUNK],) for start in range(0, len(smiles), _CHUNK)]
        bits = np.arange(MORGAN_BITS, dtype=np.uint32)
        matrix = np.vstack([features.matrix(bits) for features in spread(capped_features, chunks)])
        return cls(np.array(names, object), polymers, matrix)

    def __len__(self) -> int:
        return len(self.names)

    @property
    def bits(self) -> Matrix:
        return self.matrix[:, len(DESCRIPTOR_NAMES) :]

    def take(self, rows: Rows) -> Units:
        return Units(self.names[rows], self.polymers.take(rows), self.matrix[rows])

    def frame(self) -> pd.DataFrame:
        return pd.DataFrame({"polymer_id": self.polymers.ids.to_pylist(), "unit": self.names})

    def similarity_to(self, others: Units) -> NDArray[np.float64]:
        """Each unit's greatest Tanimoto similarity to the others, which never include itself."""
        nearest = np.empty(len(self))
        other_counts = others.bits.sum(axis=1)
        for start in range(0, len(self), _CHUNK):
            bits = self.bits[start : start + _CHUNK]
            shared = bits @ others.bits.T
            tanimoto = shared / (bits.sum(axis=1, keepdims=True) + other_counts - shared)
            if others is self:
                np.fill_diagonal(tanimoto[:, start:], 0)
            nearest[start : start + _CHUNK] = tanimoto.max(axis=1)
        return nearest


@dataclass(frozen=True, eq=False)
class Target:
    """One value for each of distinct polymers. ``lead`` fixes the estimator that most analyses examine."""

    name: str
    units: Units
    values: NDArray[np.float64]
    lead: str | None = None

    @cached_property
    def problem(self) -> Problem:
        return Problem(self.units.matrix, self.values, len(DESCRIPTOR_NAMES))

    @cached_property
    def digest(self) -> str:
        return digest_of(self.name, self.problem.digest, self.units.polymers.ids.to_pylist())

    def take(self, rows: Rows) -> Target:
        return replace(self, units=self.units.take(rows), values=self.values[rows])


@dataclass(frozen=True, eq=False)
class Subject:
    """``parts``, if there are any, label some or all polymers of the last target and add up to it."""

    targets: Sequence[Target]
    protocol: Protocol
    parts: Sequence[Target] = ()
