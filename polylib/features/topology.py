"""Neighbours, backbone and side chains of one periodic graph."""

import numpy as np

from polylib.identity.reasons import MAX_NEIGHBOURS
from polylib.jit import kernel

SITE = np.dtype(
    [
        ("degree", np.int32),
        ("ring", np.int32),  # the smallest ring through the atom, or 0
        ("ring_bonds", np.int32),
        ("position", np.int32),  # bonds from the head, for atoms on a shortest way to the tail; else -1
        ("depth", np.int32),  # bonds from the backbone: 0 on it and in its rings, -1 in a counter-ion
    ]
)
NEIGHBOUR = np.dtype([("atom", np.int32), ("bond", np.int32), ("cell", np.int32)])


@kernel
def topology(count: int, bonds: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A SITE for each of `count` atoms, and a row of NEIGHBOURs; `cell` is +1 or -1 across the ends."""
    sites, neighbours = np.zeros(count, SITE), np.empty((count, MAX_NEIGHBOURS), NEIGHBOUR)
    for index, bond in enumerate(bonds):
        wraps = 1 if index == len(bonds) - 1 else 0
        for here, there, cell in ((bond.first, bond.second, wraps), (bond.second, bond.first, -wraps)):
            site = sites[here]
            neighbour = neighbours[here, site.degree]
            neighbour.atom, neighbour.bond, neighbour.cell = there, index, cell
            site.degree += 1
            if bond.ring:
                site.ring = min(site.ring, bond.ring) if site.ring else bond.ring
                site.ring_bonds += 1

    from_head, from_tail, depth = np.full((3, count), -1, np.int32)
    tail = bonds[-1].first
    from_head[0] = from_tail[tail] = 0
    spread_distances(sites, neighbours, from_head, False)
    spread_distances(sites, neighbours, from_tail, False)
    for here in range(count):
        on_path = from_head[here] >= 0 and from_head[here] + from_tail[here] == from_head[tail]
        sites[here].position = from_head[here] if on_path else -1
    for bond in bonds:
        if bond.ring and sites[bond.first].position >= 0 and sites[bond.second].position >= 0:
            depth[bond.first] = depth[bond.second] = 0
    changed = True
    while changed:  # a ring system that the chain runs through is backbone as a whole
        changed = False
        for bond in bonds:
            if bond.ring and depth[bond.first] != depth[bond.second]:
                depth[bond.first] = depth[bond.second] = 0
                changed = True
    for here in range(count):
        if sites[here].position >= 0:
            depth[here] = 0
    spread_distances(sites, neighbours, depth, False)
    for here in range(count):
        sites[here].depth = depth[here]
    return sites, neighbours


@kernel
def spread_distances(sites: np.ndarray, neighbours: np.ndarray, distances: np.ndarray, wrap: bool) -> None:
    """Replace each -1 with the bonds to the nearest atom at 0; across the unit's ends only if `wrap`."""
    queue, done, filled = np.empty(len(sites), np.int32), 0, 0
    for here in range(len(sites)):
        if distances[here] == 0:
            queue[filled] = here
            filled += 1
    while done < filled:
        here = queue[done]
        done += 1
        for slot in range(sites[here].degree):
            neighbour = neighbours[here, slot]
            if distances[neighbour.atom] < 0 and (wrap or neighbour.cell == 0):
                distances[neighbour.atom], queue[filled] = distances[here] + 1, neighbour.atom
                filled += 1
