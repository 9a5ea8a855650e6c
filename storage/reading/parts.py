"""Find the columns that together make up a row's polymer: its units or monomers, fractions and sequence."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from polylib.errors import PolyscreenError
from polylib.storage.reading.layout import fullest
from polylib.storage.reading.looks import is_molecule, is_monomer, is_polymer_name, is_substance
from polylib.storage.reading.structure_column import Sample
from polylib.storage.reading.unit_headers import (
    FractionHeader,
    Owner,
    UnitHeader,
    fraction_header,
    is_sequence_header,
    is_type_header,
    says_blend,
    unit_header,
)

NOTHING = re.compile(r"(?i)|[-–—]+|n/?a|nan|none|null|0")  # how tables say that there is no second unit
SEQUENCE_WORDS = {
    "random": re.compile(r"(?i)(?:r|ran|rand|random|s?tat|statistical)(?:\W?copolymer)?|co(?:polymer)?"),
    "block": re.compile(r"(?i)(?:b|(?:di|tri|multi)?\W?block)(?:\W?copolymer)?"),
    "alternating": re.compile(r"(?i)(?:alt|alternate|alternating)(?:\W?copolymer)?"),
    "blend": re.compile(r"(?i).*(?:blend|mixture).*"),
}
_OTHER_SEQUENCE = re.compile(r"(?i)(?:graft|gradient|tapered|star).*")
_RATIO_IN_TEXT = re.compile(r"(\d+(?:\.\d+)?)\s*[:/]\s*(\d+(?:\.\d+)?)")


@dataclass(frozen=True)
class FractionColumn:
    place: int
    header: FractionHeader
    owners: tuple[int, ...]  # the columns of its units; of several, it gives a ratio
    position: int | None = None  # which unit it is of, where one cell holds them all


@dataclass(frozen=True)
class Parts:
    """Columns, by their places."""

    units: Sequence[int]
    are_monomers: bool
    fractions: Sequence[FractionColumn]
    sequence: int | None
    blend: int | None  # a column whose header speaks of blends
    twins: Sequence[int]  # columns that say the same again, such as a name beside SMILES

    @property
    def places(self) -> list[int]:
        others = [place for place in (self.sequence, self.blend) if place is not None]
        return sorted({*self.units, *(own.place for own in self.fractions), *others})


def find_parts(sample: Sample, chosen: int | None, *, has_reaction: bool) -> Parts | None:
    """None if one column holds each row's whole polymer. `chosen` is the column that the user named."""
    headers = {place: found for place, name in enumerate(sample.names) if (found := unit_header(name))}
    units = _unit_places(sample, headers)
    are_monomers = not units and not sample.polymers
    if are_monomers:
        units = _monomer_places(sample, headers, chosen, has_reaction)
    if not units and (place := _incomplete_column(sample, chosen)) is not None:
        units, are_monomers = [place], False
    if not units or (chosen is not None and chosen not in units):
        return None
    owners = {place: headers[place].owner if place in headers else Owner() for place in units}
    units = _in_numbered_order(owners)
    fractions = _fraction_columns(sample, {unit: owners[unit] for unit in units}, are_monomers)
    sequence = _sequence_place(sample, units)
    blend = next((place for place, name in enumerate(sample.names) if says_blend(name)), None)
    if not are_monomers and not fractions and sequence is None and blend is None:
        is_one_polymer = all(
            sample.same_polymers(units[0], other) for other in units[1:] if sample.cells(other)
        )
        if len(units) == 1 or chosen is not None or (is_one_polymer and sample.cells(units[1])):
            return None
    twins = [
        place
        for place, name in enumerate(sample.names)
        if (place in headers and headers[place].owner in set(owners.values()) - {Owner()})
        or (fractions and (amount := fraction_header(name)) and amount.owner != Owner())
    ]
    return Parts(units, are_monomers, fractions, sequence, blend, twins)


def _in_numbered_order(owners: dict[int, Owner]) -> list[int]:
    """A ratio follows the units' numbers, wherever their columns stand. Roles keep the columns' order."""
    roles = {place: owner.role.replace("comonomer", "") for place, owner in sorted(owners.items())}
    order = list(dict.fromkeys(roles.values()))

    def rank(place: int) -> tuple[int, bool, int]:
        return order.index(roles[place]), owners[place].role == "comonomer", owners[place].index or 0

    return sorted(roles, key=rank)


def _unit_places(sample: Sample, headers: dict[int, UnitHeader]) -> list[int]:
    """The columns of a copolymer's repeat units, if there are several."""
    if len(headers) < 2:
        return []
    counts = sample.polymers
    if not counts:
        counts = sample.polymer_names
        counts = Counter({p: counts[p] for p in headers if counts[p] > sum(map(is_monomer, sample.cells(p)))})
    filled = [place for place in headers if counts[place]]
    stems = {headers[place].stem for place in filled}
    has_fraction = any(map(fraction_header, sample.names))

    def belongs(place: int) -> bool:
        header = headers[place]
        cells = [cell for cell in sample.cells(place) if not NOTHING.fullmatch(cell)]
        if header.owner.role == "comonomer":
            # Beside a column of the first monomer, it tells what a whole polymer was made from.
            others = (own for own in headers if own != place and own not in filled)
            if any(headers[own].says_monomer and headers[own].owner.role != "comonomer" for own in others):
                return False
            return has_fraction or any(map(is_substance, cells))
        is_sibling = header.stem in stems and header.owner.index is not None
        return is_sibling and (has_fraction or not cells or any(map(is_polymer_name, cells)))

    places = _one_for_each_owner(sample, headers, [p for p in headers if p in filled or belongs(p)], counts)
    whole = [place for place in places if headers[place].owner == Owner()]
    labelled = [place for place in places if place not in whole]
    if whole and any("|" in cell for cell in sample.cells(whole[0]) if " |" not in cell):
        return []  # it holds the copolymers, and the other columns only repeat their units
    if whole and len(labelled) > 1 and any(headers[place].owner == Owner("", 1) for place in labelled):
        return [] if 2 * counts[whole[0]] >= len(sample.rows) else labelled
    return whole + labelled if filled and len(places) > 1 else []


def _monomer_places(
    sample: Sample, headers: dict[int, UnitHeader], chosen: int | None, has_reaction: bool
) -> list[int]:
    """Headers must say that a row is one polymer's monomers, since a stock list looks the same."""
    counts = sample.counts(is_monomer)
    headed = [p for p, own in headers.items() if own.says_monomer or own.owner.index is not None]
    stems = {(headers[place].stem, headers[place].owner.role) for place in headed if counts[place]}
    places = [
        place
        for place in headed
        if counts[place] or headers[place].owner.role or (headers[place].stem, "") in stems
    ]
    places = [
        p for p in places if not any(cell[0].isdigit() and _is_number(cell) for cell in sample.cells(p))
    ]
    if stems and all(headers[place].owner.role == "comonomer" for place in places):
        places += [place for place in headers if counts[place] and headers[place].owner == Owner()]
    places = _one_for_each_owner(sample, headers, sorted(places), sample.counts(is_molecule)) if stems else []
    if (
        len(places) == 1
        and chosen is None
        and 2 * max(sample.polymer_names.values(), default=0) >= len(sample.rows)
    ):
        named = max(sample.polymer_names, key=sample.polymer_names.__getitem__)
        places = places if named in places and counts[named] >= sample.polymer_names[named] else []
    elif not places and has_reaction:
        places = [chosen] if chosen is not None else fullest(sample.counts(is_molecule)) or fullest(counts)
    return sorted(places)


def _is_number(cell: str) -> bool:
    return cell != "0" and bool(re.fullmatch(r"[\d.,]+", cell))


def _one_for_each_owner(
    sample: Sample, headers: dict[int, UnitHeader], places: list[int], written: Counter[int]
) -> list[int]:
    """Of a unit's name and its SMILES, the SMILES."""
    best: dict[Owner, int] = {}
    for place in sorted(places, key=lambda own: (-written[own], -len(sample.cells(own)))):
        best.setdefault(headers[place].owner, place)
    return sorted(best.values())


def _incomplete_column(sample: Sample, chosen: int | None) -> int | None:
    """One that leaves a copolymer's fractions or sequence to other columns, or has only one of its units."""
    has_sequence = _sequence_place(sample, []) is not None
    amounts = {found.owner for found in map(fraction_header, sample.names) if found}
    for place in [chosen] if chosen is not None else fullest(sample.polymers):
        several = [cell for cell in sample.cells(place) if cell.count("*") >= 4 and re.search("[.,]", cell)]
        if several:
            return place if has_sequence or any("|" not in cell for cell in several) else None
        header = unit_header(sample.names[place])
        is_one_unit = bool(header and header.owner != Owner() and amounts)
        if chosen is None and (is_one_unit or Owner("comonomer") in amounts):
            return place if len(fullest(sample.polymers)) == 1 else None
    return None


def _fraction_columns(sample: Sample, owners: dict[int, Owner], are_monomers: bool) -> list[FractionColumn]:
    found: dict[tuple[tuple[int, ...], int | None], FractionColumn] = {}
    headers = {
        p: own for p, name in enumerate(sample.names) if p not in owners and (own := fraction_header(name))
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
    if (len(kin) == 1 and (role or (not are_monomers and owners[kin[0]] != Owner()))) or 2 * sum(
        bool(_RATIO_IN_TEXT.match(cell)) for cell in cells
    ) >= len([cell for cell in cells if cell not in ("0", "1", "100")] or [0]):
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


def _sequence_place(sample: Sample, units: Sequence[int]) -> int | None:
    patterns = [*SEQUENCE_WORDS.values(), _OTHER_SEQUENCE]
    for place, name in enumerate(sample.names):
        may_be_sequence = place not in units and is_sequence_header(name) and not sample.polymers[place]
        if may_be_sequence and not any(map(_is_number, sample.cells(place))):
            return place
    for place, name in enumerate(sample.names):
        cells = sample.cells(place) if is_type_header(name) else []
        if any(len(cell) > 2 and pattern.fullmatch(cell) for cell in cells for pattern in patterns):
            return place
    return None
