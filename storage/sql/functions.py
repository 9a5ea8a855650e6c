"""The SQL functions `matches` and `similarity_to`. The chemistry is imported only when one is called."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

import duckdb
import numpy as np
import pyarrow as pa
from duckdb.func import FunctionNullHandling, PythonUDFType

from polylib.errors import PolyscreenError

if TYPE_CHECKING:
    from polylib.identity.polymers import Polymers


@contextmanager
def register(connection: duckdb.DuckDBPyConnection, sql: str) -> Iterator[None]:
    """Offer the functions that the query mentions, since defining them takes 20 ms.

    If the query fails in one, that error is raised as it is. DuckDB would bury it in a traceback.
    """
    errors: list[PolyscreenError] = []
    for name, function, kind in (("matches", _matches, "BOOLEAN"), ("similarity_to", _similarity, "FLOAT")):
        if name not in sql.lower():
            continue
        connection.create_function(
            name,
            _vectorized(function, errors),
            [duckdb.sqltype("VARCHAR")] * 2,
            duckdb.sqltype(kind),
            type=PythonUDFType.ARROW,
            null_handling=FunctionNullHandling.SPECIAL,
        )
    try:
        yield
    except (duckdb.Error, OSError):  # Arrow's reader of a result raises OSError
        if errors:
            raise errors[0] from None
        raise


def _matches(polymers: Polymers, pattern: str) -> np.ndarray:
    from polylib.patterns.matching import matches

    return matches(polymers, pattern)


def _similarity(polymers: Polymers, structure: str) -> np.ndarray:
    from polylib.patterns.similarity import similarity_to

    return similarity_to(polymers, structure)


def _vectorized(
    function: Callable[[Polymers, str], np.ndarray], errors: list[PolyscreenError]
) -> Callable[[pa.ChunkedArray, pa.ChunkedArray], pa.Array]:
    """The function over two columns. It is called once for each distinct value of the second."""

    def over_columns(structures: pa.ChunkedArray, arguments: pa.ChunkedArray) -> pa.Array:
        from polylib.identity.polymers import identify

        polymers = identify(structures.to_pylist())
        rows_of: dict[str, list[int]] = {}
        for row, argument in enumerate(arguments.to_pylist()):
            if argument is not None:
                rows_of.setdefault(argument, []).append(row)
        values = np.full(len(polymers), np.nan, np.float32)
        try:
            for argument, rows in rows_of.items():
                values[rows] = function(polymers.take(np.array(rows)), argument)
        except PolyscreenError as error:
            errors.append(error)
            raise
        return pa.array(values, mask=np.isnan(values) | ~polymers.accepted)  # DuckDB casts it to its type

    return over_columns
