"""Training rows as estimators see them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from polylib.features.table import Features

Rows = NDArray[np.int64]
Arrays = dict[str, np.ndarray]  # all that is ever saved of a fit: plain arrays, so nothing needs pickle


@dataclass(frozen=True)
class Sample:
    """Labelled rows. A polymer has one row, or one for each frequency; it has its features once."""

    features: Features  # of the model's own feature set
    periodic: Features  # similarity and domain are always judged on these
    polymers: Rows  # each row's place in the features
    values: NDArray[np.float64]
    decades: NDArray[np.float64] | None = None  # log10 of each row's frequency in Hz

    def __len__(self) -> int:
        return len(self.values)

    def take(self, rows: Rows) -> Sample:
        """These rows, with nothing left of any other polymer."""
        kept, polymers = np.unique(self.polymers[rows], return_inverse=True)
        features = self.features.take(kept)
        periodic = features if self.periodic is self.features else self.periodic.take(kept)
        decades = None if self.decades is None else self.decades[rows]
        return Sample(features, periodic, polymers, self.values[rows], decades)


def nested(prefix: str, arrays: Arrays) -> Arrays:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def part(prefix: str, arrays: Arrays) -> Arrays:
    """The inverse of `nested`."""
    return {name[len(prefix) + 1 :]: array for name, array in arrays.items() if name.startswith(f"{prefix}.")}
