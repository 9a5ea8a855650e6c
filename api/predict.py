"""Predictions for given structures, in this process and without touching the store's results."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from polylib.api.arguments import StoreLocation, Structures, listed, structure_batches
from polylib.features.sets import feature_set
from polylib.identity.polymers import identify
from polylib.storage.models import current_cards, find_card, load_model
from polylib.storage.quantities import frequency
from polylib.storage.schemas import predictions_table
from polylib.storage.store import Store

if TYPE_CHECKING:
    import pandas

DEFAULT_FREQUENCY = 100.0  # Hz


def predict(
    structures: Structures,
    properties: str | Iterable[str] = (),
    frequencies: float | str | Iterable[float | str] = (),
    *,
    column: str | None = None,
    store: StoreLocation = None,
) -> pandas.DataFrame:
    """A row for each structure, property and frequency, with a 95% interval; by default every property.

    A structure that is no linear polymer has one row, with only ``input`` and ``reason``.
    """
    return pa.concat_tables(
        prediction_batches(structures, properties, frequencies, column, store)
    ).to_pandas()


def prediction_batches(
    structures: Structures,
    properties: str | Iterable[str],
    frequencies: float | str | Iterable[float | str],
    column: str | None,
    store: StoreLocation,
) -> Iterator[pa.Table]:
    cards = current_cards(Store(store))
    chosen = dict.fromkeys(name.lower() for name in listed(properties) or cards)
    models = [load_model(Store(store), find_card(cards, name)) for name in chosen]
    hertz = list(dict.fromkeys(map(frequency, listed(frequencies)))) or [DEFAULT_FREQUENCY]
    feature_sets = {name for model in models for name in model.card.feature_versions}
    for texts in structure_batches(structures, column):
        polymers = identify(texts)
        accepted, rejected = np.flatnonzero(polymers.accepted), np.flatnonzero(~polymers.accepted)
        usable = polymers.take(accepted)
        features = {name: feature_set(name).compute(usable) for name in feature_sets}
        tables = [predictions_table(model, usable.ids, features, hertz) for model in models]
        inputs = np.concatenate(
            [*(accepted.repeat(len(table) // max(len(accepted), 1)) for table in tables), rejected]
        )
        tables.append(pa.table({"reason": polymers.reasons.take(rejected)}))
        table = pa.concat_tables(tables, promote_options="default").add_column(
            0, "input", pa.array(texts, pa.string()).take(inputs)
        )
        yield table.take(np.argsort(inputs, kind="stable"))
