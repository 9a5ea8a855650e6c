"""Which part of a property limits its accuracy, as the ionic part does a permittivity's."""

import numpy as np
import pandas as pd

from polylib.models.metrics import accuracy
from polylib.plots import charts
from polylib.studies.fits import Fits
from polylib.studies.interpretable.subject import Subject, Target
from polylib.studies.interpretable.validation import Trial, lead_estimator, relative, validate
from polylib.studies.study import Figure, Findings, Table


def decomposition(subject: Subject, fits: Fits) -> Findings:
    *others, total = subject.targets
    estimator = lead_estimator(total, subject.protocol, fits)
    total = total.take(np.flatnonzero(pd.Index(total.units.names).isin(subject.parts[0].units.names)))
    trials = {target: Trial(target, estimator) for target in (*subject.parts, total)}
    *parts, direct = runs = list(validate(trials, subject.protocol, fits).values())
    squared_error = sum(np.sum(part.residuals**2) for part in parts)
    components = pd.DataFrame(
        {
            "target": run.target.name,
            **run.summary(),
            "relative_error": relative(np.abs(run.residuals), run.target.values).mean(),
            "target_sd": run.target.values.std(),
            "share_of_value": relative(run.target.values, total.values).mean(),
            "share_of_squared_error": np.nan if run is direct else np.sum(run.residuals**2) / squared_error,
        }
        for run in runs
    ).drop(columns="rmse")

    summed = np.sum([part.predicted for part in parts], axis=0)
    experiments = {"Direct": direct.predicted, "Sum of the predicted parts": summed}
    experiments |= {f"True {part.target.name}": summed + part.residuals for part in parts}
    oracles = pd.DataFrame(
        {"experiment": name, **accuracy(total.values, sums)} for name, sums in experiments.items()
    )

    points = pd.concat([part.frame() for part in parts])
    picture = charts.parity(points, "target", "value", "predicted", ("Known", "Predicted"))
    tables = [
        Table("components", f"{direct.label} on each part and on the total.", components),
        Table(
            "oracles", "The total, pooled over the folds, with one part replaced by its true value.", oracles
        ),
    ]
    figures = [
        Figure("components", "Out-of-fold predictions of the parts. The dashed line is y = x.", picture)
    ]
    for other in others[:1]:
        table, figure = _coupling(subject, other)
        tables.append(table)
        figures.append(figure)
    return Findings(
        f"Predicting the parts of {total.name} and adding them gives R² = {oracles.r2[1]:.3f}, against "
        f"{oracles.r2[0]:.3f} for predicting it directly.",
        tables,
        figures,
    )


def _coupling(subject: Subject, other: Target) -> tuple[Table, Figure]:
    pairs = {part.name: pd.DataFrame({"part": part.values, "other": other.values}) for part in subject.parts}
    correlations = pd.DataFrame(
        {"target": name, **{kind: pair.part.corr(pair.other, kind) for kind in ("pearson", "spearman")}}
        for name, pair in pairs.items()
    )
    points = pd.concat([pair.assign(target=name) for name, pair in pairs.items()])
    picture = charts.scatter(points, "target", "other", "part", (other.name, "Known value"))
    return (
        Table("correlations", f"Correlation of each part with {other.name}.", correlations),
        Figure("correlations", f"Each part against {other.name}, with the least-squares line.", picture),
    )
