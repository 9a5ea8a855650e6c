"""The numbers in the pool's own columns that a recipe reads, from the row that counts for each polymer."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polylib.errors import PolyscreenError
from polylib.properties.quantities import numbers
from polylib.screening.recipe import COUNTED_ROW, Fact, Recipe
from polylib.screening.selection import holds
from polylib.storage.catalog import inputs_part, polymers_part
from polylib.storage.reading.looks import squashed
from polylib.storage.runs import PoolFile
from polylib.storage.sql.database import database, name, scan
from polylib.storage.store import Store
from polylib.tasks.jobs.shard_rows import ShardRows


def stage_pool_values(
    store: Store, recipe: Recipe, files: Sequence[PoolFile], shards: Sequence[ShardRows]
) -> list[str]:
    """Leave each shard's values in the store. Returns a warning for each column with cells that were lost."""
    warnings: list[str] = []
    rows = pa.concat_tables(rows_of(store, recipe, file, place, warnings) for place, file in enumerate(files))
    counted_file, counted_row = COUNTED_ROW
    with database(store) as connection:
        connection.register("pool", rows)
        values = connection.sql(f"""
            SELECT file_index::BIGINT AS "#shard", counted.* EXCLUDE (polymer_id)
            FROM {scan(store, (polymers_part(members.shard) for members in shards))}
            LEFT JOIN (
                SELECT DISTINCT ON (polymer_id) * FROM pool
                ORDER BY {", ".join([*preferences(recipe), counted_file, counted_row])}
            ) AS counted USING (polymer_id)
            ORDER BY file_index, file_row_number
        """).to_arrow_table()
    starts = np.searchsorted(values["#shard"].to_numpy(), range(len(shards)))
    names = [own.name for own in files]
    for members, start in zip(shards, starts, strict=True):
        own = values.take(start + members.rows)
        place = own.column_names.index(counted_file)
        store.write_table(_staged(members), own.set_column(place, counted_file, pc.take(names, own[place])))
    return warnings


def read_pool_values(store: Store, members: ShardRows) -> pa.Table:
    return store.read_table(_staged(members))


def _staged(members: ShardRows) -> str:
    return f"scratch/{members.shard}-values.parquet"


def preferences(recipe: Recipe) -> list[str]:
    """A row that meets every bound comes first, and among those the most favourable.

    A swept bound is left open, and its column is compared first, so one row serves for every threshold.
    """
    columns = {fact.column for fact in recipe.pool_facts}
    swept = [bound for bound in recipe.sweep if bound.column in columns]
    required = [bound for bound in recipe.filters if bound.column in columns]
    open_side = [(bound.column, bound.side) for bound in swept[:1]]
    fixed = [holds(recipe, bound) for bound in required if (bound.column, bound.side) not in open_side]
    more_is_better = [(bound.column, bound.side == "min") for bound in swept[:1]]
    more_is_better += [(recipe.rank, recipe.highest_first)] * (recipe.rank in columns)
    more_is_better += [(bound.column, bound.side == "min") for bound in required]
    filled = " AND ".join(f"{name(fact.column)} IS NOT NULL" for fact in recipe.pool_facts)
    favoured = [f"{name(column)} {'DESC' if more else 'ASC'} NULLS LAST" for column, more in more_is_better]
    meets = [f"coalesce({' AND '.join(fixed)}, false) DESC"] if fixed else []
    return [*meets, *favoured[: len(open_side)], f"({filled}) DESC", *favoured[len(open_side) :]]


def rows_of(store: Store, recipe: Recipe, file: PoolFile, place: int, warnings: list[str]) -> pa.Table:
    stored = {fact: _stored_as(file, fact) for fact in recipe.pool_facts}
    read = ["polymer_id", "row", *dict.fromkeys(filter(None, stored.values()))]
    cells = pa.concat_tables(store.read_table(inputs_part(chunk), read) for chunk in file.chunks)
    columns = dict(zip(COUNTED_ROW, (pa.repeat(place, len(cells)), cells["row"]), strict=True))
    for fact, column in stored.items():
        if not column:
            warnings.append(f"{file.name} has no column {fact.subject!r}, so its rows meet no bound on it.")
            columns[fact.column] = pa.nulls(len(cells), pa.float64())
            continue
        try:
            values = numbers(cells[column])
        except PolyscreenError as error:
            raise PolyscreenError(f"{file.name}, column {fact.subject!r}: {error}") from error
        missing = ~np.isfinite(values)
        if len(lost := np.flatnonzero(missing & pc.is_valid(cells[column]).to_numpy())):
            warnings.append(
                f"{file.name}: {len(lost):,} cells of {fact.subject!r} are not numbers, and meet no bound. "
                f"The first is {cells[column][lost[0]].as_py()[:40]!r}, in row {cells['row'][lost[0]]}."
            )
        columns[fact.column] = pa.array(values, mask=missing)
    return pa.table({"polymer_id": cells["polymer_id"], **columns})


def _stored_as(file: PoolFile, fact: Fact) -> str | None:
    """Files may differ in case and spacing. One with another unit in its header has another column."""
    for simplify in (str, squashed):
        for place, column in enumerate(file.columns):
            if simplify(column) == simplify(fact.subject):
                return f"c{place}"
    return None
