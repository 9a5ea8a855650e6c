"""How a permittivity falls with frequency: by a law with one parameter, which is learned within polymers.

    eps(f) = n² + (eps(1 kHz) - n²) · exp(-rate · log10(f / 1 kHz))

Only the dipoles' part, above the optical n², relaxes. An estimator that is left free would also compare
different polymers, and those that are measured at GHz are mostly designed to be low. It would take that for a
slope three times as steep as any one polymer shows.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from polylib.features.periodic.descriptors import MEANINGS
from polylib.features.table import Features
from polylib.models.coverage import neighbours_along
from polylib.models.records import record
from polylib.models.sample import Floats, Sample

_REFERENCE_DECADE = 3.0
_LEAST_DIPOLAR = 0.2  # below this, the dipoles' part is within the error of n², and its slope says nothing
_MOST_NOISE = 0.02  # as a share of the label; a noisier pair is likely to be of two different samples
# (n² - 1) / (n² + 2) is the polarizability per volume, times a packing factor, plus the exaltation that
# conjugation brings. The two factors are fitted to RadonPy's indices, with an RMSE of 0.11 in n².
_LORENTZ_LORENZ = {"polarizability": 0.266, "pi_mean_extent": 0.0126}
_DENSEST = 0.6  # the most that the ratio is allowed, which is n = 2.3


def optical_limit(periodic: Features) -> Floats:
    """n² of each polymer, by the Lorentz-Lorenz equation."""
    columns = [list(MEANINGS).index(name) for name in _LORENTZ_LORENZ]
    ratio = (periodic.descriptors[:, columns] @ np.array(list(_LORENTZ_LORENZ.values()))).clip(0, _DENSEST)
    return (1 + 2 * ratio) / (1 - ratio)


@record
class Dispersion:
    axis: int  # the place of frequency among the conditions
    rate: float  # for each decade

    @classmethod
    def of(cls, sample: Sample, axis: int) -> Dispersion:
        """The median over polymers, of the median rate between a polymer's neighbouring frequencies."""
        low, high = neighbours_along(sample.places, axis)
        decades, values = sample.places.conditions[:, axis], sample.values
        dipolar = (values[low] + values[high]) / 2 - optical_limit(sample.periodic)[sample.polymers[low]]
        usable = (dipolar > _LEAST_DIPOLAR) & (sample.noises[low] < _MOST_NOISE * values[low])
        low, high, polymers = low[usable], high[usable], sample.polymers[low[usable]]
        rates = (values[low] - values[high]) / dipolar[usable] / (decades[high] - decades[low])
        by_polymer = [np.median(rates[polymers == polymer]) for polymer in np.unique(polymers)]
        return cls(axis, round(max(float(np.median(by_polymer or [0])), 0.0), 3))

    def at_reference(self, sample: Sample) -> Sample:
        """Every label as it would be at 1 kHz."""
        decades = sample.places.conditions[:, self.axis]
        limits = optical_limit(sample.periodic)[sample.polymers]
        values = self._moved(sample.values, limits, _REFERENCE_DECADE - decades)
        places = replace(sample.places, conditions=self.reference_points(sample.places.conditions))
        return replace(sample, values=values, places=places)

    def reference_points(self, points: Floats) -> Floats:
        return np.where(np.arange(points.shape[1]) == self.axis, _REFERENCE_DECADE, points)

    def at_points(self, at_reference: Floats, periodic: Features, points: Floats) -> Floats:
        """Move values from 1 kHz to the points' frequencies. They come and go as (polymers, points)."""
        return self._moved(
            at_reference, optical_limit(periodic)[:, None], points[:, self.axis] - _REFERENCE_DECADE
        )

    def _moved(self, values: Floats, limits: Floats, decades: Floats) -> Floats:
        return values + (values - limits).clip(min=0) * np.expm1(-self.rate * decades)
