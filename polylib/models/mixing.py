"""A copolymer's prediction from those of its periodic chains, for a model that has seen no such copolymers.

The value is the chains' mean, weighted by their atoms. For a glass transition that is Barton's rule (1970),
in which each kind of junction counts with the Tg of its own strictly periodic chain.
"""

from __future__ import annotations

import numpy as np

from polylib.features.table import Chains
from polylib.identity.compositions import BLOCK, SEQUENCES
from polylib.models.forecast import Objection, Predictions, Z
from polylib.models.sample import Floats, Rows

# A band edge is that of the most extreme units, once there are enough of them to form a band.
BAND_EDGE_SHARE = 0.25
_MOST_UNFAMILIAR = 0.1  # in domain, at most this share of the atoms lies in chains with nothing similar


def mixed_predictions(of_chains: Predictions, chains: Chains, rule: str, logarithmic: bool) -> Predictions:
    """A row for each polymer and point, from a row for each chain and point.

    Args:
        of_chains: What the model says of `chains.features`.
        chains: The polymers as mixes of those.
        rule: A property's `mixing`.
        logarithmic: Whether the values span decades, so that their logarithms are mixed.
    """
    shares = chains.shares
    starts, lengths, weights = shares.indptr[:-1], np.diff(shares.indptr), shares.data[:, None]

    def entries(values: np.ndarray) -> np.ndarray:
        return values.reshape(len(chains.features), -1)[shares.indices]

    estimates = (of_chains.value, of_chains.lower, of_chains.upper)
    values, lowers, uppers = (entries(np.log(one) if logarithmic else one) for one in estimates)
    own = weights if rule not in ("lowest", "highest") else _extremes(values, weights, lengths, rule)
    value, lower, upper = (np.add.reduceat(own * one, starts) for one in (values, lowers, uppers))

    # The rule's own error grows with how much the chains differ. The chains' errors are taken to go together.
    departure = np.sqrt(np.add.reduceat(weights * (values - value.repeat(lengths, axis=0)) ** 2, starts))
    least, most = np.minimum.reduceat(lowers, starts), np.maximum.reduceat(uppers, starts)
    phases = ((chains.sequences == SEQUENCES.index(BLOCK)) & (rule == "phases"))[:, None]
    lower = np.where(phases, least, np.maximum(value - np.hypot(value - lower, departure), least))
    upper = np.where(phases, most, np.minimum(value + np.hypot(upper - value, departure), most))
    value, lower, upper = ((np.exp(one) if logarithmic else one).ravel() for one in (value, lower, upper))

    objections = entries(of_chains.objection)
    unfamiliar = objections == Objection.NOTHING_SIMILAR
    too_unfamiliar = np.add.reduceat(weights * unfamiliar, starts) > _MOST_UNFAMILIAR
    objection = np.maximum.reduceat(np.where(unfamiliar, 0, objections), starts)
    objection = np.maximum(objection, too_unfamiliar * Objection.NOTHING_SIMILAR)
    objection = np.maximum(objection, phases * Objection.BLOCKS).astype(np.int8).ravel()
    similarity = np.add.reduceat(weights * entries(of_chains.similarity), starts).round(4).astype(np.float32)
    sigma = np.add.reduceat(own * entries(of_chains.sigma), starts).ravel()
    sigma = np.maximum(sigma, (upper - lower) / (2 * Z))
    return Predictions(value, sigma, lower, upper, similarity.ravel(), objection)


def _extremes(values: Floats, weights: Floats, lengths: Rows, rule: str) -> Floats:
    """New weights (entries, points), which count only the most extreme share of each polymer's atoms."""
    owners, kept = np.arange(len(lengths)).repeat(lengths), np.empty(values.shape)
    for point, column in enumerate(values.T):
        order = np.lexsort([column if rule == "lowest" else -column, owners])
        ordered = weights[order, 0]
        before = np.cumsum(ordered) - ordered - owners  # each polymer's weights add up to 1
        kept[order, point] = (BAND_EDGE_SHARE - before).clip(0, ordered) / BAND_EDGE_SHARE
    return kept
