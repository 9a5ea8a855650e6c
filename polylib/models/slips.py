"""Labels that are slips of the hand and not measurements: a wrong unit, a lost point, a placeholder.

Only a few labels at either end are suspected, and only across a gap, because a real tail thins out
gradually. A gap is measured by the reach of the other labels: from their median to their 95th percentile
on that side.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from polylib.features.sets import feature_set
from polylib.identity.polymers import Polymers
from polylib.models.domain import Domain, describe_domain
from polylib.models.sample import Floats, Rows
from polylib.models.scaling import WIDE_SPAN
from polylib.properties.units import ZERO_CELSIUS

Slips = dict[int, str]  # a label's place, and why it is left out

_LARGEST = 1e100  # squares of labels, and their sums, must stay within floating point
_FEW = 0.05  # the share of labels at one end that may be slips
_FEWEST_DISTINCT = 6  # fewer values are classes or grades, among which a rare one is no slip
_NINES = [99.0, 999.0, 9999.0, 99999.0, 999999.0, 999.9, 999.99, 9999.9, 9999.99]
_PLACEHOLDER_GAP = 0.75  # reaches
_WILD_GAP = 10  # reaches
_SIGN_GAP = 8  # reaches, across zero
_WILD_FACTOR = 5  # PVDF's permittivity is up to four times that of ordinary polymers
_KELVINS = (100, 1300)  # where the transitions and decompositions of polymers lie
_TEMPERATURE_GAP = 30  # K
_MOST_COMPARED = 500  # polymers
_RIDGE = 0.05


@dataclass(frozen=True)
class _End:
    """The outermost labels at one end, and how the others lie on that side."""

    places: Rows
    nearest: float  # of these labels, to the others
    edge: float  # the outermost of the others
    shoulder: float  # their 95th percentile on this side
    median: float

    @property
    def gap(self) -> float:
        return abs(self.nearest - self.edge)

    @property
    def reach(self) -> float:
        return abs(self.shoulder - self.median)


def find_slips(structures: Polymers, values: Floats) -> Slips:
    """Find the slips among finite labels, each with its accepted structure. A polymer may have many."""
    slips = {
        int(place): f"{values[place]:g} is beyond the sizes that a model can hold, 1e-100 to 1e100"
        for place in np.flatnonzero((abs(values) > _LARGEST) | ((values != 0) & (abs(values) < 1 / _LARGEST)))
    }
    polymers = max(len(structures.ids.unique()), 1)
    few = max(2, math.ceil(len(values) * max(_FEW, 1 / polymers)))  # all labels of one polymer are few
    rules: list[Callable[[Rows], Slips]] = [
        lambda kept: _placeholders(values[kept]),
        lambda kept: _not_positive(values[kept], few),
        lambda kept: _wild(values[kept], few),
        lambda kept: _other_temperature_scale(structures.take(kept), values[kept], few),
    ]
    for rule in rules:
        kept = np.delete(np.arange(len(values)), list(slips))
        if len(np.unique(values[kept])) >= _FEWEST_DISTINCT:
            slips |= {int(kept[place]): reason for place, reason in rule(kept).items()}
    return slips


def _ends(values: Floats, few: int, side: int) -> Iterator[_End]:
    """The ways to cut up to `few` labels off the top (side 1) or the bottom (-1), the deepest first."""
    order = np.argsort(side * values)
    ordered = values[order].tolist()
    for cut in range(max(len(values) - few, _FEWEST_DISTINCT), len(values)):
        marks = (cut, cut - 1, math.ceil(0.95 * (cut - 1)), (cut - 1) // 2)
        end = _End(order[cut:], *(ordered[mark] for mark in marks))
        if end.gap and end.reach:
            yield end


def _against(value: float, others: Floats) -> str:
    return f"{value:g} is far from the other labels ({others.min():g} to {others.max():g})"


def _placeholders(values: Floats) -> Slips:
    """Labels such as 999 that lie far from the others. Any number of rows may have them."""
    nines = np.isin(abs(values), _NINES) & (values != 99)  # 99 is an ordinary percentage
    others = values[~nines]
    if not nines.any() or len(np.unique(others)) < _FEWEST_DISTINCT:
        return {}
    low, high = others.min(), others.max()
    margin = _PLACEHOLDER_GAP * (high - low) / 2
    outside = (values < low - margin) | (values > high + margin) | ((values < -99) & (low >= 0))
    outside &= (values != -99) | (high - low < 50)  # -99 °C is an ordinary glass transition
    return {
        int(place): f"{_against(values[place], others)}, and looks like a placeholder for a missing value"
        for place in np.flatnonzero(nines & outside)
    }


def _not_positive(values: Floats, few: int) -> Slips:
    """A few zeros far below positive labels, or a few labels that alone prevent a needed log scale."""
    places, others = np.flatnonzero(values <= 0), values[values > 0]
    if not 0 < len(places) <= few or len(others) < _FEWEST_DISTINCT:
        return {}
    low, median, high = np.quantile(others, [0.05, 0.5, 0.95])
    if high > WIDE_SPAN * low and high > 5 * median:
        reason = "is not positive, while the other labels are and span decades"
        return {int(place): f"{values[place]:g} {reason}" for place in places}
    if values.min() == 0 and others.min() > _PLACEHOLDER_GAP * (median - low):
        reason = f"{_against(0, others)}, and looks like a placeholder for a missing value"
        return dict.fromkeys(places.tolist(), reason)
    return {}


def _wild(values: Floats, few: int) -> Slips:
    """A few labels at either end that a wide gap parts from all the others."""
    places = [
        place
        for side in (1, -1)
        for place in next((end.places.tolist() for end in _ends(values, few, side) if _is_wild(end)), [])
    ]
    others = np.delete(values, places)
    median = float(np.median(others))
    return {
        place: f"{_against(values[place], others)}: {_likely_slip(values[place], median, others)}"
        for place in places
    }


def _is_wild(end: _End) -> bool:
    if end.edge * end.median <= 0:
        return end.gap > _WILD_GAP * abs(end.edge - end.median)
    if end.nearest * end.edge <= 0:
        # A small label of the other sign is ordinary, as for a rubber among glasses in °C.
        return abs(end.nearest) > abs(end.edge) and end.gap > _SIGN_GAP * end.reach
    gap, reach = abs(math.log10(end.nearest / end.edge)), abs(math.log10(end.shoulder / end.median))
    # A target that spans decades, as conductivity does, also has real gaps of decades.
    if gap < max(math.log10(_WILD_FACTOR), reach * (2.5 + reach)):
        return False
    if abs(end.nearest) > abs(end.edge):
        return end.gap > _WILD_GAP * end.reach
    # Where labels run down to zero, the last of them differ by large factors as a matter of course.
    # Polyethylene's loss tangent is also a decade below that of polar polymers.
    return gap > 2.5 or (gap > 1.5 and end.gap > end.reach)


def _likely_slip(value: float, median: float, others: Floats) -> str:
    if others.min() <= -value <= others.max():
        return "its sign may be wrong"
    if value * median <= 0 or not (power := round(math.log10(value / median))):
        return "it may be mistyped, or in another unit"
    size = "large" if power > 0 else "small"
    return f"it is about {10.0 ** abs(power):g} times too {size}, as from another unit or a misplaced point"


def _other_temperature_scale(structures: Polymers, values: Floats, few: int) -> Slips:
    """°C among kelvins, or the reverse. Such a label could be real, so similar polymers have to tell."""
    slips = {}
    for side, slip in ((-1, "°C among kelvins"), (1, "kelvins among °C")):
        apart = next((end for end in _ends(values, few, side) if end.gap > _TEMPERATURE_GAP), None)
        if apart is None:
            continue
        rest, shift = np.delete(np.arange(len(values)), apart.places), -side * ZERO_CELSIUS
        others, converted = values[rest], values[apart.places] + shift
        fits = (others.min() - _TEMPERATURE_GAP < converted) & (converted < others.max() + _TEMPERATURE_GAP)
        if not fits.any() or not _may_be_kelvins(others + (ZERO_CELSIUS if side > 0 else 0)):
            continue
        suspects = apart.places[fits]
        expected, error, familiar = _expected(structures.take(rest), others, structures.take(suspects))
        as_typed, as_converted = abs(values[suspects] - expected), abs(converted[fits] - expected)
        # A label that is too low to be in kelvins needs less evidence.
        errors_off = np.where((side < 0) & (values[suspects] < _KELVINS[0]), 3, 5)
        found = familiar & (as_typed > errors_off * error) & (as_converted < ZERO_CELSIUS / 3)
        for place, near in zip(suspects[found], expected[found], strict=True):
            slips[int(place)] = (
                f"{values[place]:g} looks like {slip}: similar polymers have about {near:.0f}, "
                f"and it converts to {values[place] + shift:.0f}"
            )
    return slips


def _may_be_kelvins(values: Floats) -> bool:
    """Temperatures lie on both sides of their median, unlike moduli or elongations of the same size."""
    low, median, high = np.quantile(values, [0, 0.5, 1])
    return bool(low >= _KELVINS[0] and high <= _KELVINS[1] and high - median < 4 * (median - low))


def _expected(known: Polymers, values: Floats, asked: Polymers) -> tuple[Floats, float, NDArray[np.bool_]]:
    """Kernel ridge on similarities: its values, its leave-one-out RMSE, and where it knows the chemistry."""
    _, first, polymers = np.unique(known.ids.to_pylist(), return_index=True, return_inverse=True)
    # Ids are hashes, so the first of them are a random sample, whatever the order of the rows.
    means = (np.bincount(polymers, values) / np.bincount(polymers))[:_MOST_COMPARED]
    compute = feature_set("periodic").compute
    features, wanted = compute(known.take(first[:_MOST_COMPARED])), compute(asked)
    domain = Domain(describe_domain(features))
    inverse = np.linalg.inv(domain.similarities(features) + _RIDGE * np.eye(len(means)))
    weights = inverse @ (means - means.mean())
    error = float(np.sqrt(np.mean((weights / inverse.diagonal()) ** 2)))
    similarities = domain.similarities(wanted)
    # As in a Gaussian process, the variance at a polymer tells how little its neighbours say about it.
    variance = 1 + _RIDGE - ((similarities @ inverse) * similarities).sum(axis=1)
    familiar = domain.assess(wanted)[1] & (variance <= np.quantile(1 / inverse.diagonal(), 0.9))
    return means.mean() + similarities @ weights, error, familiar
