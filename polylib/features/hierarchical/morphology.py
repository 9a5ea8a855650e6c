"""The chain level of the hierarchical fingerprint: surfaces, flexibility, side chains and ring spacing."""

import numpy as np

from polylib.features.elements import MASS, VOLUME
from polylib.features.hierarchical.fragments import groups
from polylib.features.topology import spread_distances
from polylib.jit import kernel

MEANINGS = {
    "surface": "van der Waals surface per atom",
    "polar_surface": "topological polar surface per atom",
    "hetero_surface": "share of the surface on heteroatoms",
    "mass": "mass per atom",
    "donors": "hydrogen-bond donors per atom",
    "acceptors": "hydrogen-bond acceptors per atom",
    "aromatic": "share of aromatic atoms",
    "rings": "rings per atom",
    "ring_double_bonds": "double bonds in rings per atom",
    "single_bonds": "share of single bonds",
    "rotatable": "share of rotatable bonds",
    "backbone": "share of heavy atoms in the backbone",
    "backbone_three_vertex": "three-vertex backbone carbons per atom",
    "backbone_four_vertex": "four-vertex backbone carbons per atom",
    "side_three_vertex": "three-vertex side-chain carbons per atom",
    "side_four_vertex": "four-vertex side-chain carbons per atom",
    "side_chains": "side chains per atom",
    "longest_plain_side": "longest side chain without rings",
    "shortest_plain_side": "shortest side chain without rings",
    "longest_ringed_side": "longest side chain with rings",
    "shortest_ringed_side": "shortest side chain with rings",
    "ring_distance": "shortest distance between rings",
    "ring_remoteness": "farthest distance from a ring",
}
DESCRIPTORS = np.dtype([(name, np.float32) for name in MEANINGS])

_FAR = 20  # bonds; every length stops here, which is also the distance to a ring that does not exist
_RADIUS = np.cbrt(3 * VOLUME / (4 * np.pi))
_OVERLAP = 1.85  # Å by which a bond is shorter than the sum of its van der Waals radii


@kernel
def describe_surfaces(
    atoms: np.ndarray, sites: np.ndarray, neighbours: np.ndarray, size: int, out: np.record
) -> None:
    """`size` counts the unit's atoms with its hydrogens."""
    for here, atom in enumerate(atoms):
        site, radius = sites[here], _RADIUS[atom.element]
        exposed = 1 - atom.hydrogens * _buried(radius, _RADIUS[1])
        for slot in range(site.degree):
            exposed -= _buried(radius, _RADIUS[atoms[neighbours[here, slot].atom].element])
        area = 4 * np.pi * radius**2 * max(exposed, 0.0)
        hydrogen = 4 * np.pi * _RADIUS[1] ** 2 * (1 - _buried(_RADIUS[1], radius))
        out.surface += (area + atom.hydrogens * hydrogen) / size
        out.hetero_surface += (atom.element not in (1, 6)) * area / size
        out.polar_surface += _polar_area(atom, site) / size
        out.mass += (MASS[atom.element] + atom.hydrogens * MASS[1]) / size
        out.donors += (atom.element in (7, 8)) * atom.hydrogens / size
        out.acceptors += (atom.element in (7, 8) and atom.charge <= 0) / size
        out.aromatic += atom.aromatic / size
    out.hetero_surface /= out.surface


@kernel
def _buried(radius: float, other: float) -> float:
    """The share of a sphere that lies inside a bonded one."""
    apart = max(radius + other - _OVERLAP, 0.5)
    return min(max(0.5 - (apart**2 + radius**2 - other**2) / (4 * apart * radius), 0.0), 1.0)


@kernel
def _polar_area(atom: np.record, site: np.record) -> float:
    """In Å², for the common forms of nitrogen and oxygen (Ertl, Rohde and Selzer 2000)."""
    multiple, hydrogens = atom.valence - site.degree, atom.hydrogens
    if atom.element == 8:
        if atom.aromatic or multiple:
            return 13.14 if atom.aromatic else 17.07
        return 23.06 if atom.charge else 20.23 if hydrogens else 12.53 if site.ring == 3 else 9.23
    if atom.element != 7:
        return 0.0
    if atom.aromatic:
        return 15.79 if hydrogens else 12.89 if site.degree == 2 else 4.41 if site.ring_bonds > 2 else 4.93
    if atom.charge > 0:
        return 3.01 if multiple else (0.0, 4.44, 16.61, 27.64)[min(hydrogens, 3)]
    if multiple:
        return 23.79 if multiple > 1 else 23.85 if hydrogens else 12.36
    return (3.24, 12.03, 26.02)[min(hydrogens, 2)]


@kernel
def describe_branching(
    atoms: np.ndarray, bonds: np.ndarray, sites: np.ndarray, size: int, out: np.record
) -> None:
    in_side = np.zeros(len(bonds), np.bool_)
    for index, bond in enumerate(bonds):
        first, second = sites[bond.first], sites[bond.second]
        in_side[index] = first.depth > 0 and second.depth > 0
        out.ring_double_bonds += (bond.ring > 0 and bond.order == 2) / size
        out.single_bonds += (bond.order == 1) / len(bonds)
        turns = bond.order == 1 and bond.ring == 0 and min(first.degree, second.degree) > 1
        out.rotatable += turns / len(bonds)
    chains, lengths = groups(len(atoms), bonds, in_side), np.zeros(len(atoms), np.int64)
    ringed = np.zeros(len(atoms), np.bool_)
    for here, site in enumerate(sites):
        lengths[chains[here]] = min(max(lengths[chains[here]], site.depth), _FAR)
        ringed[chains[here]] |= site.ring > 0
        carbon = (atoms[here].element == 6) / size
        out.backbone += (site.depth == 0) / len(atoms)
        out.backbone_three_vertex += carbon * (site.degree == 3 and site.depth == 0)
        out.backbone_four_vertex += carbon * (site.degree == 4 and site.depth == 0)
        out.side_three_vertex += carbon * (site.degree == 3 and site.depth != 0)
        out.side_four_vertex += carbon * (site.degree == 4 and site.depth != 0)
    for chain, length in enumerate(lengths):
        out.side_chains += (length > 0) / size
        if length and ringed[chain]:
            out.longest_ringed_side = max(out.longest_ringed_side, length)
            out.shortest_ringed_side = min(out.shortest_ringed_side or _FAR, length)
        elif length:
            out.longest_plain_side = max(out.longest_plain_side, length)
            out.shortest_plain_side = min(out.shortest_plain_side or _FAR, length)


@kernel
def describe_rings(
    bonds: np.ndarray,
    sites: np.ndarray,
    neighbours: np.ndarray,
    blocks: np.ndarray,
    size: int,
    out: np.record,
) -> None:
    """Each atom belongs to its nearest ring system, in some cell. Two systems are nearest where they meet."""
    distances, owners = np.full(len(sites), -1, np.int32), blocks.copy()
    cells = np.zeros(len(sites), np.int64)
    rings, counted = 0.0, np.zeros(len(sites), np.bool_)
    for here, site in enumerate(sites):
        if site.ring:
            rings += site.ring_bonds / 2 - counted[blocks[here]]  # bonds less atoms, plus one a system
            distances[here], counted[blocks[here]] = 0, True
    spread_distances(sites, neighbours, distances, True)
    for distance in range(1, min(distances.max(), _FAR) + 1):
        for here, site in enumerate(sites):
            for slot in range(site.degree if distances[here] == distance else 0):
                neighbour = neighbours[here, slot]
                if distances[neighbour.atom] == distance - 1:
                    owners[here], cells[here] = owners[neighbour.atom], cells[neighbour.atom] + neighbour.cell
    out.ring_distance = _FAR
    for index, bond in enumerate(bonds):
        here, there, wraps = bond.first, bond.second, index == len(bonds) - 1
        if distances[here] >= 0 and (owners[here] != owners[there] or cells[here] != cells[there] + wraps):
            out.ring_distance = min(out.ring_distance, distances[here] + distances[there] + 1)
    out.ring_remoteness = _FAR if distances.max() < 0 else min(distances.max(), _FAR)
    out.rings = rings / size
