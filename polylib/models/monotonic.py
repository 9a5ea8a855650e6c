"""Hold a property to the direction that is declared for a condition.

The estimator predicts at every knot of that condition. Isotonic regression then gives the nearest curve that
runs the right way, and straight lines join the knots.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from polylib.jit import kernel
from polylib.models.coverage import Axis
from polylib.models.sample import Floats
from polylib.properties.conditions import Condition


class Grid:
    """The points at which an estimator must predict, so as to give the points that are asked for."""

    def __init__(self, axes: Sequence[Axis], conditions: Sequence[Condition], asked: Floats) -> None:
        directed = [number for number, condition in enumerate(conditions) if condition.direction]
        self._axes = [axes[number] for number in directed]
        self._signs = [1 if conditions[number].direction == "falls" else -1 for number in directed]
        self._asked = asked[:, directed]
        others = asked.copy()
        others[:, directed] = 0
        others, self._series = distinct_points(others)
        knots = np.array(list(product(*(axis.knots for axis in self._axes))))
        self._shape = (len(others), *(len(axis.knots) for axis in self._axes))
        self.points = others.repeat(len(knots), axis=0)
        self.points[:, directed] = np.tile(knots, (len(others), 1))

    def held_to_direction(self, values: NDArray[np.floating]) -> NDArray[np.floating]:
        """The nearest monotonic values, with a row for each polymer and a column for each of `points`."""
        shaped = values.reshape(len(values), *self._shape)
        for place, (axis, sign) in enumerate(zip(self._axes, self._signs, strict=True), start=2):
            curves = np.ascontiguousarray(sign * np.moveaxis(shaped, place, -1))
            held = never_rising(curves.reshape(-1, len(axis.knots)), axis.support + 1)
            shaped = sign * np.moveaxis(held.reshape(curves.shape), -1, place)
        return shaped.reshape(values.shape)

    def interpolate(self, values: NDArray[np.floating]) -> Floats:
        """From a column for each of `points` to a column for each point that was asked for."""
        shaped, columns = values.reshape(len(values), *self._shape), []
        for series, coordinates in zip(self._series, self._asked, strict=True):
            column = shaped[:, series]
            for axis, coordinate in zip(self._axes, coordinates, strict=True):
                position = np.interp(coordinate, axis.knots, np.arange(len(axis.knots)))
                left, right = column[:, int(position)], column[:, int(np.ceil(position))]
                column = left + (position - int(position)) * (right - left)
            columns.append(column)
        return np.column_stack(columns)


def distinct_points(points: Floats) -> tuple[Floats, NDArray[np.int64]]:
    """The distinct points, and each row's place among them. Without conditions, all rows are one point."""
    padded = np.column_stack([points, np.zeros(len(points))])
    distinct, places = np.unique(padded, axis=0, return_inverse=True)
    return distinct[:, :-1], places.ravel()


@kernel
def never_rising(curves: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The nearest curves that never rise, by weighted least squares: pool adjacent violators."""
    result = np.empty_like(curves)
    levels, masses, ends = np.empty(len(weights)), np.empty(len(weights)), np.empty(len(weights), np.int64)
    for row, curve in enumerate(curves):
        top = -1
        for knot, level in enumerate(curve):
            mass = weights[knot]
            while top >= 0 and levels[top] < level:
                level = (level * mass + levels[top] * masses[top]) / (mass + masses[top])
                mass += masses[top]
                top -= 1
            top += 1
            levels[top], masses[top], ends[top] = level, mass, knot
        pool = 0
        for knot in range(len(curve)):
            pool += knot > ends[pool]
            result[row, knot] = levels[pool]
    return result
