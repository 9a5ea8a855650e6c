"""Rings, and bond orders that do not depend on which Kekulé form was drawn."""

import numpy as np

from polylib.identity.records import AROMATIC, PLANAR
from polylib.jit import as_int, inner_kernel, kernel

_PI, _LONE_PAIR = 1, 2  # the electrons that an atom gives to an aromatic ring


@kernel
def span(atoms: np.ndarray, links: np.ndarray, first: int) -> tuple[np.ndarray, np.ndarray]:
    """A breadth-first forest that starts at `first`: each atom's slot towards its parent, and its depth."""
    count = len(atoms)
    up, depth = np.full(count, -1, np.int32), np.full(count, -1, np.int32)
    queue = np.empty(count, np.int32)
    for offset in range(count):
        root = (first + offset) % count
        if depth[root] >= 0:
            continue
        depth[root], queue[0], done, filled = 0, root, 0, 1
        while done < filled:
            here = queue[done]
            done += 1
            for slot in range(atoms[here].degree):
                link = links[here, slot]
                if depth[link.to] < 0:
                    up[link.to], depth[link.to], queue[filled] = link.back, depth[here] + 1, link.to
                    filled += 1
    return up, depth


@kernel
def measure_rings(atoms: np.ndarray, links: np.ndarray, up: np.ndarray, depth: np.ndarray) -> None:
    """Give each ring bond the size of the smallest ring through it."""
    for here in range(len(atoms)):
        for slot in range(atoms[here].degree):
            link = links[here, slot]
            if here < link.to and slot != up[here] and link.back != up[link.to]:
                _set_ring(links, link, 1)
                deep, other = as_int(here), as_int(link.to)
                while deep != other:
                    if depth[deep] < depth[other]:
                        deep, other = other, deep
                    _set_ring(links, links[deep, up[deep]], 1)
                    deep = as_int(links[deep, up[deep]].to)
    distance, queue = np.zeros(len(atoms), np.int32), np.empty(len(atoms), np.int32)
    for start in range(len(atoms)):
        for slot in range(atoms[start].degree):
            closing = links[start, slot]
            if closing.ring != 1:
                continue
            distance[start], queue[0], done, filled = 1, start, 0, 1
            while distance[closing.to] == 0:
                here = queue[done]
                done += 1
                for onward in range(atoms[here].degree):
                    link = links[here, onward]
                    if link.ring and distance[link.to] == 0 and (here != start or onward != slot):
                        distance[link.to], queue[filled] = distance[here] + 1, link.to
                        filled += 1
            _set_ring(links, closing, distance[closing.to])
            for index in range(filled):
                distance[queue[index]] = 0


@inner_kernel
def _set_ring(links: np.ndarray, link: np.record, size: int) -> None:
    link.ring = size
    links[link.to, link.back].ring = size


@kernel
def delocalize(atoms: np.ndarray, links: np.ndarray) -> None:
    """Call a bond aromatic if another Kekulé form may order it otherwise, or it lies in a Hückel ring."""
    count = len(atoms)
    mobile = np.zeros(count, np.bool_)
    for here in range(count):
        for slot in range(atoms[here].degree):
            link = links[here, slot]
            if link.order == 2 and link.ring and _may_shift(atoms[here]) and _may_shift(atoms[link.to]):
                mobile[here] = True
    electrons = np.zeros(count, np.int8)
    for here in range(count):
        if mobile[here] and atoms[here].degree + atoms[here].hydrogens <= 3:
            electrons[here] = _PI
        elif _gives_lone_pair(atoms[here]):
            electrons[here] = _LONE_PAIR
    _pin_forced_bonds(atoms, links, mobile)
    for here in range(count):
        for slot in range(atoms[here].degree):
            link = links[here, slot]
            if link.ring and mobile[here] and mobile[link.to]:
                link.order, atoms[here].aromatic = AROMATIC, 1
    _mark_huckel_rings(atoms, links, electrons)


@kernel
def _may_shift(atom: np.record) -> bool:
    writable = atom.element in (5, 6, 7, 8, 14, 15, 16, 33, 34, 52)  # those that SMILES has in lower case
    return writable and atom.valence == atom.degree + 1 and atom.stereo != PLANAR


@kernel
def _gives_lone_pair(atom: np.record) -> bool:
    connections = atom.degree + atom.hydrogens
    if atom.valence != atom.degree or atom.stereo:
        return False
    if atom.element == 7:
        return connections == 3 + atom.charge and atom.charge <= 0
    return atom.element in (8, 16, 34, 52) and connections == 2 and atom.charge == 0


@inner_kernel
def _pin_forced_bonds(atoms: np.ndarray, links: np.ndarray, mobile: np.ndarray) -> None:
    """An atom with one possible partner has its double bond there in every Kekulé form."""
    changed = True
    while changed:
        changed = False
        for here in range(len(atoms)):
            if not mobile[here]:
                continue
            partners, partner = 0, 0
            for slot in range(atoms[here].degree):
                if links[here, slot].ring and mobile[links[here, slot].to]:
                    partners, partner = partners + 1, links[here, slot].to
            if partners == 1:
                mobile[here] = mobile[partner] = False
                changed = True


@kernel
def _mark_huckel_rings(atoms: np.ndarray, links: np.ndarray, electrons: np.ndarray) -> None:
    """Walk every ring of five or six atoms that holds six π electrons, from its lowest atom."""
    path, slots = np.empty(6, np.int32), np.empty(6, np.int32)
    for start in range(len(atoms)):
        if electrons[start] == 0:
            continue
        path[0], slots[0], last, total = start, -1, 0, as_int(electrons[start])
        while last >= 0:
            here = path[last]
            slots[last] += 1
            if slots[last] == atoms[here].degree:
                total -= electrons[here]
                last -= 1
                continue
            link = links[here, slots[last]]
            if link.ring and link.to == start and last >= 4 and total == 6:
                for index in range(last + 1):
                    edge = links[path[index], slots[index]]
                    edge.order = links[edge.to, edge.back].order = AROMATIC
                    atoms[edge.to].aromatic = 1
            elif link.ring and link.to > start and 0 < electrons[link.to] <= 6 - total:
                fresh = True
                for index in range(last):
                    fresh = fresh and path[index] != link.to
                if fresh:
                    last += 1
                    path[last], slots[last] = link.to, -1
                    total += electrons[link.to]
