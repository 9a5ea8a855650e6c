"""Columns of text: stripped, with nothing as null."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

Row = list[str]
Columns = list[pa.Array]
Stream = Callable[[], Iterator[Columns]]  # reads a table from its start, a batch at a time
_BATCH_CELLS = 1 << 20


def strings(texts: Sequence[str]) -> pa.Array:
    """As ``pa.array``, which would spend a fifth of a second on importing pandas."""
    encoded = [text.encode(errors="replace") for text in texts]
    offsets = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    return pa.StringArray.from_buffers(len(texts), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded)))


def tidy(column: pa.Array) -> pa.Array:
    column = pc.utf8_trim(column, " \t\r\n\f\v\u00a0\u2009\u202f\u3000\u200b\ufeff")
    filled = pc.cast(pc.binary_length(column), pa.bool_())
    return pc.if_else(filled, column, pa.nulls(len(column), pa.string())) if filled.false_count else column


def as_text(column: pa.Array) -> pa.Array:
    """A typed column as it would be written in a CSV file."""
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), pa.nulls(len(column), column.type), column)
    try:
        return pc.cast(column, pa.string())
    except (pa.ArrowNotImplementedError, pa.ArrowInvalid):  # lists, structs and raw bytes
        return strings(["" if value is None else str(value) for value in column.to_pylist()])


def batch_rows(width: int) -> int:
    return min(1 << 16, max(1, _BATCH_CELLS // max(width, 1)))


def transposed(rows: Iterable[Row], width: int, delimiter: str) -> Iterator[Columns]:
    """Ragged rows as columns. Surplus cells stay in the last column, so that no text is lost."""

    def fitted(row: Row) -> Row:
        if len(row) <= width:
            return row + [""] * (width - len(row))
        return [*row[: width - 1], delimiter.join(row[width - 1 :]).rstrip(delimiter + " ")]

    remaining = iter(rows)
    while batch := list(islice(remaining, batch_rows(width))):
        batch = [row if len(row) == width else fitted(row) for row in batch]
        yield [strings(column) for column in zip(*batch, strict=True)]
