"""A trained model's labels beside their held-out predictions, and which of them to look at again."""

import numpy as np
import pandas as pd

from polylib.api.train import Learned
from polylib.models.forecast import Predictions
from polylib.properties.declaration import PASS_FAIL

_SURPRISING = 0.05  # an outcome that was given less of a chance than this is doubtful


def held_out_table(learned: Learned) -> pd.DataFrame:
    """A row for each label that was held out, the most surprising first.

    The columns are ``polymer_id, psmiles, at, measured, predicted, lower, upper, doubtful``. ``at`` has the
    setting of each condition. A doubtful label is outside the 95% interval of a model that never saw its
    polymer.
    """
    card, labelled, folds = learned
    rows, measured = (np.concatenate(own) for own in zip(*((f.rows, f.truth) for f in folds), strict=True))
    predicted = Predictions.joined([fold.predicted for fold in folds])
    error = np.abs(measured - predicted.value)
    if card.kind == PASS_FAIL:
        surprise = error / (1 - _SURPRISING)
    else:
        reach = np.abs(
            np.where(measured > predicted.value, predicted.upper, predicted.lower) - predicted.value
        )
        surprise = error / np.maximum(reach, 1e-12)
    polymers = labelled.structures.table.select(["polymer_id", "psmiles"])
    table = polymers.take(labelled.places.polymers[rows]).to_pandas()
    settings = {name: own[rows].tolist() for name, own in labelled.settings().items()}
    points = [{name: own[place] for name, own in settings.items()} for place in range(len(rows))]
    table = table.assign(
        at=points,
        measured=measured,
        predicted=predicted.value,
        lower=predicted.lower,
        upper=predicted.upper,
        doubtful=surprise > 1,
    )
    return table.iloc[np.argsort(-surprise, kind="stable")]
