"""Rings as RDKit sees them, which is what the author of a SMARTS expects.

The periodic graph has an aromaticity of its own, because stored ids must not change with RDKit. The two
differ in pyridones, coumarins, pyromellitic diimide and the like. A pool has few distinct ring systems, so
RDKit is asked once about each.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from rdkit import Chem, rdBase

from polylib.hashing import mix
from polylib.identity.records import AROMATIC
from polylib.jit import as_int, inner_kernel
from polylib.patterns.chains import Chains

_BOND_TYPES = {
    1: Chem.BondType.SINGLE,
    2: Chem.BondType.DOUBLE,
    3: Chem.BondType.TRIPLE,
    AROMATIC: Chem.BondType.AROMATIC,
}
_ORDERS = {bond_type: order for order, bond_type in _BOND_TYPES.items()}
_PERCEPTION = Chem.SANITIZE_SYMMRINGS | Chem.SANITIZE_KEKULIZE | Chem.SANITIZE_SETAROMATICITY

# A ring system is a run of these: one for each of its atoms, followed by one for each bond of that atom.
_ENTRY = np.dtype(
    [
        ("place", np.int16),  # in the system, of the atom or of the bond's far end; -1 outside it
        ("order", np.int8),  # 0 for an atom
        ("element", np.uint8),  # of the atom, or of the partner in a double bond that leaves the system
        ("charge", np.int8),
        ("hydrogens", np.int8),  # a single bond that leaves the system counts as one, and has no entry
        ("aromatic", np.int8),
        ("rings", np.int8),
    ]
)


def perceive_rings(chains: Chains) -> None:
    """Give atoms and bonds RDKit's aromaticity, and count the rings that hold each atom."""
    room = len(chains.element) + len(chains.edges)
    entries, sources = np.zeros(room, _ENTRY), np.empty(room, np.int32)
    starts, hashes = np.zeros(len(chains.element) + 1, np.int64), np.empty(len(chains.element), np.uint64)
    places, queue = np.full((2, len(chains.element)), -1, np.int32)
    atoms = (chains.element, chains.charge, chains.implicit_hydrogens, chains.aromatic, chains.rings)
    count = _list_systems(*atoms, chains.offsets, chains.edges, places, queue, entries, sources, starts)
    _hash_systems(entries.view(np.uint64), starts, hashes[:count])

    _, examples, kinds = np.unique(hashes[:count], return_index=True, return_inverse=True)
    with rdBase.BlockLogs():
        for example in examples:
            system = entries[starts[example] : starts[example + 1]]
            system[:] = _perceived(system.tobytes())
    written = (chains.aromatic, chains.rings, chains.edges)
    _copy_from_examples(entries, sources, starts, examples[kinds], *written)


@lru_cache(maxsize=2**14)
def _perceived(system: bytes) -> np.ndarray:
    entries = np.frombuffer(system, _ENTRY).copy()
    is_atom = entries["order"] == 0
    molecule, bonds = Chem.RWMol(), []
    for index, (place, order, element, charge, hydrogens, aromatic, _) in enumerate(entries.tolist()):
        if order:
            bonds.append((index, molecule.GetNumAtoms() - 1, place, order, element))
            continue
        atom = Chem.Atom(element)
        atom.SetFormalCharge(charge)
        atom.SetNumExplicitHs(hydrogens)
        atom.SetNoImplicit(True)
        atom.SetIsAromatic(bool(aromatic))
        molecule.AddAtom(atom)
    for _, here, there, order, element in bonds:
        if there < here:
            partner = there if there >= 0 else molecule.AddAtom(Chem.Atom(element))
            molecule.AddBond(here, partner, _BOND_TYPES[order])
    molecule.UpdatePropertyCache(strict=False)
    failed = Chem.SanitizeMol(molecule, _PERCEPTION, catchErrors=True)

    places, rings = range(is_atom.sum()), molecule.GetRingInfo()
    entries["rings"][is_atom] = [min(rings.NumAtomRings(place), 127) for place in places]
    if not failed:  # where RDKit has no opinion, the graph's own stands
        entries["aromatic"][is_atom] = [molecule.GetAtomWithIdx(place).GetIsAromatic() for place in places]
        for index, here, there, _, _ in bonds:
            if there >= 0:
                entries["order"][index] = _ORDERS[molecule.GetBondBetweenAtoms(here, there).GetBondType()]
    return entries


@inner_kernel
def _list_systems(
    element: np.ndarray,
    charge: np.ndarray,
    hydrogens: np.ndarray,
    aromatic: np.ndarray,
    rings: np.ndarray,
    offsets: np.ndarray,
    edges: np.ndarray,
    places: np.ndarray,
    queue: np.ndarray,
    entries: np.ndarray,
    sources: np.ndarray,
    starts: np.ndarray,
) -> int:
    """Fill in the entries, the atom or edge of each, and where each system starts. Returns their number."""
    count, at = 0, 0
    for root in range(len(element)):
        if rings[root] == 0 or places[root] >= 0:
            continue
        places[root], queue[0], done, filled = 0, root, 0, 1
        while done < filled:
            here, atom = queue[done], entries[at]
            atom.place, atom.element, atom.charge = done, element[here], charge[here]
            atom.hydrogens, atom.aromatic = hydrogens[here], aromatic[here]
            sources[at], at, done = here, at + 1, done + 1
            for index in range(offsets[here], offsets[here + 1]):
                edge, bond = edges[index], entries[at]
                if edge.ring == 0 and edge.order == 1:
                    atom.hydrogens += 1
                    continue
                if edge.ring == 0:
                    bond.place, bond.element = -1, element[edge.to]
                else:
                    if places[edge.to] < 0:
                        places[edge.to], queue[filled], filled = filled, edge.to, filled + 1
                    bond.place = places[edge.to]
                bond.order, sources[at], at = edge.order, index, at + 1
        count += 1
        starts[count] = at
    return count


@inner_kernel
def _hash_systems(entries: NDArray[np.uint64], starts: np.ndarray, hashes: np.ndarray) -> None:
    for system in range(len(hashes)):
        digest = np.uint64(0)
        for at in range(starts[system], starts[system + 1]):
            digest = mix(digest, entries[at])
        hashes[system] = digest


@inner_kernel
def _copy_from_examples(
    entries: np.ndarray,
    sources: np.ndarray,
    starts: np.ndarray,
    examples: np.ndarray,
    aromatic: np.ndarray,
    rings: np.ndarray,
    edges: np.ndarray,
) -> None:
    """Give the atoms and edges of each system what was perceived for its example."""
    for system in range(len(examples)):
        shift = starts[as_int(examples[system])] - starts[system]
        for at in range(starts[system], starts[system + 1]):
            entry = entries[at + shift]
            if entry.order:
                edges[sources[at]].order = entry.order
            else:
                aromatic[sources[at]], rings[sources[at]] = entry.aromatic, entry.rings
