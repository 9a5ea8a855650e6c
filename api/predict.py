"""Predictions for given structures, in this process and without touching the store's results."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import scipy.linalg  # noqa: F401  # its BLAS, which the kernels call, must be loaded before it can be limited
from threadpoolctl import threadpool_limits

from polylib.api.arguments import Names, StoreLocation, Structures, listed
from polylib.api.conditions import At, Settings, points_asked
from polylib.api.inputs import Inputs, input_batches, input_column, with_own_columns
from polylib.api.properties import load_properties
from polylib.api.wide import widened
from polylib.identity.polymers import Polymers, identify
from polylib.models.model import Model, featurize
from polylib.properties.conditions import Point
from polylib.storage.schemas import predictions_schema, predictions_table, with_worded_objections
from polylib.storage.store import Store

if TYPE_CHECKING:
    import pandas

_THREADS = min(os.cpu_count() or 1, 4)  # one parser keeps no more than this busy


def predict(
    structures: Structures,
    properties: Names = (),
    frequencies: Settings = (),
    *,
    at: At | None = None,
    wide: bool = False,
    column: str | None = None,
    encoding: str | None = None,
    reaction: Names = (),
    store: StoreLocation = None,
) -> pandas.DataFrame:
    """Predict properties, each with a 95% interval.

    Args:
        structures: One or several, in any notation or by name, a DataFrame, or a file.
        properties: Their names; by default all.
        frequencies: In Hz or with a unit. A short form of ``at={"frequency": ...}``.
        at: One or several settings for each condition, by its name. Every combination is predicted, and a
            condition that is not named takes its model's default.
        wide: Give one row for each structure, with columns such as ``tg``, ``tg_lower`` and ``tg_upper``.
        column: The column of structures in a table; by default found by its content.
        encoding: Of a text file.
        reaction: For a table of monomers, the reactions to choose from where more than one fits.
        store: Where your own models are.

    Returns:
        A row for each structure, property and combination of settings, with a column for each condition.
        For a pass/fail property, ``value`` is the probability of a pass. ``objection`` says why a
        prediction is out of domain. A structure that is no linear polymer has one row, with only ``input``
        and ``reason``. A table's ``row`` numbers and its own columns follow. One whose name is taken ends in
        ``_own``.

    Example:
        >>> polylib.predict("*CC(*)c1ccccc1", ["tg", "eps"], at={"frequency": [60, "1 MHz"]})
    """
    batches = prediction_batches(
        structures, properties, frequencies, at, wide, column, encoding, reaction, store
    )
    return pa.concat_tables(batches).to_pandas()


def prediction_batches(
    structures: Structures,
    properties: Names,
    frequencies: Settings,
    at: At | None,
    wide: bool,
    column: str | None,
    encoding: str | None,
    reaction: Names,
    store: StoreLocation,
) -> Iterator[pa.Table]:
    """As `predict`, a batch at a time."""
    models = load_properties(Store(store), listed(properties))
    points = points_asked([model.card for model in models], at, frequencies)

    def predicted(inputs: Inputs, polymers: Polymers) -> pa.Table:
        table, owners = _rows_and_owners(inputs.texts, polymers, models, points)
        if wide:
            return with_own_columns(
                widened(table, owners, [model.card for model in models], points), inputs.own
            )
        return with_own_columns(table, None if inputs.own is None else inputs.own.take(owners))

    waiting = deque[Future[pa.Table]]()
    # Parsing holds the interpreter, but the kernels do not, so earlier batches are predicted meanwhile.
    with threadpool_limits(1), ThreadPoolExecutor(_THREADS) as threads:
        for inputs in input_batches(structures, column, encoding, reaction):
            waiting.append(threads.submit(predicted, inputs, identify(inputs.texts)))
            if len(waiting) > _THREADS:
                yield waiting.popleft().result()
        while waiting:
            yield waiting.popleft().result()


def predicted_rows(
    texts: list[str | None], polymers: Polymers, models: Sequence[Model], points: Sequence[Sequence[Point]]
) -> pa.Table:
    """Each polymer is predicted once, however often the texts repeat it."""
    return _rows_and_owners(texts, polymers, models, points)[0]


def _rows_and_owners(
    texts: list[str | None], polymers: Polymers, models: Sequence[Model], points: Sequence[Sequence[Point]]
) -> tuple[pa.Table, np.ndarray]:
    """The predictions, and the place of each row's text."""
    accepted, rejected = np.flatnonzero(polymers.accepted), np.flatnonzero(~polymers.accepted)
    places = polymers.ids.take(accepted).dictionary_encode().indices.to_numpy()
    distinct = polymers.take(accepted[np.unique(places, return_index=True)[1]])
    features, tables, inputs = featurize(models, distinct), [], []
    schema = predictions_schema(model.card for model in models)
    for model, own_points in zip(models, points, strict=True):
        rows_each = len(own_points)
        rows = (rows_each * places[:, None] + np.arange(rows_each)).ravel()
        table = predictions_table(model, distinct.ids, features, own_points).take(rows)
        tables.append(table.cast(pa.schema(map(schema.field, table.column_names))))
        inputs.append(accepted.repeat(rows_each))
    tables.append(pa.table({"reason": polymers.reasons.take(rejected)}))
    owners = np.concatenate([*inputs, rejected])
    order = np.argsort(owners, kind="stable")
    table = pa.concat_tables(tables, promote_options="default").select([*schema.names, "reason"]).take(order)
    written = input_column(texts).take(owners[order])
    return with_worded_objections(table).add_column(0, "input", written), owners[order]
