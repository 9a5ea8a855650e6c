"""A property that a polymer has or lacks, such as solubility. Its value is the probability of a pass.

The estimator learns the labels as 1 and 0. A logistic curve, fitted to out-of-fold scores as by Platt (1999),
turns its score into a probability. The interval is that of the probability, and not of the outcome.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from polylib.errors import PolyscreenError
from polylib.models.forecast import Forecast, HeldOut, Z
from polylib.models.kinds.protocol import Scores
from polylib.models.metrics import mean_or_nan
from polylib.models.records import record
from polylib.models.sample import Floats

if TYPE_CHECKING:
    from polylib.models.card import Card

_FEWEST_OF_EACH = 3
_PRIOR_WIDTHS = np.array([10.0, 3.0])  # of the slope and the intercept, so that a clean split stays finite


@record
class LogisticCurve:
    coefficients: Floats  # the log-odds are slope · (score - ½) + intercept
    covariance: Floats  # of those two, by Laplace's approximation


class Bernoulli:
    """The true value is 1 with the predicted probability, and otherwise 0."""

    def share_beyond(
        self, limit: float, value: Floats, lower: Floats, upper: Floats, downwards: bool = False
    ) -> Floats:
        passes = np.asarray(value, float)
        if downwards:
            return (1 - passes) * (limit >= 0) + passes * (limit >= 1)
        return passes * (limit <= 1) + (1 - passes) * (limit <= 0)

    def quantile(
        self, share: Floats, value: Floats, lower: Floats, upper: Floats, downwards: bool = False
    ) -> Floats:
        return np.asarray(share > 1 - value if downwards else share <= value, float)


class PassFail:
    screens_slips = False

    def check(self, name: str, values: Floats) -> None:
        passes, fails = int(np.sum(values > 0.5)), int(np.sum(values < 0.5))
        if min(passes, fails) < _FEWEST_OF_EACH:
            raise PolyscreenError(
                f"{name} has {passes} passes and {fails} fails, and a model needs {_FEWEST_OF_EACH} of each."
            )

    def calibrate(self, held_out: Forecast, truth: Floats) -> LogisticCurve:
        from scipy.optimize import minimize
        from scipy.special import expit

        design, passes = _design(held_out), truth.sum()
        # Platt's targets fall short of 0 and 1 by what so few labels cannot rule out.
        targets = truth * (passes + 1) / (passes + 2) + (1 - truth) / (len(truth) - passes + 2)

        def cost(coefficients: Floats) -> tuple[float, Floats]:
            log_odds, z_scores = design @ coefficients, coefficients / _PRIOR_WIDTHS
            gradient = (expit(log_odds) - targets) @ design + z_scores / _PRIOR_WIDTHS
            return np.sum(np.logaddexp(0, log_odds) - targets * log_odds) + z_scores @ z_scores / 2, gradient

        # Without any skill, out-of-fold scores run against the labels. A falling curve would learn that.
        best = minimize(cost, np.zeros(2), jac=True, method="L-BFGS-B", bounds=[(0, None), (None, None)]).x
        chance = expit(design @ best)
        precision = (design.T * chance * (1 - chance)) @ design + np.diag(_PRIOR_WIDTHS**-2)
        return LogisticCurve(best, np.linalg.inv(precision))

    def intervals(self, forecast: Forecast, calibration: LogisticCurve) -> tuple[Floats, Floats, Floats]:
        from scipy.special import expit

        design, slope = _design(forecast), calibration.coefficients[0]
        score_variance = forecast.bootstrap_sigma**2 + forecast.deviation**2 * forecast.extrapolation_variance
        variance = (
            np.einsum("ij,jk,ik->i", design, calibration.covariance, design) + slope**2 * score_variance
        )
        log_odds, half_width = design @ calibration.coefficients, Z * np.sqrt(variance)
        return expit(log_odds), expit(log_odds - half_width), expit(log_odds + half_width)

    def outcomes(self, card: Card) -> Bernoulli:
        return Bernoulli()

    def scores(self, held_out: HeldOut) -> dict[str, float]:
        """``brier_skill`` is to the Brier score what R² is to the squared error."""
        from sklearn.metrics import roc_auc_score

        truth, chance = held_out.truth, held_out.predicted.value
        decided = truth != 0.5  # replicates that disagree evenly
        brier = float(np.mean((truth - chance) ** 2))
        has_both = len(np.unique(truth[decided])) == 2
        return {
            "auc": roc_auc_score(truth[decided], chance[decided]) if has_both else np.nan,
            "brier": brier,
            "brier_skill": 1 - brier / truth.var() if has_both else np.nan,
            "pass_share": mean_or_nan(truth),
            "in_domain_share": mean_or_nan(held_out.predicted.in_domain),
        }

    def skill_and_error(self, scores: Scores) -> tuple[float, float]:
        return scores["brier_skill"] or 0.0, scores["brier"] ** 0.5

    def in_words(self, scores: Scores) -> str:
        return f"AUC {scores['auc'] or 0.5:.3f}, Brier score {scores['brier']:.3f}"


def _design(forecast: Forecast) -> Floats:
    return np.column_stack([forecast.centre - 0.5, np.ones(len(forecast.centre))])
