"""A user's table of measurements as labelled polymers: with a column a target or a frequency, or long."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from polylib.errors import PolyscreenError
from polylib.identity.polymers import identify
from polylib.models.measurements import Measurements
from polylib.models.sample import Rows
from polylib.properties.amounts import outcomes
from polylib.properties.conditions import FREQUENCY
from polylib.properties.declaration import NUMBER, PASS_FAIL, Property
from polylib.properties.quantities import check_frequency_unit
from polylib.storage.reading.conditions import (
    ConditionColumn,
    categories_of,
    column_called,
    in_standard_order,
    read_condition,
    with_directions,
)
from polylib.storage.reading.hidden_conditions import (
    FEW_KINDS,
    LabelRows,
    evident_conditions,
    refuse_hidden_conditions,
)
from polylib.storage.reading.numeric import NumericColumn, read_numeric
from polylib.storage.reading.spectra import hertz_in_column
from polylib.storage.reading.tables import Table
from polylib.storage.reading.target_columns import TargetColumns, find_target
from polylib.storage.reading.where import rows_where

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Selection:
    """Which labels of a table to use, and which columns say how they were measured."""

    where: Sequence[str] = ()  # rules such as `property=Egc` or `temperature<=30`; all must hold
    condition: Sequence[str] = ()
    falls_with: Sequence[str] = ()
    rises_with: Sequence[str] = ()
    source: str | None = None
    reference: str | None = None
    frequency_column: str | None = None
    frequency_unit: str | None = None

    def __post_init__(self) -> None:
        if self.frequency_unit is not None:
            check_frequency_unit(self.frequency_unit)
        if self.reference is not None and not self.source:
            raise PolyscreenError("--reference needs --source, the column in which that name stands.")


def read_measurements(
    table: Table, targets: Sequence[str], selection: Selection, units: Sequence[str] = ()
) -> list[Measurements]:
    """A target is a column, an entry of a column that names properties, or a column per frequency.

    `units` has the unit wanted for each target. Without them, each keeps the one that the table gives it.
    """
    batch = table.read()
    kept = np.ones(len(batch), np.bool_)
    for rule in selection.where:
        kept &= rows_where(table, batch.cells, rule)
        if not kept.any():
            raise PolyscreenError(f"No row of {table.name} is left after --where {rule!r}.")
    cells, rows = batch.cells.filter(kept), batch.rows[kept]
    structures = identify(cells[table.structure].to_pylist())
    located = [
        find_target(table, cells, target, selection.frequency_column, selection.frequency_unit)
        for target in targets
    ]
    in_use = {table.structure, *table.composition, *(column for columns, _ in located for column in columns)}
    other_columns = [column for column in table.columns if column not in in_use]

    results = []
    for place, (target, (columns, chosen)) in enumerate(zip(targets, located, strict=True)):
        own, label_cells, hertz = _one_label_a_row(cells, np.flatnonzero(chosen), columns)
        kind, found = _read_labels(
            table, label_cells, target, next(iter(columns)), units[place] if units else None
        )
        polymers = structures.take(own)
        ids = polymers.ids.fill_null("").dictionary_encode().indices.to_numpy()
        labels = LabelRows(
            target, table, label_cells, ids, found.values, np.isfinite(found.values) & polymers.accepted
        )
        sources, source_names = _sources(labels, selection, found.exclusions)
        conditions = _conditions(labels, selection, other_columns, hertz, sources)
        declared = Property(
            kind=kind,
            unit=found.unit,
            conditions=tuple(one.condition for one in conditions),
            sources=source_names,
        )
        results.append(
            Measurements(
                structures=polymers,
                values=found.values,
                declared=declared,
                settings={one.condition.name: one.settings for one in conditions},
                sources=sources,
                noises=found.noises,
                rows=rows[own],
                exclusions=found.exclusions,
            )
        )
    return results


def _one_label_a_row(
    cells: pa.Table, rows: Rows, columns: TargetColumns
) -> tuple[Rows, pa.Table, np.ndarray | None]:
    """Each label's row, its cells and its header's frequency. A spectrum is stacked in its first column."""
    cells = cells.take(rows)
    if len(columns) == 1:
        return rows, cells, None
    filled = np.column_stack([cells[column].is_valid().to_numpy() for column in columns])
    filled[:, 0] |= ~filled.any(axis=1)  # a gap in a spectrum is no fault, but an empty row is reported
    places, frequency = np.nonzero(filled)
    stacked = pa.chunked_array([chunk for column in columns for chunk in cells[column].chunks], pa.string())
    labels = stacked.take(frequency * len(cells) + places)
    long = cells.drop_columns(list(columns)).take(places).append_column(next(iter(columns)), labels)
    return rows[places], long, np.array(list(columns.values()))[frequency]


def _read_labels(
    table: Table, cells: pa.Table, target: str, column: str, unit: str | None
) -> tuple[str, NumericColumn]:
    """The kind of property, and its values."""
    if (passes := outcomes(cells[column])) is not None:
        unclear = np.isnan(passes) & cells[column].is_valid().to_numpy()
        exclusions = np.where(unclear, "the label is neither a pass nor a fail", "")
        return PASS_FAIL, NumericColumn(passes, np.zeros(len(passes)), "", exclusions, {})
    found = read_numeric(table, cells, column, unit)
    if not np.isfinite(found.values).any() and len(texts := cells[column].drop_null()):
        raise PolyscreenError(
            f"{column!r} holds text such as {texts[0].as_py()!r}. A target must be numbers, or yes and no."
        )
    for own, count in found.converted.items():
        log.warning(f"{target}: {count:,} labels are converted from {own} to {found.unit}.")
    if found.renamed and found.unit:
        log.warning(
            f"{target}: {found.renamed!r} cannot be converted to {found.unit}, so the numbers are taken as "
            f"{found.unit} as they stand."
        )
    return NUMBER, found


def _sources(
    labels: LabelRows, selection: Selection, exclusions: np.ndarray
) -> tuple[np.ndarray | None, tuple[str, ...]]:
    """Each label's source, and all of them with the reference first."""
    if not selection.source:
        return None, ()
    sources = categories_of(labels.cells[labels.table.find(selection.source)])
    names = [name for name in dict.fromkeys(sources[labels.usable & (exclusions == "")]) if name]
    if not 0 < len(names) <= FEW_KINDS:
        raise PolyscreenError(
            f"--source {selection.source!r} names {len(names):,} sources of {labels.target!r}, and must name "
            f"from 1 to {FEW_KINDS}. Give minor sources one name, such as 'other'."
        )
    wanted = names[0] if selection.reference is None else str(selection.reference).strip()
    reference = next((name for name in names if name.casefold() == wanted.casefold()), None)
    if reference is None:
        raise PolyscreenError(
            f"--reference {wanted!r} is no source of {labels.target!r}. Choose from {', '.join(names)}."
        )
    why = ", the source of the first usable row" * (selection.reference is None)
    log.info(f"{labels.target}: predictions stand for {reference!r}{why}.")
    return sources, (reference, *sorted(set(names) - {reference}))


def _conditions(
    labels: LabelRows,
    selection: Selection,
    other_columns: Sequence[str],
    header_hertz: np.ndarray | None,
    sources: np.ndarray | None,
) -> list[ConditionColumn]:
    """Those that were asked for and those that are evident, once no other column accounts for the scatter."""
    table, cells = labels.table, labels.cells
    conditions = []
    if header_hertz is not None:
        conditions.append(ConditionColumn("", FREQUENCY, header_hertz))
    elif selection.frequency_column:
        column = table.find(selection.frequency_column)
        hertz = hertz_in_column(table, cells, column, selection.frequency_unit)
        conditions.append(ConditionColumn(column, FREQUENCY, hertz))
    elif selection.frequency_unit:
        raise PolyscreenError("--frequency-unit needs --frequency-column, or a column per frequency.")
    source_column = selection.source and table.find(selection.source)
    for name in selection.condition:
        column = _condition_column(table, name)
        if column not in other_columns or column == source_column:
            raise PolyscreenError(f"--condition {name!r} is already the structure, a target or the source.")
        if all(column != own.column for own in conditions):
            conditions.append(read_condition(table, cells, column, [own.condition for own in conditions]))

    def unused() -> list[str]:
        used = {source_column, *(own.column for own in conditions)}
        return [column for column in other_columns if column not in used]

    if labels.usable.any():
        conditions += evident_conditions(labels, unused(), conditions)
        known = [own.coordinates() for own in conditions] + ([] if sources is None else [sources])
        refuse_hidden_conditions(labels, unused(), known)
    if len({own.condition.column for own in conditions}) < len(conditions):
        raise PolyscreenError("The conditions need headers that differ in their Latin letters or digits.")
    return with_directions(
        labels.target, in_standard_order(conditions), selection.falls_with, selection.rises_with
    )


def _condition_column(table: Table, name: str) -> str:
    try:
        return table.find(name)
    except PolyscreenError:
        if column := column_called(table, name):
            return column
        raise
