"""Coordinates of a repeat unit for a drawing, with its backbone stretched from left to right."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from rdkit import Chem
from rdkit.Chem import rdDepictor

from polylib.libraries.ends import stars_of

BOND_LENGTH = 1.5  # of RDKit's coordinates
_TOUCHING = 0.85 * BOND_LENGTH
_BEAM = 32  # layouts

Places = NDArray[np.complex128]  # x + iy of each atom


def lay_out(unit: Chem.Mol) -> None:
    """Give the unit its 2D coordinates."""
    places = stretched(unit)
    unit.GetConformer().SetPositions(np.column_stack([places.real, places.imag, np.zeros(len(places))]))


def stretched(unit: Chem.Mol) -> Places:
    """RDKit lets a long chain curl. Each backbone bond is turned over where that takes the ends apart."""
    rdDepictor.Compute2DCoords(unit)
    places = unit.GetConformer().GetPositions()[:, :2] @ np.array([1, 1j])
    first, last = (star.GetIdx() for star in stars_of(unit))
    path, steps = Chem.GetShortestPath(unit, first, last), Chem.GetDistanceMatrix(unit)
    hinges = [
        (here, there, steps[there] < steps[here])
        for here, there in pairwise(path[1:-1])
        if (bond := unit.GetBondBetweenAtoms(here, there)).GetBondType() == Chem.BondType.SINGLE
        and not bond.IsInRing()
    ]
    # A beam search from the first end. Each hinge settles the atoms up to the next one.
    layouts, contacts = places[None], np.zeros(1)
    following = [*((there, beyond) for _, there, beyond in hinges[1:]), (last, np.zeros(len(places), bool))]
    for (here, there, beyond), (tip, unsettled) in zip(hinges, following, strict=False):
        origin, axis = layouts[:, [here]], layouts[:, [there]] - layouts[:, [here]]
        turned = np.where(beyond, origin + axis * np.conj((layouts - origin) / axis), layouts)
        layouts, contacts = np.concatenate([layouts, turned]), np.tile(contacts, 2)
        gaps = abs(layouts[:, beyond & ~unsettled, None] - layouts[:, None, ~beyond])
        contacts += (gaps < _TOUCHING).sum(axis=(1, 2))
        reach = abs(layouts[:, tip] - layouts[:, first]).round(3)
        best = np.lexsort([-reach, contacts])[:_BEAM]
        layouts, contacts = layouts[best], contacts[best]
    return layouts[0] * np.exp(-1j * np.angle(layouts[0, last] - layouts[0, first]))
