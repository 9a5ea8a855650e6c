"""How likely a candidate is to meet a recipe, and which candidates no other beats."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from polylib.jit import kernel
from polylib.models.card import Card
from polylib.models.kinds import kind_of
from polylib.screening.propagation import Columns, Errors, all_hold, entangled_bounds, interval_of, scenarios
from polylib.screening.recipe import Recipe


def error_distributions(cards: Iterable[Card]) -> Errors:
    return {card.name: kind_of(card).outcomes(card) for card in cards}


def probability(recipe: Recipe, columns: Columns, errors: Errors) -> NDArray[np.float64]:
    """Of meeting every bound, by the distribution of each model's held-out errors.

    Errors of different properties are taken as independent. Those of one property at several frequencies go
    together, so there the hardest bound decides. A derived quantity shares the errors of its inputs, so their
    bounds are judged together, in scenarios.
    """
    chances: dict[str, np.ndarray] = {}
    together, entangled = np.ones(len(columns[recipe.rank])), entangled_bounds(recipe)
    if entangled:
        wanted = {bound.column for bound in entangled}
        for rows, drawn in scenarios(recipe, columns, errors, wanted):
            together[rows] = all_hold(entangled, drawn).mean(axis=1)
    separate = [bound for bound in recipe.bounds if bound not in entangled]
    for bound in entangled:
        together[np.isnan(columns[bound.column])] = 0  # an undefined value meets no bound
    for quantity in recipe.quantities:
        limits = {bound.side: bound.value for bound in separate if bound.column == quantity.column}
        if limits:
            share_above, estimates = (
                errors[quantity.property].share_beyond,
                interval_of(columns, quantity.column),
            )
            chance = share_above(limits["min"], *estimates) if "min" in limits else 1.0
            chance -= share_above(limits["max"], *estimates) if "max" in limits else 0.0
            chances[quantity.property] = np.minimum(chance, chances.get(quantity.property, 1.0))
    return np.prod([together, *chances.values()], axis=0)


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
