"""Read-only SQL over a store."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager

import duckdb
import pyarrow as pa

from polylib.errors import PolyscreenError
from polylib.storage.catalog import Catalog
from polylib.storage.checksums import check_before_reading
from polylib.storage.runs import Run
from polylib.storage.sql.changes import changes_query
from polylib.storage.sql.database import confinement, database, name
from polylib.storage.sql.functions import register
from polylib.storage.sql.read_only import one_query, refuse_table_functions
from polylib.storage.sql.views import file_rows, view_definitions
from polylib.storage.store import Store

_BATCH = 65_536
_ASKS_FOR_EVERY_VIEW = {"show", "information_schema", "duckdb_views", "duckdb_columns", "sqlite_master"}


def query(store: Store, sql: str, run_id: str | None = None) -> pa.Table:
    with stream(store, sql, run_id) as batches:
        return pa.concat_tables(batches)


@contextmanager
def stream(store: Store, sql: str, run_id: str | None = None) -> Iterator[Iterator[pa.Table]]:
    """The result in batches, so that it need not fit in memory. An empty result gives one empty batch."""
    with (
        database(store) as connection,
        register(connection, sql),
        _prepared(connection, store, sql, run_id) as relation,
    ):
        yield _tables(relation.to_arrow_reader(_BATCH))


def confined_query(store: Store, sql: str, run_id: str | None, rows: int, seconds: float) -> pa.Table:
    """For a query from a browser: it reads no file outside the store, and gives at most so many rows."""
    refuse_table_functions(sql)
    with (
        database(store) as connection,
        register(connection, sql),
        confinement(connection, store, seconds),
        _prepared(connection, store, sql, run_id) as relation,
    ):
        return relation.limit(rows).to_arrow_reader(_BATCH).read_all()


@contextmanager
def _prepared(
    connection: duckdb.DuckDBPyConnection, store: Store, sql: str, run_id: str | None
) -> Iterator[duckdb.DuckDBPyRelation]:
    statement = one_query(connection, sql)
    # Defining a view opens its files, so only those that the query mentions are defined.
    words, views = set(re.findall(r"\w+", sql.lower())), view_definitions(store, run_id)
    unqualified = set(re.findall(r"(?<!history\.)\b\w+", sql.lower()))
    connection.execute("CREATE SCHEMA history; CREATE SCHEMA study")
    for view, definition in views.items():
        mentioned = words.issuperset(view.split(".")) if "." in view else view in unqualified
        if mentioned or words & _ASKS_FOR_EVERY_VIEW:
            connection.execute(f"CREATE VIEW {'.'.join(map(name, view.split('.')))} AS {definition()}")
    connection.execute("SET lock_configuration = true")
    try:
        yield connection.sql(statement)
    except duckdb.CatalogException as error:
        known = ", ".join(view for view in views if not view.startswith("history."))
        raise PolyscreenError(f"{str(error).splitlines()[0]}\nThe views are {known}.") from error


def _tables(reader: pa.RecordBatchReader) -> Iterator[pa.Table]:
    """DuckDB's batches may be tiny. They are joined, since the first table sets the printed widths."""
    held, rows, is_first = [], 0, True
    for batch in reader:
        held.append(batch)
        if (rows := rows + len(batch)) >= _BATCH // 2:
            yield pa.Table.from_batches(held)
            held, rows, is_first = [], 0, False
    if held or is_first:
        yield pa.Table.from_batches(held, reader.schema)


def count_rejects(store: Store, run: Run) -> int:
    """This reads the parts directly, so that it also works for a run that is not yet committed."""
    with database(store) as connection:
        counts = [
            f"SELECT count(*) FROM ({file_rows(store, run, file, rejected=True)})" for file in run.files
        ]
        return sum(connection.execute(count).fetchall()[0][0] for count in counts)


def changes_between(store: Store, catalog: Catalog, run: Run, earlier: Run) -> pa.Table:
    """As the view `changes`, for any two runs."""
    check_before_reading(store, catalog, [*run.parts, *earlier.parts])
    with database(store) as connection:
        return connection.sql(changes_query(store, run, earlier)).to_arrow_reader().read_all()
