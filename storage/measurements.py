"""A user's table of measurements as labelled polymers: wide, with a column a target, or long."""

from __future__ import annotations

import operator
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from polylib.errors import PolyscreenError
from polylib.identity.polymers import Polymers, identify
from polylib.models.labels import Labelled, merge_labels
from polylib.storage.quantities import frequencies, numbers
from polylib.storage.tables import Table

Mask = NDArray[np.bool_]
_COMPARISONS = {
    ">=": operator.ge,
    "<=": operator.le,
    "!=": operator.ne,
    "=": operator.eq,
    ">": operator.gt,
    "<": operator.lt,
}
_CONDITION = re.compile(r"\s*(.+?)\s*(>=|<=|!=|=|>|<)=?\s*(.+?)\s*")
_FEW_KINDS = 50  # a column with no more distinct texts than this may name properties


@dataclass(frozen=True)
class Selection:
    """Which labels of a table to use."""

    where: Sequence[str] = ()  # conditions such as `property=Egc` or `temperature<=30`; all must hold
    frequency_column: str | None = None
    frequency_unit: str | None = None


def read_labels(table: Table, targets: Sequence[str], selection: Selection) -> list[Labelled]:
    """A target is a column or, in a long table, an entry of the column that names the properties."""
    batch = table.read()
    kept = np.ones(len(batch), np.bool_)
    for condition in selection.where:
        kept &= _holds(table, batch.cells, condition)
        if not kept.any():
            raise PolyscreenError(f"No row of {table.name} is left after --where {condition!r}.")
    cells, rows = batch.cells.filter(kept), batch.rows[kept]
    structures, hertz = identify(cells[table.structure].to_pylist()), _hertz(table, cells, selection)
    results = []
    for target in targets:
        column, chosen = _find_target(table, cells, target)
        own = np.flatnonzero(chosen)
        values = numbers(cells[column].take(own))
        if not np.isfinite(values).any() and len(texts := cells[column].take(own).drop_null()):
            raise PolyscreenError(
                f"{column!r} holds text such as {texts[0].as_py()!r}. A target must be plain numbers."
            )
        _refuse_mixed_properties(table, cells.take(own), structures.take(own), values)
        labels = (values, None if hertz is None else hertz[own], rows[own].tolist())
        results.append(merge_labels(structures.take(own), *labels, name=repr(target)))
    return results


def _holds(table: Table, cells: pa.Table, condition: str) -> Mask:
    match = _CONDITION.fullmatch(condition)
    if not match:
        raise PolyscreenError(
            f"--where {condition!r} must be a column, one of {' '.join(_COMPARISONS)}, and a value."
        )
    column, compare, wanted = cells[table.find(match[1])], _COMPARISONS[match[2]], match[3].strip("'\"")
    if np.isfinite(limit := numbers([wanted])[0]):
        return compare(numbers(column), limit)
    if compare not in (operator.eq, operator.ne):
        raise PolyscreenError(f"--where {condition!r} compares with text, which takes = or != only.")
    return compare(_entries_like(column, wanted), True)


def _entries_like(column: pa.ChunkedArray, wanted: str) -> Mask:
    return np.array([(cell or "").casefold() == wanted.casefold() for cell in column.to_pylist()], np.bool_)


def _hertz(table: Table, cells: pa.Table, selection: Selection) -> NDArray[np.float64] | None:
    if selection.frequency_column is None:
        return None
    column = table.find(selection.frequency_column)
    beside = rf"(?i)({re.escape(column)}|freq(uency)?)[\W_]*units?"
    units = [cells[other] for other in table.columns if re.fullmatch(beside, other)]
    return frequencies(cells[column], selection.frequency_unit or (units[0] if units else column))


def _find_target(table: Table, cells: pa.Table, target: str) -> tuple[str, Mask]:
    try:
        return table.find(target), np.ones(len(cells), np.bool_)
    except PolyscreenError as not_a_column:
        naming = [
            (other, rows)
            for other in _naming_columns(table, cells)
            if (rows := _entries_like(cells[other], target)).any()
        ]
        if not naming:
            raise
        values = [
            other
            for other in table.columns
            if re.fullmatch(r"(?i)(property[\W_]*)?value|label|result", other)
        ]
        if len(values) != 1:
            raise PolyscreenError(
                f"{target!r} is an entry of {naming[0][0]!r}, but which column has its values is unclear. "
                f"Give that column as --target, with --where '{naming[0][0]}={target}'."
            ) from not_a_column
        return values[0], naming[0][1]


def _naming_columns(table: Table, cells: pa.Table) -> list[str]:
    kinds = {
        column: cells[column].unique().drop_null() for column in table.columns if column != table.structure
    }
    return [
        column
        for column, found in kinds.items()
        if len(found) <= _FEW_KINDS and not any(kind[0] in "0123456789+-." for kind in found.to_pylist())
    ]


def _refuse_mixed_properties(
    table: Table, cells: pa.Table, structures: Polymers, values: NDArray[np.float64]
) -> None:
    """A long table's value column, taken whole, would average one polymer's different properties."""
    usable = np.isfinite(values) & structures.accepted
    values, polymers = (
        values[usable],
        np.unique(np.array(structures.ids.to_pylist(), str)[usable], return_inverse=True)[1],
    )

    def scatter_within(groups: np.ndarray, of: np.ndarray) -> np.ndarray:
        return of - (np.bincount(groups, of) / np.bincount(groups))[groups]

    if len(values) < 2 or np.var(scatter := scatter_within(polymers, values)) <= 0.1 * np.var(values):
        return
    for column in _naming_columns(table, cells):
        kinds, kind = np.unique(np.array(cells[column].to_pylist(), str)[usable], return_inverse=True)
        repeats = len(values) - len(np.unique(polymers * len(kinds) + kind))
        if repeats < 0.1 * (len(values) - polymers.max() - 1) and np.var(
            scatter_within(kind, scatter)
        ) < 0.9 * np.var(scatter):
            raise PolyscreenError(
                f"The labels mix several kinds of {column!r} ({', '.join(kinds[:8])}), which differ for one polymer. "
                f"Choose one, as with --where '{column}={kinds[0]}'."
            )
