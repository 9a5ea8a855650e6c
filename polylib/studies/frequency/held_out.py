"""Whole curves of well-known polymers, each from models that have never met it."""

from dataclasses import replace

import numpy as np
import pandas as pd

from polylib.identity.polymers import identify
from polylib.models.coverage import knots_of
from polylib.models.labels import Labelled
from polylib.models.sample import Places
from polylib.plots import spectra as plots
from polylib.studies.fits import Fits
from polylib.studies.frequency.methods import DEFAULT, LASSO, prediction_job
from polylib.studies.frequency.subject import COMMON, Spectra, Subject, are_common
from polylib.studies.study import Figure, Findings, Table

_FEWEST_MEASURED = 4  # a table with fewer common polymers adds its best-measured ones


def held_out(subject: Subject, fits: Fits) -> Findings:
    spectra, units = subject.spectra, _chosen(subject.spectra)
    ids = identify(units.values()).ids.to_pylist()
    measured = spectra.frame()
    grid = knots_of(spectra.decades)
    extended = _with_queries(spectra, list(units.values()), grid)
    queries = len(measured) + np.arange(len(units) * len(grid)).reshape(len(units), -1)

    # A polymer's own points come first among the held-out rows, then its curve.
    own = [np.flatnonzero(measured.polymer_id == polymer) for polymer in ids]
    parts = {
        name: (np.setdiff1d(np.arange(len(measured)), rows), np.append(rows, asked))
        for name, rows, asked in zip(units, own, queries, strict=True)
    }
    results = fits.run(
        {
            (name, method): [prediction_job(extended, method, fold, subject.protocol.seed)]
            for name, fold in parts.items()
            for method in (LASSO, DEFAULT)
        }
    )
    curves = pd.concat(
        extended.frame(parts[name][1]).assign(
            polymer=name, method=method, **{column: fit[column] for column in ("predicted", "lower", "upper")}
        )
        for (name, method), (fit,) in results.items()
    )
    rows = [
        _summary(curves[curves.polymer == name]) | {"in_domain": results[name, DEFAULT][0]["in_domain"].all()}
        for name in units
    ]
    return Findings(
        "Each polymer in turn is left out at every frequency. One that the data lack is predicted from all "
        "of them.",
        [
            Table(
                "held_out", "Means over each polymer's points, or else over its curve.", pd.DataFrame(rows)
            ),
            Table("curves", "The predictions at each point and decade.", curves, on_page=False),
        ],
        [
            Figure(
                "held_out",
                "Predicted curves of held-out polymers, with their 95% intervals and any measurements.",
                plots.predicted_spectra(curves, subject.target),
            )
        ],
    )


def _chosen(spectra: Spectra) -> dict[str, str]:
    """The repeat units to hold out, by name."""
    common = are_common(spectra.structures)
    by_points = np.argsort(-np.bincount(spectra.sample.polymers), kind="stable")
    others = by_points[~common[by_points]][: max(_FEWEST_MEASURED - common.sum(), 0)]
    return COMMON | {unit: unit for unit in spectra.structures.take(others).psmiles.to_pylist()}


def _with_queries(spectra: Spectra, units: list[str], grid: np.ndarray) -> Spectra:
    """The measurements, then an unlabelled row for each of the units at each of the decades."""
    structures = identify([*spectra.structures.psmiles.to_pylist(), *units])
    asked = np.arange(len(spectra.structures), len(structures)).repeat(len(grid))
    sample, rows = spectra.sample, len(spectra.sample) + len(asked)
    decades = np.append(spectra.decades, np.tile(grid, len(units)))
    places = Places(np.append(sample.polymers, asked), decades[:, None], np.zeros(rows, np.int64))
    values = np.append(sample.values, np.full(len(asked), np.nan))
    labelled = Labelled(
        structures, places, values, np.append(sample.noises, np.zeros(len(asked))), sample.declared
    )
    return replace(spectra, structures=structures, sample=labelled.sample("hierarchical"))


def _summary(curves: pd.DataFrame) -> dict[str, object]:
    points = curves.dropna(subset="value")
    compared = points if len(points) else curves
    ours = compared[compared.method == DEFAULT]
    return {
        "polymer": curves.polymer.iloc[0],
        "points": int(ours.value.count()),
        "measured": ours.value.mean(),
        "gpr_lasso": compared[compared.method == LASSO].predicted.mean(),
        "default": ours.predicted.mean(),
        "lower": ours.lower.mean(),
        "upper": ours.upper.mean(),
        "points_covered": int(ours.value.between(ours.lower, ours.upper).sum()),
    }
