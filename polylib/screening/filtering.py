"""Which candidates of a batch pass a recipe's filters, with no more work than that takes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from polylib.screening.facts import slow_fact
from polylib.screening.judging import pareto_front
from polylib.screening.propagation import Columns
from polylib.screening.recipe import Recipe


def passes_filters(recipe: Recipe, columns: Columns) -> NDArray[np.bool_]:
    """A slow fact that has not been computed gets the benefit of the doubt."""
    passes, lazy = np.ones(len(columns[recipe.rank]), bool), {fact.column for fact in recipe.lazy_facts}
    for bound in recipe.filters:
        values = columns[bound.column]
        passes &= bound.holds(values) | (np.isnan(values) if bound.column in lazy else False)
    return passes


def front_and_slow_facts(
    recipe: Recipe, columns: Columns, units: Sequence[str]
) -> tuple[NDArray[np.bool_], Columns]:
    """The Pareto front of the eligible candidates that pass the filters, and the columns of the slow facts.

    Those are computed only where they can matter: for candidates that meet everything else, at the recipe's
    thresholds or a swept one, and for those that would be on the front. Elsewhere they are NaN.
    """
    count = len(columns[recipe.rank])
    slow_facts = {fact.column: np.full(count, np.nan) for fact in recipe.lazy_facts}
    columns = {**columns, **slow_facts}
    unchecked = np.full(count, bool(recipe.lazy_facts))

    def check(chosen: NDArray[np.bool_]) -> None:
        rows = np.flatnonzero(chosen & unchecked)
        for fact in recipe.lazy_facts:
            slow_facts[fact.column][rows] = slow_fact(fact, (units[row] for row in rows.tolist()))
        unchecked[rows] = False

    if recipe.lazy_facts:
        variants = [recipe, *map(recipe.with_bound, recipe.sweep)]
        check(np.any([_may_meet(variant, columns) for variant in variants], axis=0))
    allowed = ~np.any([np.isnan(columns[column]) for column in recipe.objectives], axis=0)
    for rule in recipe.rules:
        allowed &= rule.passes(columns)
    while True:
        allowed &= passes_filters(recipe, columns)
        front = allowed.copy()
        front[allowed] = pareto_front(recipe, {own: columns[own][allowed] for own in recipe.objectives})
        if not (front & unchecked).any():
            return front, slow_facts
        check(front)  # one that fails uncovers those that it had beaten


def _may_meet(recipe: Recipe, columns: Columns) -> NDArray[np.bool_]:
    holds = [bound.holds(columns[bound.column]) for bound in recipe.bounds]
    return np.all([passes_filters(recipe, columns), *holds], axis=0)
