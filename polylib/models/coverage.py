"""Which conditions a model's labels cover, and how far from them a prediction lies."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from polylib.models.records import record
from polylib.models.sample import REFERENCE, Floats, Mask, Places, Rows, Sample
from polylib.properties.conditions import Condition

_LEAST_DRIFT = 0.1  # standard deviations of the labels for each step beyond the measured range


@record
class Axis:
    """One condition, in coordinates."""

    knots: Floats  # the lowest and the highest setting and each whole step between them, or each category
    support: Floats  # how many labels lie near each knot
    drift: float  # the typical change of a standardized label over one step


def describe_axes(standardized: Sample) -> list[Axis]:
    """The axis of each condition, from the labels of the reference source, for which predictions stand."""
    rows = np.flatnonzero(standardized.places.sources == REFERENCE)
    places, values, axes = standardized.places.take(rows), standardized.values[rows], []
    for number, condition in enumerate(standardized.declared.conditions):
        coordinates = places.conditions[:, number]
        knots = np.arange(float(len(condition.categories))) if condition.categories else knots_of(coordinates)
        support = (1 - np.abs(coordinates[:, None] - knots)).clip(min=0).sum(axis=0)
        steps, changes = changes_along(places, values, number)
        if not len(steps):  # no polymer was measured twice, so all that varies might be due to this condition
            steps, changes = np.array([max(coordinates.std(), 0.5)]), np.array([1.0])
        axes.append(Axis(knots, support, max(float(np.abs(changes).sum() / steps.sum()), _LEAST_DRIFT)))
    return axes


def knots_of(coordinates: Floats) -> Floats:
    """The lowest, the highest, and each whole step between them."""
    low, high = coordinates.min(), coordinates.max()
    return np.unique(np.arange(np.floor(low), np.ceil(high) + 1).clip(low, high))


def neighbours_along(places: Places, condition: int) -> tuple[Rows, Rows]:
    """Each row, and the next one that differs from it only in a higher setting of this condition."""
    coordinates = places.conditions[:, condition]
    other_conditions = np.delete(places.conditions, condition, axis=1)
    series = np.column_stack([places.polymers, places.sources, other_conditions])
    order = np.lexsort((coordinates, *series.T))
    paired = ~np.diff(series[order], axis=0).any(axis=1) & (np.diff(coordinates[order]) > 0)
    return order[:-1][paired], order[1:][paired]


def changes_along(places: Places, values: Floats, condition: int) -> tuple[Floats, Floats]:
    """The step and the change between such neighbours."""
    low, high = neighbours_along(places, condition)
    return places.conditions[high, condition] - places.conditions[low, condition], values[high] - values[low]


def within_range(axes: Sequence[Axis], points: Floats) -> Floats:
    """Clip points to the measured range, since a prediction stays level beyond it."""
    return points.clip([axis.knots[0] for axis in axes], [axis.knots[-1] for axis in axes])


def remoteness(
    axes: Sequence[Axis], conditions: Sequence[Condition], points: Floats
) -> tuple[Floats, Floats, Mask]:
    """How far each point lies from the measured conditions.

    Returns:
        How sparse the labels near it are, the variance that extrapolation adds, and whether it is in domain.
    """
    sparseness, variance = np.zeros((2, len(points)))
    covered = np.ones(len(points), np.bool_)
    distances = np.abs(points - within_range(axes, points))
    for axis, condition, coordinates, beyond in zip(axes, conditions, points.T, distances.T, strict=True):
        sparseness += np.interp(coordinates, axis.knots, (axis.support + 1) ** -0.5)
        variance += (axis.drift * beyond) ** 2
        covered &= (
            axis.support[coordinates.astype(int)] > 0 if condition.categories else beyond <= condition.margin
        )
    return sparseness, variance, covered
