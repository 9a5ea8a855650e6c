"""Shrink a store. New parts are written, the catalog is replaced, and only then are old parts deleted."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polylib.storage.catalog import Catalog, inputs_part, polymers_part, run_file, shard_of
from polylib.storage.runs import Run
from polylib.storage.sql.database import database, scan
from polylib.storage.store import Store, digest

_SHARD = 16_000  # rows to merge up to
_OURS = re.compile(r"scratch/.*|runs/\d{8}-\d{6}-\w{6}/.*|.*/[0-9a-f-]{20,41}\.(parquet|partial)")


def drop_runs(store: Store, catalog: Catalog, run_ids: Collection[str]) -> None:
    """Take runs out of the catalog, with the inputs and candidates that no other run shares."""
    catalog.runs = [run_id for run_id in catalog.runs if run_id not in run_ids]
    runs = [Run.load(store, run_id) for run_id in catalog.runs]
    needed = {part for run in runs for part in (*run.inputs, *run.candidates)}
    dropped = {*catalog.under("inputs"), *catalog.under("candidates")} - needed
    dropped |= {
        path for path in catalog.parts if path.startswith(tuple(run_file(run_id, "") for run_id in run_ids))
    }
    catalog.parts = {path: stamp for path, stamp in catalog.parts.items() if path not in dropped}
    catalog.settled = {path: ids for path, ids in catalog.settled.items() if path in needed}
    catalog.files = {
        key: file
        for key, file in catalog.files.items()
        if needed.issuperset(map(inputs_part, file["chunks"]))
    }


def compact_shards(store: Store, catalog: Catalog) -> None:
    """Merge small shards, with their features and predictions, leaving out polymers that no run has."""
    shards, derived = catalog.under("polymers"), defaultdict(list)
    for path in (*catalog.under("features"), *catalog.under("predictions")):
        derived[shard_of(path)].append(path)
    used = _used_rows(store, catalog, shards)
    written = []
    for group in _groups(used):
        untouched = len(group) == 1 and used[group[0]].all()
        parts = derived[group[0]]
        if not untouched or len(parts) > len({PurePosixPath(path).parent for path in parts}):
            written += _merge(store, {shard: used[shard] for shard in group}, derived)
            catalog.forget([polymers_part(shard) for shard in group])
    stamps = store.part_stamps()
    catalog.parts |= {path: stamps[path] for path in written}


def sweep(store: Store, catalog: Catalog) -> None:
    """Delete the parts that the catalog does not list, those of interrupted runs among them."""
    store.remove(path for path in store.part_stamps() if path not in catalog.parts and _OURS.fullmatch(path))
    if store.is_local and store.exists("runs"):
        for folder in store.fs.ls(store.locate("runs")):
            if store.fs.isdir(folder) and not store.fs.ls(folder):
                store.fs.rmdir(folder)


def _used_rows(store: Store, catalog: Catalog, shards: list[str]) -> dict[str, np.ndarray]:
    if not shards:
        return {}
    inputs = scan(store, catalog.under("inputs"), ", union_by_name = true")
    used = (
        f"unhex(polymer_id) IN (SELECT unhex(polymer_id) FROM {inputs})"
        if catalog.under("inputs")
        else "false"
    )
    with database(store) as connection:
        rows = connection.execute(
            f"SELECT file_index::INTEGER AS shard, coalesce({used}, false) AS used "
            f"FROM {scan(store, shards)} ORDER BY file_index, file_row_number"
        ).fetchnumpy()
    starts = np.searchsorted(rows["shard"], np.arange(1, len(shards)))
    return dict(zip(map(shard_of, shards), np.split(np.asarray(rows["used"]), starts), strict=True))


def _groups(used: dict[str, np.ndarray]) -> Iterator[list[str]]:
    group: list[str] = []
    total = 0
    for shard in sorted(used, key=lambda shard: used[shard].sum()):
        if group and total + used[shard].sum() > _SHARD:
            yield group
            group, total = [], 0
        group.append(shard)
        total += used[shard].sum()
    if group:
        yield group


def _merge(store: Store, used: dict[str, np.ndarray], derived: dict[str, list[str]]) -> list[str]:
    merged = digest([(shard, rows.tobytes(), derived[shard]) for shard, rows in used.items()])
    pieces, offset = defaultdict(list), 0
    for shard, rows in used.items():
        pieces[polymers_part(merged)].append(store.read_table(polymers_part(shard)).filter(rows))
        renumbered = pa.array(np.cumsum(rows) - 1 + offset, pa.int32(), mask=~rows)
        offset += rows.sum()
        for path in derived[shard]:
            table = store.read_table(path)
            table = table.set_column(table.column_names.index("row"), "row", renumbered.take(table["row"]))
            pieces[f"{PurePosixPath(path).parent}/{merged}-{merged}.parquet"].append(
                table.filter(pc.is_valid(table["row"]))
            )
    tables = {path: table for path, parts in pieces.items() if len(table := pa.concat_tables(parts))}
    for path, table in tables.items():
        store.write_table(path, table)
    return list(tables)
