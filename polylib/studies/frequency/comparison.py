"""Every method on the same folds, split by polymer and by point."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from polylib.models import metrics
from polylib.models.forecast import Z
from polylib.models.splits import folds
from polylib.plots import charts
from polylib.studies.fits import Fits
from polylib.studies.frequency.methods import DEFAULT, LASSO, METHODS, prediction_job
from polylib.studies.frequency.protocol import SPLITS
from polylib.studies.frequency.subject import Subject
from polylib.studies.study import Figure, Findings, Table

_RESAMPLES = 2_000


def out_of_fold(subject: Subject, fits: Fits, splits: Sequence[str], methods: Sequence[str]) -> pd.DataFrame:
    """A row for each split, method and point. `seen` says that its polymer was in training."""
    spectra, protocol = subject.spectra, subject.protocol
    parts = {split: folds(spectra.sample, protocol.folds, protocol.seed, split) for split in splits}
    results = fits.run(
        {
            (split, method): [prediction_job(spectra, method, fold, protocol.seed) for fold in parts[split]]
            for split in splits
            for method in methods
        }
    )
    polymers = spectra.sample.polymers
    frames = [
        spectra.frame(test).assign(
            split=split,
            method=method,
            fold=number,
            seen=np.isin(polymers[test], polymers[training]),
            **{name: fit[name] for name in ("predicted", "lower", "upper")},
        )
        for (split, method), own in results.items()
        for number, ((training, test), fit) in enumerate(zip(parts[split], own, strict=True))
    ]
    return pd.concat(frames, ignore_index=True)


def accuracy(subject: Subject, fits: Fits) -> Findings:
    predictions = out_of_fold(subject, fits, SPLITS, METHODS)
    by_fold = _scores(predictions, ["split", "method", "fold"]).drop(columns=["fold", "points"])
    scores = by_fold.groupby(["split", "method"], sort=False, as_index=False).mean()
    gains = pd.DataFrame([_gain(predictions, split, subject.protocol.seed) for split in SPLITS])
    shown = predictions[predictions.method.isin([LASSO, DEFAULT])]
    by_point = _scores(shown[shown.split == "point"], ["method", "seen"]).drop(columns="r2")
    shown = shown.assign(
        panel=shown.method + ", split by " + shown.split, sigma=(shown.upper - shown.lower) / (2 * Z)
    )
    parity = charts.parity(
        shown, "panel", "value", "predicted", ("Measured", "Predicted"), "sigma", columns=2
    )
    return Findings(
        f"{subject.protocol.folds}-fold cross-validation, seed {subject.protocol.seed}. Split by polymer, "
        "the model has never met the polymer. Split by point, it may know it at another frequency. The "
        "paper's method is the process on LASSO's features. Against it the default model's RMSE is "
        + " and ".join(
            f"{abs(row.gain_percent):.1f}% {'lower' if row.gain_percent >= 0 else 'higher'} by {row.split}"
            for row in gains.itertuples()
        )
        + ".",
        [
            Table("scores", "Means over the folds. Coverage is of the 95% intervals.", scores),
            Table("gains", "The default's fall in RMSE, with 95% bounds from resampling polymers.", gains),
            Table("seen", "Split by point: was the polymer in training at another frequency?", by_point),
            Table("predictions", "Every out-of-fold prediction.", predictions, on_page=False),
        ],
        [
            Figure(
                "parity",
                "Out-of-fold predictions, with bars of one standard deviation, about the line y = x.",
                parity,
            )
        ],
    )


def _scores(predictions: pd.DataFrame, keys: list[str]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            **dict(zip(keys, group, strict=True)),
            "points": len(rows),
            **metrics.accuracy(rows.value.to_numpy(), rows.predicted.to_numpy()),
            "coverage": rows.value.between(rows.lower, rows.upper).mean(),
            "interval_width": (rows.upper - rows.lower).mean(),
        }
        for group, rows in predictions.groupby(keys, sort=False)
    )


def _gain(predictions: pd.DataFrame, split: str, seed: int) -> dict[str, str | float]:
    """The default's gain in RMSE over LASSO's, with bounds from a paired Bayesian bootstrap of polymers."""
    rows = predictions[predictions.split == split]
    errors = rows.assign(square=(rows.predicted - rows.value) ** 2).pivot_table(
        "square", "polymer_id", ["method", "fold"], ["sum", "count"], fill_value=0
    )
    draws = np.random.default_rng(seed).dirichlet(np.ones(len(errors)), _RESAMPLES)
    weights = np.vstack([np.ones(len(errors)), draws])
    ours, theirs = (
        np.sqrt(weights @ errors["sum"][method].to_numpy() / (weights @ errors["count"][method].to_numpy()))
        for method in (DEFAULT, LASSO)
    )
    gains = 100 * (1 - ours.mean(axis=1) / theirs.mean(axis=1))
    lower, upper = np.quantile(gains[1:], [0.025, 0.975])
    return {"split": split, "gain_percent": gains[0], "lower": lower, "upper": upper}
