"""How good held-out predictions are."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from polylib.models.calibration import Predictions, Z
from polylib.models.curves import Floats
from polylib.models.sample import Rows


@dataclass(frozen=True)
class HeldOut:
    """One fold's rows, predicted by a model that was fitted and calibrated without them."""

    rows: Rows
    truth: Floats
    predicted: Predictions
    spread: np.ndarray


def accuracy(truth: Floats, value: Floats) -> dict[str, float]:
    squared = float(np.mean((truth - value) ** 2))
    return {
        "r2": 1 - squared / float(truth.var()) if truth.var() else float("nan"),
        "rmse": squared**0.5,
        "mae": float(np.abs(truth - value).mean()),
    }


def summarize(folds: Sequence[HeldOut]) -> dict[str, float | None]:
    """Accuracy and coverage are means over the folds. What concerns part of the rows is over all folds."""
    from scipy.stats import spearmanr

    def covered(fold: HeldOut) -> np.ndarray:
        return (fold.predicted.lower <= fold.truth) & (fold.truth <= fold.predicted.upper)

    def mean(values: np.ndarray) -> float:
        values = values[~np.isnan(values)]
        return float(values.mean()) if len(values) else np.nan

    by_fold = [
        accuracy(fold.truth, fold.predicted.value) | {"coverage": covered(fold).mean()} for fold in folds
    ]
    errors = np.concatenate([np.abs(fold.truth - fold.predicted.value) for fold in folds])
    sigma = np.concatenate([fold.predicted.sigma for fold in folds])
    inside = np.concatenate([fold.predicted.in_domain for fold in folds])
    varied = np.ptp(errors) and np.ptp(sigma)
    summary = {name: mean(np.array([fold[name] for fold in by_fold])) for name in by_fold[0]} | {
        "bootstrap_coverage": mean(errors <= Z * np.concatenate([fold.spread for fold in folds])),
        "sigma_error_correlation": spearmanr(sigma, errors).statistic if varied else np.nan,
        "in_domain_share": mean(inside),
        "in_domain_coverage": mean(np.concatenate([covered(fold) for fold in folds])[inside]),
        "in_domain_mae": mean(errors[inside]),
        "out_of_domain_mae": mean(errors[~inside]),
    }
    return {name: None if np.isnan(value) else float(f"{value:.6g}") for name, value in summary.items()}
