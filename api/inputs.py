"""Structures in batches, each with the cells of its row, which go into the result beside it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pyarrow as pa

from polylib.api.arguments import Names, Structures, is_table, listed, refuse_unused
from polylib.notations.refusals import without_reason

if TYPE_CHECKING:
    from polylib.storage.reading.tables import Table

_BATCH, _LARGEST_BATCH = 8_000, 64_000
_MOST_BYTES = 16 << 20


@dataclass(frozen=True)
class Inputs:
    texts: list[str | None]
    own: pa.Table | None = None  # of a table: each row's number, and then its cells


def input_batches(
    structures: Structures, column: str | None, encoding: str | None = None, reaction: Names | None = None
) -> Iterator[Inputs]:
    """At least one batch, so that even no input gives a table."""
    if not is_table(structures):
        from polylib.storage.reading.structure_column import note_placeholders

        refuse_unused("a table", column=column, reaction=reaction)
        texts = [text if isinstance(text, str) else None for text in listed(structures)]
        note_placeholders(filter(None, texts[:_BATCH]))
        yield from (Inputs(texts[start:end]) for start, end in _spans(texts))
        return
    from polylib.storage.reading.tables import open_table

    table = open_table(structures, column, encoding=encoding, reaction=reaction)
    for structure, own in _large_batches(table):
        texts = structure.to_pylist()
        yield from (Inputs(texts[start:end], own[start:end]) for start, end in _spans(texts))


def _large_batches(table: Table) -> Iterator[tuple[pa.ChunkedArray, pa.Table]]:
    """The structures, and beside them the row numbers and the table's own columns. The last may be empty."""
    from polylib.storage.reading.column_types import column_types

    types = column_types(table)
    names = [name for name in table.columns if not (table.composition and name == table.structure)]
    schema = pa.schema([("row", pa.int64()), *((name, types[name]) for name in names)])
    structures, own = list[pa.Array](), list[pa.Table]()
    for batch in table.batches():
        if sum(map(len, own)) >= _LARGEST_BATCH or sum(part.nbytes for part in own) > _MOST_BYTES:
            yield pa.chunked_array(structures), pa.concat_tables(own)
            structures, own = [], []
        rows = pa.Array.from_buffers(pa.int64(), len(batch), [None, pa.py_buffer(batch.rows)])
        cells = [batch.cells[name].cast(types[name]) for name in names]
        structures += batch.cells[table.structure].chunks
        own.append(pa.Table.from_arrays([rows, *cells], schema=schema))
    yield pa.chunked_array(structures, pa.string()), pa.concat_tables(own) if own else schema.empty_table()


def _spans(texts: list[str | None]) -> Iterator[tuple[int, int]]:
    """A batch grows while the texts repeat, since a repeat costs next to nothing within one batch."""
    start = 0
    while True:
        end, distinct = start, set[str | None]()
        while end < len(texts) and end - start < _LARGEST_BATCH and len(distinct) < _BATCH:
            distinct.update(texts[end : end + _BATCH])
            end += _BATCH
        yield start, end
        if (start := end) >= len(texts):
            return


def input_column(texts: list[str | None]) -> pa.Array:
    """The texts as a result shows them. A refused row's reason has a column of its own."""
    return pa.array([text and without_reason(text) for text in texts], pa.string())


def with_own_columns(result: pa.Table, own: pa.Table | None) -> pa.Table:
    """The result's columns, then ``row`` and the table's own. One whose name is taken gets ``_own``."""
    if own is None:
        return result
    taken, theirs = {name.casefold() for name in result.column_names}, own.column_names[1:]
    names = result.column_names
    for name in own.column_names:
        is_renamed = False
        while name.casefold() in taken or (is_renamed and name.casefold() in map(str.casefold, theirs)):
            name, is_renamed = f"{name}_own", True
        taken.add(name.casefold())
        names.append(name)
    return pa.Table.from_arrays([*result.columns, *own.columns], names)
