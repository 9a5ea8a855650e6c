"""How the paper's method improves with more data, with all features and with LASSO's."""

from itertools import product

import pandas as pd

from polylib.models.metrics import accuracy
from polylib.plots import charts
from polylib.studies.fits import Fits
from polylib.studies.frequency.methods import ALL, LASSO, prediction_job
from polylib.studies.frequency.protocol import SPLITS
from polylib.studies.frequency.subject import Subject
from polylib.studies.study import Figure, Findings, Table


def learning_curves(subject: Subject, fits: Fits) -> Findings:
    spectra, protocol = subject.spectra, subject.protocol
    parts = {
        (split, fraction): [
            protocol.random_split(spectra.sample, split, fraction, repeat)
            for repeat in range(protocol.curve_repeats)
        ]
        for split, fraction in product(SPLITS, protocol.curve_fractions)
    }
    results = fits.run(
        {
            (split, method, fraction): [
                prediction_job(spectra, method, fold, protocol.seed) for fold in parts[split, fraction]
            ]
            for split, method, fraction in product(SPLITS, (ALL, LASSO), protocol.curve_fractions)
        }
    )
    runs = pd.DataFrame(
        {
            "split": split,
            "method": method,
            "training_percent": round(100 * fraction),
            "features": int(fit["features"]),
            "training": float(fit["training_rmse"]),
            "test": accuracy(spectra.sample.values[test], fit["predicted"])["rmse"],
        }
        for (split, method, fraction), own in results.items()
        for (_, test), fit in zip(parts[split, fraction], own, strict=True)
    )
    curves = runs.groupby(["split", "method", "training_percent"], sort=False, as_index=False).agg(
        features=("features", "mean"),
        training_rmse=("training", "mean"),
        training_sd=("training", "std"),
        test_rmse=("test", "mean"),
        test_sd=("test", "std"),
    )
    last = curves[curves.training_percent == curves.training_percent.max()]
    figure = charts.curves(
        curves.assign(panel=curves.method + ", split by " + curves.split),
        "panel",
        "training_percent",
        {"Test": ("test_rmse", "test_sd"), "Training": ("training_rmse", "training_sd")},
        ("Training share (%)", "RMSE"),
        columns=2,
    )
    bars = " The bars are one standard deviation over the draws." * (protocol.curve_repeats > 1)
    return Findings(
        f"Each size is drawn {protocol.curve_repeats} times, and tested on all the rest. At "
        f"{last.training_percent.max()}% the test RMSE is "
        + "; ".join(f"{row.test_rmse:.3g} ({row.method}, by {row.split})" for row in last.itertuples())
        + ".",
        [Table("learning_curves", "Means and standard deviations over the draws.", curves)],
        [Figure("learning_curves", f"RMSE against the share of the data in training.{bars}", figure)],
    )
