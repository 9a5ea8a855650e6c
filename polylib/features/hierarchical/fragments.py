"""The two lower levels of the hierarchical fingerprint: triples of atoms, and blocks alone and in threes.

The paper's list of blocks is not public, so they follow from the structure. A block is a ring system or one
other atom, with its hydrogens and its bare terminal atoms: CH2, CF2, CO, CN, OH, SO2, C6H4.
"""

from collections import Counter

import numpy as np
from rdkit import Chem

from polylib.features.keys import key_of
from polylib.features.table import CHANNEL_SHIFT
from polylib.features.topology import topology
from polylib.hashing import mix
from polylib.identity.polymers import Polymers
from polylib.identity.reasons import MAX_NEIGHBOURS
from polylib.jit import as_int, kernel

LEVELS = ("atomic triple", "block", "block triplet")  # the fingerprint's channels
_FOLDS = 32  # an atom's type is its element times this, plus its coordination
_HYDROGEN = _FOLDS + 1


@kernel
def groups(count: int, bonds: np.ndarray, joining: np.ndarray) -> np.ndarray:
    """For each atom, the first atom that the `joining` bonds connect it with."""
    first, changed = np.arange(count), True
    while changed:
        changed = False
        for index, bond in enumerate(bonds):
            if joining[index] and first[bond.first] != first[bond.second]:
                first[bond.first] = first[bond.second] = min(first[bond.first], first[bond.second])
                changed = True
    return first


@kernel
def blocks_of(atoms: np.ndarray, bonds: np.ndarray, sites: np.ndarray) -> np.ndarray:
    joining = np.zeros(len(bonds), np.bool_)
    for index, bond in enumerate(bonds):
        joining[index] = bond.ring > 0
        for end in (bond.first, bond.second):
            joining[index] |= sites[end].degree == 1 and atoms[end].hydrogens == 0
    return groups(len(atoms), bonds, joining)


@kernel
def fragments(
    atoms: np.ndarray, sites: np.ndarray, neighbours: np.ndarray, blocks: np.ndarray
) -> list[tuple[int, int, int, int]]:
    """Every occurrence, as its key and its three members: types of atoms, or blocks by their first atom."""
    count = len(atoms)
    types, kinds = np.empty(count, np.int64), np.zeros(count, np.uint64)
    for here, atom in enumerate(atoms):
        types[here] = _FOLDS * as_int(atom.element) + sites[here].degree + atom.hydrogens
        shape = 4 * as_int(atom.element) + as_int(sites[here].ring > 0) + atom.aromatic
        kinds[blocks[here]] += mix(shape, 0) + np.uint64(atom.hydrogens) * mix(4, 0)

    found = [(0, 0, 0, 0)][:0]
    around = np.empty(MAX_NEIGHBOURS + _FOLDS, np.int64)
    # Linked lists of each block's neighbours.
    beside, earlier = np.empty((2, count * MAX_NEIGHBOURS), np.int64)
    latest, links = np.full(count, -1), 0
    for here, atom in enumerate(atoms):
        degree, block = sites[here].degree, blocks[here]
        for slot in range(degree + atom.hydrogens):
            around[slot] = types[neighbours[here, slot].atom] if slot < degree else _HYDROGEN
            for other in around[:slot]:
                key = _key(0, mix(other, 0), mix(types[here], 0), mix(around[slot], 0))
                found.append((key, other, types[here], around[slot]))
        if block == here:
            found.append((_key(1, kinds[here], kinds[here], kinds[here]), here, here, here))
        for slot in range(degree):
            other = blocks[neighbours[here, slot].atom]
            if other != block or neighbours[here, slot].cell:
                link = latest[block]
                while link >= 0:
                    key = _key(2, kinds[beside[link]], kinds[block], kinds[other])
                    found.append((key, beside[link], block, other))
                    link = earlier[link]
                beside[links], earlier[links], latest[block] = other, latest[block], links
                links += 1
    return found


@kernel
def _key(level: int, left: np.uint64, centre: np.uint64, right: np.uint64) -> int:
    """The same from either side."""
    return as_int(key_of(level, mix(mix(left, 1) + mix(right, 1), centre)))


def fragment_names(polymers: Polymers) -> dict[int, str]:
    """What each key of these polymers stands for, such as C4-C3-N3 or [CH2][CF2][CH2]."""
    symbol, names = Chem.GetPeriodicTable().GetElementSymbol, {}

    def formula(atoms: np.ndarray, ringed: bool) -> str:
        counts = Counter(symbol(element) for element in atoms["element"].tolist())
        counts["H"] += int(atoms["hydrogens"].sum())
        order = sorted(+counts, key=lambda s: (s != "C", s == "H" and not counts["C"], s != "H", s))
        ring = " aromatic" if atoms["aromatic"].any() else " ring" if ringed else ""
        return f"[{''.join(s + str(counts[s]) * (counts[s] > 1) for s in order)}{ring}]"

    all_atoms, atom_starts, all_bonds, bond_starts = polymers.graphs()
    for atoms, bonds in zip(
        np.split(all_atoms, atom_starts[1:-1]), np.split(all_bonds, bond_starts[1:-1]), strict=True
    ):
        sites, neighbours = topology(len(atoms), bonds)
        blocks = blocks_of(atoms, bonds, sites)
        for key, *members in fragments(atoms, sites, neighbours, blocks):
            if key in names:
                continue
            if level := key >> CHANNEL_SHIFT:
                words = [formula(atoms[blocks == m], sites["ring"][blocks == m].any()) for m in members]
                names[key] = words[0] if level == 1 else "".join(min(words, words[::-1]))
            else:
                words = [f"{symbol(member // _FOLDS)}{member % _FOLDS}" for member in members]
                names[key] = "-".join(min(words, words[::-1]))
    return names
