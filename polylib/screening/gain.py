"""Which candidates are most worth computing or making next."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtr

from polylib.features.table import Features
from polylib.models.calibration import Z
from polylib.models.domain import Domain, describe_domain
from polylib.screening.judging import Columns, probability
from polylib.screening.recipe import Recipe


def value_to_beat(recipe: Recipe, values: NDArray[np.floating], meets: NDArray[np.bool_], size: int) -> float:
    """The predicted value of the last candidate in a batch taken straight from the top of the ranking.

    If too few meet the bounds to fill it, any that meets them is a gain, so the worst value of all stands in.
    """
    sign = 1 if recipe.highest_first else -1
    merits = np.sort(sign * values[meets])
    return sign * float(merits[-size] if len(merits) >= size else (sign * values).min())


def expected_gain(recipe: Recipe, columns: Columns, to_beat: float) -> NDArray[np.float64]:
    """By how much a candidate's ranked value is expected to beat `to_beat`, counting 0 if it misses a bound.

    This is expected improvement under constraints, with each side of an interval taken as half a Gaussian.
    """
    sign, rank = 1 if recipe.highest_first else -1, recipe.rank
    limits = {bound.side: bound.value for bound in recipe.bounds if bound.column == rank}
    low, high = sorted((sign * limits.get("min", -np.inf), sign * limits.get("max", np.inf)))
    worse, value, better = (
        sign * columns[rank + end].astype(np.float64) for end in ("_lower", "", "_upper")[::sign]
    )
    start = min(max(low, sign * to_beat), high)
    gain = np.zeros(len(value))
    for reach, half in ((value - worse, (-np.inf, 0)), (better - value, (0, np.inf))):
        sigma = np.maximum(reach / Z, 1e-30)
        first, last = (np.clip((end - value) / sigma, *half) for end in (start, high))
        gain += (value - sign * to_beat) * (ndtr(-first) - ndtr(-last))
        gain += sigma * (np.exp(-(first**2) / 2) - np.exp(-(last**2) / 2)) / np.sqrt(2 * np.pi)
    others = replace(recipe, bounds=tuple(bound for bound in recipe.bounds if bound.column != rank))
    return gain.clip(min=0) * probability(others, columns)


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
