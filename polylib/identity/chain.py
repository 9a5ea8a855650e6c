"""From a drawn unit to the endless chain, and back to its one canonical unit.

Joining the ends gives a periodic graph. Backbone bonds outside rings cut it into segments. The canonical
unit is the shortest run of segments that repeats, in its least rotation and direction.
"""

import math

import numpy as np

from polylib.hashing import mix
from polylib.identity.kekule import kekulize
from polylib.identity.parsing import decode
from polylib.identity.reasons import (
    ALLENE,
    DISCONNECTED,
    INNER_END,
    LARGE_ION,
    LARGE_MARKED_RING,
    MAX_ION_ATOMS,
    MAX_MARKED_RING,
    MAX_MARKS_WITH_LARGER_RING,
    NO_ATOMS,
    NOT_KEKULIZED,
    OK,
    UNEQUAL_ENDS,
)
from polylib.identity.records import GRAPH_ATOM, GRAPH_BOND
from polylib.identity.resonance import choose_resonance_form
from polylib.identity.rings import delocalize, measure_rings, span
from polylib.identity.segments import (
    colour_segments,
    cut_backbone,
    entry_atom,
    gather_segments,
    least_rotation,
)
from polylib.identity.stereo import has_marked_allene, read_marks
from polylib.identity.writing import write
from polylib.jit import as_int, kernel


@kernel
def canonical_unit(
    binary: np.ndarray, memo: np.ndarray
) -> tuple[int, np.ndarray, np.ndarray, np.ndarray, np.uint64]:
    """A reason code; then, as bytes, the SMILES, GRAPH_ATOMs and GRAPH_BONDs; and a hash of the chain."""
    status, atoms, links = decode(binary)
    cuts = np.empty((0, 2), np.int64)
    if status == OK:
        status, cuts = _close_chain(atoms, links)
    if status != OK:
        no_graph = np.empty(0, GRAPH_ATOM).view(np.uint8)
        return status, np.empty(0, np.uint8), no_graph, no_graph, np.uint64(0)

    members, starts = gather_segments(atoms, links, cuts)
    colours, codes = colour_segments(atoms, links, members, starts, memo)
    copies = _count_copies(codes[0], len(cuts))
    length = len(cuts) // copies
    way, first = least_rotation(atoms, links, cuts, starts, codes, length)
    heading = 1 - 2 * way
    digest = np.uint64(0)
    for offset in range(length):
        digest = mix(digest, codes[way, (first + heading * offset) % len(cuts)])
    roots = [entry_atom(links, cuts, first, heading)]
    for ion in _kept_ions(codes[0], len(cuts), copies):
        root = as_int(members[starts[ion]])
        for here in members[starts[ion] : starts[ion + 1]]:
            if colours[way, here] < colours[way, root]:
                root = as_int(here)
        roots.append(root)
    tail = entry_atom(links, cuts, (first + heading * (length - 1)) % len(cuts), -heading)

    graph_atoms, graph_bonds = np.zeros(len(atoms), GRAPH_ATOM), np.zeros(4 * len(atoms), GRAPH_BOND)
    text, atom_count, bond_count = write(
        atoms, links, colours[way], roots, tail, heading, graph_atoms, graph_bonds
    )
    return OK, text, graph_atoms[:atom_count].view(np.uint8), graph_bonds[:bond_count].view(np.uint8), digest


@kernel
def _close_chain(atoms: np.ndarray, links: np.ndarray) -> tuple[int, np.ndarray]:
    """Join the ends and perceive the chain. Returns the atom and slot that lead out of each segment."""
    cuts = np.empty((len(atoms), 2), np.int64)
    stars = [here for here in range(len(atoms)) if atoms[here].element == 0]
    if len(stars) != 2 or atoms[stars[0]].degree != 1 or atoms[stars[1]].degree != 1:
        return INNER_END, cuts
    head, tail = links[stars[0], 0], links[stars[1], 0]
    if head.to == stars[1]:
        return NO_ATOMS, cuts
    up, depth = span(atoms, links, stars[1])
    measure_rings(atoms, links, up, depth)
    if not kekulize(atoms, links):
        return NOT_KEKULIZED, cuts
    if head.order != tail.order:
        return UNEQUAL_ENDS, cuts

    bridges, here = 0, as_int(head.to)
    while here != stars[1]:
        if up[here] < 0:
            return DISCONNECTED, cuts
        link = links[here, up[here]]
        if link.ring == 0:
            cuts[bridges, 0], cuts[bridges, 1] = here, up[here]
            bridges += 1
        here = as_int(link.to)
    status = _check_sizes(atoms, links, up, depth, stars[1])
    if status != OK:
        return status, cuts
    links[head.to, head.back].to, links[head.to, head.back].back = tail.to, tail.back
    links[tail.to, tail.back].to, links[tail.to, tail.back].back = head.to, head.back
    for star in stars:
        atoms[star].degree = atoms[star].stereo = 0
    if has_marked_allene(atoms, links):
        return ALLENE, cuts
    read_marks(atoms, links)
    choose_resonance_form(atoms, links, cuts[:bridges])
    delocalize(atoms, links)
    return OK, cut_backbone(atoms, links, cuts[:bridges])


@kernel
def _check_sizes(atoms: np.ndarray, links: np.ndarray, up: np.ndarray, depth: np.ndarray, end: int) -> int:
    """A reason code for a unit whose symmetry could take minutes. `up` and `depth` start at `end`."""
    if len(atoms) <= min(MAX_ION_ATOMS, MAX_MARKED_RING):
        return OK
    sizes, largest_ring, marks = np.zeros(len(atoms), np.int64), 0, 0
    for here, atom in enumerate(atoms):
        root, ring = here, 0
        for _ in range(depth[here]):
            root = as_int(links[root, up[root]].to)
        sizes[root] += root != end
        if sizes[root] > MAX_ION_ATOMS:
            return LARGE_ION
        for slot in range(atom.degree):
            ring = max(ring, links[here, slot].ring)
        largest_ring, marks = max(largest_ring, ring), marks + (ring > 0 and atom.stereo != 0)
    return LARGE_MARKED_RING if largest_ring > MAX_MARKED_RING and marks > MAX_MARKS_WITH_LARGER_RING else OK


@kernel
def _count_copies(codes: np.ndarray, length: int) -> int:
    """How many times the unit repeats a shorter one, counter-ions included."""
    copies = 1
    for period in range(1, length):
        matched = period
        while length % period == 0 and matched < length and codes[matched] == codes[matched - period]:
            matched += 1
        if matched == length:
            copies = length // period
            break
    for ion in codes[length:]:
        alike = 0
        for other in codes[length:]:
            alike += other == ion
        copies = math.gcd(copies, alike)
    return copies


@kernel
def _kept_ions(codes: np.ndarray, length: int, copies: int) -> np.ndarray:
    """One copy's share of the counter-ions, in the order of their codes."""
    ordered = np.empty(len(codes) - length, np.int64)
    for ion in range(length, len(codes)):
        position = 0
        for other in range(length, len(codes)):
            position += codes[other] < codes[ion] or (codes[other] == codes[ion] and other < ion)
        ordered[position] = ion
    return ordered[::copies]
