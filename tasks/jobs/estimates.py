"""Features and predictions for those rows of a shard that lack them."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from polylib.features.sets import feature_set
from polylib.features.table import Features
from polylib.identity.polymers import Polymers
from polylib.models.card import Card
from polylib.properties.conditions import Point
from polylib.screening.recipe import Recipe
from polylib.storage.catalog import features_folder, polymers_part, predictions_folder
from polylib.storage.models import load_model
from polylib.storage.schemas import (
    POLYMERS,
    features_of,
    features_table,
    predictions_schema,
    predictions_table,
)
from polylib.storage.store import Store, digest
from polylib.tasks.jobs.guard import Guard
from polylib.tasks.jobs.shard_rows import ShardRows

Rows = NDArray[np.int64]
Parts = Mapping[str, Sequence[str]]  # one shard's parts, by feature set or by model


def featurize_shard(
    store: Store, guard: Guard, members: ShardRows, name: str, parts: Sequence[str]
) -> tuple[str | None, int, dict[int, str]]:
    """The new part, if any; how many polymers were featurized; and the row and id of each one left out."""
    rows, kind = members.rows, feature_set(name)
    for part in parts:
        rows = np.setdiff1d(rows, store.read_table(part, ["row"])["row"].to_numpy())
    if not len(rows):
        return None, 0, {}
    polymers = _polymers(store, members)
    left_out = {row: polymers.ids[row].as_py() for row in guard.culprits}
    rows = np.setdiff1d(rows, guard.culprits).astype(np.int64)
    path = f"{features_folder(name, kind.version)}/{members.shard}-{digest(rows.tobytes())}.parquet"
    if store.exists(path):  # from a run that was cut short
        return path, 0, left_out

    def compute(batch: Rows) -> pa.Table:
        chosen = polymers.take(batch)
        table = features_table(kind.compute(chosen), kind.meanings)
        return table.add_column(0, "polymer_id", chosen.ids)

    store.write_table(path, guard.run(store, compute, rows))
    return path, len(rows), left_out


def predict_shard(
    store: Store,
    recipe: Recipe,
    cards: Sequence[Card],
    members: ShardRows,
    features: Parts,
    predictions: Parts,
) -> tuple[list[str], int]:
    """The new parts, and for how many pairs of polymer and model anything was predicted."""
    rows, written, count = members.rows, [], 0
    loaded: dict[str, tuple[pa.Array, Features]] = {}
    # Models share work only through the same `Features` object, so each subset of the rows is taken once.
    subsets: dict[bytes, dict[str, Features]] = {}
    for card in cards:
        points = recipe.points(card)
        stored = stored_predictions(store, card, predictions[card.model_id])
        missing = np.column_stack([positions_at(stored, rows, card, point) < 0 for point in points])
        if not missing.any():
            continue
        content = digest(members.bits, points, missing.tobytes())
        path = f"{predictions_folder(card.model_id)}/{members.shard}-{content}.parquet"
        written.append(path)
        if store.exists(path):
            continue
        for name in card.feature_versions.keys() - loaded.keys():
            loaded[name] = _features_to_predict_from(store, members, name, features[name])
        needed = np.flatnonzero(missing.any(axis=1))
        own = subsets.setdefault(needed.tobytes(), {})
        for name in loaded.keys() - own.keys():
            _, whole = loaded[name]
            own[name] = whole if len(needed) == len(rows) else whole.take(needed)
        table = predictions_table(load_model(store, card), loaded["periodic"][0].take(needed), own, points)
        table = table.append_column("row", pa.array(rows[needed].repeat(missing.shape[1]), pa.int32()))
        store.write_table(path, _take(table, np.flatnonzero(missing[needed])))
        count += len(needed)
    return written, count


def _features_to_predict_from(
    store: Store, members: ShardRows, name: str, parts: Sequence[str]
) -> tuple[pa.Array, Features]:
    """The ids and features of these rows. Copolymers need their chains', which are few and are not stored."""
    units = store.read_table(polymers_part(members.shard), ["psmiles"])["psmiles"]
    if pc.any(pc.match_substring(units, "|")).as_py():
        polymers = _polymers(store, members).take(members.rows)
        return polymers.ids, feature_set(name).compute(polymers)
    return stored_features(store, members, name, parts)


def stored_features(
    store: Store, members: ShardRows, name: str, parts: Sequence[str]
) -> tuple[pa.Array, Features]:
    table = pa.concat_tables([store.read_table(part) for part in parts])
    table = _take(table, _positions(table["row"].to_numpy(), np.arange(len(table)), members.rows))
    return table["polymer_id"].combine_chunks(), features_of(table, feature_set(name).meanings)


def _polymers(store: Store, members: ShardRows) -> Polymers:
    return Polymers(store.read_table(polymers_part(members.shard), POLYMERS.names))


def stored_predictions(
    store: Store, card: Card, parts: Sequence[str], columns: Sequence[str] = ()
) -> pa.Table:
    """One model's parts of a shard, end to end: ``row``, the model's conditions, and these columns."""
    read = ["row", *(condition.column for condition in card.conditions), *columns]
    if not parts:
        return predictions_schema([card]).append(pa.field("row", pa.int32())).empty_table().select(read)
    return pa.concat_tables([store.read_table(part, read) for part in parts])


def positions_at(stored: pa.Table, rows: Rows, card: Card, point: Point) -> Rows:
    """Where the prediction at this point is for each of a shard's rows; -1 if it is not stored."""
    matches = np.ones(len(stored), bool)
    for condition in card.conditions:
        matches &= stored[condition.column].to_numpy() == point[condition.name]
    matching = np.flatnonzero(matches)
    return _positions(stored["row"].to_numpy()[matching], matching, rows)


def _positions(stored_rows: Rows, positions: Rows, rows: Rows) -> Rows:
    position_of = np.full(max(rows.max(initial=0), stored_rows.max(initial=0)) + 1, -1)
    position_of[stored_rows] = positions
    return position_of[rows]


def _take(table: pa.Table, rows: Rows) -> pa.Table:
    """Without a copy in the usual case, where it is all of them in order."""
    return table if np.array_equal(rows, np.arange(len(table))) else table.take(rows)
