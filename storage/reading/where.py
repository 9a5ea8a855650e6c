"""Choose a table's rows by a rule such as ``property=Egc`` or ``temperature<=30``."""

import operator
import re

import numpy as np
import pyarrow as pa

from polylib.errors import PolyscreenError
from polylib.models.sample import Mask
from polylib.properties.amounts import amounts
from polylib.properties.quantities import numbers
from polylib.storage.reading.tables import Table

_COMPARISONS = {
    ">=": operator.ge,
    "<=": operator.le,
    "!=": operator.ne,
    "=": operator.eq,
    ">": operator.gt,
    "<": operator.lt,
}
_FILTER = re.compile(r"\s*(.+?)\s*(>=|<=|!=|=|>|<)=?\s*(.+?)\s*")


def rows_where(table: Table, cells: pa.Table, rule: str) -> Mask:
    match = _FILTER.fullmatch(rule)
    if not match:
        raise PolyscreenError(
            f"--where {rule!r} must be a column, one of {' '.join(_COMPARISONS)}, and a value."
        )
    column, compare, wanted = (cells[table.find(match[1])], _COMPARISONS[match[2]], match[3].strip("'\""))
    if np.isfinite(limit := numbers([wanted])[0]):
        found = amounts(column)
        # Among 1 kHz and 1 MHz, a bare limit could be in either unit.
        comparable = (found.units == "") | (len(set(found.units) - {""}) == 1)
        return compare(np.where(comparable, found.values, np.nan), limit)
    if compare not in (operator.eq, operator.ne):
        raise PolyscreenError(f"--where {rule!r} compares with text, which takes = or != only.")
    return compare(entries_like(column, wanted), True)


def entries_like(column: pa.ChunkedArray, wanted: str) -> Mask:
    return np.array([(cell or "").casefold() == wanted.casefold() for cell in column.to_pylist()], np.bool_)
