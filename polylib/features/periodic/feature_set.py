"""Descriptors and environments for a whole chunk, in one pass over its graphs."""

import numpy as np

from polylib.features.keys import tally
from polylib.features.periodic.descriptors import (
    DESCRIPTORS,
    MEANINGS,
    PLAIN_VALUES,
    describe_chain,
    describe_groups,
    describe_matter,
)
from polylib.features.periodic.environments import KEYS_PER_ATOM, environments
from polylib.features.periodic.huckel import MEMO_SLOTS, describe_levels
from polylib.features.table import Features, FeatureSet
from polylib.features.topology import topology
from polylib.identity.polymers import Polymers
from polylib.jit import kernel


def periodic_features(polymers: Polymers) -> Features:
    return PERIODIC.compute(polymers)


def _of_chains(polymers: Polymers) -> Features:
    atoms, atom_starts, bonds, bond_starts = polymers.graphs()
    descriptors, offsets = np.zeros(len(polymers), DESCRIPTORS), np.zeros(len(polymers) + 1, np.int64)
    room = KEYS_PER_ATOM * len(atoms)
    keys, counts = np.empty(room, np.uint32), np.empty(room, np.uint16)
    _featurize(atoms, atom_starts, bonds, bond_starts, descriptors, offsets, keys, counts)
    return Features(
        descriptors.view(np.float32).reshape(len(polymers), len(MEANINGS)),
        offsets,
        keys[: offsets[-1]].copy(),
        counts[: offsets[-1]].copy(),
        np.diff(atom_starts).astype(np.int32),
    )


@kernel
def _featurize(
    all_atoms: np.ndarray,
    atom_starts: np.ndarray,
    all_bonds: np.ndarray,
    bond_starts: np.ndarray,
    descriptors: np.ndarray,
    offsets: np.ndarray,
    keys: np.ndarray,
    counts: np.ndarray,
) -> None:
    memo_keys, memo_levels = np.zeros(MEMO_SLOTS, np.uint64), np.empty((MEMO_SLOTS, 3))
    for index, out in enumerate(descriptors):
        atoms = all_atoms[atom_starts[index] : atom_starts[index + 1]]
        bonds = all_bonds[bond_starts[index] : bond_starts[index + 1]]
        sites, neighbours = topology(len(atoms), bonds)
        describe_groups(atoms, bonds, sites, neighbours, out)
        describe_levels(atoms, bonds, sites, memo_keys, memo_levels, out)
        mass, volume = describe_matter(atoms, bonds, sites, neighbours, out)
        describe_chain(atoms, bonds, sites, mass, volume, out)
        found, start = environments(atoms, bonds, sites, neighbours).ravel(), offsets[index]
        offsets[index + 1] = start + tally(found, keys[start:], counts[start:])


PERIODIC = FeatureSet("periodic", MEANINGS, _of_chains, PLAIN_VALUES)
