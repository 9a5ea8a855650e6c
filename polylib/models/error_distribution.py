"""How a model's errors are distributed, as its held-out predictions showed.

Real errors have a sharper peak and longer tails than a Gaussian. So a model keeps a few quantiles of its
absolute errors, each as a multiple of the half-width of that prediction's 95% interval.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from polylib.models.sample import Floats

LEVEL = 0.95  # of every interval
_LEVELS = (0.25, 0.5, 0.7, 0.85, LEVEL, 0.99)
_FEWEST_BEYOND = 4  # a quantile is kept only if this many errors lie above it
_GAUSSIAN = ((0.25, 0.1626), (0.5, 0.3441), (0.7, 0.5288), (0.85, 0.7345), (LEVEL, 1.0), (0.99, 1.3142))
_FASTEST_DECAY = 5.0  # of the log of the tail, per half-width: a Gaussian's, between 95% and 99%
_FAR = 1e4  # half-widths


def conformal_quantile(scores: Floats, level: float) -> float:
    """The split-conformal quantile: a new score stays below it with at least this probability.

    With too few scores there is no such bound. The largest is then scaled up as Student's t would scale it.
    """
    from scipy.special import stdtrit

    count, rank = len(scores), int(np.ceil((len(scores) + 1) * level))
    if rank <= count:
        return float(np.sort(scores)[rank - 1])
    wanted, attained = (stdtrit(count, (1 + share) / 2) for share in (level, count / (count + 1)))
    return float(scores.max() * wanted / attained)


def error_quantiles(scores: Floats) -> Floats:
    """Rows of a level and its quantile, from absolute errors of any one scale."""
    levels = [level for level in _LEVELS if level == LEVEL or len(scores) * (1 - level) >= _FEWEST_BEYOND]
    half_width = conformal_quantile(scores, LEVEL)
    return np.array([(level, round(conformal_quantile(scores, level) / half_width, 3)) for level in levels])


@dataclass(frozen=True)
class ErrorDistribution:
    """The true value's distribution around a prediction. It is Gaussian for a model without quantiles."""

    quantiles: Sequence[Sequence[float]] = ()
    logarithmic: bool = False  # errors are factors, and not differences

    def share_beyond(
        self, limit: float, value: Floats, lower: Floats, upper: Floats, downwards: bool = False
    ) -> Floats:
        """For each prediction, the probability that the true value is above `limit`, or else below it."""
        centre, down, up = self._half_widths(value, lower, upper)
        if self.logarithmic:
            limit = np.log(limit) if limit > 0 else -np.inf
        with np.errstate(over="ignore"):
            distance = np.abs(limit - centre) / np.where(limit < centre, down, up)
        tail = np.exp(-np.interp(distance, *self._log_tail())) / 2
        return np.where((limit < centre) == downwards, tail, 1 - tail)

    def quantile(
        self, share: Floats, value: Floats, lower: Floats, upper: Floats, downwards: bool = False
    ) -> Floats:
        """The limit beyond which this share lies: the inverse of `share_beyond`."""
        centre, down, up = self._half_widths(value, lower, upper)
        tail = (2 * np.minimum(share, 1 - share)).clip(min=np.finfo(float).tiny)
        distances, log_tails = self._log_tail()
        distance = np.interp(-np.log(tail), log_tails, distances)
        found = centre + distance * np.where((share < 0.5) == downwards, -down, up)
        return np.exp(found.clip(max=np.log(np.finfo(float).max) / 2)) if self.logarithmic else found

    def _half_widths(self, *estimates: Floats) -> tuple[Floats, Floats, Floats]:
        """The value, and how far its interval reaches down and up, on the scale of the errors."""
        tiny = np.finfo(float).tiny
        value, lower, upper = (np.asarray(estimate, float) for estimate in estimates)
        if self.logarithmic:
            value, lower, upper = (np.log(estimate.clip(min=tiny)) for estimate in (value, lower, upper))
        return value, (value - lower).clip(min=tiny), (upper - value).clip(min=tiny)

    def _log_tail(self) -> tuple[Floats, Floats]:
        """Distances in half-widths, and -log of the share of errors beyond each, to be interpolated."""
        levels, distances = np.array([(0, 0), *(self.quantiles or _GAUSSIAN)]).T
        log_tails = -np.log1p(-levels)
        last_slope = (log_tails[-1] - log_tails[-2]) / max(distances[-1] - distances[-2], 1e-9)
        at_far = log_tails[-1] + min(last_slope, _FASTEST_DECAY) * (_FAR - distances[-1])
        return np.append(distances, _FAR), np.append(log_tails, at_far)
