"""A table's columns as conditions: a frequency in Hz, a temperature in K, or numbers or categories."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from polylib.errors import PolyscreenError
from polylib.models.sample import Floats
from polylib.properties.amounts import amounts
from polylib.properties.conditions import (
    FREQUENCY,
    ROOM_TEMPERATURE,
    STANDARD_CONDITIONS,
    TEMPERATURE,
    Condition,
)
from polylib.properties.quantities import is_frequency_unit
from polylib.properties.units import convert, name_and_unit, temperature_unit
from polylib.storage.reading.numeric import read_numeric, unit_column
from polylib.storage.reading.spectra import hertz_in_column
from polylib.storage.reading.tables import Table

# These match a header's words in lower case, without its unit.
_OF_THE_TEST = r"(?:(?:test|meas|exp|sample)[a-z]* ?)?"
_STANDARD_HEADERS = {
    FREQUENCY.name: re.compile(
        rf"{_OF_THE_TEST}(?:log(?:10)? ?)?(?:(?:f|freq[a-z]*)(?: ?[kmgt]? ?hz)?|[kmgt]? ?hz)"
    ),
    TEMPERATURE.name: re.compile(rf"{_OF_THE_TEST}(?:t|temp[a-z]*)(?: (?:test|meas)[a-z]*)?"),
}
_MOLAR_MASS = re.compile(r"\b(?:m ?[nw]\b|mol[a-z]* (?:mass|weight))")
OTHER_CONDITION = re.compile(
    rf"{_MOLAR_MASS.pattern}|\b(?:rh|humid|pressure|thickness|crystallinity|rate\b|time\b)"
)


@dataclass(frozen=True)
class ConditionColumn:
    column: str  # empty where the settings stand in the headers
    condition: Condition
    settings: np.ndarray  # for each label: a number in the condition's unit, or a category

    def coordinates(self) -> Floats:
        return self.condition.coordinates(self.settings)


def read_condition(table: Table, cells: pa.Table, column: str, taken: Iterable[Condition]) -> ConditionColumn:
    """A frequency in Hz, a temperature in K, or else the column's own numbers or categories."""
    taken_names = {condition.name for condition in taken}
    standard = standard_condition(table, cells, column)
    if standard and standard.name not in taken_names:
        return ConditionColumn(column, standard, _STANDARD_READERS[standard.name](table, cells, column))
    name = name_and_unit(column)[0] or column
    name = column if name in taken_names else name
    unit, settings = own_settings(table, cells, column)
    return ConditionColumn(column, Condition.of_column(name, unit, settings), settings)


def column_called(table: Table, name: str) -> str | None:
    """The column that a standard condition's name stands for, as ``temperature`` does for ``T (°C)``."""
    header = _STANDARD_HEADERS.get(name.casefold())
    return next(
        (column for column in table.columns if header and header.fullmatch(header_words(column))), None
    )


def categories_of(cells: pa.ChunkedArray) -> np.ndarray:
    """Each text as it is first spelled, whatever its letter case; empty for an empty cell."""
    spellings: dict[str, str] = {}
    return np.array(
        [spellings.setdefault(cell.casefold(), cell) for cell in cells.fill_null("").to_pylist()], object
    )


def in_standard_order(conditions: Iterable[ConditionColumn]) -> list[ConditionColumn]:
    """So that a model does not depend on the order of columns, or on which of them were asked for."""
    order = {condition.name: place for place, condition in enumerate(STANDARD_CONDITIONS)}
    return sorted(conditions, key=lambda own: (order.get(own.condition.name, len(order)), own.condition.name))


def with_directions(
    target: str, conditions: Sequence[ConditionColumn], falls_with: Sequence[str], rises_with: Sequence[str]
) -> list[ConditionColumn]:
    """Each name is that of a condition or of its column."""
    directed = list(conditions)
    for direction, names in (("falls", falls_with), ("rises", rises_with)):
        for name in names:
            places = [
                place
                for place, own in enumerate(directed)
                if own.condition.answers_to(name)
                or (own.column and header_words(own.column) == header_words(name))
            ]
            if not places:
                present = " and ".join(own.condition.name for own in directed) or "none"
                raise PolyscreenError(
                    f"--{direction}-with {name!r} names no condition of {target!r}, which has {present}. "
                    "Give its column as --condition."
                )
            own = directed[places[0]]
            if own.condition.categories or own.condition.direction not in (None, direction):
                raise PolyscreenError(
                    f"{name!r} must be a number, with one of --falls-with and --rises-with."
                )
            directed[places[0]] = replace(own, condition=replace(own.condition, direction=direction))  # type: ignore[arg-type]
    return directed


def standard_condition(table: Table, cells: pa.Table, column: str) -> Condition | None:
    """Temperature or frequency, if the column's unit or header shows it to be one."""
    words = header_words(column)
    if OTHER_CONDITION.search(words) and "temp" not in words:  # a molar mass of "50K" is no temperature
        return None
    beside = unit_column(table, column)
    texts = cells[beside].drop_null().to_pylist() if beside else []
    with_letters = [cell for cell in cells[column].drop_null().unique().to_pylist() if not cell[-1].isdigit()]
    with suppress(PolyscreenError):  # the decimal mark may be unclear, in a column that nobody asked for
        texts += amounts(with_letters).units.tolist()
    commonest = Counter(filter(None, texts)).most_common(1)
    units = [name_and_unit(column)[1], *(unit for unit, _ in commonest)]
    if any(map(temperature_unit, units)):
        return TEMPERATURE
    if (
        any(map(is_frequency_unit, units))
        or "freq" in words
        or _STANDARD_HEADERS[FREQUENCY.name].fullmatch(words)
    ):
        return FREQUENCY
    return None


def _kelvins(table: Table, cells: pa.Table, column: str) -> Floats:
    found = read_numeric(table, cells, column)
    kelvins = np.full(len(cells), np.nan)
    if temperature_unit(found.unit):
        kelvins = np.where(found.exclusions == "", convert(found.values, found.unit, "K"), np.nan)
    texts = cells[column].fill_null("").to_pylist()
    kelvins[[bool(re.fullmatch(r"(?i)r\.?t\.?|room( temp.*)?|ambient", text)) for text in texts]] = (
        ROOM_TEMPERATURE
    )
    return np.where(kelvins > 0, kelvins, np.nan)


_STANDARD_READERS = {
    FREQUENCY.name: lambda table, cells, column: hertz_in_column(table, cells, column, None),
    TEMPERATURE.name: _kelvins,
}


def own_settings(table: Table, cells: pa.Table, column: str) -> tuple[str, np.ndarray]:
    """The unit and the numbers if most cells are numbers, and otherwise the categories."""
    if _MOLAR_MASS.search(header_words(column)):
        cells = _without_thousands_suffix(cells, column)
    try:
        found = read_numeric(table, cells, column)
    except PolyscreenError:  # such as "1,234", which is as good a category as any
        return "", categories_of(cells[column])
    values = np.where(found.exclusions == "", found.values, np.nan)
    if 2 * np.isfinite(values).sum() > len(cells) - cells[column].null_count:
        return found.unit, values
    return "", categories_of(cells[column])


def _without_thousands_suffix(cells: pa.Table, column: str) -> pa.Table:
    """A molar mass of ``50k`` is 50,000 g/mol, and not 50 kelvins."""
    thousands = r"\1 kg/mol" if name_and_unit(column)[1] else r"\1e3"
    written = pc.replace_substring_regex(cells[column], r"^([\d.]+) ?[kK]$", thousands)
    return cells.set_column(cells.column_names.index(column), column, written)


def has_standard_header(column: str) -> bool:
    """Whether it is headed plainly as a temperature or a frequency, as ``T`` is and ``Tm`` is not."""
    return any(header.fullmatch(header_words(column)) for header in _STANDARD_HEADERS.values())


def header_words(column: str) -> str:
    """In lower case and without the unit, as ``test temp`` for ``Test_Temp (°C)``."""
    name, unit = name_and_unit(column)
    return re.sub(r"[\W_]+", " ", name or unit).strip().casefold()
