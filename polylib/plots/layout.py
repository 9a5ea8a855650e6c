"""Coordinates of a repeat unit for a drawing, with its backbone stretched from left to right."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from rdkit import Chem
from rdkit.Chem import rdDepictor

BOND_LENGTH = 1.5  # of RDKit's coordinates
_TOUCHING = 0.85 * BOND_LENGTH
_PASSES = 2

Places = NDArray[np.complex128]  # x + iy of each atom


def stretched(unit: Chem.Mol) -> Places:
    """RDKit lets a long chain curl. Each backbone bond is turned over where that takes the ends apart."""
    rdDepictor.Compute2DCoords(unit)
    places = unit.GetConformer().GetPositions()[:, :2] @ np.array([1, 1j])
    first, last = (atom.GetIdx() for atom in unit.GetAtoms() if not atom.GetAtomicNum())
    path, steps = Chem.GetShortestPath(unit, first, last), Chem.GetDistanceMatrix(unit)
    hinges = [
        (here, there, steps[there] < steps[here])
        for here, there in pairwise(path[1:-1])
        if (bond := unit.GetBondBetweenAtoms(here, there)).GetBondType() == Chem.BondType.SINGLE
        and not bond.IsInRing()
    ]
    for here, there, beyond in hinges * _PASSES:
        axis = places[there] - places[here]
        turned = np.where(beyond, places[here] + axis * np.conj((places - places[here]) / axis), places)
        longer = abs(turned[last] - turned[first]) > abs(places[last] - places[first]) + 1e-6
        if longer and _contacts(turned, beyond) <= _contacts(places, beyond):
            places = turned
    return places * np.exp(-1j * np.angle(places[last] - places[first]))


def _contacts(places: Places, beyond: NDArray[np.bool_]) -> int:
    return int((abs(places[beyond, None] - places[~beyond]) < _TOUCHING).sum())
