"""One model for all frequencies, against a model for each range of them."""

import numpy as np
import pandas as pd

from polylib.models.coverage import changes_along
from polylib.models.labels import FEWEST_POLYMERS
from polylib.models.metrics import accuracy
from polylib.models.sample import Rows
from polylib.models.splits import Fold, folds
from polylib.properties.conditions import in_hertz
from polylib.studies.fits import Fits
from polylib.studies.frequency.methods import LASSO, prediction_job
from polylib.studies.frequency.subject import Spectra, Subject
from polylib.studies.study import Findings, Table

_LEAST_SHARE = 0.15  # of the points, in a range


def frequency_ranges(spectra: Spectra) -> list[Rows]:
    """The rows of each range: runs of whole decades, as short as leaves enough to train on."""

    def enough(rows: Rows) -> bool:
        polymers = len(np.unique(spectra.sample.polymers[rows]))
        return len(rows) >= _LEAST_SHARE * len(nearest) and polymers >= FEWEST_POLYMERS

    nearest, ranges = np.rint(spectra.decades), []
    left = np.arange(len(nearest))
    for decade in np.unique(nearest):
        below, above = left[nearest[left] <= decade], left[nearest[left] > decade]
        if enough(below) and enough(above):
            ranges.append(below)
            left = above
    return [*ranges, left]


def ranges(subject: Subject, fits: Fits) -> Findings:
    spectra, protocol, values = subject.spectra, subject.protocol, subject.spectra.sample.values
    groups = frequency_ranges(spectra)
    whole = folds(spectra.sample, protocol.folds, protocol.seed)
    parts: dict[str, list[Fold]] = {
        "one": whole,
        "separate": [
            (np.intersect1d(training, rows), np.intersect1d(test, rows))
            for rows in groups
            for training, test in whole
        ],
    }
    results = fits.run(
        {
            name: [prediction_job(spectra, LASSO, fold, protocol.seed) for fold in own]
            for name, own in parts.items()
        }
    )
    predicted = {name: np.empty(len(values)) for name in parts}
    for name, own in parts.items():
        for (_, test), fit in zip(own, results[name], strict=True):
            predicted[name][test] = fit["predicted"]

    named = {_span(spectra.decades[rows]): rows for rows in groups} | {"all": np.arange(len(values))}
    table = pd.DataFrame(
        {"frequencies": name, "points": len(rows)}
        | {f"{model}_rmse": accuracy(values[rows], own[rows])["rmse"] for model, own in predicted.items()}
        for name, rows in named.items()
    )
    rising = {name: _rising(spectra, own) for name, own in ({"measured": values} | predicted).items()}
    return Findings(
        f"The paper's method, split by polymer. One model has an RMSE of {table.one_rmse.iloc[-1]:.3g}, and "
        f"a model for each range {table.separate_rmse.iloc[-1]:.3g}. Between a polymer's neighbouring "
        f"frequencies, the measurement rises in {rising['measured']:.0%} of cases, the one model's "
        f"prediction in {rising['one']:.0%}, and the separate models' in "
        f"{rising['separate']:.0%}.",
        [
            Table("ranges", "RMSE over all held-out points of a range.", table),
            Table(
                "rises",
                "The share of steps in frequency at which the value rises.",
                pd.DataFrame(rising.items(), columns=["curves", "rising"]),
                on_page=False,
            ),
        ],
    )


def _span(decades: np.ndarray) -> str:
    ends = (in_hertz(float(f"{10**end:.2g}")) for end in (decades.min(), decades.max()))
    return " to ".join(dict.fromkeys(ends))


def _rising(spectra: Spectra, values: np.ndarray) -> float:
    _, steps = changes_along(spectra.sample.places, values, 0)
    return float((steps > 0).sum() / max(len(steps), 1))
