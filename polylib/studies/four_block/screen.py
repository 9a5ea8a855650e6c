"""The paper's screen, as published and with polymer identity."""

import numpy as np
import pandas as pd

from polylib.identity.polymers import identify
from polylib.patterns.stability import instabilities
from polylib.plots import charts
from polylib.plots.style import Picture
from polylib.studies.fits import Fits
from polylib.studies.four_block.data import FourBlock, published
from polylib.studies.four_block.pool import predicted_pool, unseen_molecules
from polylib.studies.interpretable.default_model import default_predictions
from polylib.studies.interpretable.uncertainty import Z95
from polylib.studies.study import Figure, Findings, Table

LEAST_BANDGAP = 4.0  # eV
_THRESHOLDS = (3.0, 3.5, 4.0, 4.5, 5.0)
_SHOWN = 10
_AS_MOLECULES, _AS_POLYMERS = "capped molecules", "polymers"
_PREDICTED = ["eps_dft", "eps_dft_sigma", "bandgap", "bandgap_sigma"]
_KNOWN = ["trained_as", "known_eps_dft", "known_bandgap"]


def screen(subject: FourBlock, fits: Fits) -> Findings:
    rows, polymers = map(_with_unstable_links, predicted_pool(subject, fits))
    molecules = unseen_molecules(rows)
    new = _with_default_model(polymers[polymers.trained_as.isna()], subject, fits)
    pools = {_AS_MOLECULES: molecules, _AS_POLYMERS: new}
    nominated, shortlist = _nominations(molecules), _nominations(new)
    printed = published()["published_nominations"][["unit"]].merge(rows.drop_duplicates("unit"), on="unit")
    columns = ["unit", *_PREDICTED, "similarity", *_KNOWN, "unstable_links"]
    shortlisted = ["unit", "untrained_pairs", "spellings", *_PREDICTED, "default_eps_dft", "default_bandgap"]
    return Findings(
        "The paper compares hydrogen-capped molecules, which merges a sequence with its reversal but not "
        f"with its rotations. Of the {len(molecules)} candidates that it takes as unseen, "
        f"{molecules.trained_as.count()} are training polymers cut at another bond, among them "
        f"{printed.trained_as.count()} of its top {len(printed)}. The file holds {len(new)} new polymers, "
        f"and {len(shortlist)} of them have a predicted gap of at least {LEAST_BANDGAP:g} eV. Its models "
        "also give the spellings of one polymer different values: the range averages "
        f"{polymers.bandgap_range[polymers.spellings > 1].mean():.2f} eV in the gap. A polymer gets their "
        f"mean. Treat the shortlist as extrapolation: {new.untrained_pairs.count()} of the {len(new)} new "
        "polymers join two blocks that no training polymer joins, often by the very bond that capping "
        f"removes. {shortlist.unstable_links.count()} of the {len(shortlist)} have a link that would not "
        "survive making or use. They stay on the list, since the paper has no such rule, and are marked.",
        [
            Table("pool", "The candidate file, deduplicated both ways.", _counts(rows)),
            Table(
                "published_nominations",
                "The paper's top ten, with the DFT values of those that are training polymers.",
                printed[columns],
            ),
            Table("nominations", "Our top ten by the paper's procedure.", nominated[columns].head(_SHOWN)),
            Table(
                "shortlist",
                "The corrected shortlist by the paper's models, with our default model's predictions.",
                shortlist[[*shortlisted, "unstable_links"]],
            ),
            Table("thresholds", "Nominations at each threshold of the gap, in eV.", _thresholds(pools)),
            Table("candidates", "Every row of the candidate file.", rows, on_page=False),
            Table("new_polymers", "Every new polymer.", new.drop(columns="trained_as"), on_page=False),
        ],
        [
            Figure(
                "landscape",
                f"Each pool’s predictions, over the DFT values. The dashed line is {LEAST_BANDGAP:g} eV.",
                _landscape(subject, pools),
            ),
            *_drawings("nominations", "Our best by the paper's procedure, drawn as polymers.", nominated),
            *_drawings("shortlist", "The head of the corrected shortlist.", shortlist),
        ],
    )


def _with_unstable_links(pool: pd.DataFrame) -> pd.DataFrame:
    return pool.assign(unstable_links=instabilities(identify(pool.psmiles)).to_pylist())


def _with_default_model(new: pd.DataFrame, subject: FourBlock, fits: Fits) -> pd.DataFrame:
    predicted = default_predictions(subject.targets, list(new.psmiles), subject.protocol.seed, fits)
    return new.assign(**{f"default_{name}": values for name, values in predicted.items()})


def _nominations(pool: pd.DataFrame, least_bandgap: float = LEAST_BANDGAP) -> pd.DataFrame:
    return pool[pool.bandgap >= least_bandgap].sort_values("eps_dft", ascending=False, kind="stable")


def _counts(rows: pd.DataFrame) -> pd.DataFrame:
    new = {
        _AS_MOLECULES: rows.new_molecule[rows.first_of_molecule],
        _AS_POLYMERS: rows.drop_duplicates("polymer_id").trained_as.isna(),
    }
    return pd.DataFrame(
        {
            "compared_as": way,
            "rows": len(rows),
            "distinct": len(of),
            "in_training": (~of).sum(),
            "new": of.sum(),
        }
        for way, of in new.items()
    )


def _thresholds(pools: dict[str, pd.DataFrame]) -> pd.DataFrame:
    counts = []
    for way, pool in pools.items():
        for least in _THRESHOLDS:
            nominated = _nominations(pool, least)
            counts.append(
                {
                    "compared_as": way,
                    "least_bandgap": least,
                    "nominated": len(nominated),
                    "training_polymers": nominated.trained_as.count(),
                    "at_lower_bound": (nominated.bandgap - Z95 * nominated.bandgap_sigma >= least).sum(),
                    "best_eps_dft": nominated.eps_dft.max(),
                }
            )
    return pd.DataFrame(counts)


def _landscape(subject: FourBlock, pools: dict[str, pd.DataFrame]) -> Picture:
    training = pd.DataFrame({target.name: target.values for target in subject.targets}).assign(group="DFT")
    layers = []
    for way, pool in pools.items():
        groups = np.select(
            [pool.trained_as.notna(), pool.bandgap >= LEAST_BANDGAP],
            ["Already in training", "New, nominated"],
            "New",
        )
        both = pd.concat([training, pool.assign(group=groups).sort_values("group")])
        layers.append(both.assign(panel=f"Compared as {way}"))
    labels = ("Bandgap (eV)", "Permittivity")
    return charts.landscape(pd.concat(layers), "panel", "bandgap", "eps_dft", "group", labels, LEAST_BANDGAP)


def _drawings(name: str, caption: str, nominated: pd.DataFrame) -> list[Figure]:
    head = nominated.head(_SHOWN)
    legends = [
        f"{row.unit}\nε {row.eps_dft:.2f}, gap {row.bandgap:.2f} eV\n"
        + ("new" if pd.isna(row.trained_as) else f"trained as {row.trained_as}")
        + ("" if pd.isna(row.unstable_links) else ", unstable")
        for row in head.itertuples()
    ]
    return [Figure(name, caption, charts.structure_grid(list(head.psmiles), legends))] if len(head) else []
