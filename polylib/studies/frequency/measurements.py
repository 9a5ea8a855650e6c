"""What was measured, at which frequencies, and which rows were left out."""

import numpy as np
import pandas as pd

from polylib.plots import spectra as plots
from polylib.studies.fits import Fits
from polylib.studies.frequency.subject import Subject
from polylib.studies.study import Figure, Findings, Table


def measurements(subject: Subject, fits: Fits) -> Findings:
    points = subject.spectra.frame()
    counts = (
        points.assign(log10_hz=np.rint(subject.spectra.decades).astype(int))
        .groupby("log10_hz", as_index=False)
        .agg(points=("value", "size"), polymers=("polymer_id", "nunique"), median=("value", "median"))
    )
    dropped = pd.DataFrame(subject.dropped, columns=["row", "reason"])
    dropped = dropped.astype({"row": int, "reason": "string"})
    reasons = dropped.reason.value_counts().rename("rows").reset_index()
    per_polymer = points.polymer_id.value_counts()
    return Findings(
        f"{len(points):,} points of {len(per_polymer):,} polymers, of which {(per_polymer > 1).sum():,} were "
        f"measured at several frequencies. The values run from {points.value.min():.3g} to "
        f"{points.value.max():.3g}. Every method gets these same points.",
        [
            Table("frequencies", "Points by their nearest decade.", counts),
            Table("cleaning", "Rows left out, by reason.", reasons, on_page=len(reasons) > 0),
            Table("dropped", "Each row that was left out.", dropped, on_page=False),
        ],
        [
            Figure(
                "measurements",
                "Every point." + " A line joins the points of one polymer." * bool(per_polymer.max() > 1),
                plots.measured_spectra(points, subject.target),
            )
        ],
    )
