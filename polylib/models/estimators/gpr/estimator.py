"""Fit, bootstrap and predict, on columns scaled from 0 to 1."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil

import numpy as np
from numpy.typing import NDArray

from polylib.features.table import Features
from polylib.models.estimators.folding import by_polymer
from polylib.models.estimators.gpr.rbf import Matrix, Rbf
from polylib.models.estimators.gpr.selection import (
    Selector,
    lasso,
    recursive_elimination,
    scaled,
    unit_scaling,
)
from polylib.models.estimators.matrix import Columns
from polylib.models.estimators.protocol import Estimate, Predictor, Settings
from polylib.models.records import record
from polylib.models.sample import Floats, Places, Rows, Sample

_SELECTION_ROWS, _TUNING_ROWS = 8_000, 1_500  # larger sets choose columns and kernel on a random part
_EXPERT = 4_000  # rows; larger sets are split at random among processes whose predictions are averaged
_BLOCK = 256  # polymers that are predicted at once
_LANDMARKS = 512  # polymers that the predictive variance is conditioned on


@record
class Inputs:
    """The columns that the kernel sees. Those of conditions and sources come last, and are always kept."""

    columns: Columns
    kept: Rows
    scaling: Matrix  # (2, kept), to the range from 0 to 1
    slopes: Matrix  # of the linear model that selected them
    structural: int  # how many of the kept columns describe the structure

    def for_structures(self, features: Features) -> Matrix:
        """The scaled structural columns, rounded to the single precision in which they are saved."""
        own = slice(self.structural)
        chosen = scaled(self.columns.for_structures(features)[:, self.kept[own]], self.scaling[:, own])
        return chosen.astype(np.float32).astype(np.float64)

    def for_places(self, places: Places) -> Matrix:
        return scaled(self.columns.for_places(places), self.scaling[:, self.structural :])

    def for_rows(self, sample: Sample) -> Matrix:
        return np.hstack(
            [self.for_structures(sample.features)[sample.polymers], self.for_places(sample.places)]
        )


@record
class GprFit:
    inputs: Inputs
    kernel: Rbf
    # A shuffled order of the polymers, which deals them to the experts and begins with the landmarks.
    order: Rows
    structures: NDArray[np.float32]
    places: Places
    weights: Floats


@dataclass(frozen=True)
class Gpr:
    select: Selector | None  # None keeps every column
    candidates: Sequence[Settings] = ({},)

    def prefers_logarithms(self, sample: Sample) -> bool:
        return False

    def tune(self, sample: Sample, seed: int) -> tuple[Inputs, Rbf]:
        """Scale and select the columns, and fit the kernel to them."""
        order = np.random.default_rng(seed).permutation(len(sample))
        columns, part = Columns.of(sample), sample.take(np.sort(order[:_SELECTION_ROWS]))
        matrix, width = columns.for_rows(part), len(columns.medians) + len(columns.vocabulary)
        scaling = unit_scaling(matrix)
        slopes = self.select(scaled(matrix, scaling), part.values, seed) if self.select else scaling[1]
        kept = slopes != 0 if slopes.any() else scaling[1] != 0
        kept[width:] = True
        inputs = Inputs(
            columns, np.flatnonzero(kept), scaling[:, kept], slopes[kept], int(kept[:width].sum())
        )
        part = sample.take(np.sort(order[:_TUNING_ROWS]))
        return inputs, Rbf.fitted(inputs.for_rows(part), part.values)

    def fit(self, sample: Sample, settings: Settings, seed: int) -> GprFit:
        inputs, kernel = self.tune(sample, seed)
        order = np.random.default_rng(seed).permutation(len(sample.features))
        structures = inputs.for_structures(sample.features).astype(np.float32)
        fitted = GprFit(inputs, kernel, order, structures, sample.places, np.empty(0))
        (weights,) = self.fit_members(sample, settings, fitted, [np.ones(len(sample), np.int64)], seed)
        return replace(fitted, weights=weights)

    def fit_members(
        self, sample: Sample, settings: Settings, fitted: GprFit, draws: Sequence[Rows], seed: int
    ) -> list[Floats]:
        """Members share the columns and the kernel."""
        members, experts = np.zeros((len(draws), len(sample))), ceil(len(sample) / _EXPERT)
        for expert in range(experts):
            rows = np.flatnonzero(fitted.order[sample.polymers] % experts == expert)
            matrix = fitted.inputs.for_rows(sample.take(rows))
            correlation = fitted.kernel.correlation(matrix, matrix)
            for counts, weights in zip(draws, members, strict=True):
                weights[rows] = (
                    fitted.kernel.weights(correlation, sample.values[rows], counts[rows]) / experts
                )
        return list(members)

    def predictor(self, fitted: GprFit, members: Sequence[Floats]) -> Predictor:
        inputs, kernel, training = fitted.inputs, fitted.kernel, fitted.structures.astype(np.float64)
        landmarks = fitted.order[:_LANDMARKS]
        whitener, by_row = kernel.whitener(training[landmarks]), np.column_stack([fitted.weights, *members])

        def predict(features: Features, points: Floats) -> Estimate:
            factors = kernel.correlation(*map(inputs.for_places, (fitted.places, Places.of_points(points))))
            weights = by_polymer(fitted.places.polymers, factors, by_row)
            mean, member_sigma = np.empty((2, len(features), len(points)))
            unexplained = np.empty((len(features), 1))
            for first in range(0, len(features), _BLOCK):
                rows = np.arange(first, min(first + _BLOCK, len(features)))
                correlation = kernel.correlation(inputs.for_structures(features.take(rows)), training)
                fits = np.tensordot(correlation, weights, 1)
                mean[rows], member_sigma[rows] = fits[:, :, 0], fits[:, :, 1:].std(axis=2) if members else 0
                unexplained[rows, 0] = 1 - ((correlation[:, landmarks] @ whitener.T) ** 2).sum(axis=1)
            return Estimate(kernel.centre + mean, member_sigma, kernel.signal * unexplained.clip(min=0))

        return predict


GPR, GPR_RFE, GPR_ALL = Gpr(lasso), Gpr(recursive_elimination), Gpr(None)
