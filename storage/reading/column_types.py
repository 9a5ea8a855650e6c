"""Which of a table's own columns hold numbers."""

import pyarrow as pa
import pyarrow.compute as pc

from polylib.storage.reading.tables import Table

# A column is a number only if that loses nothing, so that 007 and a 20-digit id stay text.
NUMBER_TYPES = {
    "BIGINT": r"^-?(0|[1-9]\d{0,17})$",
    "DOUBLE": r"^-?(0|[1-9]\d{0,14})(\.\d+)?([eE][-+]?\d{1,2})?$",
}
_IN_ARROW = {"BIGINT": pa.int64(), "DOUBLE": pa.float64()}


def narrow(possible: list[str], cells: pa.ChunkedArray) -> None:
    """Drop the types, from the narrowest on, that cannot hold these cells."""
    while (
        possible
        and not pc.all(pc.match_substring_regex(cells, NUMBER_TYPES[possible[0]]), min_count=0).as_py()
    ):
        possible.pop(0)


def column_types(table: Table) -> dict[str, pa.DataType]:
    """The type that holds all of each column. The rows are read only as far as some column may be numbers."""
    possible = {column: list(NUMBER_TYPES) for column in table.columns}
    for batch in table.batches():
        for column, types in possible.items():
            narrow(types, batch.cells[column])
        if not any(possible.values()):
            break
    return {column: _IN_ARROW[types[0]] if types else pa.string() for column, types in possible.items()}
