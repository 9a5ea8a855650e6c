"""What limits the accuracy: the amount of data, or the chemistry."""

import numpy as np
import pandas as pd
from rdkit import Chem

from polylib.plots import charts
from polylib.studies.fits import Fits
from polylib.studies.interpretable.subject import Subject
from polylib.studies.interpretable.validation import (
    Trial,
    Validation,
    lead_estimator,
    lead_validations,
    validate,
)
from polylib.studies.study import Figure, Findings, Table

_LEAST_PER_FOLD = 4
_LEAST_PER_BLOCK = 5

# The paper's seven blocks, then groups common elsewhere. No pattern depends on where a unit was cut.
_BLOCKS = {
    "CH2": "[CX4H2]",
    "CO": "[CX3]=O",
    "CS": "[CX3]=S",
    "NH": "[NX3H1]",
    "O": "[OX2H0]",
    "C6H4": "c1ccccc1",
    "C4H2S": "c1ccsc1",
    "CH3": "[CX4H3]",
    "OH": "[OX2H1]",
    "tertiary N": "[NX3H0]",
    "aromatic N": "n",
    "CN": "C#[NX1]",
    "S": "[SX2]",
    "SO2": "[SX4](=O)=O",
    "F": "F",
    "Cl, Br, I": "[Cl,Br,I]",
    "Si": "[Si]",
    "P": "[#15]",
}


def learning_curves(subject: Subject, fits: Fits) -> Findings:
    protocol = subject.protocol
    trials = {}
    for target in subject.targets:
        estimator = lead_estimator(target, protocol, fits)
        for size in (int(fraction * len(target.values)) for fraction in protocol.curve_fractions):
            for repeat in range(protocol.curve_repeats if size >= _LEAST_PER_FOLD * protocol.folds else 0):
                trials[target, size, repeat] = Trial(target, estimator, size=size, repeat=repeat)
    runs = pd.DataFrame(
        {"target": target.name, "model": run.label, "polymers": size, "r2": run.scores.r2.mean()}
        for (target, size, _), run in validate(trials, protocol, fits).items()
    )
    r2 = runs.groupby(["target", "model", "polymers"], sort=False).r2
    curves = pd.DataFrame({"r2": r2.mean(), "r2_sd": r2.std(ddof=0)}).reset_index()
    picture = charts.curves(curves, "target", "polymers", {"R²": ("r2", "r2_sd")}, ("Polymers", "R²"))
    bars = " The bars are one standard deviation over the repeats." * (protocol.curve_repeats > 1)
    return Findings(
        f"The whole nested cross-validation is repeated on {protocol.curve_repeats} random subsets of each "
        "size, with new folds each time.",
        [Table("learning_curves", "Mean and standard deviation over the repeats.", curves)],
        [Figure("learning_curves", f"R² against the size of the data set.{bars}", picture)],
    )


def residuals(subject: Subject, fits: Fits) -> Findings:
    runs = lead_validations(subject, fits)
    points = pd.concat([run.frame().assign(residual=run.residuals) for run in runs])
    trends = pd.DataFrame(
        {
            "target": run.target.name,
            "model": run.label,
            "mean_residual": run.residuals.mean(),
            "slope": np.polyfit(run.predicted, run.residuals, 1)[0],
        }
        for run in runs
    )
    blocks = pd.concat(map(_errors_by_block, runs), ignore_index=True)
    trend = charts.scatter(points, "target", "predicted", "residual", ("Predicted", "Known − predicted"))
    figures = [Figure("residuals", "Residuals against predictions, with the least-squares line.", trend)]
    if len(blocks):
        picture = charts.bars(blocks, "target", "block", "mae", "Mean absolute error")
        figures.append(Figure("blocks", "Error of the polymers that hold each block.", picture))
    return Findings(
        "A residual is the known value less the out-of-fold prediction. A polymer counts towards every "
        "block in it.",
        [
            Table("residuals", "Bias, and the slope of residual against prediction.", trends),
            Table("blocks", "Error by building block.", blocks),
        ],
        figures,
    )


def _errors_by_block(run: Validation) -> pd.DataFrame:
    molecules = [Chem.MolFromSmiles(unit) for unit in run.target.units.polymers.psmiles.to_pylist()]
    rows = []
    for block, smarts in _BLOCKS.items():
        pattern = Chem.MolFromSmarts(smarts)
        errors = np.abs(run.residuals[[molecule.HasSubstructMatch(pattern) for molecule in molecules]])
        if len(errors) >= _LEAST_PER_BLOCK:
            rows.append((run.target.name, block, len(errors), errors.mean()))
    table = pd.DataFrame(rows, columns=["target", "block", "polymers", "mae"])
    return table.sort_values("mae", ascending=False)
