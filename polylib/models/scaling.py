"""The scale on which a target is learned: plain or logarithmic, with a mean of 0 and a variance of 1.

Estimators and calibration see only this scale, so a target's unit and magnitude make no difference to them.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from polylib.models.records import record
from polylib.models.sample import REFERENCE, Floats, Sample

WIDE_SPAN = 100  # the ratio of the 95th to the 5th percentile above which only factors make sense


def spans_decades(values: Floats) -> bool:
    """Whether the labels are positive and run over several powers of ten, as conductivities do."""
    low, high = np.quantile(values, [0.05, 0.95])
    return bool(values.min() > 0 and high > WIDE_SPAN * low)


@record
class TargetScale:
    """Each source has a mean and a deviation of its own, which takes out most of its offset and scale."""

    logarithmic: bool
    means: Floats  # (sources,)
    deviations: Floats

    @classmethod
    def of(cls, sample: Sample, logarithmic: bool) -> TargetScale:
        transformed = np.log(sample.values) if logarithmic else sample.values
        means, deviations = np.zeros((2, len(sample.declared.sources) or 1))
        for source in np.unique(sample.places.sources):
            own = transformed[sample.places.sources == source]
            means[source], deviations[source] = own.mean(), own.std() * bool(np.ptp(own))
        return cls(logarithmic, means, np.where(deviations > 0, deviations, deviations.max() or 1.0))

    def standardize(self, sample: Sample) -> Sample:
        means, deviations = self.means[sample.places.sources], self.deviations[sample.places.sources]
        if self.logarithmic:
            sample = replace(sample, values=np.log(sample.values), noises=sample.noises / sample.values)
        return replace(sample, values=(sample.values - means) / deviations, noises=sample.noises / deviations)

    def restore(self, scores: Floats) -> Floats:
        """Turn standardized values back into the reference source's own."""
        transformed = self.means[REFERENCE] + self.deviations[REFERENCE] * scores
        return np.exp(transformed) if self.logarithmic else transformed
