"""Fit the parameters of `auto`'s covariance by marginal likelihood."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from polylib.models.estimators.auto.covariance import OWN_SLOPE, Matrix, Pairs, noise_variances
from polylib.models.estimators.auto.parameters import Parameters
from polylib.models.sample import Floats, Mask, Places

_ITERATIONS = 25
_FARTHEST = 6  # prior widths from the prior's median
_IMPOSSIBLE = 1e9  # the cost where a trial step has gone so far out that the covariance has no factor


@dataclass(frozen=True)
class Block:
    """Rows whose likelihood is taken as independent of other blocks'."""

    similarities: Matrix  # (channels, rows, rows)
    descriptors: Matrix  # (rows, descriptors), standardized; a borrowed prediction is the last
    groups: Matrix | float  # (rows, rows), the products of their amounts
    places: Places
    categorical: Mask  # (conditions,)
    values: Floats
    noises: Floats


def optimize(
    blocks: Sequence[Block], medians: Parameters, widths: Parameters, iterations: int = _ITERATIONS
) -> tuple[Parameters, float]:
    """The most probable parameters under log-normal priors, and their negative log posterior."""
    from scipy.optimize import minimize

    median, width = medians.vector(), widths.vector()

    def parameters_at(scores: Floats) -> Parameters:
        return medians.like(median * np.exp(width * scores))

    def objective(scores: Floats) -> tuple[float, Floats]:
        costs, gradients = zip(
            *(negative_likelihood(parameters_at(scores), block) for block in blocks), strict=True
        )
        return float(sum(costs) + scores @ scores / 2), width * np.sum(gradients, axis=0) + scores

    bounds = [(-_FARTHEST, _FARTHEST)] * len(median)
    start, options = np.zeros(len(median)), {"maxiter": iterations}
    best = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return parameters_at(best.x), best.fun


def negative_likelihood(p: Parameters, block: Block) -> tuple[float, Floats]:
    """The negative log marginal likelihood, and its gradient in the logarithms of `p.vector()`."""
    from scipy.linalg import lapack

    rows, sources = len(block.values), block.places.sources
    scaled = (block.descriptors * np.sqrt(p.relevance)).astype(np.float32)
    linear, norms = scaled @ scaled.T, (scaled**2).sum(axis=1)
    distance = np.sqrt(3 * np.maximum(norms[:, None] + norms - 2 * linear, 0))
    linear += block.groups
    decay = np.exp(-distance)
    matern = (1 + distance) * decay
    similarities = block.similarities.reshape(len(p.channels), rows * rows)
    overlap = (p.channels.astype(np.float32) @ similarities).reshape(rows, rows)
    matern_weight, borrowed = p.smooth + p.product * overlap, block.descriptors[:, -1]
    structure = overlap + matern_weight * matern + p.linear * linear
    if p.borrowed:
        structure += p.borrowed * np.outer(borrowed, borrowed)
    pairs = Pairs.of(p, block.categorical, block.places, block.places)
    own_curves = pairs.own_curves(block.places.polymers)
    covariance = np.add(pairs.shared(structure), own_curves, dtype=np.float64)
    covariance.flat[:: rows + 1] += noise_variances(p, block.places, block.noises)

    factor, failed = lapack.dpotrf(covariance.T, lower=True, overwrite_a=True)
    if failed:
        return _IMPOSSIBLE, np.zeros(len(p.vector()))
    weights = lapack.dpotrs(factor, block.values, lower=True)[0]
    cost = block.values @ weights / 2 + np.log(factor.diagonal()).sum()
    inverse = lapack.dpotri(factor, lower=True, overwrite_c=True)[0].astype(np.float32)  # one triangle
    inverse.flat[:: rows + 1] /= 2
    weights = weights.astype(np.float32)

    # Each `by_X` is the derivative of the cost by X.
    by_covariance = (inverse + inverse.T - np.outer(weights, weights)) / 2
    by_structure = by_covariance * pairs.on_structure
    by_matern = by_structure * matern
    by_distance = -3 * by_structure * matern_weight * decay
    by_relevance = by_distance.sum(axis=1) @ scaled**2
    by_relevance += ((p.linear * by_structure - by_distance) @ scaled * scaled).sum(axis=0)
    gradient = Parameters(
        product=p.product * float(np.vdot(by_matern, overlap)),
        smooth=p.smooth * by_matern.sum(),
        linear=p.linear * float(np.vdot(by_structure, linear)),
        borrowed=p.borrowed and p.borrowed * (borrowed @ by_structure @ borrowed),
        **_by_conditions(pairs, structure, own_curves, by_covariance),
        **_by_sources(pairs, structure, sources, by_covariance),
        noises=p.noises * np.bincount(sources, by_covariance.diagonal(), len(p.noises)),
        channels=p.channels * (similarities @ (by_structure + p.product * by_matern).ravel()),
        relevance=by_relevance,
    )
    return float(cost), gradient.vector()


def _by_conditions(pairs: Pairs, structure: Matrix, own_curves: Matrix, by_covariance: Matrix) -> dict:
    """The gradient in the parameters of the conditions."""
    p = pairs.parameters
    if not pairs.distances:
        return {"varying": 0.0, "trend": 0.0, "own": 0.0, "reaches": np.empty(0)}
    through = by_covariance * pairs.correlation
    by_log_correlation = through * (
        pairs.gains * (p.varying * structure + p.trend) + OWN_SLOPE * p.own * (own_curves > 0)
    )
    through *= pairs.gains
    return {
        "varying": p.varying * np.vdot(through, structure),
        "trend": p.trend * through.sum(),
        "own": np.vdot(by_covariance, own_curves),
        "reaches": np.array(
            [np.vdot(by_log_correlation, apart**2 / (1 + apart)) for apart in pairs.distances]
        ),
    }


def _by_sources(pairs: Pairs, structure: Matrix, sources: np.ndarray, by_covariance: Matrix) -> dict:
    """The gradient in the parameters of the sources."""
    p, count = pairs.parameters, len(pairs.parameters.gains)
    if count == 1:
        return {"gains": np.zeros(1), "discrepancies": np.zeros(1)}
    common = pairs.gains * (structure * (1 + p.varying * pairs.correlation) + p.trend * pairs.correlation)
    return {
        "gains": 2 * np.bincount(sources, (by_covariance * common).sum(axis=1), count),
        "discrepancies": np.bincount(
            sources, (by_covariance * pairs.discrepancy * structure).sum(axis=1), count
        ),
    }
