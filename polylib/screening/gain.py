"""Which candidates are most worth computing or making next."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from polylib.features.table import Features
from polylib.models.domain import Domain, describe_domain
from polylib.screening.judging import probability
from polylib.screening.propagation import Columns, Errors, all_hold, entangled_bounds, interval_of, scenarios
from polylib.screening.recipe import Recipe

_NODES = 6  # of the Gauss-Legendre rule


def value_to_beat(recipe: Recipe, values: NDArray[np.floating], meets: NDArray[np.bool_], size: int) -> float:
    """The predicted value of the last candidate in a batch taken straight from the top of the ranking.

    If too few meet the bounds to fill it, any that meets them is a gain, so the worst value of all stands in.
    """
    sign = 1 if recipe.highest_first else -1
    merits = np.sort(sign * values[meets])
    return sign * float(merits[-size] if len(merits) >= size else (sign * values).min())


def expected_gain(recipe: Recipe, columns: Columns, errors: Errors, to_beat: float) -> NDArray[np.float64]:
    """By how much a candidate's ranked value is expected to beat `to_beat`, counting 0 if it misses a bound.

    This is expected improvement under constraints, integrated over the share of outcomes that are better.
    """
    rank, downwards = recipe.rank, not recipe.highest_first
    derived = [own.column for own in recipe.derived]
    if rank in derived or any(bound.column in derived for bound in recipe.bounds):
        return _gain_over_scenarios(recipe, columns, errors, to_beat)
    distribution = errors[
        next(quantity.property for quantity in recipe.quantities if quantity.column == rank)
    ]
    estimates = interval_of(columns, rank)
    limits = {bound.side: bound.value for bound in recipe.bounds if bound.column == rank}
    low, high = limits.get("min", -np.inf), limits.get("max", np.inf)
    start, end = (np.clip(to_beat, low, high), low if downwards else high)
    most, least = (
        distribution.share_beyond(limit, *estimates, downwards=downwards) for limit in (start, end)
    )
    gain = np.zeros(len(most))
    for node, weight in zip(*np.polynomial.legendre.leggauss(_NODES), strict=True):
        place = (node + 1) / 2  # squared below, so that the nodes crowd into the far tail
        share = least + (most - least) * place**2
        outcome = distribution.quantile(share, *estimates, downwards=downwards)
        gain += weight * place * (most - least) * np.abs(outcome - to_beat)
    others = replace(recipe, bounds=tuple(bound for bound in recipe.bounds if bound.column != rank))
    return gain * probability(others, columns, errors)


def _gain_over_scenarios(
    recipe: Recipe, columns: Columns, errors: Errors, to_beat: float
) -> NDArray[np.float64]:
    """With a derived quantity, a scenario that beats the others may be the very one that misses a bound."""
    entangled, gain = entangled_bounds(recipe, [recipe.rank]), np.zeros(len(columns[recipe.rank]))
    wanted = {recipe.rank, *(bound.column for bound in entangled)}
    for rows, drawn in scenarios(recipe, columns, errors, wanted):
        lead = (drawn[recipe.rank] - to_beat) * (1 if recipe.highest_first else -1)
        gain[rows] = np.where(all_hold(entangled, drawn) & (lead > 0), lead, 0).mean(axis=1)
    others = replace(recipe, bounds=tuple(bound for bound in recipe.bounds if bound not in entangled))
    return gain * probability(others, columns, errors)


def contenders(gains: NDArray[np.floating], in_domain: NDArray[np.bool_], size: int) -> NDArray[np.int64]:
    """The rows that a batch is picked from, best first: enough for variety, in and out of the domain."""
    order = np.argsort(-gains, kind="stable")
    places = np.where(in_domain[order], np.cumsum(in_domain[order]), np.cumsum(~in_domain[order]))
    return order[places <= max(1_000, 10 * size)]


def diverse_batch(
    gains: NDArray[np.floating], periodic: Features, in_domain: NDArray[np.bool_], size: int
) -> list[int]:
    """Rows as picked. A gain is discounted by 1 - s², for its similarity s to the closest pick.

    Were s their correlation, that share of its variance would remain once the pick is measured.

    Unfamiliar chemistry has the widest intervals, and would fill the batch on gains that nothing vouches for.
    Yet a model must be shown some to learn it, so it gets a fifth of the places, and any left over.
    """
    domain, closest = Domain(describe_domain(periodic)), np.zeros(len(gains))
    picks: list[int] = []
    for _ in range(min(size, len(gains))):
        # Where no gain is left, variety still decides.
        worth = (gains + 1e-300) * (1 - closest**2).clip(min=0)
        if 5 * np.sum(~in_domain[picks]) >= size and np.delete(in_domain, picks).any():
            worth[~in_domain] = -1
        worth[picks] = -1
        picks.append(int(worth.argmax()))
        closest = np.maximum(closest, domain.similarities(periodic.take(np.array(picks[-1:])))[0])
    return picks
