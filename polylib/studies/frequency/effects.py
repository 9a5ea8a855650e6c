"""Which features raise the property and which lower it, by their LASSO coefficients."""

import numpy as np
import pandas as pd

from polylib.features.hierarchical.fragments import LEVELS, fragment_names
from polylib.features.hierarchical.morphology import MEANINGS
from polylib.features.table import CHANNEL_SHIFT
from polylib.models.splits import folds
from polylib.plots import charts
from polylib.studies.fits import Arrays, Fits
from polylib.studies.frequency.methods import selection_job
from polylib.studies.frequency.subject import Subject
from polylib.studies.study import Figure, Findings, Table

LOG_FREQUENCY = "log frequency"
_SHOWN = 12  # of each sign
_FEWEST_POLYMERS = 5  # a rarer fragment's coefficient only memorizes the polymers that have it


def effects(subject: Subject, fits: Fits) -> Findings:
    spectra, sample, protocol = subject.spectra, subject.spectra.sample, subject.protocol
    subsets = [np.arange(len(sample)), *(rows for rows, _ in folds(sample, protocol.folds, protocol.seed))]
    whole, *others = fits.run({"": [selection_job(spectra, rows, protocol.seed) for rows in subsets]})[""]

    names, keys = fragment_names(spectra.structures), whole["vocabulary"].tolist()
    amounts = sample.features.matrix(whole["vocabulary"])
    columns = np.column_stack([amounts[sample.polymers], spectra.decades])
    levels = [LEVELS[key >> CHANNEL_SHIFT] for key in keys]
    table = pd.DataFrame(
        {
            "feature": [*MEANINGS.values(), *(names[key] for key in keys), LOG_FREQUENCY],
            "level": [*["chain"] * len(MEANINGS), *levels, "frequency"],
            "polymers": [*np.count_nonzero(amounts, axis=0), len(amounts)],
        }
    ).iloc[whole["kept"]]
    columns, slopes = columns[:, whole["kept"]], _slopes(whole)
    table["coefficient"] = slopes.to_numpy()
    table["effect"] = table.coefficient * columns.std(axis=0) / np.ptp(columns, axis=0)
    agreeing = [_slopes(fit).reindex(slopes.index) * slopes > 0 for fit in others]
    table["folds_agreeing"] = np.sum(agreeing, axis=0)
    table = table.sort_values("effect", ascending=False, ignore_index=True)

    shared = table[table.polymers >= _FEWEST_POLYMERS]
    shown = pd.concat([shared[shared.effect > 0].head(_SHOWN), shared[shared.effect <= 0].tail(_SHOWN)])
    label = f"Change in {subject.target} for one standard deviation"
    bars = charts.bars(shown.assign(panel="Signed effects"), "panel", "feature", "effect", label)
    raising = "Blue features raise the property." if (shown.effect >= 0).any() else ""
    lowering = "Orange features lower the property." if (shown.effect < 0).any() else ""
    return Findings(
        f"On all points LASSO keeps {len(table):,} of {amounts.shape[1] + 1:,} features. A coefficient is "
        "the change over a feature's range, and an effect the change over one standard deviation. That of "
        f"log frequency is {table.set_index('feature').effect[LOG_FREQUENCY]:.2g}. These are associations, "
        "and features that go together share or trade their weight. N3-C3-C4 is a run of three atoms "
        "with their coordinations, and brackets enclose blocks.",
        [
            Table("leading_effects", f"The largest that {_FEWEST_POLYMERS} or more polymers share.", shown),
            Table("effects", "Every feature that LASSO keeps.", table, on_page=False),
        ],
        [Figure("effects", " ".join(filter(None, [raising, lowering])), bars)],
    )


def _slopes(fit: Arrays) -> pd.Series:
    """A fit's coefficients, by names that mean the same in every fold although their vocabularies differ."""
    columns = np.array([*MEANINGS, *map(str, fit["vocabulary"]), LOG_FREQUENCY])
    return pd.Series(fit["slopes"], columns[fit["kept"]])
