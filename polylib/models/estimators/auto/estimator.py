"""Fit, bootstrap and predict. Large sets are tuned on neighbourhoods, and split among experts."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from math import ceil

import numpy as np
from numpy.typing import NDArray

from polylib.features.table import Features
from polylib.models.estimators.auto.additive import describe_groups
from polylib.models.estimators.auto.covariance import Block, Matrix, optimize
from polylib.models.estimators.auto.products import products
from polylib.models.estimators.auto.structure import (
    StructureKernel,
    among_training,
    describe_scaling,
    parameters_of,
    standardized,
)
from polylib.models.estimators.protocol import Estimate, Settings
from polylib.models.overlap import Index, build_index
from polylib.models.sample import Arrays, Rows, Sample, nested

_TUNING_BLOCK = 640  # rows; larger sets are tuned on neighbourhoods of at most this size
_TUNING_BLOCKS = 16
_EXPERT = 8_000  # rows; larger sets are split at random among processes whose predictions are averaged
_LANDMARKS = 384  # polymers that the predictive variance is conditioned on
_TRIAL_ITERATIONS = 4
_UNAWARE_SAY = 0.4  # in a measured polymer's spread, of the members that never drew it
_FREEDOM = 20  # of the Student-t noise


class Auto:
    candidates: Sequence[Settings] = ({},)

    def fit(self, sample: Sample, settings: Settings, seed: int) -> Arrays:
        from scipy.linalg import solve_triangular

        fitted = describe_scaling(sample.features) | nested("index", build_index(sample.features))
        fitted["descriptors"] = standardized(sample.features, fitted).astype(np.float16)
        if sample.decades is not None:
            fitted |= nested("groups", describe_groups(sample.features)) | {"decades": sample.decades}
        fitted |= _tune(sample, fitted)
        random = np.random.default_rng(seed)
        fitted["polymers"] = sample.polymers.astype(np.int32)
        experts = ceil(len(sample) / _EXPERT)
        fitted["experts"] = (random.permutation(len(sample.features)) % experts).astype(np.int16)
        noise = parameters_of(fitted).noise
        fitted |= _robust_weights(sample, fitted, noise)

        landmarks = np.sort(random.permutation(len(sample.features))[:_LANDMARKS])
        factor = _factor(among_training(sample.features, fitted, landmarks), noise)
        whitener = solve_triangular(factor, np.eye(len(landmarks)), lower=True)
        return fitted | {"landmarks": landmarks, "whitener": whitener.astype(np.float32)}

    def fit_members(
        self, sample: Sample, settings: Settings, fitted: Arrays, draws: Sequence[Rows], seed: int
    ) -> list[Arrays]:
        """Members share the kernel, so the whole ensemble predicts in one matrix product.

        A row drawn twice has half the noise, and one not drawn has no weight.
        """
        weights, experts = np.zeros((len(draws), len(sample)), np.float32), fitted["experts"].max() + 1
        for rows, covariance, target in _systems(sample, fitted):
            for counts, out in zip(draws, weights, strict=True):
                drawn = np.flatnonzero(counts[rows])
                noise = fitted["noises"][rows[drawn]] / counts[rows[drawn]]
                solved = _solve(covariance[drawn].take(drawn, axis=1), noise, target[drawn])
                out[rows[drawn]] = solved / experts
        return [{"weights": member} for member in weights]

    def load(
        self, fitted: Arrays, members: Sequence[Arrays], decades: NDArray[np.float64] | None
    ) -> Callable[[Features], Estimate]:
        kernel = StructureKernel(fitted)
        weights = np.column_stack([fit["weights"] for fit in (fitted, *members)]).astype(np.float64)
        gain, trend = np.ones((len(weights), 1)), np.ones((len(weights), 1))
        if decades is not None:
            frequency = kernel.parameters.along_frequency(fitted["decades"], decades)
            gain, trend = 1 + kernel.parameters.varying * frequency, 1 + kernel.parameters.trend * frequency
        # Folding the frequency terms into the weights leaves one structure kernel for a whole curve.
        by_polymer = np.zeros((kernel.polymers, gain.shape[1], weights.shape[1]))
        np.add.at(by_polymer, fitted["polymers"], gain[:, :, None] * weights[:, None, :])
        own = np.zeros_like(by_polymer)
        if decades is not None:
            within = kernel.parameters.within_polymer(frequency)
            np.add.at(own, fitted["polymers"], within[:, :, None] * weights[:, None, :])
        flat = np.ascontiguousarray(by_polymer.reshape(kernel.polymers, -1).T, np.float32)
        return partial(_predict, kernel, fitted, flat, trend.T @ weights, own)


def _predict(
    kernel: StructureKernel, fitted: Arrays, weights: Matrix, trend: Matrix, own: Matrix, features: Features
) -> Estimate:
    count = len(features)
    mean, spread = np.empty((2, count, len(trend)))
    doubts = np.empty((count, 2))
    whitener = np.ascontiguousarray(fitted["whitener"])
    for rows, covariance, variance, nearest, distance in kernel.blocks(features):
        fits = products(covariance, weights, False).reshape(-1, *trend.shape) + trend
        known = np.flatnonzero((distance < kernel.same) & (len(trend) > 1))
        for row in known:  # a training polymer's measurements share a curve of their own
            fits[row] += own[nearest[row]]
            unaware = ~own[nearest[row]].any(axis=0)
            fits[row][:, unaware] += (1 - _UNAWARE_SAY) * (fits[row, :, :1] - fits[row][:, unaware])
        mean[rows], spread[rows] = fits[:, :, 0], fits[:, :, 1:].std(axis=2) if fits.shape[2] > 1 else 0
        explained = products(covariance.take(fitted["landmarks"], axis=1) + 1, whitener, True)
        doubts[rows, 0] = variance + 1 - np.einsum("ij,ij->i", explained, explained)
        doubts[rows, 1] = distance
    centre, scale = fitted["target"]
    return Estimate(centre + scale * mean, scale * spread, scale**2 * doubts.clip(min=0))


def _tune(sample: Sample, fitted: Arrays) -> Arrays:
    """Choose between plain and log values by their likelihood, then fit the kernel's parameters."""
    descriptors = fitted["descriptors"].astype(np.float32)[sample.polymers]
    groups = _neighbourhoods(descriptors, np.arange(len(sample)))
    groups = groups[:: -(-len(groups) // _TUNING_BLOCKS)]
    blocks = [_block(sample, rows, descriptors[rows], fitted) for rows in groups]

    def standardize(values: Matrix) -> tuple[Matrix, list[Matrix]]:
        centre, scale = values.mean(), values.std() or 1.0
        return np.array([centre, scale]), [(values[rows] - centre) / scale for rows in groups]

    def cost(logarithmic: bool) -> float:
        values = np.log(sample.values) if logarithmic else sample.values
        (_, scale), targets = standardize(values)
        stretch = sum((np.log(scale) + logarithmic * values[rows]).sum() for rows in groups)  # the Jacobian
        return optimize(blocks, targets, _TRIAL_ITERATIONS)[1] + stretch

    logarithmic = bool(sample.values.min() > 0) and cost(True) < cost(False)
    target, targets = standardize(np.log(sample.values) if logarithmic else sample.values)
    return {
        "logarithmic": np.array(logarithmic),
        "target": target,
        "parameters": optimize(blocks, targets)[0],
    }


def _neighbourhoods(descriptors: Matrix, rows: Rows) -> list[Rows]:
    """Halve along the main axis until small enough. Close neighbours are what tell noise from structure."""
    if len(rows) <= _TUNING_BLOCK:
        return [rows]
    centred = descriptors[rows] - descriptors[rows].mean(axis=0)
    axis = np.linalg.eigh(centred.T @ centred)[1][:, -1]
    halves = np.array_split(rows[np.argsort(centred @ axis, kind="stable")], 2)
    return [group for half in halves for group in _neighbourhoods(descriptors, half)]


def _block(sample: Sample, rows: Rows, descriptors: Matrix, fitted: Arrays) -> Block:
    polymers, channels = sample.polymers[rows], fitted["index.channels"]
    features = sample.features.take(polymers)
    index = Index(build_index(features, channels.tolist()))
    similarities = np.empty((len(channels), len(rows), len(rows)), np.float32)
    for one_channel, out in zip(np.eye(len(channels), dtype=np.float32), similarities, strict=True):
        index.compare(features, 0, one_channel, out)
    if sample.decades is None:
        return Block(similarities, descriptors, polymers, None)
    amounts = fitted["groups.training"][:, polymers].astype(np.float32)
    return Block(similarities, descriptors, polymers, sample.decades[rows], amounts.T @ amounts)


def _systems(sample: Sample, fitted: Arrays) -> Iterator[tuple[Rows, Matrix, Matrix]]:
    """For each expert: its rows, their covariance without noise or constant, and their scaled labels."""
    centre, scale = fitted["target"]
    target = ((np.log(sample.values) if fitted["logarithmic"] else sample.values) - centre) / scale
    for expert in range(fitted["experts"].max() + 1):
        rows = np.flatnonzero(fitted["experts"][sample.polymers] == expert)
        polymers = sample.polymers[rows]
        decades = None if sample.decades is None else sample.decades[rows]
        structure = among_training(sample.features, fitted, polymers)
        yield rows, parameters_of(fitted).between_rows(structure, polymers, decades), target[rows]


def _robust_weights(sample: Sample, fitted: Arrays, noise: float) -> Arrays:
    """Give each row a noise of its own, larger where the other rows predict it badly, and solve with that.

    This is one step towards a Student-t likelihood, so that a wrong label does not drag its neighbours along.
    """
    from scipy.linalg import lapack

    noises, weights = np.empty((2, len(sample)), np.float32)
    for rows, covariance, target in _systems(sample, fitted):
        inverse = lapack.dtrtri(_factor(covariance, noise), lower=True, overwrite_c=True)[0]
        left_out_errors = (inverse @ target) @ inverse / np.einsum("ij,ij->j", inverse, inverse)
        del inverse
        noises[rows] = (_FREEDOM * noise + left_out_errors**2) / (_FREEDOM + 1)
        weights[rows] = _solve(covariance, noises[rows], target)
    return {"noises": noises, "weights": weights / np.float32(fitted["experts"].max() + 1)}


def _factor(covariance: Matrix, noise: Matrix | float) -> Matrix:
    from scipy.linalg import cholesky

    system = np.add(covariance, 1, dtype=np.float64)
    system.flat[:: len(system) + 1] += noise
    return cholesky(system.T, lower=True, overwrite_a=True, check_finite=False)


def _solve(covariance: Matrix, noise: Matrix, target: Matrix) -> Matrix:
    from scipy.linalg import cho_solve

    return cho_solve((_factor(covariance, noise), True), target, check_finite=False)


AUTO = Auto()
