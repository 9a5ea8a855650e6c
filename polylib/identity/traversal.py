"""The order in which a canonical unit is written: a spanning tree whose trunk runs from head to tail."""

import numpy as np

from polylib.identity.records import PLANAR
from polylib.identity.stereo import partner
from polylib.jit import as_int, inner_kernel, kernel

# What a link is to the tree, in the order in which SMILES lists an atom's neighbours.
PARENT, RING, CHILD, END = 1, 2, 3, 4


@kernel
def grow_tree(
    atoms: np.ndarray, links: np.ndarray, colours: np.ndarray, roots: list[int], tail: int, heading: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each link's role, each atom's slots in writing order, and the atoms in the order they were reached."""
    roles = np.zeros(links.shape, np.int8)
    reached, stack = np.empty(len(atoms), np.int64), np.empty(len(atoms), np.int64)
    weights, arrival = np.zeros(len(atoms), np.int64), np.zeros(len(atoms), np.int64)
    for slot in range(links.shape[1]):
        if links[roots[0], slot].step == -heading:
            roles[roots[0], slot] = PARENT
        if links[tail, slot].step == heading:
            roles[tail, slot] = END
    count = 0
    for root in roots:
        stack[0], top, weights[root], reached[count] = root, 0, 1, root
        count += 1
        while top >= 0:
            here = stack[top]
            slot = _next_slot(atoms, links, colours, roles, here)
            if slot < 0:
                weights[here] += len(atoms) * (here == tail)  # the trunk outweighs every branch
                top -= 1
                if top >= 0:
                    weights[stack[top]] += weights[here]
                continue
            link = links[here, slot]
            if weights[link.to]:
                roles[here, slot] = roles[link.to, link.back] = RING
            else:
                roles[here, slot], roles[link.to, link.back] = CHILD, PARENT
                top += 1
                stack[top], weights[link.to], reached[count], arrival[link.to] = link.to, 1, link.to, count
                count += 1

    orders, keys = np.empty(links.shape, np.int64), np.empty(links.shape[1], np.int64)
    for here in reached[:count]:
        for slot in range(atoms[here].degree):
            link = links[here, slot]
            key = (as_int(roles[here, slot]) << 48) + (weights[link.to] << 24)
            key += ((8 - link.order) << 16) + arrival[link.to]
            position = slot
            while position and keys[position - 1] > key:
                keys[position], orders[here, position] = keys[position - 1], orders[here, position - 1]
                position -= 1
            keys[position], orders[here, position] = key, slot
    return roles, orders, reached[:count]


@inner_kernel
def _next_slot(
    atoms: np.ndarray, links: np.ndarray, colours: np.ndarray, roles: np.ndarray, here: int
) -> int:
    """The unused link to follow next. Going round a fused system's rim keeps its rings readable."""
    best, best_key = -1, (0, np.uint64(0))
    for slot in range(atoms[here].degree):
        link = links[here, slot]
        key = (99 if link.step else as_int(atoms[link.to].degree), colours[link.to])
        if roles[here, slot] == 0 and (best < 0 or key < best_key):
            best, best_key = slot, key
    return best


@kernel
def place_slashes(
    atoms: np.ndarray,
    links: np.ndarray,
    roles: np.ndarray,
    orders: np.ndarray,
    reached: np.ndarray,
    head: int,
) -> np.ndarray:
    """For each link, +1 if it is written rising from its atom, -1 if falling, 0 if it has no slash."""
    slashes, done = np.zeros(links.shape, np.int8), np.zeros(len(atoms), np.bool_)
    for first in reached:
        if atoms[first].stereo != PLANAR or done[first]:
            continue
        pair = (first, partner(links, first))
        flip = 0
        for here in pair:  # follow a slash that a conjugated neighbour has already placed
            for slot in range(atoms[here].degree):
                if slashes[here, slot]:
                    flip = slashes[here, slot] * links[here, slot].side * atoms[here].hand
        for here in pair:
            done[here] = True
            chosen = _slash_carrier(atoms, links, orders, here)
            for slot in orders[here, : atoms[here].degree]:
                link = links[here, slot]
                if link.order == 1 and (slot == chosen or atoms[link.to].stereo == PLANAR):
                    side = link.side * atoms[here].hand
                    flip = flip if flip else -side
                    slashes[here, slot] = flip * side
                    at_end = roles[here, slot] == END or (here == head and roles[here, slot] == PARENT)
                    if not at_end:
                        slashes[link.to, link.back] = -flip * side
    return slashes


@inner_kernel
def _slash_carrier(atoms: np.ndarray, links: np.ndarray, orders: np.ndarray, here: int) -> int:
    """The bond to carry an atom's slash: if possible, one that does not touch an unmarked double bond."""
    best, least = -1, 4
    for slot in orders[here, : atoms[here].degree]:
        link, neighbour = links[here, slot], atoms[links[here, slot].to]
        unsaturated = neighbour.valence > neighbour.degree and not neighbour.aromatic
        cost = 0 if neighbour.stereo == PLANAR else 3 if unsaturated else 2 if link.ring else 1
        if link.order == 1 and cost < least:
            best, least = slot, cost
    return best
