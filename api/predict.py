"""Predictions for given structures, in this process and without touching the store's results."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from polylib.api.arguments import Names, StoreLocation, Structures, listed, structure_batches
from polylib.identity.polymers import identify
from polylib.models.model import Model, featurize
from polylib.storage.models import load_properties
from polylib.storage.reading.quantities import frequency
from polylib.storage.schemas import predictions_table
from polylib.storage.store import Store

if TYPE_CHECKING:
    import pandas

DEFAULT_FREQUENCY = 100.0  # Hz


def predict(
    structures: Structures,
    properties: Names = (),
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
    properties: Names,
    frequencies: float | str | Iterable[float | str],
    column: str | None,
    store: StoreLocation,
) -> Iterator[pa.Table]:
    models = load_properties(Store(store), listed(properties))
    hertz = list(dict.fromkeys(map(frequency, listed(frequencies)))) or [DEFAULT_FREQUENCY]
    for texts in structure_batches(structures, column):
        yield _predicted(texts, models, hertz)


def _predicted(texts: list[str | None], models: Sequence[Model], hertz: Sequence[float]) -> pa.Table:
    """Each polymer is predicted once, however often the texts repeat it."""
    polymers = identify(texts)
    accepted, rejected = np.flatnonzero(polymers.accepted), np.flatnonzero(~polymers.accepted)
    places = polymers.ids.take(accepted).dictionary_encode().indices.to_numpy()
    distinct = polymers.take(accepted[np.unique(places, return_index=True)[1]])
    features, tables, inputs = featurize(models, distinct), [], []
    for model in models:
        rows_each = len(hertz) if model.card.frequency_range_hz else 1
        rows = (rows_each * places[:, None] + np.arange(rows_each)).ravel()
        tables.append(predictions_table(model, distinct.ids, features, hertz).take(rows))
        inputs.append(accepted.repeat(rows_each))
    tables.append(pa.table({"reason": polymers.reasons.take(rejected)}))
    owners = np.concatenate([*inputs, rejected])
    order = np.argsort(owners, kind="stable")
    table = pa.concat_tables(tables, promote_options="default").take(order)
    return table.add_column(0, "input", pa.array(texts, pa.string()).take(owners[order]))
