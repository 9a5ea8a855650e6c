"""Headers of several rows: a property above its variants, and a row of units below the names.

A title above the header and a row of data below it look much the same as these. So a row is joined only on
evidence, and otherwise stays a title or data.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from polylib.properties.units import BRACKETED
from polylib.storage.reading.columns import Row
from polylib.storage.reading.looks import is_structure_header, squashed

Heading = tuple[str, ...]  # what the header rows say of one column, from the top down

_SYMBOL = (
    r"(?:[°º˚]\s?[CFK]|(?i:deg(?:rees?)?\.?\s?[CFK]|kelvin|celsius|[kmg]?hz)|oC|[CF℃℉]|(?:wt|mol|vol)?\.?\s?%"
    r"|ppm|psi|mil|cc|h|Å|(?!MW)[pnµμumckMG]?(?:K|g|m|s|L|l|V|eV|J|W|S|N|Pa|Da|Ω|[Oo]hm|mol|cal|bar))"
)
_POWER = r"(?:\^?[-−⁻]?[1-4¹²³⁴])?"
_UNIT = re.compile(rf"(?:1?/)?{_SYMBOL}{_POWER}(?:[\s/·⋅*.(-]{{1,3}}{_SYMBOL}{_POWER}\)?){{0,5}}")
_NO_UNIT = re.compile(r"(?i)[(\[]?(?:[-–—]*|units?:?|unitless|dimensionless)[)\]]?")
_VARIANT = re.compile(
    r"(?i)(?:meas(?:ured)?|exp(?:t|tl|erimental|eriment)?|obs(?:erved)?|lit(?:erature)?|reported"
    r"|sim(?:ulated|ulation)?|calc(?:d|ulated)?|computed|pred(?:icted)?|dft|md|dsc|dma|tma"
    r"|value|mean|average|avg|median|sd|std|error|min|max|onset|midpoint|peak)\.?"
)
_STARTS_WITH_NUMBER = re.compile(r"[-+−~≈<>≤≥]?\s?[.,]?\d")
_MOST_ROWS_BELOW = 2  # variants, and then units


def column_name(heading: Heading) -> str:
    return " ".join(heading)


def short_names(heading: Heading) -> set[str]:
    """The other names by which a column may be asked for, squashed: without its unit, or by one row."""
    names = [column_name(heading), *(part for part in heading if not BRACKETED.fullmatch(part))]
    return {squashed(form) for name in names for form in (name, BRACKETED.sub("", name))} - {""}


def headings(rows: Sequence[Row]) -> list[Heading]:
    """The heading of each column, from header rows of equal length in which every span is filled in."""
    found = []
    for cells in zip(*rows, strict=True):
        parts = [cells[0], *(cell for cell in cells[1:] if not _NO_UNIT.fullmatch(cell))]
        parts = list(dict.fromkeys(filter(None, parts)))  # a cell that is merged down stands in each row
        if parts and is_structure_header(parts[-1]) and rows[-1].count(parts[-1]) == 1:
            parts = parts[-1:]
        found.append((*parts[:1], *(f"({part})" if _UNIT.fullmatch(part) else part for part in parts[1:])))
    return found


@dataclass(frozen=True)
class HeaderRows:
    """Judges the rows next to a header by the columns of data below it."""

    holds_numbers: list[bool]  # for each column; an empty one counts
    structure_places: Sequence[int]

    @classmethod
    def over(cls, sample: Sequence[Row], width: int, structure_places: Sequence[int]) -> "HeaderRows":
        columns = ([row[place] for row in sample if any(row[place : place + 1])] for place in range(width))
        holds_numbers = [not cells or any(map(_STARTS_WITH_NUMBER.match, cells)) for cells in columns]
        return cls(holds_numbers, structure_places)

    def join(self, above: Row, header: Row, below: Sequence[Row]) -> tuple[list[Heading], int]:
        """Each column's heading, and how many of the rows below belong to the header."""
        above, rows = self._fitted(above), [header]
        for row in map(self._fitted, below[:_MOST_ROWS_BELOW]):
            if not self._continues(rows[-1], row):
                break
            rows[-1:] = [self._spanned(rows[-1], row), row]
        taken = len(rows) - 1
        if self._heads(above, header):
            rows.insert(0, self._spanned(above, header))
        return headings(rows), taken

    def join_levels(self, levels: Sequence[Row]) -> list[Heading]:
        """Each column's heading, from rows that are known to be its header."""
        return headings([*(self._spanned(upper, lower) for upper, lower in pairwise(levels)), levels[-1]])

    def _fitted(self, row: Row) -> Row:
        width = len(self.holds_numbers)
        return row[:width] + [""] * (width - len(row))

    def _spanned(self, upper: Row, lower: Row) -> Row:
        """The upper row, with each name repeated over the empty cells that a merged cell leaves."""
        spanned, start = list(upper), 0
        last_named = max((place for place, cell in enumerate(upper) if cell), default=0)
        for place in range(1, len(upper)):
            same_kind = self.holds_numbers[place] == self.holds_numbers[start]
            is_structure = start in self.structure_places or place in self.structure_places
            # No later name ends the last span, so it ends with its variants.
            has_ended = place > last_named and _is_variant(lower[start]) and not _is_variant(lower[place])
            has_own_unit = _has_unit(upper[start]) and _has_unit(lower[place])
            if upper[place] or not lower[place] or not same_kind or is_structure or has_ended or has_own_unit:
                start = place
            else:
                spanned[place] = upper[start]
        return spanned

    def _continues(self, header: Row, row: Row) -> bool:
        """Whether the row below a header gives its units or variants."""
        places = [p for p, cell in enumerate(row) if not _NO_UNIT.fullmatch(cell) and cell != header[p]]
        if not places:
            return any(row) and all(map(_NO_UNIT.fullmatch, row))
        if any(place in self.structure_places for place in places):
            return False
        if all(self.holds_numbers[p] and (_is_unit(row[p]) or _VARIANT.fullmatch(row[p])) for p in places):
            return True
        if not all(any(map(str.isalpha, row[place])) for place in places):
            return False
        spanned = self._spanned(header, row)
        if any(spanned[p] != header[p] and self.holds_numbers[p] and row[p] != row[p - 1] for p in places):
            return True  # it tells apart the columns of one span
        units = [p for p in places if self.holds_numbers[p] and _is_unit(row[p])]
        return 2 * len(units) >= len(places)  # the rest are units that are not known here

    def _heads(self, row: Row, header: Row) -> bool:
        """Whether the row above a header names properties, without which the header is incomplete."""
        first = next(filter(None, row), "")
        if first.startswith("#") or first.endswith(":"):
            return False
        places = [p for p, cell in enumerate(row) if p and cell[:1].isalpha() and self.holds_numbers[p]]
        for place in places:
            name = header[place]
            is_unit = _is_unit(name) and (len(name) > 1 or name in "K%℃")  # C, N and S may be elements
            if not name or is_unit or _VARIANT.fullmatch(name):
                return True
            if _has_unit(row[place]) and not _has_unit(name) and not _STARTS_WITH_NUMBER.match(name):
                return True
        pairs = {pair for pair in zip(self._spanned(row, header), header, strict=True) if pair[1]}
        return bool(places) and len(pairs) > len({name for _, name in pairs})  # it tells repeats apart


def _is_variant(cell: str) -> bool:
    return bool(_VARIANT.fullmatch(cell) or _STARTS_WITH_NUMBER.match(cell))


def _is_unit(cell: str) -> bool:
    return bool(_UNIT.fullmatch(cell[1:-1].strip() if BRACKETED.fullmatch(cell) else cell))


def _has_unit(name: str) -> bool:
    return any(map(_is_unit, BRACKETED.findall(name)))
