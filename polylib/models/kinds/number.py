"""A property that is a number.

Its variance is a positive mix of the forecast's signals: a constant, the distance from the training data, the
bootstrap spread and the estimator's own. The mix is fitted to out-of-fold errors, and then scaled by their
conformal quantile, so that coverage does not rest on the errors being Gaussian.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from polylib.errors import PolyscreenError
from polylib.models.error_distribution import LEVEL, ErrorDistribution, conformal_quantile, error_quantiles
from polylib.models.forecast import Forecast, HeldOut, Z
from polylib.models.kinds.protocol import Scores
from polylib.models.metrics import accuracy, mean_or_nan
from polylib.models.records import record
from polylib.models.sample import Floats
from polylib.models.scaling import spans_decades

if TYPE_CHECKING:
    from polylib.models.card import Card

_PRIOR_WIDTH = 1.5  # of each log weight around an equal share; it keeps every signal in play on small sets
_LEAST_ERROR = 1e-6  # standard deviations of the labels
_WIDEST_FACTOR = 30  # as a natural logarithm


@record
class VarianceMix:
    weights: Floats  # of the forecast's signals
    error_quantiles: Floats  # see `ErrorDistribution`


class Number:
    screens_slips = True

    def check(self, name: str, values: Floats) -> None:
        if np.ptp(values) == 0:
            raise PolyscreenError(
                f"{name} is constant ({values[0]:g} for every polymer): there is nothing to learn."
            )

    def calibrate(self, held_out: Forecast, truth: Floats) -> VarianceMix:
        from scipy.optimize import minimize

        errors, signals = _standardized_errors(held_out, truth), held_out.variance_signals
        sizes = signals.mean(axis=0)
        equal_share = np.mean(errors**2) / np.count_nonzero(sizes) / np.where(sizes > 0, sizes, np.inf)

        def cost(logarithms: Floats) -> tuple[float, Floats]:
            """Laplace's likelihood, so that a few wrong labels do not decide the mix."""
            parts = signals * equal_share * np.exp(logarithms)
            variance = parts.sum(axis=1)
            ratios, z_scores = errors * np.sqrt(2 / variance), logarithms / _PRIOR_WIDTH
            gradient = ((1 - ratios) / (2 * variance)) @ parts + z_scores / _PRIOR_WIDTH
            return (np.log(variance) / 2 + ratios).sum() + z_scores @ z_scores / 2, gradient

        start = np.zeros(len(sizes))
        best = minimize(cost, start, jac=True, method="L-BFGS-B", bounds=[(-20, 20)] * len(start))
        weights = equal_share * np.exp(best.x)
        scores = errors / np.sqrt(signals @ weights)
        return VarianceMix(weights * (conformal_quantile(scores, LEVEL) / Z) ** 2, error_quantiles(scores))

    def intervals(self, forecast: Forecast, calibration: VarianceMix) -> tuple[Floats, Floats, Floats]:
        variance = (forecast.variance_signals * calibration.weights).sum(axis=1)
        half_width = Z * forecast.deviation * np.sqrt(variance + forecast.extrapolation_variance)
        value, rows = forecast.centre, forecast.logarithmic
        lower, upper = value - half_width, value + half_width
        factor = np.exp(np.minimum(half_width[rows], _WIDEST_FACTOR))
        lower[rows], upper[rows] = value[rows] / factor, value[rows] * factor
        return value, lower, upper

    def outcomes(self, card: Card) -> ErrorDistribution:
        return ErrorDistribution(card.error_quantiles, card.logarithmic)

    def scores(self, held_out: HeldOut) -> dict[str, float]:
        """A target that spans decades also gets ``log_r2`` and ``log_rmse``, of log10 values."""
        from scipy.stats import spearmanr

        truth, predicted = held_out.truth, held_out.predicted
        errors, inside = np.abs(truth - predicted.value), predicted.in_domain
        covered = (predicted.lower <= truth) & (truth <= predicted.upper)
        varied = np.ptp(errors) and np.ptp(predicted.sigma)
        scores = accuracy(truth, predicted.value) | {
            "coverage": mean_or_nan(covered),
            "bootstrap_coverage": mean_or_nan(errors <= Z * held_out.bootstrap_sigma),
            "sigma_error_correlation": spearmanr(predicted.sigma, errors).statistic if varied else np.nan,
            "in_domain_share": mean_or_nan(inside),
            "in_domain_coverage": mean_or_nan(covered[inside]),
            "in_domain_mae": mean_or_nan(errors[inside]),
            "out_of_domain_mae": mean_or_nan(errors[~inside]),
        }
        if spans_decades(truth):
            logarithmic = accuracy(np.log10(truth), np.log10(predicted.value.clip(min=truth.min() / 10)))
            scores |= {"log_r2": logarithmic["r2"], "log_rmse": logarithmic["rmse"]}
        return scores

    def skill_and_error(self, scores: Scores) -> tuple[float, float]:
        """R² and RMSE, of logarithms if the labels span decades, where the largest would otherwise decide."""
        prefix = "log_" if scores.get("log_rmse") is not None else ""
        return scores[f"{prefix}r2"] or 0.0, scores[f"{prefix}rmse"] or 0.0

    def in_words(self, scores: Scores) -> str:
        r2, rmse = self.skill_and_error(scores)
        return f"R² {r2:.3f}, RMSE {rmse:.3g}" + " decades" * (scores.get("log_rmse") is not None)


def _standardized_errors(held_out: Forecast, truth: Floats) -> Floats:
    errors, relative = np.abs(truth - held_out.centre), held_out.logarithmic
    ratios = truth[relative] / held_out.centre[relative]
    # A held-out label may be 0 or negative although every training label was positive.
    errors[relative] = np.abs(np.log(ratios, out=1 - ratios, where=ratios > 0))
    return np.maximum(errors / held_out.deviation, _LEAST_ERROR)
