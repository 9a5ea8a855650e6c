"""The arrays that hold a repeat unit."""

import numpy as np

AROMATIC = 4  # a bond order, beside 1, 2 and 3
TETRAHEDRAL, PLANAR = 1, 2

# While a unit is being identified: an array of atoms, and a row of links to its neighbours for each.
ATOM = np.dtype(
    [
        ("isotope", np.int32),
        ("segment", np.int16),  # -1 for the * ends
        ("place", np.int16),  # index among its segment's atoms
        ("element", np.uint8),
        ("charge", np.int8),
        ("hydrogens", np.int8),
        ("valence", np.int8),  # sum of its Kekulé bond orders, without hydrogens
        ("degree", np.int8),
        ("aromatic", np.int8),
        ("stereo", np.int8),  # 0, TETRAHEDRAL, or PLANAR on both atoms of a marked double bond
        ("hand", np.int8),  # +1 is @@ in link order with hydrogen last, or the links' sides as they are
    ],
    align=True,
)
LINK = np.dtype(
    [
        ("to", np.int16),
        ("ring", np.int16),  # size of the smallest ring through the bond; 0 outside rings
        ("back", np.int8),  # the slot of the same bond among the neighbour's links
        ("order", np.int8),
        ("side", np.int8),  # the neighbour lies above (+1) or below (-1) this atom's double bond
        ("step", np.int8),  # leads into the next (+1) or the previous (-1) segment
    ],
    align=True,
)

# Once identified, for features and the store: atoms in the order of the canonical SMILES, and bonds.
# The last bond leads from the unit's tail to atom 0 of the next cell.
GRAPH_ATOM = np.dtype(
    [
        ("element", np.uint8),
        ("charge", np.int8),
        ("hydrogens", np.int8),
        ("valence", np.int8),
        ("aromatic", np.int8),
        ("chiral", np.int8),
    ]
)
GRAPH_BOND = np.dtype(
    [
        ("first", np.int16),
        ("second", np.int16),
        ("ring", np.int16),
        ("order", np.int8),
        ("geometry", np.int8),  # the chain runs cis (+1) or trans (-1) through a marked double bond
    ]
)
