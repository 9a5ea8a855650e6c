"""What the errors of predictions mean for the quantities that are derived from them.

Each candidate gets the same few hundred scenarios of its true values, drawn from each model's distribution of
held-out errors. They form a Latin hypercube, so no random number is used and a monotonic function of one
input gets exactly that input's interval. Different properties err independently, and one property errs alike
at all of its conditions.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import cache

import numpy as np
from numpy.typing import NDArray

from polylib.models.forecast import Z
from polylib.models.kinds.protocol import Outcomes
from polylib.screening.expressions import evaluate
from polylib.screening.recipe import Bound, Recipe

Columns = Mapping[str, np.ndarray]  # for each quantity: NAME, NAME_lower and NAME_upper
Errors = Mapping[str, Outcomes]  # by property

_SCENARIOS, _IN_EACH_TAIL = 500, 12  # the thirteenth of 500 lies at exactly 2.5%
_ROWS_AT_ONCE = 128  # whose scenarios stay in the processor's cache


def interval_of(columns: Columns, name: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return columns[name], columns[f"{name}_lower"], columns[f"{name}_upper"]


def derived_estimates(recipe: Recipe, columns: Columns, errors: Errors) -> dict[str, NDArray[np.float64]]:
    """For each derived quantity, the rows value, sigma, lower and upper, with NaN for what is undefined.

    An undefined scenario could lie on either side, so more than 2.5% of them leave the interval undefined.
    """
    if not recipe.derived:
        return {}
    count, values = len(next(iter(columns.values()))), dict(columns)
    ends = {derived.column: np.empty((2, count)) for derived in recipe.derived}
    for rows, drawn in scenarios(recipe, columns, errors, ends):
        for column, own in ends.items():
            ordered = np.sort(drawn[column], axis=1)  # with NaN last
            lowest = (_IN_EACH_TAIL - np.isnan(ordered).sum(axis=1)).clip(min=-1)
            own[:, rows] = ordered[np.arange(len(ordered)), lowest], ordered[:, -1 - _IN_EACH_TAIL]
    estimates = {}
    for derived in recipe.derived:
        value = values[derived.column] = np.broadcast_to(evaluate(derived.steps, values), count)
        # At an extreme of the expression, as for (x - 5) ** 2 at 5, every scenario lies to one side.
        lower, upper = np.minimum(ends[derived.column][0], value), np.maximum(ends[derived.column][1], value)
        estimates[derived.column] = np.array([value, (upper - lower) / (2 * Z), lower, upper])
    return estimates


def scenarios(
    recipe: Recipe, columns: Columns, errors: Errors, wanted: Collection[str]
) -> Iterator[tuple[slice, dict[str, np.ndarray]]]:
    """A few rows at a time: for each wanted column, an array of (rows, scenarios)."""
    needed, properties = recipe.with_inputs(wanted), sorted(recipe.properties)
    for first in range(0, len(next(iter(columns.values()))), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        drawn = {
            fact.column: columns[fact.column][rows, None] for fact in recipe.facts if fact.column in needed
        }
        for quantity in recipe.quantities:
            if quantity.column in needed:
                value, lower, upper = (own[rows, None] for own in interval_of(columns, quantity.column))
                shares = _shares(properties.index(quantity.property))
                drawn[quantity.column] = errors[quantity.property].quantile(shares, value, lower, upper)
        for derived in recipe.derived:
            if derived.column in needed:
                drawn[derived.column] = evaluate(derived.steps, drawn)
        yield rows, {own: np.broadcast_to(drawn[own], (len(drawn[own]), _SCENARIOS)) for own in wanted}


def all_hold(bounds: Iterable[Bound], drawn: Columns) -> NDArray[np.bool_]:
    """In which scenarios every one of these bounds holds."""
    holds = np.ones(next(iter(drawn.values())).shape, bool)
    for bound in bounds:
        holds &= bound.holds(drawn[bound.column])
    return holds


def entangled_bounds(recipe: Recipe, others: Collection[str] = ()) -> list[Bound]:
    """Those that only scenarios can judge: on a derived quantity, or on a property that one is made of.

    The properties behind the `others` columns count as well.
    """
    derived = {own.column for own in recipe.derived} & {bound.column for bound in recipe.bounds}
    inputs = recipe.with_inputs({*derived, *others})
    properties = {quantity.property for quantity in recipe.quantities if quantity.column in inputs}
    columns = derived | {own.column for own in recipe.quantities if own.property in properties}
    return [bound for bound in recipe.bounds if bound.column in columns]


@cache
def _shares(dimension: int) -> NDArray[np.float64]:
    """The middles of equal slices of probability, in a different order for each dimension.

    Multiples of the square roots of different primes, taken modulo 1, fill a cube evenly (Richtmyer, 1951).
    """
    primes = [number for number in range(2, 20 * dimension + 3) if all(number % n for n in range(2, number))]
    step = np.sqrt(primes[dimension - 1]) if dimension else 1 / _SCENARIOS
    return (np.argsort(np.argsort(np.arange(_SCENARIOS) * step % 1)) + 0.5) / _SCENARIOS
