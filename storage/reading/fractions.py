"""The cells of a column of fractions as numbers between 0 and 1."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from polylib.errors import PolyscreenError
from polylib.notations.plain import ratio_shares
from polylib.storage.reading.columns import Stream
from polylib.storage.reading.fraction_columns import FractionColumn
from polylib.storage.reading.looks import MISSING
from polylib.storage.reading.structure_column import Sample

_AMOUNT = re.compile(r"(?i)(.*?)\s*(?:\(?(mol|wt|vol)\.?-?\s*)?(%)?\)?")
_NUMBER = re.compile(r"(?:\d+[.,]?\d*|[.,]\d+)(?:[eE][-+]?\d{1,2})?")
_FEW = 0.1  # of a table's fractions; if no more than this are above 1, they are slips


class Amount(NamedTuple):
    numbers: tuple[float, ...]  # one as it is written, the shares of a ratio, or none for an empty cell
    is_percent: bool  # by the cell's own sign
    basis: str | None  # by the cell's own word


def read_amount(cell: str) -> Amount:
    if MISSING.fullmatch(cell):
        return Amount((), False, None)
    found = _AMOUNT.fullmatch(cell) if len(cell) < 400 else None
    if found:
        basis = found[2] and found[2].lower()
        if _NUMBER.fullmatch(found[1]):
            return Amount((float(found[1].replace(",", ".")),), bool(found[3]), basis)
        if shares := ratio_shares(found[1].replace(",", ".")):
            return Amount(tuple(shares), False, basis)
    raise PolyscreenError(f"{cell[:30]!r} is not a fraction, such as 0.7, 70% or 70:30")


def whole_of(columns: Sequence[FractionColumn], sample: Sample, stream: Stream) -> dict[int, float]:
    """For each column, whether its bare numbers add up to 1 or to 100. The whole table decides it.

    So 0.5 among percentages is half a percent, wherever in the table it stands.
    """
    wholes: dict[int, float] = {}
    for scale in {column.header.scale for column in columns}:
        places = [column.place for column in columns if column.header.scale == scale]
        values = _bare_numbers(places, stream)
        wholes |= dict.fromkeys(places, _whole(values, scale, places, sample))
    return wholes


def _bare_numbers(places: Sequence[int], stream: Stream) -> Counter[str]:
    """How many are above 1, and how many lie between 0 and 1."""
    counts = Counter[str]()
    for columns in stream():
        for place in places:
            for entry in columns[place].value_counts().to_pylist():
                if _NUMBER.fullmatch(cell := (entry["values"] or "").strip()):
                    value = float(cell.replace(",", "."))
                    counts["above" if value > 1 else "below" if 0 < value < 1 else cell] += entry["counts"]
    return counts


def _whole(counts: Counter[str], scale: str, places: Sequence[int], sample: Sample) -> float:
    above, below, name = counts["above"], counts["below"], sample.names[places[0]]
    if scale == "percent":
        if above or not below:
            return 100
        # A spreadsheet shows 30% and stores 0.3. Only a row that adds up to 1 proves it.
        if any(abs(sum(_number(row[place]) for place in places) - 1) < 1e-6 for row in sample.rows):
            return 1
        raise PolyscreenError(
            f"{name!r} of {sample.table} is headed as a percentage, but none of its numbers is above 1. If "
            "they are fractions, as in a spreadsheet's cells that are formatted as %, head it as a fraction. "
            "If they are percentages, write a % after each."
        )
    if above > below or (above == below > 0 and scale != "fraction"):
        return 100
    if scale in ("fraction", "parts") or above <= _FEW * (above + below):
        return 1
    raise PolyscreenError(
        f"It is unclear whether {name!r} of {sample.table} holds fractions or percentages. Put 'fraction' or "
        "'%' in its header."
    )


def _number(cell: str) -> float:
    return float(cell.replace(",", ".")) if _NUMBER.fullmatch(cell) else 0.0
