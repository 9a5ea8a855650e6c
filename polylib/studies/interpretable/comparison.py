"""Which model predicts best, and whether the differences are real."""

import json
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import ttest_rel, wilcoxon

from polylib.models.estimators.tabular.classical import CLASSICAL
from polylib.plots import charts
from polylib.studies.fits import Fits
from polylib.studies.interpretable.subject import Subject
from polylib.studies.interpretable.validation import LABELS, Trial, Validation, validate
from polylib.studies.study import Figure, Findings, Table


def _every_model(subject: Subject, fits: Fits) -> list[Validation]:
    trials = {(target, name): Trial(target, name) for target in subject.targets for name in LABELS}
    return list(validate(trials, subject.protocol, fits).values())


def accuracy(subject: Subject, fits: Fits) -> Findings:
    runs = _every_model(subject, fits)
    scores = pd.DataFrame([{"target": run.target.name, "model": run.label, **run.summary()} for run in runs])
    predictions = pd.concat([run.frame() for run in runs], ignore_index=True)
    folds = pd.concat(map(_folds, runs), ignore_index=True)
    best = scores.loc[scores.groupby("target", sort=False).r2.idxmax()]
    protocol = subject.protocol
    titled = predictions.assign(panel=predictions.target + "\n" + predictions.model)
    parity = charts.parity(titled, "panel", "value", "predicted", ("Known", "Predicted"), columns=len(LABELS))
    return Findings(
        f"Nested {protocol.folds}×{protocol.inner_folds} cross-validation, seed {protocol.seed}. The four "
        "standard regressors use the capped features; the default model uses the periodic ones, on the "
        "same folds. "
        + " ".join(
            f"The highest R² for {row.target} is {row.r2:.3f} ({row.model})." for row in best.itertuples()
        ),
        [
            Table("scores", "Means over the outer folds.", scores),
            Table("folds", "Each fold's scores and chosen settings.", folds, on_page=False),
            Table("predictions", "Every out-of-fold prediction.", predictions, on_page=False),
        ],
        [
            Figure(
                "parity",
                "Out-of-fold predictions against the known values. The dashed line is y = x.",
                parity,
            )
        ],
    )


def _folds(run: Validation) -> pd.DataFrame:
    folds = pd.DataFrame({"target": run.target.name, "model": run.label, "fold": run.scores.index + 1})
    settings = list(map(json.dumps, run.settings)) if run.trial.estimator in CLASSICAL else None
    return folds.join(run.scores).assign(settings=settings)


def significance(subject: Subject, fits: Fits) -> Findings:
    runs = _every_model(subject, fits)
    tests = pd.DataFrame([_compare(a, b) for a, b in combinations(runs, 2) if a.target is b.target])
    for column in ("p_wilcoxon", "p_t"):
        corrected = tests.groupby("target")[column].transform(holm)
        tests.insert(list(tests).index(column) + 1, f"{column}_holm", corrected)
    return Findings(
        "Wilcoxon's signed-rank test pairs the polymers' absolute errors, and the t-test pairs the folds' "
        f"R². Of {len(tests)} pairs, {(tests.p_wilcoxon < 0.05).sum()} differ at p < 0.05 by the first and "
        f"{(tests.p_t < 0.05).sum()} by the second. After Holm's correction over each target's pairs, "
        f"{(tests.p_wilcoxon_holm < 0.05).sum()} and {(tests.p_t_holm < 0.05).sum()} do. The folds share "
        "training polymers, so both tests are somewhat too ready to find a difference.",
        [Table("significance", "Two-sided paired tests.", tests)],
    )


def _compare(a: Validation, b: Validation) -> dict[str, object]:
    errors_a, errors_b = np.abs(a.residuals), np.abs(b.residuals)
    same = np.array_equal(errors_a, errors_b)
    return {
        "target": a.target.name,
        "model_a": a.label,
        "model_b": b.label,
        "mae_a": errors_a.mean(),
        "mae_b": errors_b.mean(),
        "p_wilcoxon": 1.0 if same else wilcoxon(errors_a, errors_b).pvalue,
        "p_t": 1.0 if same else ttest_rel(a.scores.r2, b.scores.r2).pvalue,
    }


def holm(p_values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Holm's step-down correction, which bounds the chance of any false finding in the family."""
    p_values = np.asarray(p_values)
    order = np.argsort(p_values)
    corrected = np.empty(len(order))
    corrected[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return corrected.clip(max=1)
