"""Train models, and tell how good they would be."""

from collections.abc import Sequence

from polylib.models.card import Provenance
from polylib.models.forecast import HeldOut
from polylib.models.labels import Labelled
from polylib.models.model import Model
from polylib.models.options import ModelOptions
from polylib.tasks.engine.stage import private_flow
from polylib.tasks.engine.workers import check_workers
from polylib.tasks.train import featurize_labels, fit_model, validate


@private_flow("train", lambda targets: f"train {', '.join(provenance.name for provenance, _, _ in targets)}")
def train_flow(
    targets: Sequence[tuple[Provenance, Labelled, ModelOptions]],
) -> list[tuple[Model, list[HeldOut]]]:
    """Train a model for each target, with the held-out predictions that gave its accuracy."""
    check_workers()
    models = []
    for provenance, labelled, options in targets:
        sample = featurize_labels(provenance.name, labelled, options)
        models.append(fit_model(provenance, labelled, sample, options))
    return models


@private_flow("evaluate", lambda names, *_: f"evaluate {', '.join(names)}")
def evaluate_flow(
    names: Sequence[str], labels: Sequence[Labelled], options: ModelOptions, folds: int, split: str
) -> list[list[HeldOut]]:
    """Cross-validate a model for each target."""
    check_workers()
    results = []
    for name, labelled in zip(names, labels, strict=True):
        sample = featurize_labels(name, labelled, options)
        results.append(validate(name, labelled, sample, options, folds, split))
    return results
