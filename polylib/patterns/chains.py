"""The periodic graphs of many polymers as one graph, with what SMARTS can ask of its atoms."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from polylib.jit import as_int, inner_kernel

# As `Polymers.graphs` gives them: GRAPH_ATOMs and where each polymer's begin, then the same for GRAPH_BONDs.
Graphs = tuple[np.ndarray, NDArray[np.int64], np.ndarray, NDArray[np.int64]]

# One direction of a bond. `cell` is +1 or -1 if it leads into the next or the previous repeat unit.
EDGE = np.dtype([("to", np.int32), ("ring", np.int16), ("order", np.int8), ("cell", np.int8)])

_BATCH_ATOMS = 2**17  # a search holds a byte for each of these and each atom of its pattern


@dataclass
class Chains:
    """Each array has a value for every atom. Atom i has the EDGEs ``edges[offsets[i]:offsets[i + 1]]``."""

    count: int  # of polymers
    owner: NDArray[np.int32]  # the atom's polymer
    offsets: NDArray[np.int32]
    edges: np.ndarray
    element: NDArray[np.uint8]
    charge: NDArray[np.int8]
    aromatic: NDArray[np.int8]
    valence: NDArray[np.int8]  # with hydrogens
    degree: NDArray[np.int8]
    implicit_hydrogens: NDArray[np.int8]
    hydrogens: NDArray[np.int8]  # with deuterium and tritium, which are atoms of the graph
    ring_bonds: NDArray[np.int8]
    smallest_ring: NDArray[np.int16]
    rings: NDArray[np.int8]  # how many hold the atom; at most 1 until `perceive_rings` has counted them

    @classmethod
    def of(cls, graphs: Graphs) -> Chains:
        atoms, atom_starts, bonds, bond_starts = graphs
        offsets, edges = np.zeros(len(atoms) + 1, np.int32), np.empty(2 * len(bonds), EDGE)
        degree, ring_bonds = np.zeros((2, len(atoms)), np.int8)
        smallest_ring = np.zeros(len(atoms), np.int16)
        _connect(atom_starts, bonds, bond_starts, offsets, edges, degree, ring_bonds, smallest_ring)
        hydrogens = atoms["hydrogens"].copy()
        chains = cls(
            count=len(atom_starts) - 1,
            owner=np.repeat(np.arange(len(atom_starts) - 1, dtype=np.int32), np.diff(atom_starts)),
            offsets=offsets,
            edges=edges,
            element=atoms["element"].copy(),
            charge=atoms["charge"].copy(),
            aromatic=atoms["aromatic"].copy(),
            valence=atoms["valence"] + hydrogens,
            degree=degree,
            implicit_hydrogens=hydrogens,
            hydrogens=hydrogens,
            ring_bonds=ring_bonds,
            smallest_ring=smallest_ring,
            rings=(ring_bonds > 0).astype(np.int8),
        )
        if (isotopes := chains.element == 1).any():
            chains.hydrogens = hydrogens + chains._neighbours_among(isotopes)
        return chains

    @cached_property
    def connections(self) -> NDArray[np.int8]:
        return self.degree + self.implicit_hydrogens

    @cached_property
    def hetero_neighbours(self) -> NDArray[np.int8]:
        return self._neighbours_among(~np.isin(self.element, (1, 6)))

    @cached_property
    def aliphatic_hetero_neighbours(self) -> NDArray[np.int8]:
        return self._neighbours_among(~np.isin(self.element, (1, 6)) & (self.aromatic == 0))

    def _neighbours_among(self, marked: NDArray[np.bool_]) -> NDArray[np.int8]:
        ends = self.edges["to"][np.repeat(marked, self.degree)]
        return np.bincount(ends, minlength=len(marked)).astype(np.int8)


def batches(graphs: Graphs) -> Iterator[Chains]:
    """The polymers in order, in batches of a size that bounds the memory. There is at least one."""
    atoms, atom_starts, bonds, bond_starts = graphs
    breaks = np.flatnonzero(np.diff(atom_starts[:-1] // _BATCH_ATOMS)) + 1
    for first, last in pairwise([0, *breaks, len(atom_starts) - 1]):
        of_atoms, of_bonds = atom_starts[first : last + 1], bond_starts[first : last + 1]
        yield Chains.of(
            (
                atoms[of_atoms[0] : of_atoms[-1]],
                of_atoms - of_atoms[0],
                bonds[of_bonds[0] : of_bonds[-1]],
                of_bonds - of_bonds[0],
            )
        )


@inner_kernel
def _connect(
    atom_starts: np.ndarray,
    bonds: np.ndarray,
    bond_starts: np.ndarray,
    offsets: np.ndarray,
    edges: np.ndarray,
    degree: np.ndarray,
    ring_bonds: np.ndarray,
    smallest_ring: np.ndarray,
) -> None:
    """Fill in the last five arrays."""
    for polymer in range(len(atom_starts) - 1):
        start, last_bond = atom_starts[polymer], bond_starts[polymer + 1] - 1
        for index in range(bond_starts[polymer], last_bond + 1):
            offsets[start + bonds[index].first + 1] += 1
            offsets[start + bonds[index].second + 1] += 1
        for here in range(start, atom_starts[polymer + 1]):
            offsets[here + 1] += offsets[here]
        for index in range(bond_starts[polymer], last_bond + 1):
            bond, cell = bonds[index], as_int(index == last_bond)
            here, there = start + bond.first, start + bond.second
            for _ in range(2):
                edge = edges[offsets[here] + degree[here]]
                edge.to, edge.ring, edge.order, edge.cell = there, bond.ring, bond.order, cell
                degree[here] += 1
                if bond.ring:
                    ring_bonds[here] += 1
                    if ring_bonds[here] == 1 or bond.ring < smallest_ring[here]:
                        smallest_ring[here] = bond.ring
                here, there, cell = there, here, -cell
