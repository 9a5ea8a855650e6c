"""The exact Gaussian process, with a weight for each label."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from polylib.models.estimators.auto.posterior import expert_rows, robust_noises, solve, systems
from polylib.models.estimators.auto.prediction import Landmarks, Process, ProcessPredictor, Weights
from polylib.models.estimators.auto.tuning import likelier_as_logarithms, tuned_kernel
from polylib.models.estimators.protocol import Predictor, Settings
from polylib.models.sample import Rows, Sample

_LANDMARKS = 384


class Auto:
    candidates: Sequence[Settings] = ({},)

    def prefers_logarithms(self, sample: Sample) -> bool:
        return likelier_as_logarithms(sample)

    def fit(self, sample: Sample, settings: Settings, seed: int) -> Process:
        kernel, experts = tuned_kernel(sample), expert_rows(sample, seed)
        noises, weights = np.empty(len(sample)), np.empty(len(sample), np.float32)
        for system in systems(sample, kernel, experts):
            rows = system.rows
            noises[rows] = robust_noises(sample, kernel, system)
            weights[rows] = solve(system.covariance, noises[rows], sample.values[rows]) / len(experts)
        landmarks = Landmarks.of(sample.features, kernel, seed, _LANDMARKS)
        return Process(kernel, sample.places, weights, landmarks, bool(kernel.parameters.own), noises=noises)

    def fit_members(
        self, sample: Sample, settings: Settings, fitted: Process, draws: Sequence[Rows], seed: int
    ) -> list[Weights]:
        """A row that is drawn twice has half the noise, and one that is not drawn has no weight."""
        members, experts = np.zeros((len(draws), len(sample)), np.float32), expert_rows(sample, seed)
        for system in systems(sample, fitted.kernel, experts):
            covariance = system.covariance
            for counts, weights in zip(draws, members, strict=True):
                drawn = np.flatnonzero(counts[system.rows])
                rows = system.rows[drawn]
                noises = fitted.noises[rows] / counts[rows]
                among_drawn = covariance[drawn].take(drawn, axis=1)
                weights[rows] = solve(among_drawn, noises, sample.values[rows]) / len(experts)
        return list(members)

    def predictor(self, fitted: Process, members: Sequence[Weights]) -> Predictor:
        return ProcessPredictor(fitted, members)


AUTO = Auto()
