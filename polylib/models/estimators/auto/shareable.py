"""The shareable form of `auto`, whose numbers do not determine the labels that it learned.

An exact Gaussian process has a weight for each label, and (K + noise) · weights gives the labels back. Here:

- each label is first blurred by noise that is recorded nowhere;
- the fit is confined to a basis of half the polymers, with at most half as many weights as labels;
- the members are drawn from the posterior's covariance, which no label enters;
- the kernel's parameters, which were tuned on the labels, are rounded.

The confined fit is the subset of regressors of Quiñonero-Candela and Rasmussen (2005). For the basis B and
all rows X,

    weights = (K_BB + K_BX · noise⁻¹ · K_XB)⁻¹ · K_BX · noise⁻¹ · labels
"""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from polylib.models.estimators.auto.covariance import Matrix, noise_variances
from polylib.models.estimators.auto.estimator import Auto
from polylib.models.estimators.auto.posterior import (
    System,
    cholesky_factor,
    expert_rows,
    robust_noises,
    solve,
    systems,
)
from polylib.models.estimators.auto.prediction import Landmarks, Process, Weights
from polylib.models.estimators.auto.structure import StructureKernel
from polylib.models.estimators.auto.tuning import tuned_kernel
from polylib.models.estimators.protocol import Settings
from polylib.models.sample import Floats, Rows, Sample

_BLUR = 0.5  # of the standard deviation of the labels' own noise
_PARAMETER_STEP = 1 / 8  # of their logarithms
_LANDMARKS = 96  # few will do, since the members already carry the posterior's variance
_JITTER = 1e-3  # keeps the basis positive definite in spite of single-precision kernels


class Shareable(Auto):
    def fit(self, sample: Sample, settings: Settings, seed: int) -> Process:
        kernel, experts = tuned_kernel(sample), expert_rows(sample, seed)
        kernel = replace(kernel, parameters=kernel.parameters.like(_rounded(kernel.parameters.vector())))
        noises = noise_variances(kernel.parameters, sample.places, sample.noises)
        blurred, bases, weights = replace(sample, values=_blurred(sample.values, noises)), [], []
        for system in systems(sample, kernel, experts):
            values, own_noises = blurred.values[system.rows], robust_noises(blurred, kernel, system)
            basis = _basis(
                system.shared, sample.polymers[system.rows], solve(system.covariance, own_noises, values)
            )
            weights.append(_confined_weights(system, basis, own_noises, values) / len(experts))
            bases.append(system.rows[basis])

        # The basis is sorted by its descriptors, since the order of a lab's table may reveal its labels.
        rows = np.concatenate(bases)
        # Isomers can have the same descriptors, so a checksum of their fingerprints breaks the tie.
        fingerprints = np.bincount(sample.features.owners, sample.features.keys * sample.features.amounts)
        polymers = sample.polymers[rows]
        order = np.lexsort([polymers, fingerprints[polymers], *sample.features.descriptors[polymers].T])
        rows = rows[order]
        is_new = np.diff(sample.polymers[rows], prepend=-1) != 0
        features = sample.features.take(sample.polymers[rows[is_new]])
        kernel = replace(kernel, basis=kernel.basis.of_others(features))
        return Process(
            kernel=kernel,
            places=replace(sample.places.take(rows), polymers=np.cumsum(is_new) - 1),
            weights=np.concatenate(weights)[order].astype(np.float32),
            landmarks=Landmarks.of(features, kernel, seed, _LANDMARKS),
            has_own_curves=False,
            rows=rows,
            noises=noises,
        )

    def fit_members(
        self, sample: Sample, settings: Settings, fitted: Process, draws: Sequence[Rows], seed: int
    ) -> list[Weights]:
        """Weights drawn from N(fit, (K_BB + K_BX · noise⁻¹ · K_XB)⁻¹). A draw serves only as a seed."""
        from scipy.linalg import solve_triangular

        kernel, experts = fitted.kernel, expert_rows(sample, seed)
        structure = StructureKernel(kernel.basis, kernel.parameters)
        normal = np.array([np.random.default_rng(draw).normal(size=len(fitted.rows)) for draw in draws])
        members = np.tile(fitted.weights, (len(draws), 1))
        for rows in experts:
            own = np.flatnonzero(np.isin(fitted.rows, rows))
            basis, places = fitted.places.take(own), sample.places.take(rows)
            cross = structure.matrix(sample.features.take(places.polymers))[:, basis.polymers]
            cross = kernel.pairs(places, basis).shared(cross)
            whitened = cross / np.sqrt(fitted.noises[rows, None])
            factor = cholesky_factor(
                whitened.T @ whitened + cross[np.searchsorted(rows, fitted.rows[own])], _JITTER
            )
            departures = solve_triangular(factor, normal[:, own].T, lower=True, trans="T").T
            members[:, own] += departures / len(experts)
        return list(members)


def _confined_weights(system: System, basis: Rows, noises: Floats, values: Floats) -> Floats:
    from scipy.linalg import solve_triangular

    cross = system.shared[:, basis]
    whitened = np.column_stack([cross, values])
    # A polymer's own curve is not shared, so it counts as noise that the polymer's rows have in common.
    if system.own_curves.any():
        whitened = solve_triangular(cholesky_factor(system.own_curves, noises), whitened, lower=True)
    else:
        whitened /= np.sqrt(noises)[:, None]
    moments = whitened.T @ whitened
    return solve(moments[:-1, :-1] + cross[basis], _JITTER, moments[-1, :-1])


def _rounded(parameters: Floats) -> Floats:
    with np.errstate(divide="ignore"):  # the logarithm of an absent term is -inf, and comes back as 0
        return np.exp(np.round(np.log(parameters) / _PARAMETER_STEP) * _PARAMETER_STEP)


def _blurred(values: Floats, noises: Floats) -> Floats:
    """The labels with noise added. They are its seed, so that only their owner can repeat it."""
    seed = hashlib.sha256(b"blur" + values.tobytes()).digest()
    random = np.random.default_rng(np.frombuffer(seed, np.uint32))
    return values + random.normal(0, _BLUR * np.sqrt(noises))


def _basis(covariance: Matrix, polymers: Rows, exact_weights: Matrix) -> Rows:
    """At most half of the rows and of the polymers, by pivoted Cholesky.

    It takes first the rows that others explain least, and that weigh most in the exact fit.
    """
    from scipy.linalg import lapack

    importance = (1 + np.abs(exact_weights) / (np.abs(exact_weights).mean() or 1)).astype(np.float32)
    weighted = covariance * importance * importance[:, None]
    _, pivots, rank, _ = lapack.spstrf(weighted.T, lower=True, overwrite_a=True)
    pivots = pivots - 1
    first_places = np.sort(np.unique(polymers[pivots], return_index=True)[1])
    chosen = polymers[pivots[first_places[: len(first_places) // 2]]]
    independent = pivots[:rank]  # the rest repeat one of these
    return independent[np.isin(polymers[independent], chosen)][: len(pivots) // 2]


SHAREABLE = Shareable()
