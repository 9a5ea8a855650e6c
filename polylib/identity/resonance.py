"""One resonance form for a unit with formal charges, whichever was drawn.

A move takes one charge from an atom to another and flips the bonds on an alternating path between them.
Moves are made while they lower the cost that `lewis` sets. Between forms of equal cost, the canonical
colours of the skeleton decide, which is the graph without its charges and conjugated bond orders.
"""

import numpy as np

from polylib.identity.alternation import may_change, pair_up, search
from polylib.identity.lewis import (
    CHARGE_COST,
    IMPOSSIBLE,
    MAX_PI_BONDS,
    RING_BOND_GAIN,
    conjugated_atoms,
    cost,
    separate_phosphoryls,
)
from polylib.identity.records import AROMATIC, TETRAHEDRAL
from polylib.identity.segment_memo import new_memo
from polylib.identity.segments import colour_segments, cut_backbone, gather_segments, least_rotation
from polylib.jit import as_int, inner_kernel, kernel

_STUCK, _TIED, _MOVED = range(3)
# Each kind of move waits until the kinds before it are exhausted. So [S+] in a thiophene never becomes =S=.
_CANCELLING, _WITHIN_OCTETS, _BEYOND_OCTETS, _ACROSS_CUTS = range(4)


@kernel
def choose_resonance_form(atoms: np.ndarray, links: np.ndarray, bridges: np.ndarray) -> None:
    """Redraw the joined, kekulized unit in place. `bridges` are the backbone's bonds outside rings."""
    if _has_charges_to_place(atoms, links):
        conjugated = conjugated_atoms(atoms, links)
        bare_atoms, bare_links = _skeleton(atoms, links, conjugated)
        cuts = cut_backbone(bare_atoms, bare_links, bridges)
        _set_steps(links, cuts, as_int(1))
        if _settle(atoms, links, conjugated, np.zeros(len(atoms), np.uint64)):
            members, starts = gather_segments(bare_atoms, bare_links, cuts)
            colours, codes = colour_segments(bare_atoms, bare_links, members, starts, new_memo(as_int(1)))
            way, _ = least_rotation(bare_atoms, bare_links, cuts, starts, codes, len(cuts))
            _settle(atoms, links, conjugated, colours[way])
            for here, atom in enumerate(atoms):  # as on a phosphate, whose two oxygens only look different
                if atom.stereo == TETRAHEDRAL:
                    atom.stereo = bare_atoms[here].stereo
        _set_steps(links, cuts, as_int(0))
    separate_phosphoryls(atoms, links)


@inner_kernel
def _has_charges_to_place(atoms: np.ndarray, links: np.ndarray) -> bool:
    """Most charges in real pools are those of nitro groups, which have no better form and are passed over."""
    for here in range(len(atoms)):
        if atoms[here].charge and atoms[here].degree:
            centre = as_int(links[here, 0].to) if atoms[here].degree == 1 else here
            oxygens, charge = 0, as_int(atoms[centre].charge)
            for slot in range(atoms[centre].degree):
                end = atoms[links[centre, slot].to]
                if end.element == 8 and end.degree == 1 and end.hydrogens == 0 and end.isotope == 0:
                    oxygens, charge = oxygens + 1, charge + end.charge
            nitro = atoms[centre].element == 7 and atoms[centre].charge == 1 and oxygens == 2 and charge == 0
            if not nitro or (here != centre and atoms[here].element != 8):
                return True
    return False


@kernel
def _skeleton(atoms: np.ndarray, links: np.ndarray, conjugated: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """What all resonance forms share. It is cut inside a conjugated system only if that has no end."""
    atoms, links = atoms.copy(), links.copy()
    for here, atom in enumerate(atoms):
        if conjugated[here]:
            atom.charge = atom.valence = 0
            for slot in range(atom.degree):
                link = links[here, slot]
                if conjugated[link.to]:
                    link.order = AROMATIC
    return atoms, links


@inner_kernel
def _set_steps(links: np.ndarray, cuts: np.ndarray, step: int) -> None:
    for index in range(len(cuts)):
        link = links[cuts[index, 0], cuts[index, 1]]
        link.step, links[link.to, link.back].step = step, -step


@kernel
def _settle(atoms: np.ndarray, links: np.ndarray, conjugated: np.ndarray, colours: np.ndarray) -> bool:
    """Move charges until no move gains. True if the colours left a choice between forms open."""
    endless = False
    for here, atom in enumerate(atoms):
        for slot in range(atom.degree):
            endless |= links[here, slot].step != 0 and conjugated[here] and conjugated[links[here, slot].to]
    stage, tied = as_int(_CANCELLING), False
    while stage <= (_ACROSS_CUTS if endless else _BEYOND_OCTETS):
        outcome = _STUCK
        for here, atom in enumerate(atoms):
            for change in ((-1, -1), (-1, 1), (1, -1), (1, 1)):
                wanted = stage != _BEYOND_OCTETS or _is_heavy_cation(atom)
                if wanted and atom.charge and conjugated[here]:
                    outcome = max(outcome, _move(atoms, links, conjugated, stage, colours, here, change))
        tied |= outcome == _TIED
        stage = _CANCELLING if outcome == _MOVED else stage + 1
    return tied


@inner_kernel
def _is_heavy_cation(atom: np.record) -> bool:
    return bool(atom.element >= 15 and atom.charge > 0)


@kernel
def _move(
    atoms: np.ndarray,
    links: np.ndarray,
    conjugated: np.ndarray,
    stage: int,
    colours: np.ndarray,
    start: int,
    change: tuple[int, int],
) -> int:
    """Make the nearest gainful move that changes the charge and valence of `start` as given.

    Along an endless conjugated backbone, charges only cancel: any other move would depend on the unit's cut.
    """
    charge_change, valence_change = change
    across_cuts = stage == _ACROSS_CUTS
    if stage < _BEYOND_OCTETS and valence_change > 0 and _is_heavy_cation(atoms[start]):
        return _STUCK
    start_cost = _extra_cost(atoms, links, start, charge_change, valence_change)
    if start_cost > CHARGE_COST // 2:
        return _STUCK
    counts, mates = pair_up(atoms, links, conjugated, across_cuts)
    if counts[start] + valence_change < 0:
        return _STUCK
    root = MAX_PI_BONDS * start + counts[start]
    if valence_change < 0:  # the search begins at the mate that this atom lets go
        root = mates[root - 1]
        mates[root] = -1
    counts[start] += valence_change
    reached, parents = search(atoms, links, conjugated, across_cuts, counts, mates, root)

    outcome = _STUCK
    for vertex in reached:
        here = vertex // MAX_PI_BONDS
        # The atom that is left without a mate either gives up its π bond, or makes one with a neighbour.
        for slot in range(-1, atoms[here].degree):
            if slot >= 0 and not may_change(links[here, slot], here, conjugated, across_cuts):
                continue
            end, end_change = (here, -1) if slot < 0 else (as_int(links[here, slot].to), 1)
            if stage < _BEYOND_OCTETS and end_change > 0 and _is_heavy_cation(atoms[end]):
                continue
            extra = start_cost + _extra_cost(atoms, links, end, -charge_change, end_change)
            if end == start or extra > (-CHARGE_COST if across_cuts or stage == _CANCELLING else CHARGE_COST):
                continue
            flips = _flips(mates, parents, vertex, start, valence_change < 0, end)
            for first, second, step in flips:
                extra -= RING_BOND_GAIN * step * (_bond(atoms, links, first, second, step).ring > 0)
            raised, lowered = (start, end) if charge_change > 0 else (end, start)
            if extra < 0 or (extra == 0 and colours[raised] < colours[lowered]):
                for first, second, step in flips:
                    link = _bond(atoms, links, first, second, step)
                    link.order = links[link.to, link.back].order = link.order + step
                    atoms[first].valence += step
                    atoms[second].valence += step
                atoms[raised].charge += 1
                atoms[lowered].charge -= 1
                return _MOVED
            if extra == 0 and not _are_twins(atoms, links, start, end):
                outcome = _TIED
    return outcome


@inner_kernel
def _extra_cost(
    atoms: np.ndarray, links: np.ndarray, here: int, charge_change: int, valence_change: int
) -> int:
    after = cost(atoms, links, here, charge_change, valence_change)
    return after if after == IMPOSSIBLE else after - cost(atoms, links, here, as_int(0), as_int(0))


@kernel
def _flips(
    mates: np.ndarray, parents: np.ndarray, vertex: int, start: int, start_lets_go: bool, end: int
) -> list[tuple[int, int, int]]:
    """The bonds of a move, from its end to its start: two atoms and the change in their bond's order."""
    flips = [(end, vertex // MAX_PI_BONDS, 1)]
    if end == vertex // MAX_PI_BONDS:
        flips.pop()
    while mates[vertex] >= 0:
        mate = mates[vertex]
        flips.append((vertex // MAX_PI_BONDS, mate // MAX_PI_BONDS, -1))
        vertex = parents[mate]
        flips.append((mate // MAX_PI_BONDS, vertex // MAX_PI_BONDS, 1))
    if start_lets_go:
        flips.append((vertex // MAX_PI_BONDS, start, -1))
    return flips


@inner_kernel
def _bond(atoms: np.ndarray, links: np.ndarray, first: int, second: int, step: int) -> np.record:
    """The link to change. A short unit can join two atoms twice: inside itself, and across a cut."""
    best, least = 0, 4
    for slot in range(atoms[first].degree):
        link = links[first, slot]
        unfit = 2 * (link.order + step < 1) + (link.step != 0)
        if link.to == second and unfit < least:
            best, least = slot, unfit
    return links[first, best]


@inner_kernel
def _are_twins(atoms: np.ndarray, links: np.ndarray, first: int, second: int) -> bool:
    """Whether a move only swaps two like atoms, as in a nitro group. That saves colouring the skeleton."""
    one, other, centre = atoms[first], atoms[second], links[first, 0].to
    alike = one.element == other.element and one.isotope == other.isotope and one.hydrogens == other.hydrogens
    on_one_centre = one.degree == 1 and other.degree == 1 and links[second, 0].to == centre
    return bool(alike and on_one_centre and atoms[centre].stereo == 0)
