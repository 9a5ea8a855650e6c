"""From a drawn unit to the endless chain, and back to its one canonical unit.

Joining the ends gives a periodic graph. Backbone bonds outside rings cut it into segments. The canonical
unit is the shortest run of segments that repeats, in its least rotation and direction.
"""

import math

import numpy as np

from polylib.hashing import mix
from polylib.identity.kekule import kekulize
from polylib.identity.parsing import decode
from polylib.identity.ranking import code, drop_idle_marks, rank
from polylib.identity.reasons import DISCONNECTED, INNER_END, NO_ATOMS, NOT_KEKULIZED, OK, UNEQUAL_ENDS
from polylib.identity.records import GRAPH_ATOM, GRAPH_BOND, PLANAR
from polylib.identity.rings import delocalize, measure_rings, span
from polylib.identity.stereo import read_marks
from polylib.identity.writing import write
from polylib.jit import as_int, inner_kernel, kernel


@kernel
def canonical_unit(binary: np.ndarray) -> tuple[int, np.ndarray, np.ndarray, np.ndarray, np.uint64]:
    """A reason code; then, as bytes, the SMILES, GRAPH_ATOMs and GRAPH_BONDs; and a hash of the chain."""
    status, atoms, links = decode(binary)
    cuts = np.empty((0, 2), np.int64)
    if status == OK:
        status, cuts = _close_chain(atoms, links)
    if status != OK:
        no_graph = np.empty(0, GRAPH_ATOM).view(np.uint8)
        return status, np.empty(0, np.uint8), no_graph, no_graph, np.uint64(0)

    members, starts = _gather_segments(atoms, links, cuts)
    colours = np.zeros((2, len(atoms)), np.uint64)  # read forwards, read backwards
    codes = np.zeros((2, len(starts) - 1), np.uint64)
    for segment in range(len(starts) - 1):
        own = members[starts[segment] : starts[segment + 1]]
        drop_idle_marks(atoms, links, own, as_int(1))
        for way in range(2):
            ranked = rank(atoms, links, own, 1 - 2 * way)
            codes[way, segment] = code(ranked)
            for place, here in enumerate(own):
                colours[way, here] = ranked[place]

    copies = _count_copies(codes[0], len(cuts))
    length = len(cuts) // copies
    way, first = _least_rotation(atoms, links, cuts, starts, codes, length)
    heading = 1 - 2 * way
    digest = np.uint64(0)
    for offset in range(length):
        digest = mix(digest, codes[way, (first + heading * offset) % len(cuts)])
    roots = [_entry(links, cuts, first, heading)]
    for ion in _kept_ions(codes[0], len(cuts), copies):
        root = as_int(members[starts[ion]])
        for here in members[starts[ion] : starts[ion + 1]]:
            if colours[way, here] < colours[way, root]:
                root = as_int(here)
        roots.append(root)
    tail = _entry(links, cuts, (first + heading * (length - 1)) % len(cuts), -heading)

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

    bridges, lowest, here = 0, head.order, as_int(head.to)
    while here != stars[1]:
        if up[here] < 0:
            return DISCONNECTED, cuts
        link = links[here, up[here]]
        if link.ring == 0:
            cuts[bridges, 0], cuts[bridges, 1] = here, up[here]
            bridges, lowest = bridges + 1, min(lowest, link.order)
        here = as_int(link.to)
    links[head.to, head.back].to, links[head.to, head.back].back = tail.to, tail.back
    links[tail.to, tail.back].to, links[tail.to, tail.back].back = head.to, head.back
    for star in stars:
        atoms[star].degree = atoms[star].stereo = 0
    read_marks(atoms, links)
    delocalize(atoms, links)

    # Cutting single bonds only keeps each double bond, with its geometry, inside one segment.
    if lowest > 1 and atoms[head.to].stereo == PLANAR:
        atoms[head.to].stereo = atoms[tail.to].stereo = 0
    kept = 0
    for index in range(bridges):
        here, slot = cuts[index, 0], cuts[index, 1]
        link = links[here, slot]
        if link.order == lowest and (lowest == 1 or atoms[here].stereo != PLANAR):
            link.step, links[link.to, link.back].step = 1, -1
            cuts[kept, 0], cuts[kept, 1] = here, slot
            kept += 1
    return OK, cuts[:kept]


@kernel
def _gather_segments(atoms: np.ndarray, links: np.ndarray, cuts: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The atoms of each backbone segment in chain order, then of each counter-ion, and where each starts."""
    members, starts = np.empty(len(atoms), np.int32), np.zeros(len(atoms) + 1, np.int64)
    for here in range(len(atoms)):
        atoms[here].segment = -1
    segment, filled = 0, 0
    for index in range(len(cuts) + len(atoms)):
        seed = cuts[index, 0] if index < len(cuts) else index - len(cuts)
        if atoms[seed].segment >= 0 or atoms[seed].element == 0:
            continue
        done = filled
        members[filled], atoms[seed].segment = seed, segment
        filled += 1
        while done < filled:
            here = members[done]
            atoms[here].place = done - starts[segment]
            done += 1
            for slot in range(atoms[here].degree):
                link = links[here, slot]
                if not link.step and atoms[link.to].segment < 0:
                    members[filled], atoms[link.to].segment = link.to, segment
                    filled += 1
        segment += 1
        starts[segment] = filled
    return members, starts[: segment + 1]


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


@inner_kernel
def _entry(links: np.ndarray, cuts: np.ndarray, segment: int, heading: int) -> int:
    """The atom by which a reader with this heading enters a segment."""
    if heading < 0:
        return cuts[segment, 0]
    return as_int(links[cuts[segment - 1, 0], cuts[segment - 1, 1]].to)


@kernel
def _least_rotation(
    atoms: np.ndarray, links: np.ndarray, cuts: np.ndarray, starts: np.ndarray, codes: np.ndarray, length: int
) -> tuple[int, int]:
    """The direction and first segment of the least reading. A chemist's cut sorts first: O-C(=O), N-C(=O)."""
    count = len(cuts)
    keys = np.empty((2, count), np.uint64)
    for way in range(2):
        heading = 1 - 2 * way
        for segment in range(count):
            entry = atoms[_entry(links, cuts, segment, heading)]
            before = atoms[_entry(links, cuts, (segment - heading) % count, -heading)]
            after_acyl = before.element == 6 and before.valence > before.degree and not before.aromatic
            awkward = 2 if entry.element == 6 else 0 if after_acyl else 1
            size = min(starts[segment + 1] - starts[segment], 63)
            preference = np.uint64(64 * awkward + size) << np.uint64(56)
            keys[way, segment] = preference | codes[way, segment] >> np.uint64(8)
    best_way, best_first = 0, 0
    for way in range(2):
        for first in range(length):
            for offset in range(length):
                key = keys[way, (first + (1 - 2 * way) * offset) % count]
                best = keys[best_way, (best_first + (1 - 2 * best_way) * offset) % count]
                if key != best:
                    if key < best:
                        best_way, best_first = way, first
                    break
    return best_way, best_first
