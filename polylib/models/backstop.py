"""A Gaussian process behind the neural networks, for polymers unlike those that they learned.

The networks are best among their training polymers, but can err by twice as much on a new monomer.
"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polylib.features.table import Features
from polylib.models.domain import Domain
from polylib.models.estimators import estimator
from polylib.models.estimators.protocol import Estimate, Predictor
from polylib.models.records import record
from polylib.models.sample import Floats, Sample

_ROWS = 4_000  # the process learns this many rows, drawn at random
_PROBES, _ISOLATED_SHARE = 300, 0.05
_NEAR_RANGE = (0.001, 0.3)  # the bounds of `near`; a distance is 1 less the similarity


@record
class Backstop:
    process: Any
    near: float  # all but the most isolated training polymers have a neighbour within this distance

    @classmethod
    def of(cls, to_learn: Sample, domain: Domain, seed: int) -> Backstop:
        random = np.random.default_rng(seed)
        rows, probes = random.permutation(len(to_learn))[:_ROWS], random.permutation(len(to_learn.periodic))
        similarities = domain.similarities(to_learn.periodic.take(probes[:_PROBES]))
        nearest_other = np.partition(similarities, -2)[:, -2]
        near = float(np.clip(1 - np.quantile(nearest_other, _ISOLATED_SHARE), *_NEAR_RANGE))
        return cls(estimator("process").fit(to_learn.take(np.sort(rows)), {}, seed), near)

    def predictor(self) -> Predictor:
        return estimator("process").predictor(self.process, [])

    def blended(
        self,
        estimate: Estimate,
        process: Predictor,
        features: Features,
        points: Floats,
        similarity: NDArray[np.float32],
    ) -> Estimate:
        """The networks' estimate near the training set, and the process's from twice that distance on."""
        weights = ((1 - similarity) / self.near - 1).clip(0, 1)
        far, mean = np.flatnonzero(weights), estimate.mean.copy()
        if len(far):
            mean[far] += weights[far, None] * (process(features.take(far), points).mean - mean[far])
        return replace(estimate, mean=mean)
