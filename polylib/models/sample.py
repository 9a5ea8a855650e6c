"""Training rows as estimators see them."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from polylib.features.table import Features
from polylib.models.records import record
from polylib.properties.declaration import Property

Rows = NDArray[np.int64]
Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]
REFERENCE = 0  # the source that predictions stand for


@record
class Places:
    """What each row is a label of: a polymer, under some conditions, according to a source."""

    polymers: Rows  # (rows,), each a place in a list of polymers
    conditions: Floats  # (rows, conditions), as coordinates
    sources: Rows  # (rows,), each a place in the property's sources

    @classmethod
    def plain(cls, count: int) -> Places:
        """One row for each of so many polymers, without conditions."""
        return cls(np.arange(count), np.empty((count, 0)), np.full(count, REFERENCE))

    @classmethod
    def of_points(cls, points: Floats) -> Places:
        """Where a prediction is asked for: for the reference source, and of no training polymer."""
        return cls(np.full(len(points), -1), points, np.full(len(points), REFERENCE))

    def __len__(self) -> int:
        return len(self.polymers)

    def take(self, rows: Rows) -> Places:
        return Places(self.polymers[rows], self.conditions[rows], self.sources[rows])


@dataclass(frozen=True)
class Borrowed:
    """What another model says of each polymer."""

    values: Floats
    seen: Mask  # that model was trained on the polymer


@dataclass(frozen=True)
class Sample:
    """Labelled rows. A polymer may have many rows, and has its features once."""

    features: Features  # of the model's own feature set
    periodic: Features  # similarity and domain are always judged on these
    places: Places
    values: Floats  # (rows,)
    noises: Floats  # (rows,), the standard deviation that a label states for itself, or 0
    declared: Property = field(default_factory=Property)
    borrowed: Borrowed | None = None

    @classmethod
    def plain(cls, periodic: Features, values: Floats) -> Sample:
        """One number for each polymer."""
        return cls(periodic, periodic, Places.plain(len(values)), values, np.zeros(len(values)))

    def __len__(self) -> int:
        return len(self.values)

    @property
    def polymers(self) -> Rows:
        """Each row's place in the features."""
        return self.places.polymers

    def take(self, rows: Rows) -> Sample:
        """The sample of only these rows, which keeps no features of any other polymer."""
        kept, polymers = np.unique(self.polymers[rows], return_inverse=True)
        features = self.features.take(kept)
        return replace(
            self,
            features=features,
            periodic=features if self.periodic is self.features else self.periodic.take(kept),
            places=replace(self.places.take(rows), polymers=polymers),
            values=self.values[rows],
            noises=self.noises[rows],
            borrowed=self.borrowed and Borrowed(self.borrowed.values[kept], self.borrowed.seen[kept]),
        )
