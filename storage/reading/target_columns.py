"""Find a target's labels: in a column, in a column for each frequency, or in the rows that name it."""

from collections.abc import Mapping
from difflib import get_close_matches

import numpy as np
import pyarrow as pa

from polylib.errors import PolyscreenError
from polylib.models.sample import Mask
from polylib.storage.reading.hidden_conditions import FEW_KINDS
from polylib.storage.reading.looks import squashed
from polylib.storage.reading.numeric import VALUE_HEADER
from polylib.storage.reading.spectra import hertz_in_headers
from polylib.storage.reading.tables import Table
from polylib.storage.reading.where import entries_like

TargetColumns = Mapping[str, float | None]  # each with its header's frequency


def find_target(
    table: Table, cells: pa.Table, target: str, frequency_column: str | None, frequency_unit: str | None
) -> tuple[TargetColumns, Mask]:
    """The columns that hold its labels, and the rows that do."""
    every_row = np.ones(len(cells), np.bool_)

    def spectrum(stem: str) -> TargetColumns:
        return {} if frequency_column else hertz_in_headers(table, stem, frequency_unit)

    # A spectrum comes before a column that is found by a part of its header, as "eps (1 MHz)" is by "eps".
    if squashed(target) not in map(squashed, table.columns) and (columns := spectrum(target)):
        return columns, every_row
    try:
        return {table.find(target): None}, every_row
    except PolyscreenError as not_a_column:
        naming = [
            (other, rows)
            for other in _naming_columns(table, cells)
            if (rows := entries_like(cells[other], target)).any()
        ]
        # Headers that are only frequencies take any name, unless it is a slip for another column's.
        slip = get_close_matches(target.lower(), [other.lower() for other in table.columns], cutoff=0.75)
        if (naming or not slip) and (columns := spectrum("")):
            return columns, naming[0][1] if naming else every_row
        if not naming:
            raise
        values = list(filter(VALUE_HEADER.fullmatch, table.columns))
        if len(values) != 1:
            raise PolyscreenError(
                f"{target!r} is an entry of {naming[0][0]!r}, but which column has its values is unclear. "
                f"Give that column as --target, with --where '{naming[0][0]}={target}'."
            ) from not_a_column
        return {values[0]: None}, naming[0][1]


def _naming_columns(table: Table, cells: pa.Table) -> list[str]:
    kinds = {
        column: cells[column].unique().drop_null()
        for column in table.columns
        if column not in (table.structure, *table.composition)
    }
    return [
        column
        for column, found in kinds.items()
        if len(found) <= FEW_KINDS and not any(kind[0] in "0123456789+-." for kind in found.to_pylist())
    ]
