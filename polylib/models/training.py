"""Tune, fit, bootstrap and calibrate, as jobs that give the same numbers however they are spread."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, TypeVar

import numpy as np

from polylib.models.calibration import UNCALIBRATED, Calibration, calibrate, predictions
from polylib.models.ensemble import Ensemble, EnsembleFit, fit_ensemble, fit_members
from polylib.models.estimators import estimator
from polylib.models.estimators.protocol import Settings
from polylib.models.forecast import Forecast, HeldOut
from polylib.models.options import ModelOptions
from polylib.models.sample import Rows, Sample
from polylib.models.splits import Fold, folds, reference_polymers
from polylib.spread import Spread, serial

Item = TypeVar("Item")
_CALIBRATION_FOLDS, _TUNING_FOLDS = 5, 3
_MEMBERS_PER_JOB = 8  # also how many members a calibration fold has


@dataclass(frozen=True)
class Trained:
    ensemble: EnsembleFit
    calibration: Calibration
    settings: Settings
    held_out: list[HeldOut]


def train(sample: Sample, options: ModelOptions, spread: Spread = serial) -> Trained:
    """A calibrated ensemble, and the cross-validation that calibrated it. Each fold is tuned for itself."""
    options, every_row = options.for_size(len(sample.features)), np.arange(len(sample))
    inner = _inner_folds(sample, every_row, _CALIBRATION_FOLDS, options.seed)
    settings, *fold_settings = _tune(sample, options, [every_row, *(rows for rows, _ in inner)], spread)
    jobs = [(fold, chosen, _MEMBERS_PER_JOB) for fold, chosen in zip(inner, fold_settings, strict=True)]
    fitted, *forecasts = spread(_fit_or_forecast, [(None, settings, 0), *jobs], (sample, options))

    numbers = range(options.members)
    batches = [(numbers[first : first + _MEMBERS_PER_JOB],) for first in numbers[::_MEMBERS_PER_JOB]]
    members = [
        one for batch in spread(fit_members, batches, (sample, options, settings, fitted)) for one in batch
    ]

    held_out = []
    for place, (fold, forecast) in enumerate(zip(inner, forecasts, strict=True)):
        by_other_folds = _calibrate(sample, _without(inner, place), _without(forecasts, place))
        held_out.append(_held_out(sample, fold, forecast, by_other_folds))
    return Trained(replace(fitted, members=members), _calibrate(sample, inner, forecasts), settings, held_out)


def cross_validate(
    sample: Sample,
    options: ModelOptions,
    outer: Sequence[Fold],
    spread: Spread = serial,
    calibrated: bool = True,
) -> list[HeldOut]:
    """Predict each fold's held-out rows, with tuning and calibration inside its training rows.

    Without `calibrated` it takes a sixth of the time. A number keeps its value, and has no interval.
    """
    options = options.for_size(len(sample.features))
    settings = _tune(sample, options, [rows for rows, _ in outer], spread)
    inner = [
        _inner_folds(sample, rows, _CALIBRATION_FOLDS, options.seed) if calibrated else []
        for rows, _ in outer
    ]
    jobs = [
        (fold, chosen, _MEMBERS_PER_JOB if calibrated else 0)
        for whole, parts, chosen in zip(outer, inner, settings, strict=True)
        for fold in (whole, *parts)
    ]
    forecasts = iter(spread(_fit_or_forecast, jobs, (sample, options)))
    results = []
    for fold, parts in zip(outer, inner, strict=True):
        forecast, inner_forecasts = next(forecasts), [next(forecasts) for _ in parts]
        calibration = _calibrate(sample, parts, inner_forecasts) if parts else UNCALIBRATED
        results.append(_held_out(sample, fold, forecast, calibration))
    return results


def _tune(
    sample: Sample, options: ModelOptions, training_sets: Sequence[Rows], spread: Spread
) -> list[Settings]:
    """For each training set, the grid point with the least squared error in folds of that set alone."""
    grid = estimator(options.estimator).candidates
    if len(grid) == 1:
        return [grid[0]] * len(training_sets)
    inner = [_inner_folds(sample, rows, _TUNING_FOLDS, options.seed) for rows in training_sets]
    jobs = [(fold, settings) for parts in inner for settings in grid for fold in parts]
    errors = iter(spread(_squared_error, jobs, (sample, options)))
    # A training set with very few polymers of the reference source has fewer folds than the others.
    totals = [[sum(islice(errors, len(parts))) for _ in grid] for parts in inner]
    return [grid[best] for best in np.argmin(totals, axis=1)]


def _inner_folds(sample: Sample, rows: Rows, count: int, seed: int) -> list[Fold]:
    within = sample.take(rows)
    parts = folds(within, min(count, len(reference_polymers(within))), seed)
    return [(rows[training], rows[test]) for training, test in parts]


def _fit_or_forecast(
    sample: Sample, options: ModelOptions, fold: Fold | None, settings: Settings, members: int
) -> Any:
    """The fit on every row, or a fold's forecast: one kind of job, so that all run side by side."""
    if fold is None:
        return fit_ensemble(sample, options, settings)
    training, test = (sample.take(rows) for rows in fold)
    forecast = _forecast(training, test, options, settings, members)
    if test.borrowed is None or not test.borrowed.seen.any():
        return forecast
    # The lender knows these polymers' labels, so they are predicted as if nothing had been borrowed.
    alone = _forecast(
        replace(training, borrowed=None), replace(test, borrowed=None), options, settings, members
    )
    seen = test.borrowed.seen[test.polymers]
    return Forecast.joined([forecast, alone]).take(np.arange(len(test)) + seen * len(test))


def _forecast(
    training: Sample, test: Sample, options: ModelOptions, settings: Settings, members: int
) -> Forecast:
    fitted = fit_ensemble(training, options, settings, members)
    return Ensemble(options.estimator, training.declared, fitted).forecast_sample(test)


def _squared_error(sample: Sample, options: ModelOptions, fold: Fold, settings: Settings) -> float:
    forecast, truth = _fit_or_forecast(sample, options, fold, settings, members=0), sample.values[fold[1]]
    if forecast.logarithmic.all() and truth.min() > 0:
        return float(np.sum(np.log(forecast.centre / truth) ** 2))
    return float(np.sum(((forecast.centre - truth) / forecast.deviation) ** 2))


def _calibrate(sample: Sample, parts: Sequence[Fold], forecasts: Sequence[Forecast]) -> Calibration:
    truth = sample.values[np.concatenate([rows for _, rows in parts])]
    return calibrate(Forecast.joined(forecasts), truth, sample.declared)


def _held_out(sample: Sample, fold: Fold, forecast: Forecast, calibration: Calibration) -> HeldOut:
    predicted = predictions(forecast, calibration, sample.declared)
    return HeldOut(fold[1], sample.values[fold[1]], predicted, forecast.bootstrap_sigma)


def _without(items: Sequence[Item], place: int) -> list[Item]:
    return [*items[:place], *items[place + 1 :]]
