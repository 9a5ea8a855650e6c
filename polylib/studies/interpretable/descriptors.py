"""Which descriptors the models lean on, and how many of the features they need."""

import numpy as np
import pandas as pd

from polylib.features.capped import DESCRIPTOR_NAMES
from polylib.plots import charts
from polylib.studies.fits import Fits, Job
from polylib.studies.interpretable.regression import (
    PRUNE_ABOVE,
    REPRESENTATIONS,
    descriptor_correlations,
    imputed_descriptors,
    represented_columns,
    shap_values,
)
from polylib.studies.interpretable.subject import Subject, Target
from polylib.studies.interpretable.validation import Trial, lead_estimator, validate
from polylib.studies.study import Figure, Findings, Table

_SHOWN = 15
_SHAP_MODEL = {"num_leaves": 31, "learning_rate": 0.03}  # the paper does not say which point of its grid


def importance(subject: Subject, fits: Fits) -> Findings:
    protocol = subject.protocol
    arguments = (protocol.candidates("lightgbm")[0] | _SHAP_MODEL, protocol.seed)
    results = fits.run({target: [Job(shap_values, target.problem, arguments)] for target in subject.targets})
    rankings = pd.concat(
        [_ranking(target, fit["values"]) for target, (fit,) in results.items()], ignore_index=True
    )
    leading = rankings[rankings["rank"] <= _SHOWN]
    picture = charts.bars(leading, "target", "descriptor", "mean_abs_shap", "Mean |SHAP value|")
    return Findings(
        "TreeSHAP values of a LightGBM model of the descriptors alone, fitted on all polymers. The "
        "direction is the correlation of a descriptor with its SHAP value: near +1, more of it raises the "
        "prediction. Correlated descriptors share their credit arbitrarily.",
        [
            Table("leading_descriptors", "The leading descriptors.", leading[leading["rank"] <= 6]),
            Table("shap", "The ranking of every descriptor.", rankings, on_page=False),
        ],
        [Figure("shap", f"The {_SHOWN} descriptors of greatest mean absolute SHAP value.", picture)],
    )


def _ranking(target: Target, shap: np.ndarray) -> pd.DataFrame:
    descriptors = imputed_descriptors(target.problem, np.arange(len(target.values))).astype(np.float64)
    with np.errstate(invalid="ignore", divide="ignore"):
        direction = pd.DataFrame(descriptors).corrwith(pd.DataFrame(shap))
    ranking = pd.DataFrame(
        {"descriptor": DESCRIPTOR_NAMES, "mean_abs_shap": np.abs(shap).mean(axis=0), "direction": direction}
    ).sort_values("mean_abs_shap", ascending=False, kind="stable")
    ranking.insert(0, "rank", range(1, len(ranking) + 1))
    ranking.insert(0, "target", target.name)
    return ranking


def ablation(subject: Subject, fits: Fits) -> Findings:
    protocol = subject.protocol
    trials = {
        (target, representation): Trial(target, lead_estimator(target, protocol, fits), representation)
        for target in subject.targets
        for representation in REPRESENTATIONS
    }
    scores = pd.DataFrame(
        {
            "target": target.name,
            "model": run.label,
            "representation": REPRESENTATIONS[representation],
            "columns": len(
                represented_columns(target.problem, representation, np.arange(len(target.values)))
            ),
            **run.summary(),
        }
        for (target, representation), run in validate(trials, protocol, fits).items()
    )
    return Findings(
        f"Pruning drops each descriptor that has |r| > {PRUNE_ABOVE} with one kept before it. It is done "
        "again on each training split; the column counts are those for all polymers.",
        [
            Table("redundancy", "Redundancy of the capped features.", _redundancy(subject.targets[0])),
            Table("ablation", "Nested cross-validation of each representation.", scores),
        ],
    )


def _redundancy(target: Target) -> pd.DataFrame:
    rows = np.arange(len(target.values))
    pairs = np.triu(descriptor_correlations(target.problem, rows), 1)
    counts = {
        "Constant descriptors": (np.ptp(imputed_descriptors(target.problem, rows), axis=0) == 0).sum(),
        "Pairs with |r| > 0.95": (pairs > 0.95).sum(),
        "Pairs with |r| > 0.90": (pairs > 0.90).sum(),
        "Bits ever set": target.units.bits.any(axis=0).sum(),
    }
    return pd.DataFrame(counts.items(), columns=["quantity", "count"])
