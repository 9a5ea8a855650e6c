"""The parameters of `auto`'s covariance, and their priors. `covariance` has the equations."""

from __future__ import annotations

from dataclasses import fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from polylib.models.records import record
from polylib.models.sample import REFERENCE, Floats, Sample

_WIDTH = 1.5  # of a parameter's natural logarithm, unless it has a width of its own below
_RELEVANCE_WIDTH = 1.1
_CURVES_RELEVANCE_WIDTH = 0.5  # a few well-measured curves would otherwise choose the descriptors
_GAIN_WIDTH = 0.5  # the labels of each source are standardized already
_CHANNELS_TOTAL, _RELEVANCE_TOTAL = 0.15, 0.7  # prior sums over the channels and over the descriptors
_REACH = 4.0  # the prior length scale of a numeric condition, in its steps
_REACH_OF_CATEGORIES = 1.0


@record
class Parameters:
    """Each is positive, or 0 for a term that the property lacks. They suit a target of unit variance."""

    product: float
    smooth: float
    linear: float
    borrowed: float
    varying: float
    trend: float
    own: float  # the variance of the offset that one polymer's measurements share
    reaches: Floats  # (conditions,), length scales in steps
    gains: Floats  # (sources,)
    discrepancies: Floats  # (sources,)
    noises: Floats  # (sources,), variances
    channels: Floats  # (fingerprint channels,)
    relevance: Floats  # (descriptors,), inverse squared length scales

    def vector(self) -> Floats:
        return np.hstack([getattr(self, own.name) for own in fields(self)])

    def like(self, vector: NDArray[np.floating]) -> Parameters:
        """The inverse of `vector`, with the shapes of these parameters."""
        entries: dict[str, Any] = {}
        start = 0
        for own in fields(self):
            template = getattr(self, own.name)
            piece = vector[start : start + np.size(template)]
            entries[own.name], start = (piece if np.ndim(template) else float(piece[0])), start + len(piece)
        return replace(self, **entries)


def prior(sample: Sample, channels: int) -> tuple[Parameters, Parameters]:
    """The median of each log-normal prior, and its width."""
    conditions, descriptors = sample.declared.conditions, sample.features.descriptors.shape[1]
    sources, varies = len(sample.declared.sources) or 1, bool(conditions)
    medians = Parameters(
        product=0.5,
        smooth=0.4,
        linear=0.3,
        borrowed=0.1 * (sample.borrowed is not None),
        varying=0.2 * varies,
        trend=0.2 * varies,
        own=0.05 * varies,
        reaches=np.array([_REACH_OF_CATEGORIES if one.categories else _REACH for one in conditions]),
        gains=np.ones(sources),
        discrepancies=np.full(sources, 0.05 * (sources > 1)),
        noises=np.full(sources, 0.04),
        channels=np.full(channels, _CHANNELS_TOTAL / max(channels, 1)),
        relevance=np.full(descriptors, _RELEVANCE_TOTAL / descriptors),
    )
    widths = replace(
        medians.like(np.full(len(medians.vector()), _WIDTH)),
        gains=np.where(np.arange(sources) == REFERENCE, 0, _GAIN_WIDTH),
        relevance=np.full(descriptors, _CURVES_RELEVANCE_WIDTH if varies else _RELEVANCE_WIDTH),
    )
    return medians, widths
