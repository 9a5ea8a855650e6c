"""The fingerprint of the endless chain: what each atom sees around it.

Refining each atom's label by its neighbours' on the periodic graph gives the circular environments of Rogers
and Hahn (2010) for an infinite chain, at the cost of one unit.
"""

import numpy as np

from polylib.features.keys import key_of
from polylib.hashing import mix
from polylib.identity.reasons import MAX_NEIGHBOURS
from polylib.jit import as_int, kernel

CHANNELS = ("bonds", "atoms", "radius 1", "radius 2", "backbone or side", "skeleton", "backbone pairs")
_ATOM_CHANNELS = len(CHANNELS) - 1
_FARTHEST_PAIR = 5
_BOND_ROWS = _ATOM_CHANNELS + _FARTHEST_PAIR - 1
KEYS_PER_ATOM = _BOND_ROWS + MAX_NEIGHBOURS - 1


@kernel
def environments(
    atoms: np.ndarray, bonds: np.ndarray, sites: np.ndarray, neighbours: np.ndarray
) -> np.ndarray:
    """The keys that each atom contributes, (KEYS_PER_ATOM, atoms); 0 where it contributes none."""
    count = len(atoms)
    labels, shapes = np.empty((3, count), np.uint64), np.empty((3, count), np.uint64)
    for here, atom in enumerate(atoms):
        site = sites[here]
        shapes[0, here] = mix(site.degree + 16 * min(site.ring, 8), atom.aromatic + 2 * (site.depth == 0))
        state = atom.hydrogens + 16 * (atom.valence + 32 * (atom.aromatic + 2 * atom.charge))
        labels[0, here] = mix(atom.element + 256 * state, site.degree + 16 * (site.ring > 0))
    for table in (labels, shapes):
        for radius in range(1, len(table)):
            for here in range(count):
                around = np.uint64(0)
                for slot in range(sites[here].degree):
                    bond = bonds[neighbours[here, slot].bond]
                    kind = bond.order + 8 * min(bond.ring, 8) + 128 * bond.geometry
                    around += mix(table[radius - 1, neighbours[here, slot].atom], kind)
                table[radius, here] = mix(table[radius - 1, here], around)

    keys = np.zeros((KEYS_PER_ATOM, count), np.uint32)
    for here, atom in enumerate(atoms):
        for slot in range(sites[here].degree):
            neighbour = neighbours[here, slot]
            other, order = atoms[neighbour.atom].element, bonds[neighbour.bond].order
            pair = min(atom.element, other) + 256 * as_int(max(atom.element, other))
            keys[_BOND_ROWS + slot - 1 if slot else 0, here] = key_of(0, mix(pair, as_int(order)))
        for radius in range(3):
            keys[1 + radius, here] = key_of(1 + radius, labels[radius, here])
        keys[4, here] = key_of(4, mix(labels[1, here], as_int(sites[here].depth == 0)))
        keys[5, here] = key_of(5, shapes[2, here])
    _pair_backbone_groups(atoms, sites, neighbours, labels[0], keys[_ATOM_CHANNELS:_BOND_ROWS])
    return keys


@kernel
def _pair_backbone_groups(
    atoms: np.ndarray, sites: np.ndarray, neighbours: np.ndarray, labels: np.ndarray, keys: np.ndarray
) -> None:
    """Which groups follow each other along the backbone, and how many groups apart. A ring is one group."""
    length = 0
    for site in sites:
        length = max(length, site.position + 1)
    steps, owners = np.zeros(length, np.uint64), np.zeros(length, np.int64)
    ringed = np.zeros(length, np.bool_)
    for here, site in enumerate(sites):
        if site.position < 0:
            continue
        label = labels[here]
        for slot in range(site.degree):
            other = neighbours[here, slot].atom
            if sites[other].position < 0 and (site.ring == 0 or atoms[other].element != 6):
                label += mix(as_int(atoms[other].element), as_int(sites[other].degree > 1))
        steps[site.position] += label
        owners[site.position], ringed[site.position] = here, site.ring > 0 and site.depth == 0
    groups, count = np.zeros(length, np.uint64), 0
    for position in range(length):
        if position and ringed[position] and ringed[position - 1]:
            count -= 1
        groups[count] += steps[position]
        owners[count] = owners[position]
        count += 1
    for group in range(count):
        for apart in range(1, _FARTHEST_PAIR):
            first, second = groups[group], groups[(group + apart) % count]
            keys[apart - 1, owners[group]] = key_of(
                _ATOM_CHANNELS, mix(mix(first, 0) + mix(second, 0), apart)
            )
