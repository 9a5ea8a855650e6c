"""Admit only SQL that cannot write. DuckDB's locked configuration does not stop a COPY."""

import re
from functools import cache

import duckdb

from polylib.errors import PolyscreenError

_REFUSAL = "SQL cannot change the store, or write any file."
_WRITES_OR_RUNS_HIDDEN_SQL = re.compile("enable_logging|enable_profiling|json_execute_serialized_sql")
# Of the others, some read files, some write a log or a profile, and one runs a query from a text.
_HARMLESS_TABLE_FUNCTIONS = {
    "range", "generate_series", "unnest", "repeat", "glob", "histogram", "histogram_values", "summary",
    "json_each", "json_tree", "duckdb_columns", "duckdb_functions", "duckdb_tables", "duckdb_views",
}  # fmt: skip
_CALLED = re.compile(
    r"\b(\w+)\b(?=[^\w,(]*+\(|[^\w,(/-]*+(?:/\*|--))", re.ASCII
)  # a comment may come between


def one_query(connection: duckdb.DuckDBPyConnection, sql: str) -> duckdb.Statement:
    statements = connection.extract_statements(sql)
    kinds = [statement.type for statement in statements]
    is_pivot = kinds == [duckdb.StatementType.MULTI] and _is_subquery(connection, sql)
    if not (is_pivot or kinds == [duckdb.StatementType.SELECT]) or _WRITES_OR_RUNS_HIDDEN_SQL.search(
        sql.lower()
    ):
        raise PolyscreenError(
            f"Give one query (SELECT, FROM, PIVOT, DESCRIBE, SHOW or SUMMARIZE). {_REFUSAL}"
        )
    # A SELECT may have a COPY ... TO in its WITH clause.
    keywords = _keywords(sql)
    if b"copy" in keywords and b"to" in keywords[keywords.index(b"copy") :]:
        raise PolyscreenError(f'{_REFUSAL} Use --output. If a column is named copy, write it as "copy".')
    return statements[0]


def refuse_table_functions(sql: str) -> None:
    """For a query that may name only the store's views. DuckDB has no setting for this."""
    if refused := sorted(set(_CALLED.findall(sql.lower())) & _table_functions() - _HARMLESS_TABLE_FUNCTIONS):
        raise PolyscreenError(f"Here, SQL reads only the store's views, and cannot call {refused[0]}.")


@cache
def _table_functions() -> set[str]:
    with duckdb.connect() as connection:
        select = "SELECT function_name FROM duckdb_functions() WHERE function_type LIKE 'table%'"
        return {name for (name,) in connection.execute(select).fetchall()}


def _keywords(sql: str) -> list[bytes]:
    content, word = sql.encode().lower(), re.compile(rb"\w+")
    starts = (offset for offset, kind in duckdb.tokenize(sql) if kind == duckdb.token_type.keyword)
    return [found[0] for start in starts if (found := word.match(content, start))]


def _is_subquery(connection: duckdb.DuckDBPyConnection, sql: str) -> bool:
    """Any statement with a PIVOT in it has the type MULTI, a CREATE too. Only a query parses after FROM."""
    content = bytearray(sql.encode())
    for offset, _ in duckdb.tokenize(sql):
        if content[offset : offset + 1] == b";":
            content[offset] = ord(" ")
    try:
        connection.extract_statements(f"FROM (\n{content.decode()}\n)")
    except duckdb.ParserException:
        return False
    return True
