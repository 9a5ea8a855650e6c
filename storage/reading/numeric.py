"""A column of numbers in one unit, wherever the table states its units: in cells, a column or the header."""

from __future__ import annotations

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from polylib.models.sample import Floats
from polylib.properties.amounts import amounts
from polylib.properties.units import convert, convertible, name_and_unit, same_unit, temperature_unit
from polylib.storage.reading.tables import Table

VALUE_HEADER = re.compile(r"(?i)(property[\W_]*)?value|label|result")
UNIT_HEADER = re.compile(r"(?i)(.*?)[\W_]*units?\W*\d?|units?[\W_]+(?:of )?(.+)")
_SHORTEST_STEM = 4  # "freq_unit" belongs to "frequency", but "T_unit" does not belong to "Tg"
_MOST_UNITS = 200  # in one column; rarer texts are not worth asking Pint about


@dataclass(frozen=True)
class NumericColumn:
    values: Floats  # in `unit`; as written, for an excluded row
    noises: Floats
    unit: str
    exclusions: np.ndarray  # why a row cannot be given in `unit`, or an empty text
    converted: dict[str, int]  # how many rows came from each other unit
    renamed: str = ""  # the table's own unit, if `unit` is only another name for it


def unit_column(table: Table, column: str) -> str | None:
    """The column that gives this one's unit row by row, such as ``Tg_units``, or ``unit`` right after it."""
    name = _letters(name_and_unit(column)[0])
    stems = {
        other: _letters(found[1] or found[2] or "")
        for other in table.columns
        if other not in (column, table.structure, *table.composition)
        and (found := UNIT_HEADER.fullmatch(other))
    }
    for other, stem in stems.items():
        shorter, longer = sorted((stem, name), key=len)
        shortened = len(shorter) >= _SHORTEST_STEM and longer.startswith(shorter)
        if stem == name or (shortened and stem not in map(_letters, table.columns)):
            return other
    following = table.columns[table.columns.index(column) + 1 :][:1]
    bare = [other for other, stem in stems.items() if stem in ("", "property")]
    candidates = [other for other in bare if other in following] or bare * bool(
        VALUE_HEADER.fullmatch(column)
    )
    return candidates[0] if candidates else None


def read_numeric(table: Table, cells: pa.Table, column: str, wanted: str | None = None) -> NumericColumn:
    """In the `wanted` unit, else in the header's, else in the commonest.

    Where the table's own unit cannot be converted to `wanted`, as with ``Tg (DSC)``, `wanted` only names it.
    """
    found = amounts(cells[column])
    filled, units = np.isfinite(found.values), found.units
    if beside := unit_column(table, column):
        units = np.where(units == "", np.array(cells[beside].fill_null("").to_pylist(), object), units)
    units = np.array([_tidied(unit) for unit in units], object)
    counts = Counter(units[filled].tolist())
    implied = _implied_unit(_tidied(name_and_unit(column)[1]), counts, wanted)
    table_unit = implied if implied is not None else next(unit for unit, _ in counts.most_common() if unit)
    unit = table_unit if wanted is None else wanted
    only_renamed = not convertible(table_unit, unit) and (implied is not None or not unit)
    goal = table_unit if only_renamed else unit
    units[units == ""] = implied or ""

    values, noises = found.values.copy(), found.noises.copy()
    exclusions = np.where(filled, "the column has too many different units", "").astype(object)
    converted = {}
    for own, count in Counter(units[filled].tolist()).most_common(_MOST_UNITS):
        rows = filled & (units == own)
        exclusions[rows] = _obstacle(own, goal)
        if convertible(own, goal) and not same_unit(own, goal):
            values[rows] = convert(values[rows], own, goal)
            noises[rows] = convert(noises[rows], own, goal, difference=True)
            converted[own] = count
    return NumericColumn(values, noises, unit, exclusions, converted, table_unit if only_renamed else "")


def _implied_unit(header: str, counts: Counter[str], wanted: str | None) -> str | None:
    """The unit of the numbers that state none: an empty text if it has no name, and None if it is unclear."""
    stated = [unit for unit, _ in counts.most_common(_MOST_UNITS) if unit]
    mostly_bare = 2 * counts[""] >= counts.total()
    if header and (not stated or any(convertible(unit, header) for unit in stated)):
        return header
    if header and mostly_bare and not (wanted and any(convertible(unit, wanted) for unit in stated)):
        return header
    if mostly_bare:
        return wanted or ""
    if len(stated) == 1:
        return stated[0] if wanted is None or convertible(stated[0], wanted) or not counts[""] else wanted
    return None


def _obstacle(own: str, goal: str) -> str:
    if convertible(own, goal):
        return ""
    if not own:
        return "the unit is missing, and other rows have several"
    if not goal:
        return f"it is in {own!r}, and the other rows state no unit; put theirs in the header"
    return f"{own!r} cannot be converted to {goal}"


def _tidied(unit: str) -> str:
    """A dash is how a table says that a number has no unit."""
    return "" if unit in ("", "-", "–", "—") else temperature_unit(unit) or unit


def _letters(name: str) -> str:
    return re.sub(r"[\s_()\[\]]+", "", name).casefold()
