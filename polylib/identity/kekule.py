"""Place the double bonds of everyday aromatic rings without RDKit's ring search, half the cost of parsing."""

import numpy as np

from polylib.identity.records import AROMATIC
from polylib.jit import as_int, kernel


@kernel
def kekulize(atoms: np.ndarray, links: np.ndarray) -> bool:
    """Give each aromatic bond an order. False leaves the case, and the verdict on it, to RDKit."""
    wanting = np.zeros(len(atoms), np.bool_)
    for here, atom in enumerate(atoms):
        ring_bonds = 0
        for slot in range(atom.degree):
            link = links[here, slot]
            if link.order == AROMATIC and not atom.aromatic:
                return False
            ring_bonds += link.order == AROMATIC and link.ring > 0
        if atom.aromatic:
            element = atom.element
            usual = 4 if element == 6 else 3 if element == 7 else 2 if element in (8, 16) else 0
            spare = usual - atom.valence - atom.hydrogens
            if atom.charge or ring_bonds < 2 or not 0 <= spare <= 1:
                return False
            wanting[here] = spare == 1

    # Pair the atoms that have no choice; when none is left, let the first one choose.
    may_choose = False
    while True:
        left, paired = 0, False
        for here in range(len(atoms)):
            if not wanting[here]:
                continue
            options, chosen = 0, 0
            for slot in range(atoms[here].degree):
                link = links[here, slot]
                if link.order == AROMATIC and link.ring and wanting[link.to]:
                    options, chosen = options + 1, slot
            if options == 0:
                return False
            if options > 1 and not may_choose:
                left += 1
                continue
            link = links[here, chosen]
            link.order = links[link.to, link.back].order = 2
            for end in (here, as_int(link.to)):
                wanting[end] = False
                atoms[end].valence += 1
            paired, may_choose = True, False
        if left == 0:
            break
        may_choose = not paired

    for here, atom in enumerate(atoms):
        atom.aromatic = 0
        for slot in range(atom.degree):
            if links[here, slot].order == AROMATIC:
                links[here, slot].order = 1
    return True
