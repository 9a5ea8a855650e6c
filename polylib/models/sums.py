"""A property that is the sum of others, so that its parts add up exactly and it costs no prediction."""

from collections.abc import Sequence

import numpy as np

from polylib.models.calibration import Calibration, predictions
from polylib.models.forecast import Forecast, HeldOut, Predictions
from polylib.models.kinds import kind_of
from polylib.properties.declaration import Property


def forecast_of_sum(parts: Sequence[Predictions]) -> Forecast:
    """The sum, with signals for independent and for correlated errors, which calibration weighs."""
    centre = np.sum([part.value for part in parts], axis=0)
    sigmas = np.array([part.sigma for part in parts]) / centre
    signals = [np.ones(len(centre)), *sigmas**2, sigmas.sum(axis=0) ** 2]
    return Forecast(
        centre=centre,
        logarithmic=np.ones(len(centre), np.bool_),
        deviation=np.ones(len(centre)),
        bootstrap_sigma=np.zeros(len(centre)),
        variance_signals=np.column_stack(signals),
        extrapolation_variance=np.zeros(len(centre)),
        similarity=np.min([part.similarity for part in parts], axis=0),
        objection=np.max([part.objection for part in parts], axis=0),
    )


def calibrate_sum(
    parts: Sequence[Sequence[HeldOut]], declared: Property
) -> tuple[Calibration, list[HeldOut]]:
    """Calibrate on the parts' held-out folds, and predict each fold as the other folds calibrate it."""
    by_fold = list(zip(*parts, strict=True))
    if not all(np.array_equal(one.rows, fold[0].rows) for fold in by_fold for one in fold):
        raise ValueError("the parts of a sum must have the same labelled rows")
    forecasts = [forecast_of_sum([part.predicted for part in fold]) for fold in by_fold]
    truths = [np.sum([part.truth for part in fold], axis=0) for fold in by_fold]

    def calibration(without: int | None) -> Calibration:
        kept = [place for place in range(len(by_fold)) if place != without]
        pooled = Forecast.joined([forecasts[k] for k in kept])
        truth = np.concatenate([truths[k] for k in kept])
        return Calibration(0.0, kind_of(declared).calibrate(pooled, truth))  # the parts judge the domain

    held_out = [
        HeldOut(
            fold[0].rows,
            truths[k],
            predictions(forecasts[k], calibration(k), declared),
            forecasts[k].bootstrap_sigma,
        )
        for k, fold in enumerate(by_fold)
    ]
    return calibration(None), held_out
