"""A copolymer as a weighted mix of periodic chains: its units' homopolymers, and their alternating pairs.

Let j(A, B) be the share of all junctions that lead from unit A to unit B. A long chain then has the local
make-up of j(A, A) units of A's homopolymer, and of j(A, B) pairs of the alternating AB. That is exact unless
an environment spans three units.
"""

from functools import lru_cache
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from polylib.identity.compositions import BLOCK, RANDOM
from polylib.identity.homopolymers import Chain
from polylib.identity.junctions import dyads, read_unit

_JUNCTIONS_OF_BLOCKS = 0.1  # as a share of a random chain's, which gives blocks of some twenty units
_BALANCING_ROUNDS = 200


@lru_cache(maxsize=2**12)
def series_chains(spellings: tuple[str, ...]) -> tuple[tuple[Chain, ...], NDArray[np.int64], np.ndarray]:
    """The chains of these units; each one's place among the junctions, flattened; and its atoms there."""
    units, count = [read_unit(spelling) for spelling in spellings], len(spellings)
    entries = [(unit.homopolymer, place * (count + 1), float(unit.atoms)) for place, unit in enumerate(units)]
    for first, second in combinations(range(count), 2):
        ways, atoms = dyads(spellings[first], spellings[second]), units[first].atoms + units[second].atoms
        entries += [(chain, first * count + second, atoms / len(ways)) for chain in ways]
    chains, places, sizes = zip(*entries, strict=True)
    return chains, np.array(places), np.array(sizes)


@lru_cache(maxsize=2**12)
def junction_shares(fractions: tuple[float, ...], sequence: str) -> NDArray[np.float64]:
    """j for each pair of units, flattened. It is symmetric, and each row adds up to its unit's fraction."""
    moles = np.array(fractions) / sum(fractions)
    if sequence in (RANDOM, BLOCK):
        shares = np.outer(moles, moles) * (_JUNCTIONS_OF_BLOCKS if sequence == BLOCK else 1)
    else:
        shares = _most_alternating(moles)
    np.fill_diagonal(shares, 0)
    np.fill_diagonal(shares, (moles - shares.sum(axis=1)).round(9).clip(min=0))
    return shares.ravel()


def _most_alternating(moles: NDArray[np.float64]) -> NDArray[np.float64]:
    """No unit follows itself, unless it is more than half of the chain."""
    if moles.max() >= 0.5:
        shares = np.zeros((len(moles), len(moles)))
        shares[moles.argmax()] = shares[:, moles.argmax()] = moles
        return shares
    weights = moles
    for _ in range(_BALANCING_ROUNDS):  # Sinkhorn's scaling of a matrix with an empty diagonal
        weights = np.sqrt(weights * moles / (weights.sum() - weights))
    return np.outer(weights, weights)
