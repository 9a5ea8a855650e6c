"""Bootstrap intervals, their coverage, and how the error depends on similarity to the training set."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from polylib.plots import charts
from polylib.studies.fits import Arrays, Fits
from polylib.studies.interpretable.subject import Subject
from polylib.studies.interpretable.validation import Validation, lead_validations, relative
from polylib.studies.study import Figure, Findings, Table

Z95 = 1.96  # the normal quantile of a 95% interval, to two decimals


def members_of(results: Sequence[Arrays]) -> NDArray[np.float64]:
    """The predictions of a split's bootstrap jobs: (members, test)."""
    return np.vstack([result["predicted"] for result in results])


def uncertainty(subject: Subject, fits: Fits) -> Findings:
    protocol = subject.protocol
    runs = lead_validations(subject, fits)
    results = fits.run(
        {
            (run.target, fold): protocol.bootstrap_jobs(
                run.target.problem, run.trial.estimator, settings, *split
            )
            for run in runs
            for fold, (settings, split) in enumerate(zip(run.settings, run.splits, strict=True))
        }
    )
    frames = [
        _intervals(run, [members_of(results[run.target, fold]) for fold in range(protocol.folds)])
        for run in runs
    ]
    intervals = pd.concat(frames, ignore_index=True)
    coverage = pd.DataFrame(map(_coverage, frames))
    quartiles = pd.concat(map(_by_similarity, frames), ignore_index=True)
    named = quartiles.assign(
        name=[f"Q{row.quartile} ({row.similarity:.2f})" for row in quartiles.itertuples()]
    )
    errors = charts.scatter(intervals, "target", "sigma", "error", ("Calibrated σ", "Absolute error"), Z95)
    bars = charts.bars(named, "target", "name", "mae", "Mean absolute error", "mae_se")
    return Findings(
        f"Each fold refits its model on {protocol.members} resamples. Raw intervals use the members' spread "
        "alone. Calibrated ones add the scale of all out-of-fold residuals, as the paper does, which lets "
        "a polymer's own error into its interval. In-fold ones take that scale from the inner search, and "
        "never see held-out polymers.",
        [
            Table("coverage", "Coverage of 95% intervals, and Spearman's ρ of σ with the error.", coverage),
            Table(
                "similarity",
                "Error by quartile of the greatest Tanimoto similarity to another polymer.",
                quartiles,
            ),
            Table("intervals", "Each polymer's σ and similarity.", intervals, on_page=False),
        ],
        [
            Figure(
                "intervals", "Error against calibrated σ. Points under the dashed line are covered.", errors
            ),
            Figure("similarity", "Error by quartile (and mean) of similarity, with standard errors.", bars),
        ],
    )


def _intervals(run: Validation, members: Sequence[NDArray[np.float64]]) -> pd.DataFrame:
    spread = run.by_polymer([of_fold.std(axis=0) for of_fold in members])
    return run.frame().assign(
        error=np.abs(run.residuals),
        sigma_bootstrap=spread,
        sigma=np.hypot(spread, run.residuals.std()),
        sigma_in_fold=np.hypot(spread, run.by_polymer([fold["inner_scale"] for fold in run.folds])),
        similarity=run.target.units.similarity_to(run.target.units),
    )


def _coverage(rows: pd.DataFrame) -> dict[str, object]:
    sigmas = {"raw": rows.sigma_bootstrap, "calibrated": rows.sigma, "in_fold": rows.sigma_in_fold}
    return {
        "target": rows.target[0],
        **{name: (rows.error <= Z95 * sigma).mean() for name, sigma in sigmas.items()},
        "rho_sigma_error": rows.sigma.corr(rows.error, "spearman"),
        "rho_similarity_value": rows.similarity.corr(rows.value, "spearman"),
    }


def _by_similarity(rows: pd.DataFrame) -> pd.DataFrame:
    edges = rows.similarity.quantile([0.25, 0.5, 0.75])
    rows = rows.assign(
        quartile=np.searchsorted(edges, rows.similarity, side="right") + 1,
        relative_error=relative(rows.error.to_numpy(), rows.value.to_numpy()),
    )
    return rows.groupby(["target", "quartile"], as_index=False).agg(
        polymers=("error", "size"),
        similarity=("similarity", "mean"),
        mae=("error", "mean"),
        mae_se=("error", "sem"),
        relative_error=("relative_error", "mean"),
    )
