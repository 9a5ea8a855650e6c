"""What is saved of `auto`'s fit, and how it predicts."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import field

import numpy as np
from numpy.typing import NDArray

from polylib.features.table import Features
from polylib.models.estimators.auto.covariance import NOISE_FLOOR
from polylib.models.estimators.auto.posterior import cholesky_factor
from polylib.models.estimators.auto.structure import StructureKernel, among
from polylib.models.estimators.auto.tuning import Kernel
from polylib.models.estimators.folding import by_polymer
from polylib.models.estimators.protocol import Estimate
from polylib.models.records import UNSAVED, record
from polylib.models.sample import REFERENCE, Floats, Places, Rows

Weights = NDArray[np.float32]
_SAME_POLYMER = 1e-4  # a squared distance, over the variance, that only rounding leaves
# Bootstrap members whose sample lacks a measured polymer know less of it than the model does. Their
# deviations count for this much in that polymer's spread.
_WEIGHT_OF_UNAWARE_MEMBERS = 0.4


@record
class Landmarks:
    """Some polymers of the basis, on which the predictive variance is conditioned."""

    polymers: Rows
    whitener: Weights  # the inverse Cholesky factor of their covariance

    @classmethod
    def of(cls, basis: Features, kernel: Kernel, seed: int, count: int) -> Landmarks:
        from scipy.linalg import solve_triangular

        chosen = np.sort(np.random.default_rng(seed).permutation(len(basis))[:count])
        covariance = among(basis.take(chosen), kernel.basis, kernel.parameters) + 1
        factor = cholesky_factor(covariance, kernel.parameters.noises[REFERENCE] + NOISE_FLOOR)
        return cls(chosen, solve_triangular(factor, np.eye(len(chosen)), lower=True).astype(np.float32))


@record
class Process:
    kernel: Kernel
    places: Places  # of the rows that have a weight, with polymers as the kernel's basis numbers them
    weights: Weights
    landmarks: Landmarks
    has_own_curves: bool  # whether a training polymer's prediction follows its own measurements
    # Only for fitting the members: each weight's row in the sample, and the noise variance of every row.
    rows: Rows = field(default_factory=lambda: np.empty(0, np.int64), metadata=UNSAVED)
    noises: Floats = field(default_factory=lambda: np.empty(0), metadata=UNSAVED)


class ProcessPredictor:
    """Members share the kernel, so the whole ensemble predicts at every point in one matrix product."""

    def __init__(self, process: Process, members: Sequence[Weights]) -> None:
        self._process, self._weights = process, np.column_stack([process.weights, *members])
        self._structure = StructureKernel(process.kernel.basis, process.kernel.parameters)

    def __call__(self, features: Features, points: Floats) -> Estimate:
        process, landmarks = self._process, self._process.landmarks
        pairs = process.kernel.pairs(process.places, Places.of_points(points))
        polymers = process.places.polymers
        on_structure, without_structure, within_polymer = (
            np.broadcast_to(term, (len(polymers), len(points)))
            for term in (pairs.on_structure, pairs.without_structure, pairs.within_polymer)
        )
        weights = by_polymer(polymers, on_structure, self._weights)
        weights = weights.reshape(len(weights), -1)
        offsets = without_structure.T @ self._weights.astype(float)
        own_curves = by_polymer(polymers, within_polymer, self._weights) if process.has_own_curves else None

        mean, member_sigma = np.zeros((2, len(features), len(points)))
        variances = np.empty((len(features), 2))
        for found in self._structure.compare(features):
            fits = (found.covariance @ weights).reshape(-1, *offsets.shape) + offsets  # (rows, points, fits)
            if own_curves is not None:
                for row in np.flatnonzero(
                    found.squared_distance < _SAME_POLYMER * self._structure.base_variance
                ):
                    _add_own_curve(fits[row], own_curves[found.nearest[row]])
            mean[found.rows] = fits[:, :, 0]
            if fits.shape[2] > 1:
                member_sigma[found.rows] = fits[:, :, 1:].std(axis=2)
            explained = (found.covariance.take(landmarks.polymers, axis=1) + 1) @ landmarks.whitener.T
            variances[found.rows, 0] = found.variance + 1 - np.einsum("ij,ij->i", explained, explained)
            variances[found.rows, 1] = found.squared_distance
        return Estimate(mean, member_sigma, variances.clip(min=0))


def _add_own_curve(fits: Floats, own_curve: NDArray[np.floating]) -> None:
    """Both are (points, fits), for one training polymer."""
    fits += own_curve
    if own_curve.any():
        unaware = ~own_curve.any(axis=0)
        fits[:, unaware] += (1 - _WEIGHT_OF_UNAWARE_MEMBERS) * (fits[:, :1] - fits[:, unaware])
