"""Properties that depend on frequency: a model predicts at knots a decade apart, and lines join them."""

import numpy as np
from numpy.typing import NDArray

from polylib.jit import kernel
from polylib.models.sample import Arrays, Rows, Sample

Floats = NDArray[np.float64]


def describe_curves(sample: Sample) -> Arrays:
    """The knots, how many measurements lie near each, and whether the labels behave like a permittivity.

    They do if none is below 1 and a polymer's label more often falls than rises with frequency. A loss
    tangent, which has peaks, is left free.
    """
    if sample.decades is None:
        return {}
    knots = knots_of(sample.decades)
    steps = changes_with_frequency(sample.polymers, sample.decades, sample.values)
    return {
        "knots": knots,
        "support": (1 - np.abs(sample.decades[:, None] - knots)).clip(min=0).sum(axis=0),
        "permittivity": np.array(sample.values.min() >= 1 and (steps < 0).sum() >= (steps > 0).sum()),
    }


def knots_of(decades: Floats) -> Floats:
    """The lowest, the highest, and each whole decade between them."""
    low, high = decades.min(), decades.max()
    return np.unique(np.arange(np.floor(low), np.ceil(high) + 1).clip(low, high))


def changes_with_frequency(polymers: Rows, decades: Floats, values: Floats) -> Floats:
    """From each row to its polymer's next higher frequency."""
    order = np.lexsort((decades, polymers))
    return np.diff(values[order])[np.diff(polymers[order]) == 0]


def floor(minimum: float | None, curves: Arrays) -> float | None:
    """The least value that a model may predict: a permittivity's is 1 unless the user set another."""
    return 1.0 if minimum is None and curves.get("permittivity", False) else minimum


def interpolate(curves: NDArray[np.floating], knots: Floats, polymers: Rows, decades: Floats) -> Floats:
    """Each row's polymer's curve at the row's frequency; level beyond the outer knots."""
    position = np.interp(decades, knots, np.arange(len(knots)))
    left = position.astype(np.int64)
    start = curves[polymers, left]
    return start + (position - left) * (curves[polymers, np.minimum(left + 1, len(knots) - 1)] - start)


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
