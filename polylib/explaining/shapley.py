"""Shapley values: each player's effect, averaged over the orders in which the players could join."""

from collections.abc import Callable
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

_EXACT = 7  # with up to this many players, every order is tried
_FEWEST_PAIRS = 4


def shapley(
    worth: Callable[[NDArray[np.bool_]], NDArray[np.floating]], players: int, budget: int
) -> NDArray[np.float64]:
    """The Shapley values of several games at once: (players, games).

    `worth` takes (coalitions, players) and gives (coalitions, games). It is called once, with about `budget`
    coalitions: those of seeded random orders and their reverses. The values always add up to the worth of all
    players less that of none.
    """
    if players <= _EXACT:
        turns = np.array(list(permutations(range(players))), np.int64)
    else:
        pairs = max(budget // (2 * players), _FEWEST_PAIRS)
        turns = np.random.default_rng(0).permuted(np.tile(np.arange(players), (pairs, 1)), axis=1)
        turns = np.concatenate([turns, players - 1 - turns])
    joined = turns[:, None, :] < np.arange(players + 1)[:, None]
    flat = joined.reshape(len(turns) * (players + 1), players)
    coalitions, places = np.unique(flat, axis=0, return_inverse=True) if players else (flat, np.zeros(1, int))
    steps = np.diff(worth(coalitions).astype(np.float64)[places.reshape(len(turns), players + 1)], axis=1)
    return np.take_along_axis(steps, turns[:, :, None], axis=1).mean(axis=0)
