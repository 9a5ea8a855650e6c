"""The paper's two outside checks: another model's predictions, and polymers that a reader knows."""

import pandas as pd

from polylib.identity.polymers import identify
from polylib.plots import charts
from polylib.studies.fits import Fits
from polylib.studies.four_block.data import FourBlock
from polylib.studies.four_block.pool import refits, unseen_molecules
from polylib.studies.interpretable.default_model import DEFAULT
from polylib.studies.interpretable.validation import Trial, lead_validations, validate
from polylib.studies.study import Figure, Findings, Table

_NAMED = {
    "Polyethylene": "CH2-CH2-CH2-CH2",
    "Aliphatic polyether": "CH2-CH2-CH2-O",
    "Polyoxymethylene": "CH2-O-CH2-O",
    "Poly(p-xylylene)": "CH2-C6H4-CH2-C6H4",
    "Aromatic polyester": "CH2-CO-O-C6H4",
    "Poly(phenylene oxide)": "C6H4-O-C6H4-O",
    "Poly(ether ketone)": "CO-C6H4-O-C6H4",
    "Aromatic polyurea": "NH-CO-NH-C6H4",
    "Polyurea": "NH-CO-NH-CO",
    "Poly(p-phenylene)": "C6H4-C6H4-C6H4-C6H4",
    "Polythiophene": "C4H2S-C4H2S-C4H2S-C4H2S",
}


def _agreement(ours: pd.Series, theirs: pd.Series) -> dict[str, float]:
    return {
        "pearson": ours.corr(theirs),
        "spearman": ours.corr(theirs, "spearman"),
        "mae": (ours - theirs).abs().mean(),
        "bias": (ours - theirs).mean(),
    }


def cross_check(subject: FourBlock, fits: Fits) -> Findings:
    agreements, points = [], []
    for model in refits(subject, fits):
        name = model.run.target.name
        rows = unseen_molecules(subject.listing.assign(target=name, ours=model.predicted))
        rows = rows.assign(theirs=rows[f"{name}_companion"])
        within = (rows.ours - rows.theirs).abs() <= rows[f"{name}_companion_sigma"]
        agreements.append(
            {"target": name, **_agreement(rows.ours, rows.theirs), "within_uncertainty": within.mean()}
        )
        points.append(rows)
    picture = charts.parity(
        pd.concat(points), "target", "theirs", "ours", ("Companion model", "The paper's model")
    )
    return Findings(
        "The candidate file carries another model's predictions. They are compared over the paper's "
        f"{len(points[0])} candidates. Both models learnt from the same polymers, so their agreement "
        "validates neither.",
        [Table("cross_check", "Agreement with the companion model.", pd.DataFrame(agreements))],
        [Figure("cross_check", "The two models' predictions. The dashed line is y = x.", picture)],
    )


def named_polymers(subject: FourBlock, fits: Fits) -> Findings:
    ids = subject.targets[0].units.polymers.ids.to_pylist()
    rows = [ids.index(polymer_id) for polymer_id in identify(_NAMED.values()).ids.to_pylist()]
    defaults = validate(
        {target: Trial(target, DEFAULT) for target in subject.targets}, subject.protocol, fits
    )
    named = pd.DataFrame(_NAMED.items(), columns=["polymer", "unit"])
    scores = []
    for lead in lead_validations(subject, fits):
        name = lead.target.name
        known = named[f"known_{name}"] = pd.Series(lead.target.values[rows])
        for column, run in ((name, lead), (f"default_{name}", defaults[lead.target])):
            named[column] = run.predicted[rows]
            scores.append({"target": name, "model": run.label, **_agreement(named[column], known)})
    for part in subject.parts:
        named[f"known_{part.name}"] = part.values[rows]
    return Findings(
        "Each polymer is predicted by the fold that held it out, with the paper's model and with our "
        "default.",
        [
            Table("named", "DFT values and out-of-fold predictions.", named),
            Table(
                "named_scores",
                f"Over the {len(named)} polymers.",
                pd.DataFrame(scores).drop(columns="pearson"),
            ),
        ],
    )
