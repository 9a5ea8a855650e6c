"""The structure term of `auto`'s covariance, from any polymers to those of a basis."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from polylib.features.table import Features
from polylib.jit import vector_kernel
from polylib.models.estimators.auto.additive import Groups
from polylib.models.estimators.auto.covariance import Matrix
from polylib.models.estimators.auto.parameters import Parameters
from polylib.models.overlap import Index, Postings, build_index
from polylib.models.records import record
from polylib.models.sample import Floats, Rows

_CELLS = 1 << 17  # of the covariances that are computed at once, so that they stay in the processor's cache
_FEWEST_AT_ONCE = 32  # polymers; fewer would slow the matrix products
_FARTHEST = 5.0  # standard deviations; beyond, a descriptor says "unlike anything seen" and no more


@record
class Basis:
    """The polymers that others are compared with, and the scales that the whole training set gave."""

    centre: Floats  # of each descriptor
    precision: Floats  # one over its standard deviation, or 0 if it is constant
    groups: Groups | None
    index: Postings
    descriptors: NDArray[np.float32]  # (polymers, descriptors), standardized
    group_shares: NDArray[np.float32] | None  # (groups, polymers)

    @classmethod
    def of(cls, training: Features, with_groups: bool) -> Basis:
        known = np.ma.masked_invalid(training.descriptors.astype(np.float64))
        centre, deviation = known.mean(axis=0).filled(0), known.std(axis=0).filled(0)
        varies = deviation > 1e-6 * np.abs(centre)
        precision = varies / np.where(varies, deviation, 1)
        groups = Groups.of(training) if with_groups else None
        scales = cls(centre, precision, groups, build_index(training), training.descriptors, None)
        return scales.of_others(training)

    def of_others(self, polymers: Features) -> Basis:
        """With the same scales, and these polymers."""
        return replace(
            self,
            index=build_index(polymers, self.index.channels.tolist(), self.index.scale),
            descriptors=self.standardized(polymers),
            group_shares=self.groups.shares(polymers).toarray().T.copy() if self.groups else None,
        )

    def standardized(self, features: Features) -> NDArray[np.float32]:
        scores = ((features.descriptors - self.centre) * self.precision).clip(-_FARTHEST, _FARTHEST)
        return np.nan_to_num(scores.astype(np.float32), copy=False)


@dataclass(frozen=True)
class Comparison:
    """Some consecutive polymers against the basis."""

    rows: slice
    covariance: Matrix  # (rows, basis); the next comparison overwrites it
    variance: Matrix  # (rows,)
    nearest: Rows  # the polymer of the basis that each is closest to
    squared_distance: Matrix  # to that one, under this kernel


class StructureKernel:
    def __init__(self, basis: Basis, parameters: Parameters) -> None:
        self._basis, self._parameters, self._index = basis, parameters, Index(basis.index)
        self._stretch = np.sqrt(parameters.relevance).astype(np.float32)
        self._stretched = np.ascontiguousarray((basis.descriptors * self._stretch).T)
        self._norms = (self._stretched**2).sum(axis=0)
        self.base_variance = float(parameters.channels.sum()) * (1 + parameters.product) + parameters.smooth
        self._variances = self.base_variance + parameters.linear * self._norms

    def compare(self, features: Features) -> Iterator[Comparison]:
        p, basis = self._parameters, self._basis
        standardized = basis.standardized(features)
        stretched = standardized * self._stretch
        norms = np.einsum("ij,ij->i", stretched, stretched)
        step = max(_CELLS // self._index.polymers, _FEWEST_AT_ONCE)
        buffers = np.empty((4, min(step, len(features)), self._index.polymers), np.float32)
        channels = p.channels.astype(np.float32)
        weights = np.array([p.product, p.smooth, p.linear], np.float32)
        shares = basis.groups.shares(features) if basis.groups else None
        for first in range(0, len(features), step):
            rows = slice(first, first + step)
            covariance, linear, exponent, decay = buffers[:, : len(features) - first]
            self._index.compare(features, first, channels, covariance)
            np.matmul(stretched[rows], self._stretched, out=linear)
            _matern_exponents(linear, norms[rows], self._norms, exponent)
            np.exp(exponent, out=decay)  # NumPy's is vectorized, and Numba's is not
            _combine(covariance, linear, exponent, decay, self._variances, weights)
            nearest, variance = linear.argmin(axis=1), self.base_variance + p.linear * norms[rows]
            squared_distance = variance + linear[np.arange(len(linear)), nearest]
            if shares is not None:
                covariance += p.linear * shares[rows] @ basis.group_shares
                variance += p.linear * shares[rows].power(2).sum(axis=1)
            if p.borrowed:
                covariance += p.borrowed * np.outer(standardized[rows, -1], basis.descriptors[:, -1])
                variance += p.borrowed * standardized[rows, -1] ** 2
            yield Comparison(rows, covariance, variance, nearest, squared_distance)

    def matrix(self, features: Features) -> NDArray[np.float32]:
        """The covariances of these polymers with the basis: (polymers, basis)."""
        matrix = np.empty((len(features), self._index.polymers), np.float32)
        for comparison in self.compare(features):
            matrix[comparison.rows] = comparison.covariance
        return matrix


def among(features: Features, basis: Basis, parameters: Parameters) -> NDArray[np.float32]:
    """The covariances of these polymers with each other."""
    return StructureKernel(basis.of_others(features), parameters).matrix(features)


@vector_kernel
def _matern_exponents(
    linear: np.ndarray, norms: np.ndarray, basis_norms: np.ndarray, out: np.ndarray
) -> None:
    """Minus √3 times the distance, from the dot products and the squared lengths."""
    for row in range(len(linear)):
        for other in range(linear.shape[1]):
            squared = norms[row] + basis_norms[other] - np.float32(2) * linear[row, other]
            out[row, other] = -np.sqrt(np.float32(3) * max(squared, np.float32(0)))


@vector_kernel
def _combine(
    overlap: np.ndarray,
    linear: np.ndarray,
    exponent: np.ndarray,
    decay: np.ndarray,
    variances: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Turn `overlap` into the covariance, and `linear` into the squared distance less the row's variance."""
    product, smooth, slope = weights[0], weights[1], weights[2]
    for row in range(len(overlap)):
        for other in range(overlap.shape[1]):
            shared = overlap[row, other]
            matern = (np.float32(1) - exponent[row, other]) * decay[row, other]
            covariance = shared + (smooth + product * shared) * matern + slope * linear[row, other]
            overlap[row, other] = covariance
            linear[row, other] = variances[other] - np.float32(2) * covariance
