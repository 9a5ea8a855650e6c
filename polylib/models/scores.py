"""How good a model's held-out predictions are, in figures and in words."""

from collections.abc import Sequence

import numpy as np

from polylib.models.forecast import HeldOut, Predictions
from polylib.models.kinds import kind_of
from polylib.models.kinds.protocol import Scores
from polylib.properties.declaration import Property

_LEAST_SKILL = 0.05  # as an R²
_LUCK, _MOST_LUCK = 7, 0.25  # pure noise on n polymers reaches an R² of about 7 / n now and then


def summarize(folds: Sequence[HeldOut], declared: Property) -> dict[str, float | None]:
    """The scores of all folds' predictions pooled, since a small fold's own R² is mostly chance."""
    pooled = HeldOut(
        rows=np.concatenate([fold.rows for fold in folds]),
        truth=np.concatenate([fold.truth for fold in folds]),
        predicted=Predictions.joined([fold.predicted for fold in folds]),
        bootstrap_sigma=np.concatenate([fold.bootstrap_sigma for fold in folds]),
    )
    scores = kind_of(declared).scores(pooled)
    return {name: None if np.isnan(score) else float(f"{score:.6g}") for name, score in scores.items()}


def lack_of_skill(name: str, scores: Scores, declared: Property, polymers: int) -> str | None:
    """A warning, if the structures tell next to nothing about the labels."""
    kind = kind_of(declared)
    if kind.skill_and_error(scores)[0] >= min(max(_LEAST_SKILL, _LUCK / polymers), _MOST_LUCK):
        return None
    return (
        f"{name}: the model is no better than the mean of the labels, but for luck (held out: "
        f"{kind.in_words(scores)}). Do not rank by it. Check the labels and their units, or add polymers."
    )
