"""Find the columns that together make up a row's polymer: its units or monomers, fractions and sequence."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from polylib.storage.reading.fraction_columns import FractionColumn, basis_place, fraction_columns
from polylib.storage.reading.layout import fullest
from polylib.storage.reading.looks import (
    NOTHING,
    is_molecule,
    is_monomer,
    is_nonzero_number,
    is_polymer_name,
    is_substance,
)
from polylib.storage.reading.sequence_column import sequence_place
from polylib.storage.reading.structure_column import Sample
from polylib.storage.reading.unit_headers import (
    Owner,
    UnitHeader,
    fraction_header,
    says_blend,
    unit_header,
)


@dataclass(frozen=True)
class Parts:
    """Columns, by their places."""

    units: Sequence[int]
    are_monomers: bool
    fractions: Sequence[FractionColumn]
    basis: int | None  # a column that says, row by row, whether the fractions are by weight
    sequence: int | None
    blend: int | None  # a column whose header speaks of blends
    twins: Sequence[int]  # columns that say the same again, such as a name beside SMILES

    @property
    def places(self) -> list[int]:
        others = [place for place in (self.basis, self.sequence, self.blend) if place is not None]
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
    fractions = fraction_columns(sample, {unit: owners[unit] for unit in units}, are_monomers)
    basis = basis_place(sample) if fractions else None
    sequence = sequence_place(sample, units)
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
    return Parts(units, are_monomers, fractions, basis, sequence, blend, twins)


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
    places = [place for place in places if not any(map(is_nonzero_number, sample.cells(place)))]
    if stems and all(headers[place].owner.role == "comonomer" for place in places):
        places += [place for place in headers if counts[place] and headers[place].owner == Owner()]
    places = _one_for_each_owner(sample, headers, sorted(places), sample.counts(is_molecule)) if stems else []
    if len(places) == 1 and chosen is None and _names_come_first(sample, places[0], counts[places[0]]):
        return []
    if not places and has_reaction:
        places = [chosen] if chosen is not None else fullest(sample.counts(is_molecule)) or fullest(counts)
    return sorted(places)


def _names_come_first(sample: Sample, monomer_place: int, monomer_count: int) -> bool:
    """Whether most rows name their polymer, which says more than a single column of monomers does."""
    place, count = next(iter(sample.polymer_names.most_common(1)), (None, 0))
    return 2 * count >= len(sample.rows) and (place != monomer_place or count > monomer_count)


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
    # A bare "ratio" or "content" beside a single column of polymers may be of anything.
    amounts = {
        found.owner
        for found in map(fraction_header, sample.names)
        if found and (found.owner != Owner() or found.scale in ("percent", "fraction"))
    }
    for place in [chosen] if chosen is not None else fullest(sample.polymers):
        several = [cell for cell in sample.cells(place) if cell.count("*") >= 4 and re.search("[.,]", cell)]
        if several:
            lacks_fractions = any("|" not in cell for cell in several)
            return place if lacks_fractions or sequence_place(sample, []) is not None else None
        header = unit_header(sample.names[place])
        is_one_unit = bool(header and header.owner != Owner() and amounts)
        if chosen is None and (is_one_unit or Owner("comonomer") in amounts):
            return place if len(fullest(sample.polymers)) == 1 else None
    return None
