"""From forecasts to predictions, by what held-out errors looked like."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from polylib.models.forecast import Forecast, Objection, Predictions, Z
from polylib.models.kinds import kind_of
from polylib.models.records import record
from polylib.models.sample import Floats
from polylib.properties.declaration import Property

_UNLIKE_SHARE = 0.03  # the domain's threshold leaves out this share of held-out polymers, the least similar
_MOST_UNLIKE = 0.2  # a strict threshold may leave out up to this share,
_MUCH_WORSE = 2.0  # if their mean error is this many times that of the others


@record
class Calibration:
    least_similarity: float  # for a polymer to be in domain
    intervals: Any  # the record of the property's kind; None leaves the intervals empty


UNCALIBRATED = Calibration(0.0, None)


def calibrate(held_out: Forecast, truth: Floats, declared: Property) -> Calibration:
    """Set the domain's threshold and the intervals' widths from out-of-fold forecasts.

    A strict domain also leaves out the similarities at which held-out errors were much larger.
    """
    threshold = float(np.quantile(held_out.similarity, _UNLIKE_SHARE))
    if declared.strict_domain:
        threshold = _where_errors_fall(held_out.similarity, np.abs(truth - held_out.centre), threshold)
    return Calibration(
        max(threshold, declared.least_similarity), kind_of(declared).calibrate(held_out, truth)
    )


def _where_errors_fall(similarity: NDArray[np.float32], errors: Floats, least: float) -> float:
    """The similarity that best parts large errors from small ones, by Laplace's likelihood; else `least`."""
    costs = {}
    for threshold in np.quantile(similarity, np.linspace(_UNLIKE_SHARE, _MOST_UNLIKE, 18)).tolist():
        below, above = errors[similarity < threshold], errors[similarity >= threshold]
        if len(below) and below.mean() >= _MUCH_WORSE * above.mean():
            costs[threshold] = len(below) * np.log(below.mean()) + len(above) * np.log(above.mean())
    return min(costs, key=costs.__getitem__, default=least)


def predictions(forecast: Forecast, calibration: Calibration, declared: Property) -> Predictions:
    """Values with their 95% intervals, within the property's physical bounds."""
    value = lower = upper = forecast.centre
    if calibration.intervals:
        value, lower, upper = kind_of(declared).intervals(forecast, calibration.intervals)
    sigma = (upper - lower) / (2 * Z)
    low = -np.inf if declared.minimum is None else declared.minimum
    high = np.inf if declared.maximum is None else declared.maximum
    # When a value is moved to a physical bound, its interval keeps its half-width on the open side.
    shift = value.clip(low, high) - value
    lower, upper = (lower + shift.clip(max=0)).clip(low, high), (upper + shift.clip(min=0)).clip(low, high)
    unlike = (forecast.similarity < calibration.least_similarity) * Objection.NOTHING_SIMILAR
    objection = np.maximum(forecast.objection, unlike).astype(np.int8)
    return Predictions(value.clip(low, high), sigma, lower, upper, forecast.similarity, objection)
