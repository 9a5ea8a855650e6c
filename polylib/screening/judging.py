"""How likely a candidate is to meet a recipe, and which candidates no other beats."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from polylib.jit import kernel
from polylib.models.calibration import Z
from polylib.screening.recipe import Recipe

Columns = Mapping[str, np.ndarray]  # for each quantity: NAME, NAME_lower and NAME_upper


def probability(recipe: Recipe, columns: Columns) -> NDArray[np.float64]:
    """Of meeting every bound, with each side of an interval taken as half a Gaussian.

    Errors of different properties are taken as independent. Those of one property at several frequencies go
    together, so there the hardest bound decides.
    """
    chances: dict[str, np.ndarray] = {}
    for quantity in recipe.quantities:
        limits = {bound.side: bound.value for bound in recipe.bounds if bound.column == quantity.column}
        if limits:
            low, high = (
                _below(columns, quantity.column, limit)
                for limit in (limits.get("min", -np.inf), limits.get("max", np.inf))
            )
            chances[quantity.property] = np.minimum(high - low, chances.get(quantity.property, 1.0))
    return np.prod([np.ones(len(columns[recipe.rank])), *chances.values()], axis=0)


def _below(columns: Columns, name: str, limit: float) -> NDArray[np.float64]:
    from scipy.special import ndtr

    value = columns[name].astype(np.float64)
    reach = np.where(limit < value, value - columns[f"{name}_lower"], columns[f"{name}_upper"] - value)
    return ndtr(Z * (limit - value) / np.maximum(reach, 1e-30))


def pareto_front(recipe: Recipe, columns: Columns) -> NDArray[np.bool_]:
    """Which rows no other row equals or beats in every objective, and beats in one."""
    costs = np.column_stack(
        [-columns[name] if more else columns[name] for name, more in recipe.objectives.items()]
    )
    return _undominated(costs.astype(np.float64), np.lexsort(costs.T[::-1]))


@kernel
def _undominated(costs: np.ndarray, order: np.ndarray) -> np.ndarray:
    """In lexical order a row can only be beaten by one that is already on the front."""
    on_front, front, size = np.zeros(len(costs), np.bool_), np.empty(len(costs), np.int64), 0
    for row in order:
        beaten = False
        for place in range(size - 1, -1, -1):
            no_worse, better = True, False
            for objective in range(costs.shape[1]):
                no_worse &= costs[front[place], objective] <= costs[row, objective]
                better |= costs[front[place], objective] < costs[row, objective]
            if no_worse:
                beaten = better
                break
        if not beaten:
            on_front[row], front[size] = True, row
            size += 1
    return on_front
