"""Train a property on a table of measurements, or tell how good it would be."""

from __future__ import annotations

import logging
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import pandas as pd

from polylib.api.arguments import Names, StoreLocation, refuse_unused
from polylib.api.properties import keep_model
from polylib.api.targets import Target, TrainingRequest, read_labels, read_targets
from polylib.models.card import Card
from polylib.models.forecast import HeldOut
from polylib.models.labels import Labelled
from polylib.models.model import Model
from polylib.models.options import ModelOptions
from polylib.models.scores import lack_of_skill, summarize
from polylib.storage.reading.tables import Source
from polylib.storage.store import Store
from polylib.tasks.engine.handover import on_engine
from polylib.tasks.engine.start import engine, engine_for

_log = logging.getLogger(__name__)


class Learned(NamedTuple):
    card: Card
    labelled: Labelled
    held_out: list[HeldOut]


def train(
    data: Source,
    target: Names,
    name: Names = (),
    *,
    store: StoreLocation = None,
    workers: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Make a property of each target, usable at once in `predict` and in recipes.

    Args:
        data: A file or a DataFrame, with a column of structures.
        target: One or more columns, or properties of a long table. Yes and no give a pass/fail property.
        name: The property's name, for each target. By default it is the target's.
        store: A folder or URL.
        workers: How many local processes to use.
        scheduler: The address of a Dask scheduler to use in their place.

    Keyword Args:
        unit: For each target. Labels in another unit are converted to it.
        column: The column of structures, if it is not found by its content.
        encoding: Of a text file, such as ``cp1252``.
        reaction: For a table of monomers, the reactions to choose from where more than one fits.
        where: Rules that a row must meet, such as ``"method=DSC"``.
        condition: Columns that the property depends on, such as a humidity. A temperature or a frequency
            along which a polymer's labels change is found without this.
        frequency_column: The column of frequencies, whatever its header.
        frequency_unit: Their unit, where the table does not state it.
        source: The column that names each label's laboratory or method.
        reference: The source that predictions stand for. By default it is that of the first usable row.
        keep_all: Keep the labels that look like slips of the pen.
        minimum: A physical floor under predictions and their bounds.
        maximum: A physical ceiling.
        scale: ``linear``, ``log`` for errors that are factors, or ``auto``.
        falls_with: Conditions with which the property can only fall.
        rises_with: Conditions with which it can only rise.
        like: A property to start from. Five polymers are then enough.
        features: The feature set; ``periodic`` by default.
        estimator: ``auto`` by default.
        seed: For folds and bootstrap draws; 42 by default.
        members: Of the bootstrap ensemble; 32 by default.

    Returns:
        A row for each target, with its model's id and held-out accuracy.

    Example:
        >>> polylib.train("lab.csv", "Dk", minimum=1, falls_with="frequency", source="lab")
    """
    request = TrainingRequest.of({"data": data, "target": target, "name": name, **options})
    return accuracy_table([learned.card for learned in learn(request, Store(store), workers, scheduler)])


def learn(
    request: TrainingRequest, store: Store, workers: int | None = None, scheduler: str | None = None
) -> list[Learned]:
    """As `train`, but it gives each model's labels and their held-out predictions too."""
    targets = read_targets(request, request.lender(store))
    store.create()
    with engine_for(store, workers, scheduler):
        fitted = on_engine(_train, targets)
    learned = []
    for (model, held_out), (_, labelled, _) in zip(fitted, targets, strict=True):
        keep_model(store, model, labelled, request.data)
        _warn_without_skill(model.card.name, model.card.accuracy, labelled)
        learned.append(Learned(model.card, labelled, held_out))
    return learned


def accuracy_table(cards: Sequence[Card]) -> pd.DataFrame:
    described = ("name", "model_id", "unit", "polymers")
    return pd.DataFrame(
        {entry: getattr(card, entry) for entry in described} | card.accuracy for card in cards
    )


def evaluate(
    data: Source,
    target: Names,
    *,
    folds: int = 5,
    split: str = "polymer",
    store: StoreLocation = None,
    workers: int | None = None,
    scheduler: str | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Say how good a model of each target would be, by nested cross-validation. Nothing is saved.

    Args:
        data: A file or a DataFrame, with a column of structures.
        target: One or more columns, or properties of a long table.
        folds: How many outer folds.
        split: What is held out together: a ``polymer``, a ``cluster`` of similar ones, a composition
            ``series``, all that is made from a ``monomer``, or a single ``point``.
        store: Where the property that `like` names is found.
        workers: How many local processes to use.
        scheduler: The address of a Dask scheduler to use in their place.
        **options: The keyword arguments of `train`.

    Returns:
        A row for each target, with ``r2, rmse, mae, coverage`` and more, or ``auc`` and ``brier`` for pass or
        fail. With `like`, ``seen_by_lender`` counts the polymers that the borrowed model was trained on. They
        are predicted without it.

    Example:
        >>> polylib.evaluate("lab.csv", "Tg (°C)", split="cluster", like="tg")
    """
    refuse_unused("`train`, since `evaluate` saves no model", name=options.get("name"))
    request, store = TrainingRequest.of({"data": data, "target": target, **options}), Store(store)
    targets, model_options = request.targets, request.model_options
    labels = read_labels(request, request.open(), request.lender(store))
    with engine_for(store, workers, scheduler):
        results = on_engine(_evaluate, targets, labels, model_options, folds, split)
    rows = [
        {
            "target": heading,
            "polymers": len(labelled.structures),
            "split": split,
            "folds": folds,
            **summarize(held_out, labelled.declared),
            **_seen_by_lender(labelled),
        }
        for heading, labelled, held_out in zip(targets, labels, results, strict=True)
    ]
    for heading, row, labelled in zip(targets, rows, labels, strict=True):
        _warn_without_skill(heading, row, labelled)
    return pd.DataFrame(rows)


def _seen_by_lender(labelled: Labelled) -> dict[str, int]:
    if labelled.lender is None:
        return {}
    return {"seen_by_lender": int(labelled.lender.has_seen(labelled.structures.ids.to_pylist()).sum())}


def _warn_without_skill(name: str, accuracy: Mapping[str, Any], labelled: Labelled) -> None:
    if warning := lack_of_skill(name, accuracy, labelled.declared, len(labelled.structures)):
        _log.warning(warning)


def fit_targets(targets: Sequence[Target], workers: int | None, scheduler: str | None) -> list[Model]:
    with engine(workers, scheduler):
        return [model for model, _ in _train(targets)]


def _train(targets: Sequence[Target]) -> list[tuple[Model, list[HeldOut]]]:
    from polylib.flows.train import train_flow

    return train_flow(targets)


def _evaluate(
    names: Sequence[str], labels: Sequence[Labelled], options: ModelOptions, folds: int, split: str
) -> list[list[HeldOut]]:
    from polylib.flows.train import evaluate_flow

    return evaluate_flow(names, labels, options, folds, split)
