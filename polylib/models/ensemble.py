"""A fit with its bootstrap members and its domain, before calibration."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from polylib.features.table import Features
from polylib.models.backstop import Backstop
from polylib.models.borrowing import Baseline
from polylib.models.coverage import Axis, describe_axes, remoteness, within_range
from polylib.models.dispersion import Dispersion
from polylib.models.domain import Domain, describe_domain
from polylib.models.estimators import estimator
from polylib.models.estimators.protocol import Estimate, Estimator, Settings
from polylib.models.forecast import Forecast, Objection
from polylib.models.monotonic import Grid, distinct_points
from polylib.models.options import ModelOptions
from polylib.models.overlap import Postings
from polylib.models.records import record
from polylib.models.sample import REFERENCE, Floats, Sample
from polylib.models.scaling import TargetScale, spans_decades
from polylib.properties.declaration import Property

_ORDINARY = 1.5  # standard deviations of the labels from their mean
_POINTS_AT_ONCE = 16  # of the conditions at which a sample's rows were measured


@record
class EnsembleFit:
    scale: TargetScale
    baseline: Baseline | None
    axes: list[Axis]
    domain: Postings
    fit: Any  # the estimator's own record, of all rows
    members: list[Any]
    dispersion: Dispersion | None = None
    backstop: Backstop | None = None


def _to_learn(
    sample: Sample, scale: TargetScale, baseline: Baseline | None, dispersion: Dispersion | None
) -> Sample:
    """The sample as the estimator sees it."""
    standardized = scale.standardize(dispersion.at_reference(sample) if dispersion else sample)
    return baseline.to_learn(standardized) if baseline else standardized


def fit_ensemble(sample: Sample, options: ModelOptions, settings: Settings, members: int = 0) -> EnsembleFit:
    """The fit on every row, with so many bootstrap members."""
    method = estimator(options.estimator, options.shareable)
    scale = TargetScale.of(sample, _takes_logarithms(sample, method))
    standardized = scale.standardize(sample)
    baseline = Baseline.of(standardized, scale) if sample.borrowed else None
    dipolar = [axis for axis, condition in enumerate(sample.declared.conditions) if condition.dipolar]
    dispersion = Dispersion.of(sample, dipolar[0]) if dipolar else None
    to_learn = _to_learn(sample, scale, baseline, dispersion)
    fit = method.fit(to_learn, settings, options.seed)
    # By their descriptors, since the order of a lab's table may be that of its labels.
    domain = describe_domain(sample.periodic.take(np.lexsort(sample.periodic.descriptors.T)))
    backstop = Backstop.of(to_learn, Domain(domain), options.seed) if options.estimator == "network" else None
    fitted = EnsembleFit(scale, baseline, describe_axes(standardized), domain, fit, [], dispersion, backstop)
    return replace(fitted, members=fit_members(sample, options, settings, fitted, range(members)))


def fit_members(
    sample: Sample, options: ModelOptions, settings: Settings, fitted: EnsembleFit, numbers: range
) -> list[Any]:
    """The members with these numbers. Each resamples whole polymers, by a seed that is its own."""
    if not numbers:
        return []
    polymers, draws = len(sample.features), []
    for number in numbers:
        picked = np.random.default_rng([options.seed, number]).integers(polymers, size=polymers)
        draws.append(np.bincount(picked, minlength=polymers)[sample.polymers])
    to_learn = _to_learn(sample, fitted.scale, fitted.baseline, fitted.dispersion)
    method = estimator(options.estimator, options.shareable)
    return method.fit_members(to_learn, settings, fitted.fit, draws, options.seed)


def _takes_logarithms(sample: Sample, method: Estimator[Any, Any]) -> bool:
    if sample.declared.scale != "auto":
        return sample.declared.scale == "log"
    if spans_decades(sample.values):
        return True
    # A borrowed prediction is on the plain scale too, unless it spans decades.
    return bool(sample.borrowed is None and sample.values.min() > 0 and method.prefers_logarithms(sample))


class Ensemble:
    """A fit, ready to predict."""

    def __init__(self, estimator_name: str, declared: Property, fitted: EnsembleFit) -> None:
        self._conditions, self._fitted, self.domain = declared.conditions, fitted, Domain(fitted.domain)
        self.axes = fitted.axes
        self._estimate = estimator(estimator_name).predictor(fitted.fit, fitted.members)
        self._process = fitted.backstop and fitted.backstop.predictor()

    def forecast(
        self, features: Features, periodic: Features, points: Floats, borrowed: Floats | None = None
    ) -> Forecast:
        """A row for each polymer, and within it for each of the points: (points, conditions)."""
        axes, baseline, scale = self._fitted.axes, self._fitted.baseline, self._fitted.scale
        dispersion, measured = self._fitted.dispersion, within_range(axes, points)
        grid = Grid(axes, self._conditions, dispersion.reference_points(measured) if dispersion else measured)
        similarity, familiar = self.domain.assess(periodic)
        if baseline and borrowed is not None:
            estimate = self._estimated(baseline.with_descriptor(features, borrowed), grid.points, similarity)
            estimate = estimate.rescaled(baseline.remainder, baseline.of_polymers(borrowed))
        else:
            estimate = self._estimated(features, grid.points, similarity)
        standardized = grid.interpolate(grid.held_to_direction(estimate.mean))
        centre = scale.restore(standardized)
        centre = (dispersion.at_points(centre, periodic, measured) if dispersion else centre).ravel()
        member_sigma = grid.interpolate(estimate.member_sigma).ravel()

        polymers = np.arange(len(features)).repeat(len(points))
        point_of_row = np.tile(np.arange(len(points)), len(features))
        sparseness, extrapolation, covered = remoteness(axes, self._conditions, points)
        distances = np.column_stack(
            [np.ones(len(polymers)), (1 - similarity[polymers]) ** 2, sparseness[point_of_row]]
        )
        deviation = np.full(len(polymers), scale.deviations[REFERENCE])
        return Forecast(
            centre=centre,
            logarithmic=np.full(len(polymers), scale.logarithmic),
            deviation=deviation,
            bootstrap_sigma=member_sigma * deviation * (centre if scale.logarithmic else 1),
            variance_signals=np.column_stack(
                [
                    distances * (baseline.remainder**2 if baseline else 1),
                    member_sigma**2,
                    # A screen picks the extremes, where few labels lie and errors are larger.
                    (np.abs(standardized.ravel()) - _ORDINARY).clip(min=0) ** 2,
                    estimate.variances[polymers],
                ]
            ),
            extrapolation_variance=extrapolation[point_of_row],
            similarity=similarity[polymers],
            objection=np.maximum(
                ~familiar[polymers] * Objection.UNKNOWN_CHEMISTRY,
                ~covered[point_of_row] * Objection.CONDITIONS,
            ).astype(np.int8),
        )

    def _estimated(self, features: Features, points: Floats, similarity: np.ndarray) -> Estimate:
        estimate, backstop = self._estimate(features, points), self._fitted.backstop
        if backstop and self._process:
            return backstop.blended(estimate, self._process, features, points, similarity)
        return estimate

    def forecast_sample(self, sample: Sample) -> Forecast:
        """A row for each of the sample's, at its own conditions."""
        points, point_of_row = distinct_points(sample.places.conditions)
        pieces, order = [], []
        for first in range(0, len(points), _POINTS_AT_ONCE):
            batch = points[first : first + _POINTS_AT_ONCE]
            rows = np.flatnonzero((first <= point_of_row) & (point_of_row < first + len(batch)))
            own = sample.take(rows)
            whole = self.forecast(
                own.features, own.periodic, batch, own.borrowed.values if own.borrowed else None
            )
            pieces.append(whole.take(own.polymers * len(batch) + point_of_row[rows] - first))
            order.append(rows)
        return Forecast.joined(pieces).take(np.argsort(np.concatenate(order)))
