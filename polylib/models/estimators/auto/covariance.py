"""The covariance function of `auto`.

Between two polymers,

    structure = S · (1 + product · M) + smooth · M + linear · L + borrowed · z z'

where S is a weighted sum of min-max similarities, one for each fingerprint channel, and M (Matérn 3/2) and L
(linear) compare descriptors, each with a learned relevance. z is another model's prediction, if one is
borrowed. For a property with conditions, L also compares amounts of small groups. Between two labels,

    covariance = gain · gain' · (structure · (1 + varying · C) + trend · C)
               + [same source] · (1 + discrepancy · structure + [same polymer] · own · (1 + 2 C))

C is a product of Matérn 3/2 terms, one for each condition, in which two categories are one step apart. Each
source has its gain, its offset (the 1), its noise, and a discrepancy from the others that follows the
structure. The last term is the offset and the slope that one polymer's measurements share.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from polylib.models.estimators.auto.parameters import Parameters
from polylib.models.sample import Floats, Mask, Places

Matrix = NDArray[np.floating]
OWN_SLOPE = 2  # the variance of a polymer's own slope, over that of its own offset
NOISE_FLOOR = 1e-3  # keeps the covariance positive definite in spite of single-precision kernels


@dataclass(frozen=True)
class Pairs:
    """The terms that depend on conditions and sources, for each pair of a first row and a second one.

    A term that is the same for all pairs has the shape (1, 1), so that a plain property costs nothing here.
    """

    parameters: Parameters
    distances: list[Matrix]  # in reaches, along each condition
    correlation: Matrix  # C
    gains: Matrix
    same_source: Matrix
    discrepancy: Matrix

    @classmethod
    def of(cls, parameters: Parameters, categorical: Mask, first: Places, second: Places) -> Pairs:
        distances, correlation = [], np.ones((1, 1), np.float32)
        for number, reach in enumerate(parameters.reaches):
            steps = np.abs(first.conditions[:, number, None] - second.conditions[:, number], dtype=np.float32)
            distances.append((steps.clip(max=1) if categorical[number] else steps) / np.float32(reach))
            correlation = correlation * (1 + distances[-1]) * np.exp(-distances[-1])
        rows = slice(None if len(parameters.gains) > 1 else 1)
        left, right = first.sources[rows, None], second.sources[rows]
        gains = parameters.gains.astype(np.float32)
        same_source = (left == right).astype(np.float32)
        discrepancy = same_source * parameters.discrepancies[left].astype(np.float32)
        return cls(parameters, distances, correlation, gains[left] * gains[right], same_source, discrepancy)

    @property
    def on_structure(self) -> Matrix:
        """The factor on the structure term."""
        return self.gains * (1 + self.parameters.varying * self.correlation) + self.discrepancy

    @property
    def without_structure(self) -> Matrix:
        return self.gains * self.parameters.trend * self.correlation + self.same_source

    @property
    def within_polymer(self) -> Matrix:
        """What is added where both rows are of one polymer."""
        return self.same_source * self.parameters.own * (1 + OWN_SLOPE * self.correlation)

    def shared(self, structure: Matrix) -> Matrix:
        """The covariance, but for the noise and for what only one polymer's rows have in common."""
        covariance = structure * self.on_structure
        covariance += self.without_structure
        return covariance

    def own_curves(self, polymers: np.ndarray) -> Matrix:
        """That last term, among rows of these polymers."""
        return (
            (polymers[:, None] == polymers) * self.within_polymer
            if self.parameters.own
            else np.zeros((1, 1), np.float32)
        )


def noise_variances(parameters: Parameters, places: Places, stated: Floats) -> Floats:
    """Each row's: its source's, and what the label states for itself."""
    return parameters.noises[places.sources] + NOISE_FLOOR + stated**2
