"""Morphology and fragments for a whole chunk, in one pass over its graphs."""

import numpy as np

from polylib.features.hierarchical.fragments import blocks_of, fragments
from polylib.features.hierarchical.morphology import (
    DESCRIPTORS,
    MEANINGS,
    describe_branching,
    describe_rings,
    describe_surfaces,
)
from polylib.features.keys import tally
from polylib.features.table import Features, FeatureSet
from polylib.features.topology import topology
from polylib.identity.polymers import Polymers
from polylib.jit import kernel


def hierarchical_features(polymers: Polymers) -> Features:
    """Fragments are counted per atom of the unit, hydrogens included."""
    descriptors, offsets = np.zeros(len(polymers), DESCRIPTORS), np.zeros(len(polymers) + 1, np.int64)
    sizes = np.empty(len(polymers), np.int32)
    keys, counts = _featurize(*polymers.graphs(), descriptors, offsets, sizes)
    return Features(
        descriptors.view(np.float32).reshape(len(polymers), len(MEANINGS)), offsets, keys, counts, sizes
    )


@kernel
def _featurize(
    all_atoms: np.ndarray,
    atom_starts: np.ndarray,
    all_bonds: np.ndarray,
    bond_starts: np.ndarray,
    descriptors: np.ndarray,
    offsets: np.ndarray,
    sizes: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    keys, counts = np.empty(0, np.uint32), np.empty(0, np.uint16)
    for index, out in enumerate(descriptors):
        atoms = all_atoms[atom_starts[index] : atom_starts[index + 1]]
        bonds = all_bonds[bond_starts[index] : bond_starts[index + 1]]
        sites, neighbours = topology(len(atoms), bonds)
        blocks, size = blocks_of(atoms, bonds, sites), len(atoms)
        for atom in atoms:
            size += atom.hydrogens
        describe_surfaces(atoms, sites, neighbours, size, out)
        describe_branching(atoms, bonds, sites, size, out)
        describe_rings(bonds, sites, neighbours, blocks, size, out)
        found = np.array([fragment[0] for fragment in fragments(atoms, sites, neighbours, blocks)], np.uint32)
        start = offsets[index]
        if start + len(found) > len(keys):
            keys = np.concatenate((keys, np.empty(start + len(found), np.uint32)))
            counts = np.concatenate((counts, np.empty(start + len(found), np.uint16)))
        offsets[index + 1], sizes[index] = start + tally(found, keys[start:], counts[start:]), size
    return keys[: offsets[-1]].copy(), counts[: offsets[-1]].copy()


HIERARCHICAL = FeatureSet("hierarchical", MEANINGS, hierarchical_features)
