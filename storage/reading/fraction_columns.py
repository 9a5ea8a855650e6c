"""Find the columns of fractions, and the unit that each is of."""

import re
from collections import Counter
from dataclasses import dataclass

from polylib.errors import PolyscreenError
from polylib.storage.reading.looks import NOTHING
from polylib.storage.reading.structure_column import Sample
from polylib.storage.reading.unit_headers import (
    FractionHeader,
    Owner,
    basis_in,
    fraction_header,
    is_basis_header,
)

_RATIO_IN_TEXT = re.compile(r"(\d+(?:\.\d+)?)\s*[:/]\s*(\d+(?:\.\d+)?)")


@dataclass(frozen=True)
class FractionColumn:
    place: int
    header: FractionHeader
    owners: tuple[int, ...]  # the columns of its units; of several, it gives a ratio
    position: int | None = None  # which unit it is of, where one cell holds them all


def fraction_columns(sample: Sample, owners: dict[int, Owner], are_monomers: bool) -> list[FractionColumn]:
    found: dict[tuple[tuple[int, ...], int | None], FractionColumn] = {}
    taken = {*owners, basis_place(sample)}
    headers = {
        p: own for p, name in enumerate(sample.names) if p not in taken and (own := fraction_header(name))
    }
    for place, header in sorted(headers.items(), key=lambda entry: _preference(entry[1])):
        if header.owner == Owner() and found:
            continue
        if column := _with_owners(sample, place, header, owners, are_monomers):
            rival = found.setdefault((column.owners, column.position), column)
            if rival is not column and _preference(rival.header) == _preference(header):
                raise PolyscreenError(
                    f"Both {sample.names[rival.place]!r} and {sample.names[place]!r} of {sample.table} give "
                    "the fraction of one unit. Remove or rename the one that is not the polymer's own."
                )
    best = min((_preference(column.header)[1:] for column in found.values()), default=None)
    return [column for column in found.values() if _preference(column.header)[1:] == best]


def basis_place(sample: Sample) -> int | None:
    """The column that says whether each row's fractions are by moles, by weight or by volume."""
    headed = (place for place, name in enumerate(sample.names) if is_basis_header(name))
    return next((place for place in headed if any(map(basis_in, sample.cells(place)))), None)


def _preference(header: FractionHeader) -> tuple[bool, bool, int]:
    """A column that names its unit comes first, then the polymer's own composition, then moles."""
    return header.owner == Owner(), header.is_feed, ("mol", "wt", "vol").index(header.basis)


def _with_owners(
    sample: Sample, place: int, header: FractionHeader, owners: dict[int, Owner], are_monomers: bool
) -> FractionColumn | None:
    """None for an amount of something else, such as a filler."""
    role, index, units = header.owner.role, header.owner.index, list(owners)
    kin = [unit for unit in units if not role or owners[unit].role == role]
    if role == "comonomer" and not kin and len(units) <= 2:
        if len(units) == 1 and not are_monomers:
            return FractionColumn(place, header, (units[0],), 1)
        kin = units[1:]
    if index is not None:
        numbered = [unit for unit in kin if owners[unit].index == index]
        if len(numbered) > 1:
            raise PolyscreenError(
                f"It is unclear which monomer {sample.names[place]!r} of {sample.table} is of. Name it in "
                f"the header, as in '{owners[numbered[0]].role}_{index}_fraction'."
            )
        if len(kin) == 1 and not numbered:  # one cell holds all the units of this role
            return FractionColumn(place, header, (kin[0],), max(index - 1, 0))
        alike = _interchangeable(kin, owners) or kin
        unnumbered = [unit for unit in alike[index - 1 : index] if owners[unit].index is None]
        return FractionColumn(place, header, tuple(own)) if (own := numbered or unnumbered) else None
    if not kin:
        return None
    cells = sample.cells(place)
    has_one_owner = len(kin) == 1 and (role or (not are_monomers and owners[kin[0]] != Owner()))
    telling = [cell for cell in cells if cell not in ("0", "1", "100")]  # not those of homopolymers
    if has_one_owner or 2 * sum(bool(_RATIO_IN_TEXT.match(cell)) for cell in telling) >= max(len(telling), 1):
        return FractionColumn(place, header, tuple(kin))
    alike = _interchangeable(kin, owners) if are_monomers else kin
    if len(alike) < 2 or not cells:
        return None
    return FractionColumn(place, header, (_evident_owner(sample, place, alike),))


def _interchangeable(units: list[int], owners: dict[int, Owner]) -> list[int]:
    """Those of a role that several have, as the two diamines beside one dianhydride."""
    roles = {unit: owners[unit].role.replace("comonomer", "") for unit in units}
    counts = Counter(roles.values())
    return [unit for unit in units if counts[roles[unit]] > 1]


def _evident_owner(sample: Sample, place: int, units: list[int]) -> int:
    """Whose fraction a bare ``mol%`` is. Tables mean either, so the rows must show it.

    A homopolymer has 100% of its first unit and none of a second, and a sample's name may hold the ratio.
    """
    votes = set()
    for row in sample.rows if len(units) == 2 else []:
        try:
            value = float(row[place].rstrip("% "))
        except ValueError:
            continue
        if NOTHING.fullmatch(row[units[1]]):
            votes |= {units[0]} if value in (1, 100) else {units[1]} if value == 0 else set()
            continue
        texts = (cell for own, cell in enumerate(row) if own not in units)
        for ratio in (found for text in texts for found in _RATIO_IN_TEXT.findall(text[:200])):
            first, second = map(float, ratio)
            if first + second == 100 and first != second:
                votes |= {
                    u
                    for u, part in zip(units, (first, second), strict=True)
                    if part in (value, round(100 * value, 6))
                }
    if len(votes) == 1:
        return votes.pop()
    name, first_name, second_name = (sample.names[own] for own in (place, *units[:2]))
    raise PolyscreenError(
        f"It is unclear whether {name!r} of {sample.table} is the share of {first_name!r} or of "
        f"{second_name!r}. Rename it {name + '_1'!r} for the first, or {name + '_2'!r} for the second."
    )
