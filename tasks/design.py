"""The stages of a search. A round is one Prefect task, which does the work of a screen's stages."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from hashlib import sha256
from inspect import unwrap
from time import perf_counter

import pyarrow as pa
import pyarrow.compute as pc

from polylib.designing.space import Choices
from polylib.designing.variety import varied
from polylib.storage.catalog import inputs_part, run_file
from polylib.storage.runs import PoolFile
from polylib.storage.sql.database import database, name, scan
from polylib.storage.store import Store
from polylib.tasks.commit import with_work
from polylib.tasks.design_request import DesignRequest
from polylib.tasks.engine.stage import stage
from polylib.tasks.read import stage_chunks
from polylib.tasks.request import Plan
from polylib.tasks.results import Nominated, Pool, Verified, Work, seconds_since
from polylib.tasks.screen import canonicalize, deduplicate, featurize, judge, predict

_SHORTLIST, _CONSIDERED = 100, 20_000  # nominations


@dataclass(frozen=True)
class Searched:
    """What the rounds have done so far."""

    verified: Verified  # whose catalog also lists the rounds' parts, which no reader sees before the commit
    file: PoolFile | None = None  # their rows
    work: Work = field(default_factory=Work)


@stage("round {number}")
def screen_round(
    plan: Plan,
    request: DesignRequest,
    before: Searched,
    number: int,
    choices: Choices,
    columns: Sequence[str],
) -> tuple[Searched, pa.Table]:
    """Predict and judge some choices. The table has the id and these columns for each of their polymers.

    A Prefect task costs a tenth of a second, so the screen's stages are called as plain functions.
    """
    store, verified = plan.store, before.verified
    pool = unwrap(write_pool)(store, verified, request, [choices], before.file.rows + 1 if before.file else 1)
    plan = plan.for_pool(pool.files)
    canonicalized = unwrap(canonicalize)(store, pool)
    deduplicated = unwrap(deduplicate)(plan, verified, canonicalized)
    featurized = unwrap(featurize)(plan, verified, deduplicated)
    predicted = unwrap(predict)(plan, verified, featurized)
    start = perf_counter()
    judged = judge(plan, verified, deduplicated, featurized, predicted)
    ids = pa.concat_tables(
        store.read_table(inputs_part(chunk), ["polymer_id"]) for chunk in pool.files[0].chunks
    )
    candidates = pa.concat_tables(
        store.read_table(plan.candidates_part(members), ["polymer_id", *columns])
        for members in deduplicated.shards
    )
    results = candidates.take(pc.index_in(ids["polymer_id"], candidates["polymer_id"].combine_chunks()))

    parts = [*canonicalized.parts, *deduplicated.parts, *featurized.parts, *predicted.parts]
    after = Searched(
        replace(verified, catalog=with_work(verified.catalog, parts, judged)),
        _joined(before.file, pool.files[0]),
        before.work + Work.of(pool, canonicalized, deduplicated, featurized, predicted, seconds_since(start)),
    )
    return after, results


@stage("read")
def write_pool(
    store: Store,
    verified: Verified,
    request: DesignRequest,
    batches: Iterable[Choices] | None,
    first_row: int = 1,
) -> Pool:
    """Write the polymers of some choices into the store as a pool, or with None those of the whole space."""
    start = perf_counter()
    table = request.pool(request.space.all_choices() if batches is None else batches, first_row)
    file = replace(stage_chunks(store, verified.edition, table), columns=request.column_types())
    return Pool([file], {}, {}, seconds_since(start))


def _joined(earlier: PoolFile | None, later: PoolFile) -> PoolFile:
    if earlier is None:
        return later
    content = sha256((earlier.sha256 + later.sha256).encode()).hexdigest()
    return replace(
        later, sha256=content, rows=earlier.rows + later.rows, chunks=earlier.chunks + later.chunks
    )


@stage("shortlist")
def shortlist(
    plan: Plan, request: DesignRequest, verified: Verified, pool: Pool, nominated: Nominated
) -> tuple[list[int], float | None]:
    """The ranks of a varied shortlist, and the ranked value of the best nomination."""
    if not nominated.counts["nominated"]:
        return [], None
    store, space, (file,) = plan.store, request.space, pool.files
    stored = {column: f"c{place}" for place, column in enumerate(file.columns)}
    monomers = ", ".join(stored[column] for column in space.monomer_columns)
    fractions = ", ".join(stored[column] for column in space.fraction_columns) or "1, 1"
    with database(store) as connection:
        rows = connection.sql(f"""
            SELECT DISTINCT ON (rank) rank, value, [{monomers}], [{fractions}]::DOUBLE[]
            FROM (
                SELECT rank, polymer_id, {name(plan.recipe.rank)} AS value
                FROM {scan(store, [run_file(verified.run_id, "nominations.parquet")])}
                WHERE rank <= {_CONSIDERED}
            ) JOIN {scan(store, map(inputs_part, file.chunks))} USING (polymer_id)
            ORDER BY rank, "row"
        """).fetchall()
    feeds = [{monomer: share for monomer, share in zip(*row[2:], strict=True) if monomer} for row in rows]
    return [rows[place][0] for place in varied(feeds, _SHORTLIST)], rows[0][1]
